// Where along its two lines each contact of geodesics lies.
#pragma once

#include "kernels/contact/on_geodesics.h"
#include "kernels/split/split_point.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// As PlaceContacts.
struct PlaceGeodesicContacts {
  GeodesicPair layers;
  bool is_cut[2];
  VertexIndex batch_start;
  const Contact* contacts;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<SplitPoint>& points,
                                const Sink<Contact>& overlaps) const {
    const LaneGroup group(group_index, count);
    const auto contact = [&](int i) -> const Contact& { return contacts[group.item(i)]; };
    for (int i = 0; i < group.count; ++i) {
      if (contact(i).kind == ContactKind::kOverlap) overlaps.push(contact(i));
    }
    for (int side = 0; side < 2; ++side) {
      if (!is_cut[side]) continue;
      const GeodesicsView& layer = side == 0 ? layers.a : layers.b;
      const auto vertex = [&](int i) { return side == 0 ? contact(i).a : contact(i).b; };
      const auto arcs = layer.in_lanes([&](int i) { return layer.arc_from(vertex(i)); });
      const Dd<Lanes> degrees = in_degrees(arcs.length_to(arcs.arc_of(layers.positions(contact))));
      for (int i = 0; i < group.count; ++i) {
        const Site site = side == 0 ? contact(i).spot.on_a : contact(i).spot.on_b;
        if (contact(i).kind == ContactKind::kOverlap || site == Site::kEnd) continue;
        const Dd<double> along = site == Site::kStart ? widen(0.0) : lane(degrees, i);
        const LonLat at = along.hi == 0
                              ? coordinates_in(layers.result_unit,
                                               position(layer.lines.vertices[vertex(i)], layer.lines.unit))
                              : contact(i).at;
        points.push(
            {along.hi, along.lo, at, vertex(i) - batch_start, side == 0 ? contact(i).b : contact(i).a});
      }
    }
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
