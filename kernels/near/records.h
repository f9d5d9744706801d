// What the stages of the search for passes share, and hand on to each other.
#pragma once

#include "geoarc/near.h"
#include "kernels/contact/records.h"
#include "kernels/near/cuts.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// A place along a layer. At a vertex the fraction is 0, so that each place has one name.
struct Along {
  VertexIndex vertex;
  double fraction;

  GEOARC_INLINE bool operator<(const Along& other) const {
    return vertex < other.vertex || (vertex == other.vertex && fraction < other.fraction);
  }
};

GEOARC_INLINE Along along_arc(const Line& line, VertexIndex arc, double fraction) {
  return fraction < 1 && arc < line.last ? Along{arc, fraction} : Along{line.end_of(arc), 0};
}

// Lane i is the arc that starts at arc_of(i) of the part part_of(i).
template <class ArcOf, class PartOf>
GEOARC_INLINE ArcEnds<Lanes> gather_ends(const LinesView& lines, const ArcOf& arc_of, const PartOf& part_of) {
  const auto start = [&](int i) { return lines.vertices + arc_of(i); };
  const auto end = [&](int i) { return lines.vertices + lines.line(part_of(i)).end_of(arc_of(i)); };
  return {gather_positions<Lanes>(start, lines.unit), gather_positions<Lanes>(end, lines.unit)};
}

// The search has an ellipsoid's chords on a sphere. There each distance lies between two multiples of the
// true one, give or take how far places on the chords are from those on their geodesics. On a sphere itself,
// these functions change nothing.
struct Distortion {
  double ratio = 1;  // Of those multiples.
  double slack = 0;

  // Whatever is truly nearer than a pair of places within this chord, is within the chord returned.
  GEOARC_INLINE double rival(double chord) const { return (chord + slack) * ratio + slack; }
  // The reverse: a pair within the chord returned is truly nearer than all beyond this one.
  GEOARC_INLINE double surely_within(double chord) const { return (chord - slack) / ratio - slack; }
};

// The inputs and the rules of one search, in the executor's memory.
struct NearView {
  LinesView a, b;
  const double *a_times, *b_times;  // Null unless max_dt applies.
  double max_dt;
  double within_m;
  Sphere sphere;
  Range range;  // It holds all that is truly in range.
  Distortion distortion;

  // The parts of a group make one pass at most, so only their least distance is wanted. This has the first
  // vertex of each part's group, or kNoVertex for a part in none. Null if A has no groups.
  const VertexIndex* groups;

  // If not null, nothing is wanted that is further from each feature of A than this chord, in radii.
  const double* reaches;

  GEOARC_INLINE bool is_timed() const { return a_times != nullptr; }
  GEOARC_INLINE VertexIndex group_of(std::uint32_t a_part) const {
    return groups == nullptr ? kNoVertex : groups[a_part];
  }
  GEOARC_INLINE bool has_stretches(std::uint32_t a_part) const {
    return group_of(a_part) == kNoVertex && a.part_offsets[a_part + 1] - a.part_offsets[a_part] > 1;
  }
  // Whether an arc of A surely meets one of B, by starting at the very coordinates of one of its ends.
  GEOARC_INLINE bool starts_at_end_of(VertexIndex a_arc, VertexIndex b_arc, bool has_two_ends) const {
    const auto is_at = [&](VertexIndex vertex) {
      return a.vertices[a_arc].lon == b.vertices[vertex].lon &&
             a.vertices[a_arc].lat == b.vertices[vertex].lat;
    };
    return !is_timed() && a.unit == b.unit && (is_at(b_arc) || (has_two_ends && is_at(b_arc + 1)));
  }
  GEOARC_INLINE double reach(std::uint32_t a_part) const {
    return reaches != nullptr ? reaches[a.feature_of(a_part)] : 2 * range.half_sin;
  }
};

// A stretch of A that is in range of a feature of B, and so a part of a pass. Those of a group all lie at its
// first vertex.
struct alignas(16) Interval {
  std::uint32_t feature;
  VertexIndex from_vertex, to_vertex;
  VertexIndex a, b;  // The arcs of its least distance.
  Inside inside;     // Unless kNeither, only the arc of the side that is inside counts.
  bool starts_on_b;  // It holds the start of its arc of A, which is surely on B.
  double from_fraction, to_fraction;
  double rank;  // About the distance_rank() of its least distance. Infinite if other intervals have that.
  // With times, the fractions of the arcs at that distance. Else the fractions of A's arc between which to
  // look for it in exact arithmetic.
  double detail[2];

  GEOARC_INLINE Along from() const { return {from_vertex, from_fraction}; }
  GEOARC_INLINE Along to() const { return {to_vertex, to_fraction}; }
  GEOARC_INLINE void set_ends(const Along& from, const Along& to) {
    from_vertex = from.vertex;
    to_vertex = to.vertex;
    from_fraction = from.fraction;
    to_fraction = to.fraction;
  }
};

// Intervals whose ranks are within this of a pass's least may hold its least distance.
inline constexpr double kRankTolerance = 2 * kSteadyNoise;

// One that holds no least distance.
GEOARC_INLINE Interval mere_interval(std::uint32_t feature, const Along& from, const Along& to) {
  return {feature, from.vertex,   to.vertex,   0,        0, Inside::kNeither,
          false,   from.fraction, to.fraction, HUGE_VAL, {}};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
