#include "engine/src/ops/area/arrangement.h"

#include <numeric>
#include <unordered_map>

#include "engine/src/ops/rings/one_ring.h"
#include "kernels/overlay/edge_crossing.h"
#include "kernels/zone/locate.h"

namespace geoarc {
namespace {

// Points that are closer are one node. It is a little over kNoGap, which put them on each other's edges.
constexpr double kNodeRadius = 4 * kNoGap;

double distance_between(const ExactVector& a, const ExactVector& b) { return norm(rounded(a - b)); }

struct Edge : Region::Edge {
  const Region* region;
  bool starts_at_node = false, ends_at_node = false;
};

// Where an edge meets another, between its own ends.
struct Cut {
  std::size_t edge;
  Dd<double> along;
  ExactVector exact;
  Position<double> at;  // The same point, or beside it on the parallel that the edge stands for.
};

// A vertex of a chain, and the edge on which the chain goes on from it.
struct ChainVertex {
  const Position<double>* at;
  const ExactVector* exact;  // Null for a vertex of a region.
  Vec3<double> rough;
  std::size_t edge;

  ExactVector vector() const { return exact != nullptr ? *exact : unit_vector(*at); }
};

// A part of the result's boundary.
struct DirectedChain {
  std::size_t first, last;  // Among the chains' vertices.
  ExactVector start, end;
};

// For each chain, the one that starts where it ends. Where rounding has left a chain without one, in a tangle
// far below a double's resolution, the nearest free start closes the gap.
std::vector<std::size_t> successors(const std::vector<DirectedChain>& chains) {
  constexpr std::size_t kNone = SIZE_MAX;
  constexpr double kKeyError = 0x1p-50;
  const auto key = [](const ExactVector& point) { return dot(rounded(point), reference_point().vector); };
  std::vector<std::pair<double, std::size_t>> starts;
  for (std::size_t i = 0; i < chains.size(); ++i) starts.emplace_back(key(chains[i].start), i);
  std::ranges::sort(starts);
  const auto gap = [&](std::size_t chain, std::size_t next) {
    return next == kNone ? HUGE_VAL : distance_between(chains[chain].end, chains[next].start);
  };
  std::vector<std::size_t> next(chains.size(), kNone);
  for (std::size_t i = 0; i < chains.size(); ++i) {
    const double wanted = key(chains[i].end);
    auto start = std::ranges::lower_bound(starts, std::pair(wanted - kKeyError, std::size_t{0}), std::less());
    for (; next[i] == kNone && start != starts.end() && start->first <= wanted + kKeyError; ++start) {
      if (gap(i, start->second) <= kNodeRadius) std::swap(next[i], start->second);
    }
  }
  std::erase_if(starts, [&](const auto& start) { return start.second == kNone; });
  for (std::size_t i = 0; i < chains.size(); ++i) {
    if (next[i] != kNone) continue;
    std::swap(next[i], std::ranges::min_element(starts, {}, [&](const auto& start) {
                         return gap(i, start.second);
                       })->second);
  }
  return next;
}

class Arrangement {
 public:
  explicit Arrangement(std::span<const Region* const> regions) : regions_(regions) {
    AlignedBox<3> window = regions.front()->box();
    for (const Region* region : regions) {
      for (int axis = 0; axis < 3; ++axis) {
        window.low[axis] = std::max(window.low[axis], region->box().low[axis]);
        window.high[axis] = std::min(window.high[axis], region->box().high[axis]);
      }
    }
    for (const Region* region : regions) {
      for (const Region::Edge& edge : region->edges_in(window)) edges_.push_back({edge, region});
    }
  }

