// Lines cut at their contacts. docs/split.md says where the cuts are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/index.h"
#include "geoarc/intersect.h"
#include "geoarc/stream.h"

namespace geoarc {

struct SplitOptions {
  Sphere sphere{};
  // The contacts that cut, as in IntersectOptions.
  bool cross = true;
  bool touch = true;
  bool overlap = true;
  Pairs pairs = Pairs::kAll;
  // For durations: one for each of A's vertices, in host memory. NaN where a vertex has none.
  std::span<const double> times_s{};
};

// One row for each piece, sorted along the lines. Each part that has vertices has at least one. A piece ends
// where the next one starts, unless that has the number 0: then it ends at its part's last vertex.
struct Pieces {
  Column<std::uint32_t> number;  // How many pieces of its part come before it.
  Column<double> length_m;       // Before they are rounded, a feature's add up to exactly its length.
  Column<double> duration_s;     // Likewise, with times. NaN if an end has none.

  // Where it starts.
  Column<std::int64_t> vertex;  // The line's vertex there, or the one before.
  Column<double> fraction;      // Along the arc from that vertex: see interpolate().
  Column<double> lon, lat;
  Column<double> start_dist_m;  // Along the feature, over its parts.

  std::size_t size() const { return number.size(); }
};

// Cuts A's lines at their contacts with B, or with each other. An overlap cuts at both its ends.
// Throws CoordinateError for a refused vertex or arc.
Pieces split(Engine& engine, const Operand& a, const Operand& b, const SplitOptions& options = {});
Pieces split(Engine& engine, const Operand& a, const SplitOptions& options = {});

// The same rows, batch by batch.
void split(Engine& engine, const Operand& a, const Operand& b, const SplitOptions& options,
           const Stream<Pieces>& stream);
void split(Engine& engine, const Operand& a, const SplitOptions& options, const Stream<Pieces>& stream);

}  // namespace geoarc
