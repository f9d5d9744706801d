// Finds which rings lie within which.
#include <algorithm>
#include <utility>

#include "engine/src/flat/map.h"

namespace geoarc::flat {
namespace {

// The middle of one of a ring's edges, which no other ring of a valid polygon passes.
struct Probe {
  LonLat at;
  std::size_t ring;
};

// By latitude. A ring that runs along the map's edge is within no other, and has none.
std::vector<Probe> make_probes(const Map& map, const std::vector<Path>& rings) {
  std::vector<Probe> probes;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    const Path& ring = rings[i];
    const auto along_edge = [&](const Node& from, const Node& to) { return map.along_edge(from.at, to.at); };
    if (std::ranges::adjacent_find(ring, along_edge) != ring.end()) continue;
    probes.push_back({{(ring[0].at.lon + ring[1].at.lon) / 2, (ring[0].at.lat + ring[1].at.lat) / 2}, i});
  }
  std::ranges::sort(probes, {}, [](const Probe& probe) { return probe.at.lat; });
  return probes;
}

// For each ring, those around it: a ray to the east from its probe crosses them an odd number of times.
std::vector<std::vector<std::size_t>> rings_around(const Map& map, const std::vector<Path>& rings) {
  const std::vector<Probe> probes = make_probes(map, rings);
  std::vector<std::vector<std::size_t>> around(rings.size());
  for (std::size_t outer = 0; outer < rings.size(); ++outer) {
    for (std::size_t i = 1; i < rings[outer].size(); ++i) {
      LonLat low = rings[outer][i - 1].at;
      LonLat high = rings[outer][i].at;
      if (high.lat < low.lat) std::swap(low, high);
      auto probe = std::ranges::lower_bound(probes, low.lat, {}, [](const Probe& p) { return p.at.lat; });
      for (; probe != probes.end() && probe->at.lat < high.lat; ++probe) {
        const bool is_west = (probe->at.lon - low.lon) * (high.lat - low.lat) <
                             (high.lon - low.lon) * (probe->at.lat - low.lat);
        if (!is_west || probe->ring == outer) continue;
        std::vector<std::size_t>& found = around[probe->ring];
        if (!found.empty() && found.back() == outer) {
          found.pop_back();
        } else {
          found.push_back(outer);
        }
      }
    }
  }
  return around;
}

}  // namespace

std::vector<Polygon> nest_rings(const Map& map, std::vector<Path> rings) {
  const auto around = rings_around(map, rings);
  const auto depth = [&](std::size_t ring) { return around[ring].size(); };
  // Only rings that cross can leave one of odd depth without an outer ring. It then stands alone.
  const auto parent = [&](std::size_t ring) {
    const auto found = std::ranges::find(around[ring], depth(ring) - 1, depth);
    return depth(ring) % 2 == 1 && found != around[ring].end() ? *found : ring;
  };
  std::vector<Polygon> polygons;
  std::vector<std::size_t> polygon_of(rings.size());
  for (const bool outer : {true, false}) {
    for (std::size_t ring = 0; ring < rings.size(); ++ring) {
      if ((parent(ring) == ring) != outer) continue;
      if ((signed_area(map, rings[ring]) > 0) != outer) std::ranges::reverse(rings[ring]);
      if (outer) {
        polygon_of[ring] = polygons.size();
        polygons.emplace_back();
      }
      polygons[polygon_of[parent(ring)]].push_back(std::move(rings[ring]));
    }
  }
  return polygons;
}

}  // namespace geoarc::flat