  void cut_at_contacts() {
    const auto rough = [&](std::size_t edge) { return &edges_[edge].region->rough(edges_[edge].vertex); };
    const BoxTree<3> tree(edges_.size(), BoxTree<3>::Order::kScattered,
                          [&](std::size_t edge) { return box_of_arc(rough(edge)[0], rough(edge)[1]); });
    for (std::size_t i = 0; i < edges_.size(); ++i) {
      for_edges_near(tree, rough(i)[0], rough(i)[1], kRoughError, [&](std::size_t j) {
        if (j > i && rough_crossing_test(rough(i)[0], rough(i)[1], rough(j)) != CrossingTest::kMisses)
          cut(i, j);
      });
    }
    std::ranges::stable_sort(cuts_, {},
                             [](const Cut& cut) { return std::tuple(cut.edge, cut.along.hi, cut.along.lo); });
  }

  void keep_boundary_chains() {
    auto cut = cuts_.begin();
    std::size_t first = 0;
    for (std::size_t i = 0; i < edges_.size(); ++i) {
      const Edge& edge = edges_[i];
      const auto add_vertex = [&](std::size_t vertex) {
        vertices_.push_back({&edge.region->at(vertex), nullptr, edge.region->rough(vertex), i});
      };
      add_vertex(edge.vertex);
      for (; cut != cuts_.end() && cut->edge == i; ++cut) {
        vertices_.push_back({&cut->at, &cut->exact, rounded(cut->exact), i});
        keep_if_boundary(std::exchange(first, vertices_.size() - 1), vertices_.size() - 1);
      }
      const bool goes_on = i + 1 < edges_.size() && edges_[i + 1].region == edge.region &&
                           edges_[i + 1].vertex == edge.next && !edge.ends_at_node &&
                           !edges_[i + 1].starts_at_node;
      if (goes_on) continue;
      add_vertex(edge.vertex + 1);
      keep_if_boundary(std::exchange(first, vertices_.size()), vertices_.size() - 1);
    }
  }

  ExactRings link() const {
    const std::vector<std::size_t> next = successors(chains_);
    std::vector<bool> is_linked(chains_.size());
    ExactRings rings;
    for (std::size_t start = 0; start < chains_.size(); ++start) {
      if (is_linked[start]) continue;
      const std::size_t ring = rings.vertices.size();
      for (std::size_t i = start; !is_linked[i]; i = next[i]) {
        is_linked[i] = true;
        const DirectedChain& chain = chains_[i];
        for (std::size_t vertex = chain.first;; vertex += chain.first < chain.last ? 1 : -1) {
          const Position<double>& at = *vertices_[vertex].at;
          if (rings.vertices.size() == ring || !same_point(rings.vertices.back(), at))
            rings.vertices.push_back(at);
          if (vertex == chain.last) break;
        }
      }
      const Position<double> close = rings.vertices[ring];
      if (rings.vertices.size() > ring + 1 && same_point(rings.vertices.back(), close))
        rings.vertices.pop_back();
      rings.vertices.push_back(close);
      rings.offsets.push_back(std::ssize(rings.vertices));
    }
    return rings;
  }

 private:
  Ends ends(std::size_t edge) const { return edges_[edge].region->ends(edges_[edge].vertex); }

  const Arc<double>& arc(std::size_t edge) {
    const auto [entry, is_new] = arcs_.try_emplace(edge);
    if (is_new) entry->second = exact_arc(ends(edge));
    return entry->second;
  }

  void add_cut(std::size_t edge, const ExactVector& point, const Position<double>& at) {
    const Arc<double>& on = arc(edge);
    cuts_.push_back({edge, dot(point - on.start, on.end - on.start), point, at});
  }

