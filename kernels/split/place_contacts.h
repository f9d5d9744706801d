// Where along its two lines each contact lies.
#pragma once

#include "kernels/contact/crossings.h"
#include "kernels/split/split_point.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One of the two layers of a search.
struct SplitLayer {
  LinesView lines;
  const Arc<double>* arcs;  // Null where they are computed as needed, to the same bits.
  bool is_cut;
  // What to add to its vertex numbers, modulo 2^32: to get those of the whole input, and of the batch.
  VertexIndex to_whole, to_batch;

  // Requires arcs with length.
  template <class VertexOf>
  GEOARC_INLINE Arc<Lanes> gather(const VertexOf& vertex_of) const {
    if (arcs != nullptr) return gather_arcs<Lanes>([&](int i) { return arcs + vertex_of(i); });
    return arc_between(
        gather_positions<Lanes>([&](int i) { return lines.vertices + vertex_of(i); }, lines.unit),
        gather_positions<Lanes>([&](int i) { return lines.vertices + vertex_of(i) + 1; }, lines.unit));
  }
  GEOARC_INLINE Position<double> at(VertexIndex vertex) const {
    return position(lines.vertices[vertex], lines.unit);
  }
};

// Gives the points of crossings and touches. Overlaps are set aside, since their ends are not known yet.
struct PlaceContacts {
  SplitLayer a, b;
  AngleUnit unit;
  const Contact* contacts;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<SplitPoint>& points,
                                const Sink<Contact>& overlaps) const {
    const LaneGroup group(group_index, count);
    unsigned inside_both = 0;
    for (int i = 0; i < group.count; ++i) {
      const Contact& contact = contacts[group.first + i];
      if (contact.kind == ContactKind::kOverlap) {
        overlaps.push(contact);
      } else if (contact.spot.on_a == Site::kInside && contact.spot.on_b == Site::kInside) {
        inside_both |= 1U << i;
      } else {
        if (a.is_cut)
          place_at_vertex(a, contact.a, contact.spot.on_a, b, contact.b, contact.spot.on_b, points);
        if (b.is_cut)
          place_at_vertex(b, contact.b, contact.spot.on_b, a, contact.a, contact.spot.on_a, points);
      }
    }
    if (inside_both != 0) place_crossings(contacts + group.first, inside_both, points);
  }

 private:
  // A contact is at an arc's end only where its line ends, which needs no cut.
  GEOARC_OUTLINE void place_at_vertex(const SplitLayer& own, VertexIndex arc, Site site,
                                      const SplitLayer& other, VertexIndex other_arc, Site other_site,
                                      const Sink<SplitPoint>& points) const {
    if (site == Site::kEnd) return;
    const VertexIndex other_vertex = other_arc + (other_site == Site::kEnd ? 1 : 0);
    const Position<double> point = site == Site::kStart ? own.at(arc) : other.at(other_vertex);
    const Dd<double> along = site == Site::kStart ? widen(0.0) : degrees_between(own.at(arc), point);
    points.push(
        {along.hi, along.lo, coordinates_in(unit, point), arc + own.to_batch, other_vertex + other.to_whole});
  }

  // The lanes that hold other contacts repeat the first crossing.
  GEOARC_INLINE void place_crossings(const Contact* group, unsigned lanes,
                                     const Sink<SplitPoint>& points) const {
    const auto crossing = [&](int i) -> const Contact& {
      return group[(lanes >> i & 1U) != 0 ? i : lowest_bit(lanes)];
    };
    const Arc<Lanes> of_a = a.gather([&](int i) { return crossing(i).a; });
    const Arc<Lanes> of_b = b.gather([&](int i) { return crossing(i).b; });
    const Offset<Lanes> a_start(of_b, of_a.start);
    const Vec3<Dd<Lanes>> point = crossing_of(of_a, of_b, a_start);
    const Position<Lanes> at = position_of(point);
    const Lanes lon = angle_in(unit, at.lon);
    const Lanes lat = angle_in(unit, at.lat);
    const auto hand_on = [&](const Dd<Lanes>& along, bool is_a) {
      SplitPoint* out = points.claim(count_bits(lanes));
      for (unsigned rest = lanes; out != nullptr && rest != 0; rest &= rest - 1) {
        const int i = lowest_bit(rest);
        *out++ = {lane(along.hi, i),
                  lane(along.lo, i),
                  {lane(lon, i), lane(lat, i)},
                  is_a ? group[i].a + a.to_batch : group[i].b + b.to_batch,
                  is_a ? group[i].b + b.to_whole : group[i].a + a.to_whole};
      }
    };
    if (a.is_cut) hand_on(degrees_to_crossing(of_a, a_start, point), true);
    if (b.is_cut) hand_on(degrees_to_crossing(of_b, Offset<Lanes>(of_a, of_b.start), point), false);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
