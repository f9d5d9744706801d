// The pipeline behind geoarc/area.h. Each back end instantiates it for its executor.
#pragma once

#include <memory>
#include <tuple>

#include "geoarc/area.h"

namespace geoarc {

// Consecutive features of polygons whose offsets and flags were checked.
struct PolygonBatch {
  Lines rings;  // Of these features alone.
  const Polygons& whole;
  std::int64_t first_feature;
  int input;    // For messages, as in LoadedLines.
  int threads;  // For the host's share of the work.
};

// On one thread, for a mesh.
inline constexpr double kBoundarySecondsPerVertex = 40e-9;

// Throws UsageError unless the calls of area.h can take these polygons.
void require_area_polygons(const Polygons& polygons);

// The radius of the sphere itself, or else of the ellipsoid's authalic sphere, on which its areas are
// measured.
double radius_for_areas_m(const Sphere& sphere);

class Batch;

// A batch of an input's polygons: as they are on a sphere, and else as their chords on the authalic one.
class PolygonsToMeasure {
 public:
  PolygonsToMeasure(Batch& batch, const Polygons& polygons, const Sphere& sphere, int threads);
  PolygonsToMeasure(const PolygonsToMeasure&) = delete;
  PolygonsToMeasure& operator=(const PolygonsToMeasure&) = delete;

  const PolygonBatch& batch() const { return batch_; }

 private:
  Polygons whole_;
  PolygonBatch batch_;
  std::shared_ptr<const void> chords_;
};

template <class Exec>
Areas run_area(Exec& exec, const PolygonBatch& batch, double radius_m);

inline auto columns_of(Areas& rows) { return std::tie(rows.area_m2); }

}  // namespace geoarc
