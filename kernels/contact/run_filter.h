// From two runs whose bounds overlap to the few pairs of their arcs that may meet, in plain doubles.
// Each lane has a pair of runs. A's arcs are taken in turn, each against all of B's.
#pragma once

#include "kernels/contact/records.h"
#include "kernels/executor/buffer.h"
#include "kernels/index/lane_runs.h"
#include "kernels/index/node_pairs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Bit j * kLanes + i stands for B's vertex or arc j in lane i.
using BitsOfB = std::conditional_t<kLanes == 1, std::uint32_t, std::uint64_t>;

GEOARC_INLINE BitsOfB at_arc(std::uint32_t arc, unsigned lanes) { return BitsOfB{lanes} << (arc * kLanes); }

// Where a measure of points is surely above or below its limits. Inside an arc, points lie further out than
// on its chord, so an arc whose ends are both beyond one of two limits around 0 is beyond it all along.
struct Beyond {
  BitsOfB above = 0, below = 0;

  GEOARC_INLINE void add(std::uint32_t j, const Lanes& value, const Lanes& low, const Lanes& high) {
    above |= at_arc(j, bits(value > high));
    below |= at_arc(j, bits(value < low));
  }
  GEOARC_INLINE BitsOfB together_with(const Beyond& other) const {
    return (above & other.above) | (below & other.below);
  }
  GEOARC_INLINE Beyond next_vertices() const { return {above >> kLanes, below >> kLanes}; }
  GEOARC_INLINE BitsOfB unsure() const { return ~(above | below); }
};

struct RoughArc {
  Vec3<Lanes> chord, normal;

  GEOARC_INLINE RoughArc(const Vec3<Lanes>& start, const Vec3<Lanes>& end)
      : chord(end - start), normal(cross(start, chord)) {}
};

// All of B's run. Loops over it are unrolled, so that a GPU thread keeps it in registers.
class WholeRuns {
 public:
  GEOARC_INLINE WholeRuns(const LinesView& lines, const LaneRuns& runs, const Lanes& tolerance)
      : arcs_(runs.most_arcs), used_(runs.points), tolerance_(tolerance) {
    RoughVertex start = runs.vertex(lines, 0);
    points_[0] = start.point;
    GEOARC_UNROLL for (std::uint32_t j = 0; j < kRunArcs; ++j) {
      const RoughVertex end = j < arcs_ ? runs.vertex(lines, j + 1) : start;
      points_[j + 1] = end.point;
      normals_[j] = RoughArc(start.point, end.point).normal;
      used_ |= at_arc(j, start.differs_from(end));
      start = end;
    }
  }

  GEOARC_INLINE BitsOfB used() const { return used_; }  // Arcs with length, and lines that are points.
  GEOARC_INLINE RoughArc first_arc() const { return {points_[0], points_[1]}; }

  GEOARC_INLINE Beyond vertices_along(const Vec3<Lanes>& axis, const Lanes& low, const Lanes& high) const {
    Beyond beyond;
    GEOARC_UNROLL for (std::uint32_t j = 0; j <= kRunArcs; ++j) {
      if (j <= arcs_) beyond.add(j, rough_dot(axis, points_[j]), low, high);
    }
    return beyond;
  }

  GEOARC_INLINE Beyond sides_of(const Vec3<Lanes>& point) const {
    Beyond beyond;
    GEOARC_UNROLL for (std::uint32_t j = 0; j < kRunArcs; ++j) {
      if (j < arcs_) beyond.add(j, rough_dot(normals_[j], point), -tolerance_, tolerance_);
    }
    return beyond;
  }

 private:
  Vec3<Lanes> points_[kRunArcs + 1], normals_[kRunArcs];
  std::uint32_t arcs_;
  BitsOfB used_;
  Lanes tolerance_;
};

// Lanes where the next arc surely does not turn straight back, so that the two meet only where they join.
GEOARC_INLINE unsigned never_retraced(const RoughArc& arc, const RoughArc& next, const Lanes& tolerance) {
  return bits((rough_dot(arc.normal, next.normal) > tolerance) |
              (abs(rough_dot(arc.normal, next.chord)) > tolerance + tolerance));
}

