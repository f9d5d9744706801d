// Noding: cuts chains wherever they meet. A crossing is rounded to doubles, which bends both segments a
// little. Where segments all but coincide, that makes new crossings, and only snap rounding (Hobby) ends
// them.
#include "engine/src/ops/densify/flat/chains.h"

#include <algorithm>
#include <string>
#include <tuple>

#include "engine/src/index/box_tree.h"
#include "engine/src/ops/densify/flat/orientation.h"
#include "geoarc/error.h"

namespace geoarc::flat {
namespace {

// Longer chains would have boxes that meet too many others.
constexpr std::size_t kMostSegments = 32;

struct Cut {
  std::size_t segment;  // The node at which it starts.
  LonLat at;            // On the segment, or a rounding off it.
};

AlignedBox<2> box_of(const LonLat& from, const LonLat& to) {
  return {{from.lon, std::min(from.lat, to.lat)}, {to.lon, std::max(from.lat, to.lat)}};
}

// Where the segments from a to b and from c to d cross.
LonLat crossing_point(const LonLat& a, const LonLat& b, const LonLat& c, const LonLat& d) {
  const auto left_of_second = [&](const LonLat& p) {
    return abs(two_sum(d.lon, -c.lon) * two_sum(p.lat, -c.lat) -
               two_sum(d.lat, -c.lat) * two_sum(p.lon, -c.lon));
  };
  const Dd<double> both = left_of_second(a) + left_of_second(b);
  const Dd<double> share = both.hi > 0 ? left_of_second(a) / both : widen(0.5);
  const auto along = [&](double LonLat::*axis) {
    const double value = rounded(widen(a.*axis) + share * two_sum(b.*axis, -(a.*axis)));
    return std::clamp(value, std::min(c.*axis, d.*axis), std::max(c.*axis, d.*axis));
  };
  return {along(&LonLat::lon), along(&LonLat::lat)};
}

// It stops once it has found more than `most_crossings`.
class ContactFinder {
 public:
  ContactFinder(const Chains& chains, std::size_t most_crossings) : chains_(chains) {
    std::vector<AlignedBox<2>> boxes;
    boxes.reserve(chains.all.size());
    for (const Chain& chain : chains.all) {
      AlignedBox<2>& box = boxes.emplace_back(box_of(chains.at(chain.first), chains.at(chain.last)));
      for (std::size_t node = chain.first + 1; node < chain.last; ++node)
        box.add(box_of(chains.at(node), chains.at(node)));
    }
    const BoxTree<2> tree(boxes.size(), BoxTree<2>::Order::kScattered,
                          [&](std::size_t i) { return boxes[i]; });
    for (std::size_t one = 0; one < boxes.size() && crossings <= most_crossings; ++one) {
      tree.search([&](const AlignedBox<2>& box) { return box.meets(boxes[one]); },
                  [&](std::size_t other) {
                    if (one < other) compare(chains.all[one], chains.all[other]);
                  });
    }
  }

  std::vector<Cut> cuts;
  std::size_t crossings = 0;

 private:
  // Walks both from west to east. A segment's last point is also the next one's first, so none is missed.
  void compare(const Chain& a, const Chain& b) {
    std::size_t i = chains_.segment_at(a, chains_.at(b.first));
    std::size_t j = chains_.segment_at(b, chains_.at(a.first));
    while (i < a.last && j < b.last) {
      const LonLat& a_end = chains_.at(i + 1);
      const LonLat& b_end = chains_.at(j + 1);
      if (box_of(chains_.at(i), a_end).meets(box_of(chains_.at(j), b_end))) compare_segments(a, i, b, j);
      ++(is_before(a_end, b_end) ? i : j);
    }
  }

  void compare_segments(const Chain& a, std::size_t i, const Chain& b, std::size_t j) {
    const bool a_straddles = straddles(a, i, b, j);
    const bool b_straddles = straddles(b, j, a, i);
    if (!a_straddles || !b_straddles) return;
    ++crossings;
    const LonLat at = crossing_point(chains_.at(i), chains_.at(i + 1), chains_.at(j), chains_.at(j + 1));
    cut(a, i, at);
    cut(b, j, at);
  }

