// Under max_dt, most arcs that cross do so at times far apart. Plain doubles show that for a twentieth of
// what the exact crossing and its times would cost.
#pragma once

#include "kernels/contact/meeting.h"
#include "kernels/executor/buffer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct RoughTimedArc {
  Vec3<Lanes> start, end;
  Lanes start_time, duration;

  template <class ArcOf, class PartOf>
  GEOARC_INLINE RoughTimedArc(const LinesView& lines, const double* times, const ArcOf& arc_of,
                              const PartOf& part_of) {
    const auto end_of = [&](int i) { return lines.line(part_of(i)).end_of(arc_of(i)); };
    const auto vector = [&](const auto& vertex_of) {
      Lanes lon;
      Lanes lat;
      gather_pairs([&](int i) { return &lines.vertices[vertex_of(i)].lon; }, lon, lat);
      return rough_vector(lon, lat, lines.unit);
    };
    start = vector(arc_of);
    end = vector(end_of);
    start_time = from_lanes<Lanes>([&](int i) { return times[arc_of(i)]; });
    duration = from_lanes<Lanes>([&](int i) { return times[end_of(i)]; }) - start_time;
  }
};

// When an arc passes another's great circle.
struct CrossingTime {
  MaskOf<Lanes> is_clear;  // Its ends are surely on opposite sides. If not, the rest means nothing.
  Lanes time, error;

  GEOARC_INLINE CrossingTime(const RoughTimedArc& arc, const RoughTimedArc& other) {
    const Vec3<Lanes> ahead = other.end - other.start;
    const Vec3<Lanes> normal = cross(other.start, ahead);
    const Lanes before = rough_dot(normal, arc.start - other.start);
    const Lanes after = rough_dot(normal, arc.end - other.start);
    const Lanes tolerance =
        chord_tolerance(ahead, arc.start - other.start) + chord_tolerance(ahead, arc.end - other.start);
    is_clear = (min(before, after) < -tolerance) & (max(before, after) > tolerance);
    const Lanes inverse = 1.0 / (before - after);
    time = mul_add(before * inverse, arc.duration, arc.start_time);
    // A fraction of the chord c differs from that of the arc by under c^2 / 8. The last term is for the
    // rounding of the time itself, here and where the exact one is found.
    const Vec3<Lanes> chord = arc.end - arc.start;
    error = abs(arc.duration) * mul_add(rough_dot(chord, chord), 0.125, 2.0 * tolerance * abs(inverse)) +
            abs(time) * 0x1p-50;
  }
};

// Keeps all pairs but those that can only cross inside both arcs, and at times over max_dt apart.
struct DropUntimelyCrossings {
  LayerPair layers;
  const double *a_times, *b_times;
  double max_dt;
  const ArcPair* pairs;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<ArcPair>& kept) const {
    const LaneGroup group(group_index, count);
    const auto pair = [&](int i) -> const ArcPair& { return pairs[group.item(i)]; };
    const RoughTimedArc a(
        layers.a, a_times, [&](int i) { return pair(i).a; }, [&](int i) { return pair(i).a_part; });
    const RoughTimedArc b(
        layers.b, b_times, [&](int i) { return pair(i).b; }, [&](int i) { return pair(i).b_part; });
    const CrossingTime on_a(a, b);
    const CrossingTime on_b(b, a);
    unsigned rest = group.used() & ~bits(on_a.is_clear & on_b.is_clear &
                                         (abs(on_a.time - on_b.time) > on_a.error + on_b.error + max_dt));
    for (ArcPair* out = kept.claim(count_bits(rest)); out != nullptr && rest != 0; rest &= rest - 1)
      *out++ = pair(lowest_bit(rest));
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
