// Which datum a job's inputs meet on, and how their coordinates get there.
#pragma once

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// Of --crs. Throws UsageError if it is none.
Crs crs_from_option(const ReadJob& job);

// It is the first one's, so that PROJ can shift the others to it directly. On Earth it is WGS 84 instead if a
// layer is on that or has no CRS, or if PROJ knows no such shift. Throws InputError if they are on different
// bodies.
Crs choose_datum(const CrsLibrary& library, std::span<const RawLayer* const> raws);

bool is_on_datum(const CrsLibrary& library, const Crs& crs, const Crs& datum);

// Maps coordinates in place, on one thread. Those that fail become infinite.
class Projection {
 public:
  Projection() = default;  // Changes nothing.
  // Throws InputError if PROJ has no such map.
  Projection(const ReadJob& job, const Crs& source, const Crs& datum, bool is_inverse = false);

  bool is_identity() const { return !transform_; }
  void operator()(std::span<LonLat> points) const {
    if (transform_ && !points.empty()) transform_(points);
  }

 private:
  CrsLibrary::Transform transform_;
};

// Whether PROJ knows no shift between the datums for some of these points, which are not mapped yet.
bool is_ballpark(const ReadJob& job, const Crs& source, const Crs& datum, std::vector<LonLat> points);

}  // namespace geoarc::io
