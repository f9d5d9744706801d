// Where features come within a distance of each other. docs/near.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/index.h"
#include "geoarc/stream.h"

namespace geoarc {

struct NearOptions {
  Sphere sphere{};
  double within_m = 0;  // A distance equal to it is in range.
  bool measures = false;

  // Only places whose times differ by at most max_dt count. Infinity ignores times. Unless it is given, it is
  // 0 if both inputs have times, and else infinity. Two layers of points with times need it given. Times are
  // one for each vertex, in any one unit. With one input, only a_times is read.
  std::optional<double> max_dt{};
  std::span<const double> a_times{};
  std::span<const double> b_times{};
};

// One place on a layer for each row. A Locator gives feature, part and arc.
struct LayerPlaces {
  Column<std::int64_t> vertex;
  Column<double> fraction;  // Along the arc from that vertex: see interpolate(). Empty without `measures`.
  Column<double> lon, lat;
};

// Where the least distance is 0 because a place of one side lies in a polygon of the other, and on none of
// its arcs. The polygon's side then has that position too, and its feature's first vertex.
enum class Inside : std::uint8_t { kNeither, kAInB, kBInA };

// One row for each pass: a longest stretch of one part of A that stays in range of one feature of B. All the
// polygons of a feature of A make at most one. Rows are sorted by where they start along A, and then by B.
struct Passes {
  // The least distance, and where it is on each. Of equals, the earliest along A. A place at a vertex has the
  // arc that starts there, or the last arc at a line's end.
  Column<double> distance_m;
  LayerPlaces a, b;
  Column<Inside> inside;

  // Empty without `measures`. A place at a vertex has that vertex, with the fraction 0. For a point or a
  // polygon, both places are that of the least distance.
  LayerPlaces entry, exit;
  Column<double> length_m;
  Column<std::uint32_t> number;  // How many passes this feature of A made by this feature of B before.

  std::size_t size() const { return distance_m.size(); }
};

// Passes of A by B or, with one input, of each feature by the later ones. Throws CoordinateError for a
// refused vertex or arc, or an open ring.
Passes near(Engine& engine, const Operand& a, const Operand& b, const NearOptions& options);
Passes near(Engine& engine, const Operand& a, const NearOptions& options);

// The same rows, batch by batch.
void near(Engine& engine, const Operand& a, const Operand& b, const NearOptions& options,
          const Stream<Passes>& stream);
void near(Engine& engine, const Operand& a, const NearOptions& options, const Stream<Passes>& stream);

// How many rows near() would give, without keeping them.
std::uint64_t count_passes(Engine& engine, const Operand& a, const Operand& b, const NearOptions& options,
                           const Shares& shares = {});
std::uint64_t count_passes(Engine& engine, const Operand& a, const NearOptions& options,
                           const Shares& shares = {});

}  // namespace geoarc
