// From the contacts of chords to those of their geodesics, and the measures there.
#pragma once

#include "kernels/contact/measure.h"
#include "kernels/ellipsoid/arc_crossing.h"
#include "kernels/executor/buffer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Contacts of geodesics have the vertex numbers of the whole inputs.
struct GeodesicPair {
  GeodesicsView a, b;
  VertexIndex a_base, b_base;  // What the search's numbers of chords lack.
  bool one_layer;
  AngleUnit result_unit;

  GEOARC_INLINE SourceArc arc_of_a(VertexIndex chord) const { return a.source_of(a_base + chord); }
  GEOARC_INLINE SourceArc arc_of_b(VertexIndex chord) const { return b.source_of(b_base + chord); }

  template <class ContactOf>
  GEOARC_INLINE Position<Lanes> positions(const ContactOf& contact_of) const {
    return gather_positions<Lanes>([&](int i) { return &contact_of(i).at; }, result_unit);
  }
};

GEOARC_INLINE Site site_on_source(const SourceArc& arc, Site on_chord) {
  if (on_chord == Site::kStart && arc.chord == 0) return Site::kStart;
  return on_chord == Site::kEnd && arc.chord + 1 == arc.chords ? Site::kEnd : Site::kInside;
}

GEOARC_INLINE Spot spot_on_sources(const SourceArc& a, const SourceArc& b, const Spot& spot) {
  return {site_on_source(a, spot.on_a), site_on_source(b, spot.on_b)};
}

// Its `order` is still that along the chord.
GEOARC_INLINE Contact on_sources(Contact contact, const SourceArc& a, const SourceArc& b) {
  contact.a = a.vertex;
  contact.b = b.vertex;
  contact.spot = spot_on_sources(a, b, contact.spot);
  return contact;
}

GEOARC_INLINE std::uint64_t order_of_length(double radii) { return order_along(radii * (180 / kPi)); }

template <class T>
GEOARC_INLINE void put_at(const ArcCrossing<T>& crossing, int i, AngleUnit unit, Contact& contact) {
  contact.order = order_of_length(lane(crossing.along, i));
  contact.at = coordinates_in(unit, lane(crossing.at, i));
  contact.direction = lane(crossing.turn, i) > 0 ? 1 : -1;
}

// A contact at a vertex is exact, and stays where it is. A crossing moves onto the geodesics, or is set aside
// if it is not clear. So are overlaps, as they are, since their ends are not known yet.
struct MoveContacts {
  GeodesicPair layers;
  const Contact* contacts;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Contact>& moved,
                                const Sink<Contact>& unclear, const Sink<Contact>& overlaps) const {
    const LaneGroup group(group_index, count);
    SourceArc a[kLanes];
    SourceArc b[kLanes];
    Contact own[kLanes];
    unsigned crossings = 0;
    unsigned inside_a = 0;
    for (int i = 0; i < group.count; ++i) {
      const Contact& contact = contacts[group.first + i];
      own[i] = on_sources(contact, a[i] = layers.arc_of_a(contact.a), b[i] = layers.arc_of_b(contact.b));
      if (contact.kind == ContactKind::kOverlap) {
        overlaps.push(contact);
      } else if (own[i].spot.on_a != Site::kInside) {
        moved.push(own[i]);
      } else {
        (contact.kind == ContactKind::kCross && own[i].spot.on_b == Site::kInside ? crossings : inside_a) |=
            1U << i;
      }
    }
    if (inside_a != 0) {
      const auto arcs = layers.a.in_lanes([&](int i) { return a[wanted_lane(inside_a, i)]; });
      const Lanes along = arcs.length_to(arcs.arc_of(
          layers.positions([&](int i) -> const Contact& { return own[wanted_lane(inside_a, i)]; })));
      for (; inside_a != 0; inside_a &= inside_a - 1) {
        const int i = lowest_bit(inside_a);
        own[i].order = order_of_length(lane(along, i));
        moved.push(own[i]);
      }
    }
    if (crossings == 0) return;
    const ArcCrossing<Lanes> found =
        crossing_of(layers.a.in_lanes([&](int i) { return a[wanted_lane(crossings, i)]; }),
                    layers.b.in_lanes([&](int i) { return b[wanted_lane(crossings, i)]; }));
    for (; crossings != 0; crossings &= crossings - 1) {
      const int i = lowest_bit(crossings);
      put_at(found, i, layers.result_unit, own[i]);
      ((bits(found.is_clear) >> i & 1U) != 0 ? moved : unclear).push(own[i]);
    }
  }
};

// Several may lead to the same crossing, and then give the same bits. A clear one, and a common vertex, has
// been found by itself.
struct SettleCrossings {
  GeodesicPair layers;
  const Contact* contacts;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Contact>& settled) const {
    Contact contact = contacts[i];
    CrossingSearch search(layers.a, layers.b, contact.a, contact.b);
    if (search.run() != CrossingSearch::Result::kFound || search.crossing.is_clear) return;
    contact.a = search.arcs[0];
    contact.b = search.arcs[1];
    put_at(search.crossing, 0, layers.result_unit, contact);
    if (!layers.one_layer || contact.a < contact.b) settled.push(contact);
  }
};

