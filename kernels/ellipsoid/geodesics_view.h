// A layer's geodesics as kernels see them, and the way back to them from their chords.
#pragma once

#include "kernels/ellipsoid/geodesic_arc.h"
#include "kernels/ellipsoid/long_arc.h"
#include "kernels/sphere/line.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// An arc of the layer, and one of its chords.
struct SourceArc {
  VertexIndex vertex, end;
  std::uint32_t chord = 0, chords = 1;
  const LongArc* long_arc = nullptr;  // It only saves time.
};

// The lanes that are not wanted repeat the first that is, so that they read nothing invalid.
GEOARC_INLINE int wanted_lane(unsigned wanted, int i) {
  return (wanted >> i & 1U) != 0 ? i : lowest_bit(wanted);
}

struct GeodesicsView {
  Spheroid body;
  LinesView lines;
  const LongArc* long_arcs = nullptr;  // Ascending.
  std::size_t long_arc_count = 0;
  const std::uint32_t* long_arcs_before = nullptr;  // For each block of chords, how many start before it.
  const double* times = nullptr;                    // Of the vertices, if chords must keep to them.

  // For any vertex of the chords. At a part's last, the arc's `end` has no meaning.
  GEOARC_INLINE SourceArc source_of(VertexIndex chord) const {
    std::size_t next = long_arc_count == 0 ? 0 : long_arcs_before[chord / kChordsInBlock];
    while (next < long_arc_count && long_arcs[next].first_chord <= chord) ++next;
    if (next == 0) return {chord, chord + 1};
    const LongArc& last = long_arcs[next - 1];
    const VertexIndex past = chord - last.first_chord;
    if (past < last.chords) return {last.vertex, last.vertex + 1, past, last.chords, &last};
    const VertexIndex vertex = last.vertex + 1 + (past - last.chords);
    return {vertex, vertex + 1};
  }

  // A part with one vertex has one arc, which ends where it starts.
  GEOARC_INLINE SourceArc arc_from(VertexIndex vertex) const {
    return {vertex, lines.line(lines.part_of(vertex)).end_of(vertex)};
  }

  // Where a chord starts, as a fraction of its arc's length, if the rule keeps fractions. Chords are equal,
  // unless they must keep to times: those are rounded, and a fast track would be many micrometres from where
  // they say.
  GEOARC_INLINE double fraction_at(const SourceArc& arc, std::uint32_t chord) const {
    const double even = static_cast<double>(chord) / arc.chords;
    if (times == nullptr || chord == 0 || chord == arc.chords) return even;
    const double start = times[arc.vertex];
    const double duration = times[arc.end] - start;
    if (!(abs(duration) > (abs(start) + abs(duration)) * 0x1p-46 * arc.chords)) return even;
    return (fma(even, duration, start) - start) / duration;
  }

  // A fraction of the chord as one of its arc.
  GEOARC_INLINE double fraction_of(const SourceArc& arc, double of_chord) const {
    const double from = fraction_at(arc, arc.chord);
    const double to = fraction_at(arc, arc.chord + 1);
    return of_chord == 1 ? to : min(fma(of_chord, to - from, from), to);
  }

  // Lane i is arcs[i].
  template <class T>
  GEOARC_OUTLINE GeodesicArc<T> gather(const SourceArc* arcs) const {
    const auto start =
        gather_positions<T>([&](int i) { return lines.vertices + arcs[i].vertex; }, lines.unit);
    const auto end = gather_positions<T>([&](int i) { return lines.vertices + arcs[i].end; }, lines.unit);
    for (int i = 0; i < kLaneCount<T>; ++i) {
      if (arcs[i].long_arc == nullptr) return {body, start, end};
    }
    T way[8];
    for (int k = 0; k < 8; k += 2)
      gather_pairs([&](int i) { return arcs[i].long_arc->way + k; }, way[k], way[k + 1]);
    return {body, start, end,
            ShortestWay<T>{{way[0], way[1]}, {way[2], way[3]}, {way[4], way[5]}, way[6], way[7]}};
  }

  template <class ArcOf>
  GEOARC_INLINE GeodesicArc<Lanes> in_lanes(const ArcOf& arc_of) const {
    SourceArc arcs[kLanes];
    for (int i = 0; i < kLanes; ++i) arcs[i] = arc_of(i);
    return gather<Lanes>(arcs);
  }

  // Requires an arc that has an end of its own.
  GEOARC_INLINE GeodesicArc<double> operator[](VertexIndex vertex) const {
    const SourceArc arc{vertex, vertex + 1};
    return gather<double>(&arc);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
