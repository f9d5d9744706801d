// Decides pairs of arcs in double-double, without branches. Crossings inside both arcs are finished here;
// pairs with an end on the other's great circle go on to endpoint_cases.h.
#pragma once

#include "kernels/contact/records.h"
#include "kernels/executor/buffer.h"
#include "kernels/sphere/arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Lane i is the arc that starts at vertex_of(i) of part_of(i).
template <class T, class VertexOf, class PartOf>
GEOARC_INLINE Arc<T> compute_arcs(const LinesView& lines, const VertexOf& vertex_of, const PartOf& part_of) {
  const auto start = [&](int i) { return lines.vertices + vertex_of(i); };
  const auto end = [&](int i) { return lines.vertices + lines.line(part_of(i)).end_of(vertex_of(i)); };
  return arc_between(gather_positions<T>(start, lines.unit), gather_positions<T>(end, lines.unit));
}

// Fills a table with the arc that starts at each vertex.
struct TabulateArcs {
  LinesView lines;
  Arc<double>* table;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, lines.vertex_count);
    const auto vertex = [&](int i) { return static_cast<VertexIndex>(group.item(i)); };
    const Arc<Lanes> arcs =
        compute_arcs<Lanes>(lines, vertex, [&](int i) { return lines.part_of(vertex(i)); });
    for (int i = 0; i < group.count; ++i) table[group.item(i)] = lane(arcs, i);
  }
};

struct FindCrossings {
  static constexpr int kMostRegisters = 128;

  LayerPair layers;
  const Arc<double>*a_table, *b_table;  // Null where arcs are computed as needed, to the same bits.
  const ArcPair* pairs;
  std::size_t count;
  bool wants_crossings, wants_positions;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Contact>& contacts,
                                const Sink<EndpointCase>& endpoint_cases) const {
    const LaneGroup group(group_index, count);
    const Arc<Lanes> a = arcs(group, layers.a, a_table, &ArcPair::a, &ArcPair::a_part);
    const Arc<Lanes> b = arcs(group, layers.b, b_table, &ArcPair::b, &ArcPair::b_part);
    const Straddle<Lanes> straddle(a, b);
    for (unsigned rest = bits(straddle.is_endpoint_case()) & group.used(); rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      endpoint_cases.push({pairs[group.item(i)], straddle.ends_on_circle(i)});
    }
    unsigned crossing = wants_crossings ? bits(straddle.crosses()) & group.used() : 0;
    if (crossing == 0) return;

    Lanes lon = 0;
    Lanes lat = 0;
    Lanes along = 0;
    if (wants_positions) {
      const Vec3<Dd<Lanes>> point = crossing_of(a, b, straddle.a_start);
      const Position<Lanes> at = position_of(point);
      lon = angle_in(layers.result_unit, at.lon);
      lat = angle_in(layers.result_unit, at.lat);
      along = degrees_to_crossing(a, straddle.a_start, point).hi;
    }
    const unsigned to_left = bits(straddle.a_end.is_left());
    Contact* out = contacts.claim(count_bits(crossing));
    for (; out != nullptr && crossing != 0; crossing &= crossing - 1) {
      const int i = lowest_bit(crossing);
      const ArcPair& pair = pairs[group.first + i];
      *out++ = {order_along(lane(along, i)),
                {lane(lon, i), lane(lat, i)},
                pair.a,
                pair.b,
                0,
                ContactKind::kCross,
                {Site::kInside, Site::kInside},
                static_cast<std::int8_t>(2 * (to_left >> i & 1U) - 1)};
    }
  }

 private:
  GEOARC_INLINE Arc<Lanes> arcs(const LaneGroup& group, const LinesView& lines, const Arc<double>* table,
                                VertexIndex ArcPair::*vertex, std::uint32_t ArcPair::*part) const {
    const auto vertex_of = [&](int i) { return pairs[group.item(i)].*vertex; };
    if (table != nullptr) return gather_arcs<Lanes>([&](int i) { return table + vertex_of(i); });
    return compute_arcs<Lanes>(lines, vertex_of, [&](int i) { return pairs[group.item(i)].*part; });
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
