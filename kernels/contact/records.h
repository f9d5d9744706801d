// What the stages of the search for contacts hand on to each other.
#pragma once

#include "geoarc/intersect.h"
#include "kernels/copies/stretches.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// With one layer, b is the same as a.
struct LayerPair {
  LinesView a, b;
  bool one_layer;
  AngleUnit result_unit;
  const CopiesView* copies = nullptr;  // If the search leaves out the middle of paths that lines share.
};

// For two parts of one layer.
GEOARC_INLINE bool is_wanted(Pairs wanted, const LinesView& lines, std::uint32_t a, std::uint32_t b) {
  if (wanted == Pairs::kAll) return true;
  const bool within = a == b || lines.feature_of(a) == lines.feature_of(b);
  return within == (wanted == Pairs::kWithin);
}

// Two arcs that may meet. With one layer, a < b.
struct alignas(16) ArcPair {
  VertexIndex a, b;
  std::uint32_t a_part, b_part;
};

// Two arcs of which some end lies on the other's great circle.
struct EndpointCase {
  ArcPair arcs;
  std::uint8_t ends_on_circle;
};

// Where on an arc. A line that is a point is at the start of its first arc.
enum class Site : std::uint8_t { kStart, kInside, kEnd };

// A point that two arcs share.
struct Spot {
  Site on_a, on_b;
};

struct Contact {
  std::uint64_t order;  // Along arc a: see order_along().
  LonLat at;
  VertexIndex a, b;
  std::uint32_t overlap;  // An overlap's place among the OverlapEnds.
  ContactKind kind;
  Spot spot;
  std::int8_t direction;  // A crossing's as in Measures. For an overlap, +1 if B runs A's way, else -1.
};

struct OverlapEnd {
  LonLat at;
  FixedAngle length;
  VertexIndex a;
  VertexIndex owner_a, owner_b;  // The arcs that a contact there would name, and the spot on them.
  Spot spot;
  bool whole_ring;
};

// A 63-bit number that orders as the angle does once rounded to a double. Past a quarter of a degree it is
// proportional to the angle, which spreads a long arc's contacts evenly over the sort's bins.
GEOARC_INLINE std::uint64_t order_along(double degrees) {
  if (degrees >= 0.25) return (std::uint64_t{1} << 59) + static_cast<std::int64_t>(degrees * 0x1p54);
  return same_bits<std::uint64_t>(max(degrees, 0x1p-82)) - same_bits<std::uint64_t>(0x1p-82);
}

inline constexpr std::uint64_t kOrderAtEnd = (std::uint64_t{1} << 62) - 1;

}  // namespace GEOARC_TARGET
}  // namespace geoarc
