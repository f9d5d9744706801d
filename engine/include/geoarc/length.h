// Lengths and durations of lines, and the azimuths at their ends.
#pragma once

#include <optional>
#include <span>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/stream.h"
#include "geoarc/total.h"

namespace geoarc {

struct LengthOptions {
  Sphere sphere{};
  // Replaces the radius and the flattening of `sphere`.
  std::optional<Ellipsoid> ellipsoid{};
  // For durations: one for each vertex, in host memory. NaN where a vertex has none.
  std::span<const double> times_s{};
};

// One value for each feature.
struct Lengths {
  Column<double> length_m;  // Over all its parts, rounded once.
  // Clockwise from north: on leaving its first vertex, and on reaching its last. Parts and arcs of no length
  // are passed over, and a feature with no length has NaN.
  Column<double> azimuth1, azimuth2;
  Total total_m;

  // With times: from the first vertex of each part to its last, and NaN if one of those has no time.
  Column<double> duration_s{};
  Total total_s{};  // Of those that are not NaN.

  std::size_t size() const { return length_m.size(); }
};

// Each throws CoordinateError for a refused vertex or arc. On an ellipsoid no arc is refused, since its
// length needs no path: if several geodesics are equally short, the azimuths are those of one.
Lengths length(Engine& engine, const Lines& lines, const LengthOptions& options = {});
void length(Engine& engine, const Lines& lines, const LengthOptions& options, const Stream<Lengths>& stream);

// Lengths::total_m alone. The totals of a layer's pieces add up to exactly that of the whole.
Total total_length(Engine& engine, const Lines& lines, const LengthOptions& options = {},
                   const Shares& shares = {});

}  // namespace geoarc