struct MoveOverlaps {
  GeodesicPair layers;
  const FixedAngle* lengths_before;  // Of A.
  const Contact* contacts;
  std::size_t count;
  const OverlapEnd* ends;
  Contact* moved;
  OverlapEnd* moved_ends;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const auto start = [&](int i) -> const Contact& { return contacts[group.item(i)]; };
    const auto end = [&](int i) -> const OverlapEnd& { return ends[start(i).overlap]; };
    const auto along = [&](const auto& place) {
      const auto arcs = layers.a.in_lanes([&](int i) { return layers.arc_of_a(place(i).a); });
      return arcs.length_to(arcs.arc_of(layers.positions(place)));
    };
    const Lanes to_start = along(start);
    const Lanes to_end = along(end);
    for (int i = 0; i < group.count; ++i) {
      Contact contact = on_sources(start(i), layers.arc_of_a(start(i).a), layers.arc_of_b(start(i).b));
      if (contact.spot.on_a == Site::kInside) contact.order = order_of_length(lane(to_start, i));
      const SourceArc owner_a = layers.arc_of_a(end(i).owner_a);
      const SourceArc owner_b = layers.arc_of_b(end(i).owner_b);
      const VertexIndex last = layers.arc_of_a(end(i).a).vertex;
      const Line line = layers.a.lines.line(layers.a.lines.part_of(last));
      const FixedAngle ring = lengths_before[line.last] - lengths_before[line.first];
      const FixedAngle from = lengths_before[contact.a] + to_fixed_length(lane(to_start, i));
      FixedAngle to = lengths_before[last] + to_fixed_length(lane(to_end, i));
      // The chords' own length is within a tenth, which tells whether it passes a ring's close.
      if (to + ring / 2 < from + end(i).length && end(i).a <= start(i).a) to += ring;
      const FixedAngle length = end(i).whole_ring ? ring : (to > from ? to - from : 0);
      moved[group.first + i] = contact;
      moved_ends[contact.overlap] = {
          end(i).at,        length,         last,
          owner_a.vertex,   owner_b.vertex, spot_on_sources(owner_a, owner_b, end(i).spot),
          end(i).whole_ring};
    }
  }
};

// As measure_contacts(), for contacts of geodesics.
GEOARC_OUTLINE ContactMeasures<Lanes> measure(const GeodesicPair& layers, const Contact* contacts,
                                              const LaneGroup& group) {
  const auto contact = [&](int i) -> const Contact& { return contacts[group.item(i)]; };
  const Position<Lanes> at = layers.positions(contact);
  const AngleUnit unit = layers.result_unit;
  ArcMeasures<Lanes> sides[2];
  PlainSinCos<Lanes> azimuths[2];
  for (int side = 0; side < 2; ++side) {
    const GeodesicsView& layer = side == 0 ? layers.a : layers.b;
    const auto arcs =
        layer.in_lanes([&](int i) { return layer.arc_from(side == 0 ? contact(i).a : contact(i).b); });
    const Lanes site = from_lanes<Lanes>([&](int i) {
      const Site own = side == 0 ? contact(i).spot.on_a : contact(i).spot.on_b;
      return own == Site::kInside ? 0.5 : (own == Site::kEnd ? 1.0 : 0.0);
    });
    const Lanes arc = select(site == 0.5, arcs.arc_of(at),
                             select(arcs.is_reversed, 1.0 - site, site) * arcs.line.way().arc);
    const Lanes along = arcs.length_to(arc);
    azimuths[side] = arcs.azimuth(arc, at);
    sides[side] = {
        in_degrees(along), arcs.fraction_of(along),
        select(coincide(arcs.line.from(), arcs.line.to()), Lanes(NAN), azimuth_in(unit, azimuths[side]))};
  }
  const PlainSinCos<Lanes> between = angle_between(azimuths[0], azimuths[1]);
  const Lanes angle =
      plain_atan2(abs(between.sin), abs(between.cos)) / kPi * (unit == AngleUnit::kDegrees ? 180 : kPi);

  // At an overlap's start, B's own arc may lead away from it.
  const Lanes way = from_lanes<Lanes>(
      [&](int i) { return contact(i).kind == ContactKind::kOverlap ? contact(i).direction * 1.0 : 0.0; });
  const Lanes along_overlap =
      azimuth_in(unit, PlainSinCos<Lanes>{azimuths[0].sin * way, azimuths[0].cos * way});
  const MaskOf<Lanes> have_length = sides[0].azimuth + sides[1].azimuth >= 0.0;
  sides[1].azimuth = select(way != 0.0, along_overlap, sides[1].azimuth);
  return {sides[0], sides[1], select(have_length, select(way != 0.0, Lanes(0.0), angle), Lanes(NAN))};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
