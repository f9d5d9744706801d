#include "support/zone_layer.h"

#include <algorithm>
#include <cmath>

namespace geoarc::test {
namespace {

// Nodes 30 degrees apart, in 13 columns from `west` and 7 rows from the south pole.
struct WorldLattice {
  double west;

  LonLat node(int column, int row) const { return {west + 30 * column, 30.0 * row - 90}; }

  // Meridians have a vertex only at their ends and on the equator, so other rings can touch them between.
  std::vector<LonLat> box(int left, int bottom, int right, int top) const {
    std::vector<LonLat> ring;
    const bool spans_equator = bottom < 3 && top > 3;
    for (int column = left; column <= right; ++column) ring.push_back(node(column, bottom));
    if (spans_equator) ring.push_back(node(right, 3));
    for (int column = right; column >= left; --column) ring.push_back(node(column, top));
    if (spans_equator) ring.push_back(node(left, 3));
    ring.push_back(ring.front());
    return ring;
  }

  std::vector<LonLat> diamond(int column, int row) const {
    return {node(column - 1, row), node(column, row - 1), node(column + 1, row), node(column, row + 1),
            node(column - 1, row)};
  }
};

std::vector<LonLat> lattice_ring(Random& random, const WorldLattice& lattice, bool is_large) {
  const int bottom = random.integer(0, 5);
  const int top = random.integer(bottom + 1, 6);
  const int width = random.integer(1, is_large ? 11 : 3);
  switch (random.integer(is_large ? 0 : 4, 8)) {
    case 0: return lattice.box(0, 0, 12, 6);
    case 1: return lattice.box(0, bottom, 12, top);
    case 2: return lattice.box(1, 0, 1 + width, 6);
    case 3: {  // A cap with no seam.
      std::vector<LonLat> ring;
      const int row = random.chance(0.5) ? random.integer(1, 2) : random.integer(4, 5);
      for (int column = 0; column <= 12; ++column) ring.push_back(lattice.node(column % 12, row));
      return ring;
    }
    case 4: return lattice.box(0, bottom, width, top);
    case 5: return lattice.box(12 - width, bottom, 12, top);
    default: return lattice.diamond(random.integer(1, 11), random.integer(1, 5));
  }
}

}  // namespace

ZoneLayer::ZoneLayer(std::string_view text) {
  Starts what = Starts::kZone;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(";+|"), text.size());
    add(what, TestLayer(text.substr(0, end)).vertices);
    if (end == text.size()) break;
    what = static_cast<Starts>(std::string_view(";+|").find(text[end]));
    text.remove_prefix(end + 1);
  }
}

void ZoneLayer::add(Starts what, const std::vector<LonLat>& ring) {
  if (what == Starts::kZone) {
    rings.add_feature(ring);
  } else {
    rings.add_part(ring);
  }
  if (what != Starts::kHole) polygon_offsets.push_back(polygon_offsets.back());
  ++polygon_offsets.back();
}

std::vector<LonLat> scribbled_ring(Random& random) {
  std::vector<LonLat> ring{random.position()};
  const bool is_unwrapped = random.chance(0.5);
  const double longest_rad = random.uniform(0.3, 2.5);
  for (int steps = random.integer(2, 12); steps > 0; --steps) {
    LonLat next = travel(ring.back(), random.uniform(0, 6.3), random.uniform(0.1, longest_rad));
    const double unwrapped = ring.back().lon + std::remainder(next.lon - ring.back().lon, 360);
    if (is_unwrapped && std::abs(unwrapped) < 700) next.lon = unwrapped;
    if (random.chance(0.07) && std::abs(ring.back().lat) < 90 && ring.size() > 1)
      next.lat = std::copysign(90, next.lat);
    ring.push_back(next);
  }
  ring.push_back(ring.front());
  return ring;
}

ZoneLayer awkward_zones(Random& random, int count) {
  using Starts = ZoneLayer::Starts;
  constexpr double kWests[] = {-180, 0, -360, -30.1, 97};
  ZoneLayer zones;
  for (int zone = 0; zone < count; ++zone) {
    const WorldLattice lattice{kWests[random.integer(0, 4)]};
    const bool is_scribbled = random.chance(0.3);
    for (Starts what = Starts::kZone; what == Starts::kZone || random.chance(0.7);
         what = random.chance(0.6) ? Starts::kHole : Starts::kPolygon) {
      std::vector<LonLat> ring =
          is_scribbled ? scribbled_ring(random) : lattice_ring(random, lattice, what == Starts::kZone);
      if (random.chance(0.5)) std::ranges::reverse(ring);
      zones.add(what, ring);
      zones.inverted.push_back(random.chance(0.08) ? 1 : 0);
    }
  }
  return zones;
}

}  // namespace geoarc::test