  // Whether a's segment has its ends on either side of b's. Both chains are cut at an end that lies on b's.
  bool straddles(const Chain& a, std::size_t i, const Chain& b, std::size_t j) {
    int sides = 1;
    for (const LonLat& end : {chains_.at(i), chains_.at(i + 1)}) {
      const int side = orientation(chains_.at(j), chains_.at(j + 1), end);
      sides *= side;
      if (side != 0 || is_before(end, chains_.at(j)) || is_before(chains_.at(j + 1), end)) continue;
      cut(a, i, end);
      cut(b, j, end);
    }
    return sides < 0;
  }

  void cut(const Chain& chain, std::size_t segment, const LonLat& at) {
    const bool is_end = (segment == chain.first && at == chains_.at(segment)) ||
                        (segment + 1 == chain.last && at == chains_.at(segment + 1));
    if (!is_end) cuts.push_back({segment, at});
  }

  const Chains& chains_;
};

// How far along its segment a cut is, from 0 to 1.
double share_of(const Chains& chains, const Cut& cut) {
  const LonLat& from = chains.at(cut.segment);
  const LonLat& to = chains.at(cut.segment + 1);
  const bool is_steep = abs(to.lat - from.lat) > to.lon - from.lon;
  const double share = is_steep ? (cut.at.lat - from.lat) / (to.lat - from.lat)
                                : (cut.at.lon - from.lon) / (to.lon - from.lon);
  return std::clamp(share, 0.0, 1.0);
}

// A new node, with its place on the input's arc.
Node node_at(const Chains& chains, const Cut& cut) {
  Node from = chains.nodes[cut.segment];
  Node to = chains.nodes[cut.segment + 1];
  if (cut.at == from.at || cut.at == to.at) return cut.at == to.at ? to : from;
  double share = share_of(chains, cut);
  if (std::tie(to.source, to.fraction) < std::tie(from.source, from.fraction)) {
    std::swap(from, to);
    share = 1 - share;
  }
  const bool ends_arc = to.fraction == 0 && to.source > from.source;
  const VertexIndex arc = ends_arc ? to.source - 1 : to.source;
  const double start = from.source == arc ? from.fraction : 0;
  return {cut.at, arc, start + share * ((ends_arc ? 1 : to.fraction) - start)};
}

Chains with_cuts(const Chains& chains, std::vector<Cut> cuts) {
  std::ranges::sort(cuts, {}, [&](const Cut& cut) {
    const bool descends = chains.at(cut.segment + 1).lat < chains.at(cut.segment).lat;
    return std::tuple(cut.segment, share_of(chains, cut), cut.at.lon, descends ? -cut.at.lat : cut.at.lat);
  });
  Chains result;
  Path path;
  auto cut = cuts.begin();
  for (const Chain& chain : chains.all) {
    path = {chains.nodes[chain.first]};
    for (std::size_t segment = chain.first; segment < chain.last; ++segment) {
      for (; cut != cuts.end() && cut->segment == segment; ++cut) {
        path.push_back(node_at(chains, *cut));
        result.add(path, chain.polygons, chain.ring);
        path.erase(path.begin(), path.end() - 1);
      }
      path.push_back(chains.nodes[segment + 1]);
    }
    result.add(path, chain.polygons, chain.ring);
  }
  return result;
}

void require_few_cuts(std::size_t count, std::size_t most) {
  if (count <= most) return;
  throw InputError("the rings of one feature cross so often that they would gain over " +
                   std::to_string(most) + " vertices");
}

// The squares of snap rounding. Each rounds to a point that is off its centre, since lines between centres
// would often pass exactly through corners.
struct Pixels {
  static constexpr LonLat kReachBack{0.47, 0.44};

  const Map& map;
  double size;

  LonLat round(const LonLat& point) const {
    const auto on_axis = [&](double value, double reach_back, double limit) {
      return abs(value) + size > limit ? std::copysign(limit, value)
                                       : std::floor(value / size + reach_back) * size;
    };
    return {on_axis(point.lon, kReachBack.lon, map.east), on_axis(point.lat, kReachBack.lat, map.north)};
  }