struct FilterRuns {
  LayerPair layers;
  const Run *a_runs, *b_runs;
  const NodePair* pairs;
  std::size_t count;
  Pairs wanted;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<ArcPair>& arc_pairs) const {
    const Group group = load(LaneGroup(group_index, count));
    if (group.wanted == 0) return;
    // Each measure is a determinant, or a product of differences, of three vertices. Moving one vertex by e
    // changes it by at most 2 e times the largest distance among them, which the boxes' sizes bound.
    const Lanes tolerance =
        from_lanes<Lanes>([&](int i) { return double{group.a.run[i].size + group.b.run[i].size}; }) *
        (8 * kRoughError / kGridPerRadius);
    const WholeRuns b(layers.b, group.b, tolerance);
    RoughVertex start = group.a.vertex(layers.a, 0);
    RoughVertex end = group.a.vertex(layers.a, 1);
    Beyond start_sides = b.sides_of(start.point);
    for (std::uint32_t i = 0; i < group.a.most_arcs; ++i) {
      const RoughVertex after = i + 1 < group.a.most_arcs ? group.a.vertex(layers.a, i + 2) : end;
      const RoughArc arc(start.point, end.point);
      const Beyond end_sides = b.sides_of(end.point);
      const Beyond b_sides = b.vertices_along(arc.normal, -tolerance, tolerance);
      const unsigned used = (start.differs_from(end) | (i == 0 ? group.a.points : 0)) & group.wanted;
      BitsOfB found = b.used() & used * kEveryArc & ~start_sides.together_with(end_sides) &
                      ~b_sides.together_with(b_sides.next_vertices());
      if (group.same != 0) {
        const unsigned joined = never_retraced(arc, {end.point, after.point}, tolerance) & group.same;
        found &= ~(group.same * (kEveryArc & (at_arc(i + 1, 1) - 1)) | at_arc(i + 1, joined));
      }
      if (const auto last = static_cast<unsigned>(group.b_follows >> (i * kLanes)) & ((1U << kLanes) - 1)) {
        found &= ~BitsOfB{never_retraced(arc, b.first_arc(), tolerance) & last};
      }
      if ((found & b_sides.unsure() & b_sides.next_vertices().unsure()) != 0) {  // On one great circle.
        const Beyond along = b.vertices_along(arc.chord, rough_dot(arc.chord, start.point) - tolerance,
                                              rough_dot(arc.chord, end.point) + tolerance);
        found &= ~along.together_with(along.next_vertices());
      }
      if (found != 0) emit(group, i, found, arc_pairs);
      start = end;
      end = after;
      start_sides = end_sides;
    }
  }

  // For the CPU: the runs of a later group, and the vertices of a nearer one.
  GEOARC_INLINE void look_ahead(std::size_t group_index) const {
    for (std::size_t at = (group_index + 1) * kLanes; at < min((group_index + 2) * kLanes, count); ++at) {
      const NodePair later = pairs[min(at + 2 * std::size_t{kLanes}, count - 1)];
      prefetch(a_runs + later.a);
      prefetch(b_runs + later.b);
      prefetch_vertices(layers.a, a_runs[pairs[at].a]);
      prefetch_vertices(layers.b, b_runs[pairs[at].b]);
    }
  }

 private:
  static constexpr BitsOfB kEveryArc = static_cast<BitsOfB>(kLanes == 1 ? 0x7f : 0x0001010101010101);

  struct Group {
    LaneRuns a, b;
    unsigned wanted = 0, same = 0;  // Lanes.
    BitsOfB b_follows = 0;          // At A's last arc, in lanes where B's run is the next of the same line.
  };

  GEOARC_INLINE Group load(const LaneGroup& lanes) const {
    Group group;
    for (int i = 0; i < kLanes; ++i) {
      const NodePair pair = pairs[lanes.item(i)];
      // Without a branch, which would be a coin toss.
      const NodeId exchange =
          (pair.a ^ pair.b) * (layers.one_layer & (b_runs[pair.b].first < a_runs[pair.a].first));
      const Run first = a_runs[pair.a ^ exchange];
      const Run second = b_runs[pair.b ^ exchange];
      group.a.set(i, first);
      group.b.set(i, second);
      group.wanted |= (is_wanted(wanted, layers.a, first.part, second.part) ? 1U : 0U) << i;
      if (!layers.one_layer) continue;
      group.same |= (first.first == second.first ? 1U : 0U) << i;
      const bool follows =
          (first.first + max(first.vertices - 1, 1U) == second.first) & (first.part == second.part);
      group.b_follows |= at_arc(max(first.vertices, 2U) - 2, (follows ? 1U : 0U) << i);
    }
    group.wanted &= lanes.used();
    return group;
  }

  static GEOARC_INLINE void emit(const Group& group, std::uint32_t a_arc, BitsOfB found,
                                 const Sink<ArcPair>& sink) {
    for (ArcPair* out = sink.claim(count_bits(found)); out != nullptr && found != 0; found &= found - 1) {
      const auto bit = static_cast<std::uint32_t>(lowest_bit(found));
      const Run& a = group.a.run[bit % kLanes];
      const Run& b = group.b.run[bit % kLanes];
      *out++ = {a.first + a_arc, b.first + bit / kLanes, a.part, b.part};
    }
  }

  static GEOARC_INLINE void prefetch_vertices(const LinesView& lines, const Run& run) {
    const LonLat* first = lines.vertices + run.first;
    prefetch(first);
    prefetch(first + run.vertices / 2);
    prefetch(first + run.vertices - 1);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
