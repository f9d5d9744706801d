// A layer's lines as a list of exact arcs, with repeated vertices dropped.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "geoarc/geometry.h"
#include "oracle/vector.h"

namespace geoarc::oracle {

// An arc of non-zero length, or the whole of a line that is a point.
struct Edge {
  Arc arc;
  VertexIndex vertex = 0;  // Where the arc starts as stored.
  std::int64_t feature = 0;
  Real start_rad;                       // How far along the feature it starts.
  std::optional<std::size_t> previous;  // The neighbouring edges, which wrap around a ring.
  std::optional<std::size_t> next;
};

// One pass of a line through a point. Only an open line's last vertex is at the end of an edge.
struct Spot {
  enum class Where : std::uint8_t { kStart, kInside, kEnd };

  std::size_t edge = 0;
  Where where = Where::kStart;
  friend auto operator<=>(const Spot&, const Spot&) = default;
};

struct Paths {
  explicit Paths(const Lines& input);

  // For a point that the edge holds.
  Spot spot(std::size_t edge, const Vector& p) const;

  // The stored vertex at a spot, if it has one.
  std::optional<LonLat> stored(const Spot& spot) const;

  Lines lines;
  std::vector<Edge> edges;
};

}  // namespace geoarc::oracle
