// A bounding volume hierarchy for host code that works on one feature at a time. Such work is often too small
// to repay a pipeline, and may be in the plane.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <vector>

namespace geoarc {

template <int kAxes>
struct AlignedBox {
  std::array<double, kAxes> low, high;

  void add(const AlignedBox& other) {
    for (int axis = 0; axis < kAxes; ++axis) {
      low[axis] = std::min(low[axis], other.low[axis]);
      high[axis] = std::max(high[axis], other.high[axis]);
    }
  }

  AlignedBox padded(double margin) const {
    AlignedBox box = *this;
    for (int axis = 0; axis < kAxes; ++axis) {
      box.low[axis] -= margin;
      box.high[axis] += margin;
    }
    return box;
  }

  bool meets(const AlignedBox& other) const {
    bool all = true;
    for (int axis = 0; axis < kAxes; ++axis)
      all &= (low[axis] <= other.high[axis]) & (other.low[axis] <= high[axis]);
    return all;
  }

  bool holds(const AlignedBox& other) const { return meets({other.high, other.low}); }

  int longest_axis() const {
    int longest = 0;
    for (int axis = 1; axis < kAxes; ++axis) {
      if (high[axis] - low[axis] > high[longest] - low[longest]) longest = axis;
    }
    return longest;
  }
};

// A binary tree over a list of boxes, each node with half of its parent's.
template <int kAxes>
class BoxTree {
 public:
  using Bounds = AlignedBox<kAxes>;

  // Boxes that follow a line are near their neighbours in the list already, and need no sorting.
  enum class Order : bool { kScattered, kAlongLine };

  template <class BoxOf>
  BoxTree(std::size_t count, Order order, const BoxOf& box_of) {
    items_.reserve(count);
    for (std::size_t index = 0; index < count; ++index) items_.push_back({box_of(index), index});
    if (count <= kLeafItems) return;
    nodes_.resize(4 * count / kLeafItems + 2);
    build(1, 0, count, order);
  }

  // Calls visit(index) for each box that passes wanted(box), which must also pass every box around it.
  template <class Wanted, class Visit>
  void search(const Wanted& wanted, const Visit& visit) const {
    search(1, 0, items_.size(), wanted, visit);
  }

 private:
  static constexpr std::size_t kLeafItems = 8;

  struct Item {
    Bounds box;
    std::size_t index;
  };

  // Node n has the items from `first` to `end` - 1, and the children 2n and 2n + 1.
  const Bounds& build(std::size_t node, std::size_t first, std::size_t end, Order order) {
    Bounds& box = nodes_[node] = items_[first].box;
    if (end - first <= kLeafItems) {
      for (std::size_t item = first + 1; item < end; ++item) box.add(items_[item].box);
      return box;
    }
    const std::size_t middle = (first + end) / 2;
    if (order == Order::kScattered) split(first, middle, end);
    box = build(2 * node, first, middle, order);
    box.add(build(2 * node + 1, middle, end, order));
    return box;
  }

  // By the boxes' low corners, along the axis on which a sample of those is spread most.
  void split(std::size_t first, std::size_t middle, std::size_t end) {
    Bounds corners{items_[first].box.low, items_[first].box.low};
    for (std::size_t item = first; item < end; item += (end - first) / 16 + 1)
      corners.add({items_[item].box.low, items_[item].box.low});
    const int axis = corners.longest_axis();
    std::nth_element(items_.data() + first, items_.data() + middle, items_.data() + end,
                     [axis](const Item& a, const Item& b) { return a.box.low[axis] < b.box.low[axis]; });
  }

  template <class Wanted, class Visit>
  void search(std::size_t node, std::size_t first, std::size_t end, const Wanted& wanted,
              const Visit& visit) const {
    if (end - first <= kLeafItems) {
      for (std::size_t item = first; item < end; ++item) {
        if (wanted(items_[item].box)) visit(items_[item].index);
      }
      return;
    }
    const std::size_t middle = (first + end) / 2;
    if (wanted(nodes_[2 * node])) search(2 * node, first, middle, wanted, visit);
    if (wanted(nodes_[2 * node + 1])) search(2 * node + 1, middle, end, wanted, visit);
  }

  std::vector<Item> items_;
  std::vector<Bounds> nodes_;
};

}  // namespace geoarc
