// The nearest point of lines or polygons, and the lines that points lie on. docs/nearest.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/index.h"
#include "geoarc/near.h"
#include "geoarc/stream.h"

namespace geoarc {

struct NearestOptions {
  Sphere sphere{};
  double within_m = std::numeric_limits<double>::infinity();  // A distance equal to it is in reach.
  bool measures = false;
  bool boundary = false;  // Measure to polygons' rings from inside them too.
  std::size_t k = 1;      // How many of the nearest features get a row.

  // Only places whose times differ by at most max_dt count, as in NearOptions.
  double max_dt = std::numeric_limits<double>::infinity();
  std::span<const double> a_times{};
  std::span<const double> b_times{};
};

struct OnArcOptions {
  Sphere sphere{};
  double tolerance_m = 0.001;  // Likewise.
  bool measures = false;

  double max_dt = std::numeric_limits<double>::infinity();
  std::span<const double> a_times{};
  std::span<const double> b_times{};
};

// As b_vertex and b_feature. Such a row has side 0, and NaN for its other numbers.
inline constexpr std::int64_t kNothingInReach = -1;

// As b_vertex, for a point inside a polygon of b_feature. Its distance and side are 0, its foot is the point
// itself, and its measures are NaN.
inline constexpr std::int64_t kInsidePolygon = -2;

// Each row has a point, an arc, and the foot: where that arc is nearest to the point.
struct Feet {
  Column<std::int64_t> point;     // Or the feature of A.
  Column<std::int64_t> b_vertex;  // A Locator gives feature, part and arc.
  Column<std::int64_t> b_feature;
  Column<double> distance_m;
  Column<double> lon, lat;
  Column<std::int8_t> side;  // Of the arc's great circle: +1 left, -1 right, 0 on it or if B is a point.

  // Empty without `measures`.
  Column<double> b_dist_m;    // Along the feature, over its parts.
  Column<double> b_fraction;  // Along the arc, from 0 to 1: see interpolate().

  Column<std::uint32_t> rank;  // From 1. Empty unless k is over 1.

  // Only from nearest_features(): the place of A that is nearest, which stands for the point above. Its
  // vertex is kInsidePolygon where B lies in a polygon of A, and kNothingInReach where b_vertex is.
  LayerPlaces a;

  std::size_t size() const { return point.size(); }
};

// For each point in turn, a row for each of its k nearest features, or one with kNothingInReach. Of arcs with
// equal rounded distances, the first wins. B may be Polygons, or an Index of them: the distance is then 0
// inside, and the first feature at 0 wins. Throws CoordinateError for a refused point, vertex or arc.
Feet nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options = {});
Feet nearest(Engine& engine, const Points& points, const Points& targets, const NearestOptions& options = {});

// The same among the points themselves. None is its own neighbour.
Feet nearest(Engine& engine, const Points& points, const NearestOptions& options = {});

// The same for each feature of A, which may be of any kind. Of equally near places, the earliest along A
// wins.
Feet nearest_features(Engine& engine, const Operand& a, const Operand& b, const NearestOptions& options = {});
Feet nearest_features(Engine& engine, const Operand& a, const NearestOptions& options = {});

// One row for each point and each feature within the tolerance, with that feature's nearest arc. Rows are
// sorted by point and then by feature. Polygons count as their rings.
Feet on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options = {});
Feet on_arc(Engine& engine, const Points& points, const Points& targets, const OnArcOptions& options = {});

// The same rows, batch by batch.
void nearest(Engine& engine, const Points& points, const Operand& lines, const NearestOptions& options,
             const Stream<Feet>& stream);
void nearest(Engine& engine, const Points& points, const NearestOptions& options, const Stream<Feet>& stream);
void nearest_features(Engine& engine, const Operand& a, const Operand& b, const NearestOptions& options,
                      const Stream<Feet>& stream);
void nearest_features(Engine& engine, const Operand& a, const NearestOptions& options,
                      const Stream<Feet>& stream);
void on_arc(Engine& engine, const Points& points, const Operand& lines, const OnArcOptions& options,
            const Stream<Feet>& stream);

}  // namespace geoarc
