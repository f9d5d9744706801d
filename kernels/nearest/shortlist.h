// The few arcs that rough distances cannot tell from the nearest ones of the k nearest features.
#pragma once

#include "kernels/nearest/walk.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// An arc, by its run in the tree.
struct RunArc {
  NodeId run;  // kNoNode for none.
  std::uint32_t arc;
};

struct Candidate {
  double rank;  // The least that the arc can have.
  float error;  // How much more it can be.
  std::uint32_t feature;
  RunArc arc;
};

// What all walks of one call share.
struct NearestSearch {
  TreeView tree;  // With its features, unless k is 1 and there are two inputs.
  LinesView lines;
  std::uint32_t k;
  bool has_one_point_each;
  int most_steps;        // Of one walk, once it has k features.
  Candidate* big_lists;  // Room for one list for each work item, if they are larger than kSmallList.

  static constexpr std::uint32_t kSmallList = 18;

  // Two arcs of each feature meet at its nearest vertex, and two features may share that.
  GEOARC_INLINE std::uint32_t list_size() const { return 2 * k + 2; }
};

// Sorted by rank. With k = 1 all arcs compete as if they were of one feature.
class Shortlist {
 public:
  GEOARC_INLINE Shortlist(const NearestSearch& search, Candidate* items, double reach,
                          std::uint32_t own_feature)
      : search_(search), items_(items), reach_(reach), own_feature_(own_feature) {}

  // No arc with a greater rank is wanted.
  GEOARC_INLINE double reach() const { return reach_; }
  GEOARC_INLINE bool has_k_features() const { return has_k_features_; }
  GEOARC_INLINE bool has_all_in_reach() const { return least_left_out_ > reach_; }
  GEOARC_INLINE std::uint32_t size() const { return size_; }
  GEOARC_INLINE const Candidate& operator[](std::uint32_t i) const { return items_[i]; }

  // Whether a node holds only the walk's own feature, or only one that has a nearer arc already.
  GEOARC_INLINE bool needs_nothing_of(NodeId node, float bound) const {
    const TreeView& tree = search_.tree;
    if (tree.features == nullptr || !tree.has_one_feature(node)) return false;
    const std::uint32_t feature = tree.first_feature(node);
    for (std::uint32_t i = 0; i < size_ && !search_.has_one_point_each; ++i) {
      if (items_[i].feature == feature) return bound > Probe::limit_for(items_[i].rank + items_[i].error);
    }
    return feature == own_feature_;
  }

  GEOARC_INLINE void add(const Candidate& next) {
    if (next.rank > reach_ || !clears_rivals(next)) return;
    if (size_ == search_.list_size() && !makes_room_for(next)) return;
    std::uint32_t at = size_++;
    for (; at > 0 && items_[at - 1].rank > next.rank; --at) items_[at] = items_[at - 1];
    items_[at] = next;
    if (at > 0 && items_[at - 1].rank == next.rank) drop_needless_copy(at);
    narrow();
  }

 private:
  GEOARC_INLINE bool are_rivals(const Candidate& one, const Candidate& other) const {
    return search_.k == 1 || one.feature == other.feature;
  }

  GEOARC_INLINE bool is_first_of_its_feature(std::uint32_t at) const {
    for (std::uint32_t i = 0; i < at && (search_.k == 1 || !search_.has_one_point_each); ++i) {
      if (are_rivals(items_[i], items_[at])) return false;
    }
    return true;
  }

  GEOARC_INLINE void erase(std::uint32_t at) {
    for (--size_; at < size_; ++at) items_[at] = items_[at + 1];
  }

  // Drops the arcs of its feature that are surely further. False if it is surely further than one of them.
  GEOARC_INLINE bool clears_rivals(const Candidate& next) {
    for (std::uint32_t i = search_.has_one_point_each || search_.k == 1 ? 0 : size_; i-- > 0;) {
      if (items_[i].feature != next.feature) continue;
      if (items_[i].rank + items_[i].error < next.rank) return false;
      if (next.rank + next.error < items_[i].rank) erase(i);
    }
    return true;
  }

