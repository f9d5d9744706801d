#include "engine/src/ops/intersect/pipeline/measures.h"

#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/ops/intersect/pipeline/geodesic_contacts.h"
#include "kernels/contact/on_geodesics.h"
#include "kernels/sphere/interpolate.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// One copy of this long function serves both kernels.
GEOARC_OUTLINE ContactMeasures<Lanes> measure(const LayerPair& layers, const Contact* contacts,
                                              const LaneGroup& group) {
  return measure_contacts<Lanes>(layers, [&](int i) -> const Contact& { return contacts[group.item(i)]; });
}

struct SideColumns {
  LinesView lines;
  const FixedAngle* lengths_before;
  double radius_m;
  double *dist_m = nullptr, *fraction = nullptr, *azimuth = nullptr;

  GEOARC_INLINE void write(std::size_t row, VertexIndex vertex, const ArcMeasures<Lanes>& measures,
                           int i) const {
    fraction[row] = lane(measures.fraction, i);
    azimuth[row] = lane(measures.azimuth, i);
    if (dist_m == nullptr) return;
    const VertexIndex first = lines.first_vertex_of(lines.feature_of(lines.part_of(vertex)));
    dist_m[row] = metres(
        lengths_before[vertex] - lengths_before[first] + to_fixed(lane(measures.degrees_along, i)), radius_m);
  }
};

template <class Layers>
struct WriteMeasures {
  Layers layers;
  const Contact* contacts;
  std::size_t count;
  SideColumns a, b;
  double* angle;
  std::int8_t* direction;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const ContactMeasures<Lanes> measures = measure(layers, contacts, group);
    for (int i = 0; i < group.count; ++i) {
      const std::size_t row = group.item(i);
      a.write(row, contacts[row].a, measures.a, i);
      b.write(row, contacts[row].b, measures.b, i);
      angle[row] = lane(measures.angle, i);
      direction[row] = contacts[row].kind == ContactKind::kCross ? contacts[row].direction : std::int8_t{0};
    }
  }
};

template <class Layers>
struct KeepWanted {
  Layers layers;
  const Contact* contacts;
  std::size_t count;
  double min_angle, max_dt;
  const double *a_times, *b_times;

  GEOARC_INLINE void operator()(std::size_t group_index, const Sink<Contact>& kept) const {
    const LaneGroup group(group_index, count);
    const ContactMeasures<Lanes> measures = measure(layers, contacts, group);
    for (int i = 0; i < group.count; ++i) {
      const Contact& contact = contacts[group.item(i)];
      const bool is_steep = min_angle == 0 || lane(measures.angle, i) >= min_angle;
      const bool is_timely =
          a_times == nullptr || abs(value_along(b_times, contact.b, lane(measures.b.fraction, i)) -
                                    value_along(a_times, contact.a, lane(measures.a.fraction, i))) <= max_dt;
      if (is_steep && is_timely) kept.push(contact);
    }
  }
};

template <class Layers>
Buffer<Contact> kept_by(Executor& exec, const KeepWanted<Layers>& kernel) {
  Queue<Contact> kept;
  kept.make_room(exec, kernel.count);
  exec.emit(lane_groups(kernel.count), kernel, kept);
  return kept.take_copy(exec);
}

// The lines that contacts name, without columns as yet.
SideColumns side_of(Executor& exec, const ContactQuery& query, const LoadedLines& layer,
                    const Chords* chords) {
  const bool distances = query.options.distances;
  const double radius_m = query.options.sphere.radius_m;
  if (chords == nullptr)
    return {layer.view(), distances ? layer.kept_lengths_before(exec) : nullptr, radius_m};
  LoadedGeodesics& geodesics = LoadedGeodesics::of(exec, *chords);
  return {geodesics.layer.view(), distances ? geodesics.lengths_before(exec) : nullptr, radius_m};
}

}  // namespace

Measures start_measures(Executor& exec, const ContactQuery& query, const Buffer<Contact>& contacts) {
  const std::size_t count = contacts.size();
  if (count == 0) return {};
  const bool distances = query.options.distances;
  SideColumns a = side_of(exec, query, query.a.layer, query.a_chords);
  SideColumns b = side_of(exec, query, (query.b ? *query.b : query.a).layer, query.b_chords);
  const auto column = [&](bool is_wanted = true) { return exec.allocate<double>(is_wanted ? count : 0); };
  Measures all{column(distances), column(distances), column(), column(),
               column(),          column(),          column(), exec.allocate<std::int8_t>(count)};
  std::tie(a.dist_m, a.fraction, a.azimuth) =
      std::tuple(all.a_dist_m.data(), all.a_fraction.data(), all.a_azimuth.data());
  std::tie(b.dist_m, b.fraction, b.azimuth) =
      std::tuple(all.b_dist_m.data(), all.b_fraction.data(), all.b_azimuth.data());
  const auto write = [&]<class Layers>(const Layers& layers) {
    exec.for_each(
        lane_groups(count),
        WriteMeasures<Layers>{layers, contacts.data(), count, a, b, all.angle.data(), all.direction.data()},
        kHeavyGrain);
  };
  if (query.a_chords == nullptr) {
    write(query.layers());
  } else {
    write(geodesics_of(exec, query));
  }
  exec.end_stage("measure");
  start_results(exec, all.a_dist_m, all.b_dist_m, all.a_fraction, all.b_fraction, all.a_azimuth,
                all.b_azimuth, all.angle, all.direction);
  return all;
}

Buffer<Contact> filter_contacts(Executor& exec, const ContactQuery& query, const Buffer<Contact>& contacts) {
  return kept_by<LayerPair>(exec, {query.layers(), contacts.data(), contacts.size(), query.options.min_angle,
                                   query.options.max_dt, query.a_times.data(), query.b_times.data()});
}

Buffer<Contact> filter_by_geodesic_angle(Executor& exec, const ContactQuery& query,
                                         const Buffer<Contact>& contacts) {
  return kept_by<GeodesicPair>(exec, {geodesics_of(exec, query), contacts.data(), contacts.size(),
                                      query.options.min_angle, 0, nullptr, nullptr});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
