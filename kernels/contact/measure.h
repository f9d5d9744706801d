// Where a contact lies along its two arcs, and which ways they run there.
#pragma once

#include "kernels/contact/records.h"
#include "kernels/sphere/arc.h"
#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// One layer's arcs for a group of contacts.
template <class T>
struct MeasuredArcs {
  Position<T> start, end;
  MaskOf<T> at_start, at_end, is_point;

  template <class VertexOf, class SiteOf>
  GEOARC_INLINE MeasuredArcs(const LinesView& lines, const VertexOf& vertex_of, const SiteOf& site_of) {
    const auto end_of = [&](int i) { return lines.line(lines.part_of(vertex_of(i))).end_of(vertex_of(i)); };
    start = gather_positions<T>([&](int i) { return lines.vertices + vertex_of(i); }, lines.unit);
    end = gather_positions<T>([&](int i) { return lines.vertices + end_of(i); }, lines.unit);
    const auto where = [](const auto& holds) {
      return from_lanes<T>([&](int i) { return holds(i) ? 1.0 : 0.0; }) > 0.0;
    };
    at_start = where([&](int i) { return site_of(i) == Site::kStart; });
    at_end = where([&](int i) { return site_of(i) == Site::kEnd; });
    is_point = where([&](int i) { return same_point(lane(start, i), lane(end, i)); });
  }
};

template <class T>
struct ArcMeasures {
  Dd<T> degrees_along;
  T fraction;
  T azimuth;  // NaN for a line that is a point.
};

template <class T>
struct ContactMeasures {
  ArcMeasures<T> a, b;
  T angle;
};

// Also gives the arc's normal, from its azimuth: for tiny arcs, that is sharper than Arc::normal.
template <class T>
GEOARC_OUTLINE ArcMeasures<T> measure_on_arc(const MeasuredArcs<T>& ends, const Arc<T>& arc,
                                             const Vec3<Dd<T>>& point, const Compass<T>& here, AngleUnit unit,
                                             Vec3<Dd<T>>& normal) {
  const Dd<T> length = degrees_between(ends.start, ends.end);
  const Dd<T> inside = atan2_degrees(norm(cross(arc.start, point)), dot(arc.start, point));
  const Dd<T> along = select(ends.at_start, widen(T(0.0)), select(ends.at_end, length, inside));
  normal = normal_by_azimuth(ends.start, ends.end);
  return {along, select(ends.at_start, T(0.0), min(along.hi / length.hi, T(1.0))),
          select(ends.is_point, T(NAN), azimuth_in(unit, here.heading_of(normal)))};
}

// Lane i is contact_of(i). Azimuths are those at the contact's coordinates as reported, which matters at a
// pole.
template <class T, class ContactOf>
GEOARC_INLINE ContactMeasures<T> measure_contacts(const LayerPair& layers, const ContactOf& contact_of) {
  const AngleUnit unit = layers.result_unit;
  const MeasuredArcs<T> a_ends(
      layers.a, [&](int i) { return contact_of(i).a; }, [&](int i) { return contact_of(i).spot.on_a; });
  const MeasuredArcs<T> b_ends(
      layers.b, [&](int i) { return contact_of(i).b; }, [&](int i) { return contact_of(i).spot.on_b; });
  const Arc<T> a = arc_between(a_ends.start, a_ends.end);
  const Arc<T> b = arc_between(b_ends.start, b_ends.end);
  Vec3<Dd<T>> point = crossing_of(a, b, Offset<T>(b, a.start));
  point = select(b_ends.at_start, b.start, select(b_ends.at_end, b.end, point));
  point = select(a_ends.at_start, a.start, select(a_ends.at_end, a.end, point));
  const Compass<T> here(gather_positions<T>([&](int i) { return &contact_of(i).at; }, unit));

  Vec3<Dd<T>> a_normal;
  Vec3<Dd<T>> b_normal;
  ContactMeasures<T> result{measure_on_arc(a_ends, a, point, here, unit, a_normal),
                            measure_on_arc(b_ends, b, point, here, unit, b_normal), T(0.0)};
  const T angle =
      angle_in(unit, atan2_degrees(norm(cross(a_normal, b_normal)), abs(dot(a_normal, b_normal))));

  // At an overlap's start, B's own arc may lead away from it.
  const T way = from_lanes<T>([&](int i) {
    return contact_of(i).kind == ContactKind::kOverlap ? contact_of(i).direction * 1.0 : 0.0;
  });
  const T along_overlap = azimuth_in(unit, here.heading_of(a_normal * widen(way)));
  result.b.azimuth = select(way != 0.0, along_overlap, result.b.azimuth);
  result.angle = select(a_ends.is_point | b_ends.is_point, T(NAN), select(way != 0.0, T(0.0), angle));
  return result;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