  // Leaves out the furthest arc that the reach does not rest on, which may be the new one.
  GEOARC_INLINE bool makes_room_for(const Candidate& next) {
    std::uint32_t last = size_ - 1;
    while (!has_k_features_ && is_first_of_its_feature(last)) --last;
    const bool is_left_out = has_k_features_ && next.rank >= items_[last].rank;
    least_left_out_ = min(least_left_out_, is_left_out ? next.rank : items_[last].rank);
    if (!is_left_out) erase(last);
    return !is_left_out;
  }

  // Arcs with the same coordinates tie exactly, so only the first of a feature counts, and only k features.
  GEOARC_KERNEL void drop_needless_copy(std::uint32_t at) {
    std::uint32_t copies = 1;
    std::uint32_t latest = at;
    for (std::uint32_t i = at; i-- > 0;) {
      if (items_[i].rank != items_[at].rank) break;
      if (!are_copies(items_[i].arc, items_[at].arc)) continue;
      if (are_rivals(items_[i], items_[at]))
        return erase(vertex_of(items_[i].arc) > vertex_of(items_[at].arc) ? i : at);
      if (vertex_of(items_[i].arc) > vertex_of(items_[latest].arc)) latest = i;
      ++copies;
    }
    if (copies > search_.k) erase(latest);
  }

  GEOARC_INLINE VertexIndex vertex_of(const RunArc& arc) const {
    return search_.tree.runs[arc.run].first + arc.arc;
  }

  GEOARC_INLINE bool are_copies(const RunArc& one, const RunArc& other) const {
    const auto same = [&](std::uint32_t step) {
      const auto vertex = [&](const RunArc& arc) {
        return search_.lines.vertices[vertex_of(arc) + min(step, search_.tree.runs[arc.run].vertices - 1)];
      };
      return vertex(one).lon == vertex(other).lon && vertex(one).lat == vertex(other).lat;
    };
    return same(0) && same(1);
  }

  GEOARC_INLINE void narrow() {
    if (size_ < search_.k) return;
    std::uint32_t features = search_.has_one_point_each ? search_.k - 1 : 0;  // Points all have one error.
    double furthest = -HUGE_VAL;
    for (std::uint32_t i = features; i < size_ && features < search_.k; ++i) {
      if (!is_first_of_its_feature(i)) continue;
      ++features;
      furthest = max(furthest, items_[i].rank + items_[i].error);
    }
    if (features < search_.k) return;
    has_k_features_ = true;
    reach_ = min(reach_, furthest);
    while (items_[size_ - 1].rank > reach_) --size_;
  }

  const NearestSearch& search_;
  Candidate* items_;
  std::uint32_t size_ = 0;
  double reach_, least_left_out_ = HUGE_VAL;
  std::uint32_t own_feature_;
  bool has_k_features_ = false;
};

inline constexpr std::uint32_t kNoFeature = 0xffffffff;

// Walks the tree, and has visit(run) add each run's arcs to the list. False if the steps ran out. They count
// only from when there are k features, as the reach means little before.
template <class IsNeedless, class Visit>
GEOARC_INLINE bool fill_shortlist(const NearestSearch& search, const Probe& probe, const Shortlist& list,
                                  const IsNeedless& is_needless, const Visit& visit) {
  NearestWalk::Stack stack;
  NearestWalk walk(search.tree, probe, list.reach(), search.most_steps, stack);
  for (;;) {
    const NodeId run = walk.next_run(
        [&](NodeId node, float bound) { return is_needless(node) || list.needs_nothing_of(node, bound); });
    if (run != kNoNode) {
      visit(run);
      walk.narrow_to(list.reach());
    } else if (walk.is_finished() || list.has_k_features()) {
      return walk.is_finished();
    } else {
      walk.add_steps(search.most_steps);
    }
  }
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
