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

GEOARC_INLINE unsigned lanes_at_arc(BitsOfB all, std::uint32_t arc) {
  return static_cast<unsigned>(all >> (arc * kLanes)) & ((1U << kLanes) - 1);
}

// These lanes at each of a run's seven arcs. The factor has one bit for each, so the product has no carries.
GEOARC_INLINE BitsOfB at_every_arc(unsigned lanes) {
  return lanes * static_cast<BitsOfB>(kLanes == 1 ? 0x7f : 0x0001010101010101);
}

// For each of B's vertices, whether some linear measure of it is surely above or surely below two limits
// around 0, like the outcodes of line clipping. An arc's points are those of its chord scaled up, so an arc
// whose ends are beyond the same limit is beyond it all along.
struct OutcodeBits {
  BitsOfB above = 0, below = 0;

  GEOARC_INLINE void add(std::uint32_t j, const Lanes& value, const Lanes& low, const Lanes& high) {
    above |= at_arc(j, bits(value > high));
    below |= at_arc(j, bits(value < low));
  }
  GEOARC_INLINE BitsOfB together_with(const OutcodeBits& other) const {
    return (above & other.above) | (below & other.below);
  }
  GEOARC_INLINE OutcodeBits next_vertices() const { return {above >> kLanes, below >> kLanes}; }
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

  GEOARC_INLINE OutcodeBits vertices_along(const Vec3<Lanes>& axis, const Lanes& low,
                                           const Lanes& high) const {
    OutcodeBits beyond;
    GEOARC_UNROLL for (std::uint32_t j = 0; j <= kRunArcs; ++j) {
      if (j <= arcs_) beyond.add(j, rough_dot(axis, points_[j]), low, high);
    }
    return beyond;
  }

  GEOARC_INLINE OutcodeBits sides_of(const Vec3<Lanes>& point) const {
    OutcodeBits beyond;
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

// A's run. The CPU computes all its vertices at once, so that the steps overlap. A GPU thread lacks the
// registers for that, and computes each when it is asked for.
class RunVertices {
 public:
  GEOARC_INLINE RunVertices(const LinesView& lines, const LaneRuns& runs) : lines_(lines), runs_(runs) {
    if constexpr (kHasSimd) {
      for (std::uint32_t i = 0; i <= runs.most_arcs; ++i) all_[i] = runs.vertex(lines, i);
    }
  }

  GEOARC_INLINE RoughVertex operator[](std::uint32_t i) const {
    return kHasSimd ? all_[i] : runs_.vertex(lines_, i);
  }

 private:
  const LinesView& lines_;
  const LaneRuns& runs_;
  RoughVertex all_[kHasSimd ? kRunArcs + 1 : 1];
};

// Lanes where the next arc surely does not turn straight back, so that the two meet only where they join.
GEOARC_INLINE unsigned never_retraced(const RoughArc& arc, const RoughArc& next, const Lanes& tolerance) {
  return bits((rough_dot(arc.normal, next.normal) > tolerance) |
              (abs(rough_dot(arc.normal, next.chord)) > tolerance + tolerance));
}

struct FilterRuns {
  static constexpr int kMostRegisters = 128;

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
    const RunVertices a(layers.a, group.a);
    RoughVertex start = a[0];
    RoughVertex end = a[1];
    OutcodeBits start_sides = b.sides_of(start.point);
    for (std::uint32_t i = 0; i < group.a.most_arcs; ++i) {
      const RoughVertex after = i + 1 < group.a.most_arcs ? a[i + 2] : end;
      const RoughArc arc(start.point, end.point);
      const OutcodeBits end_sides = b.sides_of(end.point);
      const OutcodeBits b_sides = b.vertices_along(arc.normal, -tolerance, tolerance);
      // Two arcs can meet only if neither lies wholly on one side of the other's great circle.
      const unsigned a_counts = (start.differs_from(end) | (i == 0 ? group.a.points : 0)) & group.wanted;
      const BitsOfB a_is_aside = start_sides.together_with(end_sides);
      const BitsOfB b_is_aside = b_sides.together_with(b_sides.next_vertices());
      BitsOfB found = b.used() & at_every_arc(a_counts) & ~a_is_aside & ~b_is_aside;

      // A run that is paired with itself takes each two arcs once. An arc meets the next one of its line at
      // their common vertex, which is no contact unless the line turns straight back there.
      if (group.same != 0) {
        const BitsOfB up_to_this_arc = at_every_arc(group.same) & (at_arc(i + 1, 1) - 1);
        const unsigned only_join = never_retraced(arc, {end.point, after.point}, tolerance) & group.same;
        found &= ~(up_to_this_arc | at_arc(i + 1, only_join));
      }
      // The same where the next arc is the first of B's run.
      if (const unsigned next_is_in_b = lanes_at_arc(group.b_follows, i))
        found &= ~at_arc(0, never_retraced(arc, b.first_arc(), tolerance) & next_is_in_b);

      // Sides cannot part two arcs on one great circle, but their ranges along it can.
      const BitsOfB collinear = b_sides.unsure() & b_sides.next_vertices().unsure();
      if ((found & collinear) != 0) {
        const OutcodeBits along = b.vertices_along(arc.chord, rough_dot(arc.chord, start.point) - tolerance,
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
      prefetch_run(layers.a, nullptr, a_runs[pairs[at].a]);
      prefetch_run(layers.b, nullptr, b_runs[pairs[at].b]);
    }
  }

 private:
  struct Group {
    LaneRuns a, b;
    unsigned wanted = 0;    // Lanes whose features are wanted.
    unsigned same = 0;      // Lanes where a run is paired with itself.
    BitsOfB b_follows = 0;  // At A's last arc, in lanes where B's run is the next of the same line.
  };

  GEOARC_INLINE Group load(const LaneGroup& lanes) const {
    Group group;
    for (int i = 0; i < kLanes; ++i) {
      const NodePair pair = pairs[lanes.item(i)];
      // With one layer, the earlier run is A. A branch here would be mispredicted half the time.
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
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
