// Lengths of lines, and the azimuths at their ends.
#pragma once

#include <optional>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/stream.h"
#include "geoarc/total.h"

namespace geoarc {

struct Ellipsoid {
  double equatorial_radius_m = 0;
  double flattening = 0;  // From -0.02 to 0.02.
};

inline constexpr Ellipsoid kWgs84{6378137, 1 / 298.257223563};

struct LengthOptions {
  Sphere sphere{};
  // Geodesics on this in place of the sphere's arcs, by GeographicLib: good to 15 nm each on Earth. They are
  // computed on the CPU, from host memory.
  std::optional<Ellipsoid> ellipsoid{};
};

// One value for each feature.
struct Lengths {
  Column<double> length_m;  // Over all its parts, rounded once.
  // Clockwise from north: on leaving its first vertex, and on reaching its last. Parts and arcs of no length
  // are passed over, and a feature with no length has NaN.
  Column<double> azimuth1, azimuth2;
  Total total_m;

  std::size_t size() const { return length_m.size(); }
};

// Each throws CoordinateError for a refused vertex or arc.
Lengths length(Engine& engine, const Lines& lines, const LengthOptions& options = {});
void length(Engine& engine, const Lines& lines, const LengthOptions& options, const Stream<Lengths>& stream);

// Lengths::total_m alone. The totals of a layer's pieces add up to exactly that of the whole.
Total total_length(Engine& engine, const Lines& lines, const LengthOptions& options = {},
                   const Shares& shares = {});

}  // namespace geoarc