  void cut(std::size_t i, std::size_t j) {
    const Meeting meeting = meet(ends(i), ends(j));
    if (meeting.spots == 0) return cut_if_crossing(i, j);
    const bool are_neighbours = edges_[i].region == edges_[j].region &&
                                (edges_[i].next == edges_[j].vertex || edges_[j].next == edges_[i].vertex);
    if (are_neighbours && !meeting.is_piece()) return;
    const auto mark = [&](std::size_t edge, Site site, std::size_t other, Site on_other) {
      edges_[edge].starts_at_node |= site == Site::kStart;
      edges_[edge].ends_at_node |= site == Site::kEnd;
      if (site != Site::kInside) return;
      const bool is_start = on_other == Site::kStart;
      add_cut(edge, is_start ? arc(other).start : arc(other).end,
              is_start ? ends(other).start : ends(other).end);
    };
    for (const Spot& spot : {meeting.from, meeting.to}) {
      mark(i, spot.on_a, j, spot.on_b);
      mark(j, spot.on_b, i, spot.on_a);
    }
  }

  // An edge that stands for a parallel must still do so after the cut. Within one region the other edge keeps
  // the true crossing, since a neighbour may share that edge. Two regions' common part is only drawn.
  void cut_if_crossing(std::size_t i, std::size_t j) {
    if (!Straddle<double>(arc(i), arc(j)).crosses()) return;
    const ExactVector point = common_point<double>({arc(i).start, arc(i).end}, {arc(j).start, arc(j).end});
    const Position<double> crossing = precise_position(point);
    const auto follows_parallel = [&](std::size_t edge) {
      return edges_[edge].region->follows_parallel(edges_[edge].vertex);
    };
    for (const auto& [edge, other] : {std::pair(i, j), std::pair(j, i)}) {
      Position<double> at = crossing;
      if (regions_.size() > 1 && follows_parallel(other)) at.lat = ends(other).start.lat;
      if (follows_parallel(edge)) at.lat = ends(edge).start.lat;
      add_cut(edge, point, at);
    }
  }

  // The middle of the chain's longest step speaks for all of it. Of chains that coincide, the first edge's is
  // kept.
  void keep_if_boundary(std::size_t first, std::size_t last) {
    const auto squared_step = [&](std::size_t vertex) {
      const Vec3<double> step = vertices_[vertex + 1].rough - vertices_[vertex].rough;
      return dot(step, step);
    };
    std::size_t longest = first;
    for (std::size_t vertex = first + 1; vertex < last; ++vertex) {
      if (squared_step(vertex) > squared_step(longest)) longest = vertex;
    }
    const ExactVector from = vertices_[longest].vector();
    const ExactVector to = vertices_[longest + 1].vector();
    if (distance_between(from, to) <= kNodeRadius) return;
    const ExactVector middle = (from + to) * (widen(1.0) / norm(from + to));
    const Edge& edge = edges_[vertices_[longest].edge];
    bool holds_near = true;
    bool holds_far = true;
    bool is_first = false;
    for (const Region* region : regions_) {
      const Region::Sides sides = region->sides_of(middle);
      if (sides.first_edge && !is_first && (region != edge.region || *sides.first_edge != edge.vertex))
        return;
      is_first |= sides.first_edge.has_value();
      holds_near &= sides.holds_near;
      holds_far &= sides.holds_far;
      if (!holds_near && !holds_far) return;
    }
    if (holds_near == holds_far) return;
    const bool near_is_left =
        dot(arc(vertices_[longest].edge).normal, widen_vector(reference_point().vector)).hi > 0;
    if (holds_near != near_is_left) std::swap(first, last);
    chains_.push_back({first, last, vertices_[first].vector(), vertices_[last].vector()});
  }

  std::span<const Region* const> regions_;
  std::vector<Edge> edges_;
  std::unordered_map<std::size_t, Arc<double>> arcs_;  // Of the few edges that need them.
  std::vector<Cut> cuts_;
  std::vector<ChainVertex> vertices_;
  std::vector<DirectedChain> chains_;
};

}  // namespace

ExactRings common_boundary(std::span<const Region* const> regions, RingContacts contacts) {
  Arrangement arrangement(regions);
  if (contacts == RingContacts::kPossible) arrangement.cut_at_contacts();
  arrangement.keep_boundary_chains();
  return arrangement.link();
}

}  // namespace geoarc
