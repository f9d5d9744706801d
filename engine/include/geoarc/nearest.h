// The nearest point of lines, and the lines that points lie on. docs/nearest.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/intersect.h"

namespace geoarc {

struct NearestOptions {
  Sphere sphere{};
  double within_m = std::numeric_limits<double>::infinity();  // A distance equal to it is in reach.
  bool measures = false;
};

struct OnArcOptions {
  Sphere sphere{};
  double tolerance_m = 0.001;  // Likewise.
  bool measures = false;
};

// Such a row has side 0, and NaN for its other numbers.
inline constexpr std::int64_t kNothingInReach = -1;

// Each row has a point, an arc, and the foot: where that arc is nearest to the point.
struct Feet {
  Column<std::int64_t> point;
  Column<std::int64_t> b_vertex;  // A Locator gives feature, part and arc.
  Column<double> distance_m;
  Column<double> lon, lat;
  Column<std::int8_t> side;  // Of the arc's great circle: +1 left, -1 right, 0 on it or if B is a point.

  // Empty without `measures`.
  Column<double> b_dist_m;    // Along the feature, over its parts.
  Column<double> b_fraction;  // Along the arc, from 0 to 1: see interpolate().

  std::size_t size() const { return point.size(); }
};

// One row for each point, in their order. Of arcs with equal rounded distances, the first wins.
// Throws CoordinateError for a refused point, vertex or arc.
Feet nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options = {});
Feet nearest(Engine& engine, const Points& points, const Points& targets, const NearestOptions& options = {});

// One row for each point and each feature within the tolerance, with that feature's nearest arc. Rows are
// sorted by point and then by feature.
Feet on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options = {});
Feet on_arc(Engine& engine, const Points& points, const Points& targets, const OnArcOptions& options = {});

// The same rows, batch by batch.
void nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options,
             const Stream<Feet>& stream);
void on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options,
            const Stream<Feet>& stream);

}  // namespace geoarc
