// From a crossing of two chords to that of their geodesics.
#pragma once

#include "kernels/ellipsoid/crossing.h"
#include "kernels/ellipsoid/geodesics_view.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Two lines whose chords cross are this close there, or closer.
inline constexpr double kChordBand = 2.5 * kChordStray;

// It depends on the two arcs alone. If they do not cross, it is a place where A comes near to B.
template <class T>
struct ArcCrossing {
  Position<T> at;
  T along;  // The length of A up to it.
  T turn;   // Positive if A goes from B's right to its left.
  // -1 where it is at that arc's start, 1 at its end, and else 0.
  T a_end, b_end;
  MaskOf<T> crosses;
  // It is so steep, and so far from the arcs' ends, that just one pair of their chords crosses.
  MaskOf<T> is_clear;
};

template <class T>
GEOARC_OUTLINE ArcCrossing<T> crossing_of(const GeodesicArc<T>& a, const GeodesicArc<T>& b) {
  constexpr double kLeastClearTurn = 1e-5;  // A chord is at under 2e-6 to its geodesic.
  const T a_whole = a.line.way().arc;
  const T b_whole = b.line.way().arc;
  const GeodesicCrossing<T> found = crossing_of(a.line, b.line, a_whole * 0.5, b_whole * 0.5);
  const auto end_at = [](const T& arc, const T& whole) {
    return select(arc == 0.0, T(-1.0), select(arc == whole, T(1.0), T(0.0)));
  };
  const MaskOf<T> crosses = found.gap < 4 * kGeodesicNoise;
  const T room = min(min(found.a_arc, a_whole - found.a_arc), min(found.b_arc, b_whole - found.b_arc));
  return {position_of(found, a.line, b.line),
          a.length_to(found.a_arc),
          found.turn * a.sense() * b.sense(),
          end_at(found.a_arc, a_whole) * a.sense(),
          end_at(found.b_arc, b_whole) * b.sense(),
          crosses,
          static_cast<MaskOf<T>>(crosses & (abs(found.turn) > kLeastClearTurn) &
                                 (room * abs(found.turn) > kChordBand))};
}

// For a crossing of chords that is not clear. Where a vertex lies between a geodesic and its chord, the lines
// cross on a later or an earlier arc, or not at all. So they are followed for as long as they keep together.
class CrossingSearch {
 public:
  enum class Result : std::uint8_t { kFound, kNone, kCommonVertex };

  GEOARC_INLINE CrossingSearch(const GeodesicsView& a, const GeodesicsView& b, VertexIndex a_arc,
                               VertexIndex b_arc)
      : arcs{a_arc, b_arc}, layers_{&a, &b} {}

  // With kNone, `arcs` and `crossing` are those of the given arcs. With kCommonVertex, `crossing` is at that.
  GEOARC_OUTLINE Result run() {
    if (const Result result = try_arcs(); result != Result::kNone) return result;
    const CrossingSearch first = *this;
    for (int side = 0; side < 2; ++side) {
      const double way = side == 0 ? crossing.a_end : crossing.b_end;
      if (const Result result = way != 0 ? follow(side, way > 0) : Result::kNone; result != Result::kNone)
        return result;
      *this = first;
    }
    return Result::kNone;
  }

  VertexIndex arcs[2];
  ArcCrossing<double> crossing{};

 private:
  static constexpr int kMostArcs = 4096;

  GEOARC_INLINE Line line(int side) const {
    return layers_[side]->lines.line(layers_[side]->lines.part_of(arcs[side]));
  }
  GEOARC_INLINE Position<double> end_of(int side, bool is_last) const {
    return position(layers_[side]->lines.vertices[arcs[side] + (is_last ? 1 : 0)], layers_[side]->lines.unit);
  }
  GEOARC_INLINE GeodesicArc<double> arc(int side) const { return (*layers_[side])[arcs[side]]; }

  GEOARC_OUTLINE bool step(int side, bool forwards) {
    arcs[side] = forwards ? line(side).arc_after(arcs[side]) : line(side).arc_before(arcs[side]);
    return arcs[side] != kNoVertex;
  }

  // Shortest ways that share an end cross nowhere else.
  GEOARC_OUTLINE Result try_arcs() {
    const GeodesicArc<double> a = arc(0);
    crossing = crossing_of(a, arc(1));
    for (int ends = 0; ends < 4; ++ends) {
      if (!same_point(end_of(0, ends / 2 != 0), end_of(1, ends % 2 != 0))) continue;
      crossing.at = end_of(0, ends / 2 != 0);
      crossing.along = ends / 2 != 0 ? a.length() : 0;
      return Result::kCommonVertex;
    }
    return crossing.crosses ? Result::kFound : Result::kNone;
  }

  // Along one line arc by arc, with the other kept abreast of it.
  GEOARC_OUTLINE Result follow(int own, bool forwards) {
    const int other = 1 - own;
    for (int tried = 0; tried < kMostArcs && step(own, forwards);) {
      for (double last_way = 0; tried++ < kMostArcs;) {
        if (const Result result = try_arcs(); result != Result::kNone) return result;
        const GeodesicArc<double> beside = arc(other);
        const auto passing = beside.line.passing(end_of(own, forwards));
        const double past = passing.arc - beside.line.clamped(passing.arc);
        const double way = past * beside.sense();
        if (way == 0 || way * last_way < 0) {
          if (abs(passing.left) > kChordBand) return Result::kNone;
          break;
        }
        if (abs(arc(own).line.passing(end_of(other, way > 0)).left) > kChordBand || !step(other, way > 0))
          return Result::kNone;
        last_way = way;
      }
    }
    return Result::kNone;
  }

  const GeodesicsView* layers_[2];
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