  AlignedBox<2> around(const LonLat& point) const {
    const LonLat low{point.lon - kReachBack.lon * size, point.lat - kReachBack.lat * size};
    return box_of(low, {low.lon + size, low.lat + size});
  }
};

Chains on_pixels(const Chains& chains, const Pixels& pixels) {
  Chains result;
  for (const Chain& chain : chains.all) {
    Path path(chains.nodes.data() + chain.first, chains.nodes.data() + chain.last + 1);
    for (Node& node : path) node.at = pixels.round(node.at);
    result.add(path, chain.polygons, chain.ring);
  }
  return result;
}

// Cuts every segment in each pixel that it passes and that has a node or a contact.
std::vector<Cut> cuts_in_pixels(const Chains& chains, const std::vector<Cut>& contacts, const Pixels& pixels,
                                std::size_t most_cuts) {
  std::vector<LonLat> points;
  for (const Node& node : chains.nodes) points.push_back(node.at);
  for (const Cut& contact : contacts) points.push_back(pixels.round(contact.at));
  std::ranges::sort(points, is_before);
  points.erase(std::unique(points.begin(), points.end()), points.end());
  const BoxTree<2> tree(points.size(), BoxTree<2>::Order::kScattered,
                        [&](std::size_t i) { return pixels.around(points[i]); });
  std::vector<Cut> cuts;
  for (const Chain& chain : chains.all) {
    for (std::size_t segment = chain.first; segment < chain.last; ++segment) {
      const LonLat& from = chains.at(segment);
      const LonLat& to = chains.at(segment + 1);
      const auto is_passed = [&](const AlignedBox<2>& box) {
        const bool climbs = to.lat > from.lat;
        return box.meets(box_of(from, to)) &&
               orientation(from, to, {climbs ? box.low[0] : box.high[0], box.high[1]}) >= 0 &&
               orientation(from, to, {climbs ? box.high[0] : box.low[0], box.low[1]}) <= 0;
      };
      tree.search(is_passed, [&](std::size_t i) {
        if (points[i] != from && points[i] != to) cuts.push_back({segment, points[i]});
      });
      require_few_cuts(cuts.size(), most_cuts);
    }
  }
  return cuts;
}

// Makes the cuts, and those at the contacts that they cause. False, with no change, if they cause crossings.
bool try_cuts(const Chains& uncut, std::vector<Cut> cuts, Chains& result) {
  const Chains cut = with_cuts(uncut, std::move(cuts));
  ContactFinder left(cut, 0);
  if (left.crossings == 0) result = with_cuts(cut, std::move(left.cuts));
  return left.crossings == 0;
}

}  // namespace

std::size_t Chains::segment_at(const Chain& chain, const LonLat& point) const {
  const std::span<const Node> inner(nodes.data() + chain.first + 1, nodes.data() + chain.last);
  return chain.first + (std::ranges::upper_bound(inner, point, is_before, &Node::at) - inner.begin());
}

void Chains::add(std::span<const Node> path, PolygonSet polygons, std::size_t ring) {
  for (std::size_t next = 1; next < path.size();) {
    if (path[next].at == path[next - 1].at) {
      ++next;
      continue;
    }
    const bool ascends = is_before(path[next - 1].at, path[next].at);
    const std::size_t first = nodes.size();
    nodes.push_back(path[next - 1]);
    for (; next < path.size() && nodes.size() - first <= kMostSegments; ++next) {
      if (path[next].at == nodes.back().at) continue;
      if (is_before(nodes.back().at, path[next].at) != ascends) break;
      nodes.push_back(path[next]);
    }
    if (!ascends) std::reverse(nodes.data() + first, nodes.data() + nodes.size());
    all.push_back({first, nodes.size() - 1, polygons, ring});
  }
}

bool cut_at_contacts(const Map& map, Chains& chains, std::size_t most_added) {
  ContactFinder found(chains, most_added);
  require_few_cuts(found.crossings, most_added);
  if (found.crossings == 0) {
    if (!found.cuts.empty()) chains = with_cuts(chains, std::move(found.cuts));
    return false;
  }
  if (try_cuts(chains, std::move(found.cuts), chains)) return true;
  // In exact arithmetic any size would do. The first, 0.4 micrometre, nearly always does in doubles.
  for (const int bits : {45, 42, 39, 36}) {
    const Pixels pixels{map, std::ldexp(1, std::ilogb(map.east) - bits)};
    const Chains rounded = on_pixels(chains, pixels);
    const ContactFinder contacts(rounded, most_added);
    require_few_cuts(contacts.crossings, most_added);
    if (try_cuts(rounded, cuts_in_pixels(rounded, contacts.cuts, pixels, most_added), chains)) return true;
  }
  throw InputError(
      "the rings of one feature cross too closely to be drawn as valid polygons. Snap them first");
}

}  // namespace geoarc::flat
