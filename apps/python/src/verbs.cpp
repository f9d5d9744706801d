// Each function makes one call of the engine, and returns its columns.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include "arrays.h"
#include "geoarc/batch.h"
#include "geoarc/bin.h"
#include "geoarc/clip.h"
#include "geoarc/densify.h"
#include "geoarc/intersect.h"
#include "geoarc/length.h"
#include "geoarc/nearest.h"

namespace geoarc::python {
namespace {

nb::dict columns(const Contacts& rows) {
  return Arrays()
      .add("kind", rows.kind)
      .add("a_vertex", rows.a_vertex)
      .add("b_vertex", rows.b_vertex)
      .add("lon", rows.lon)
      .add("lat", rows.lat)
      .add("overlap_row", rows.overlaps.row)
      .add("end_lon", rows.overlaps.end_lon)
      .add("end_lat", rows.overlaps.end_lat)
      .add("length", rows.overlaps.length_m)
      .add("a_dist", rows.measures.a_dist_m)
      .add("b_dist", rows.measures.b_dist_m)
      .add("a_fraction", rows.measures.a_fraction)
      .add("b_fraction", rows.measures.b_fraction)
      .add("a_azimuth", rows.measures.a_azimuth)
      .add("b_azimuth", rows.measures.b_azimuth)
      .add("angle", rows.measures.angle)
      .add("direction", rows.measures.direction)
      .dict();
}

nb::dict columns(const Lengths& rows) {
  return Arrays()
      .add("length", rows.length_m)
      .add("azimuth1", rows.azimuth1)
      .add("azimuth2", rows.azimuth2)
      .dict();
}

nb::dict columns(const Feet& rows) {
  return Arrays()
      .add("point", rows.point)
      .add("b_vertex", rows.b_vertex)
      .add("distance", rows.distance_m)
      .add("lon", rows.lon)
      .add("lat", rows.lat)
      .add("side", rows.side)
      .add("b_dist", rows.b_dist_m)
      .add("b_fraction", rows.b_fraction)
      .dict();
}

nb::dict columns(const Visits& rows) {
  return Arrays()
      .add("zone", rows.zone)
      .add("visit", rows.number)
      .add("length", rows.length_m)
      .add("entry_vertex", rows.entry.vertex)
      .add("entry_fraction", rows.entry.fraction)
      .add("entry_lon", rows.entry.lon)
      .add("entry_lat", rows.entry.lat)
      .add("exit_vertex", rows.exit.vertex)
      .add("exit_fraction", rows.exit.fraction)
      .add("exit_lon", rows.exit.lon)
      .add("exit_lat", rows.exit.lat)
      .add("entry_dist", rows.entry_dist_m)
      .add("entry_from", rows.entry_from)
      .add("zone_visits", rows.totals.visits)
      .add("zone_length", rows.totals.length_m)
      .dict();
}

nb::dict columns(const PointsInZones& rows) {
  return Arrays().add("point", rows.point).add("zone", rows.zone).dict();
}

nb::dict columns(Densified dense) {
  return Arrays()
      .add("coordinates", std::move(dense.vertices))
      .add("part_offsets", std::move(dense.part_offsets))
      .add("feature_offsets", std::move(dense.feature_offsets))
      .add("polygon_offsets", std::move(dense.polygon_offsets))
      .add("source_vertex", std::move(dense.source_vertex))
      .add("source_fraction", std::move(dense.source_fraction))
      .dict();
}

nb::dict intersect_layers(Engine& engine, const Layer& a, const Layer* b, const Sphere& sphere,
                          std::array<bool, 3> kinds, Pairs pairs, double min_angle, bool measures,
                          bool distances, double max_dt, const Vector<double>& a_times,
                          const Vector<double>& b_times) {
  const IntersectOptions options{.sphere = sphere,
                                 .cross = kinds[0],
                                 .touch = kinds[1],
                                 .overlap = kinds[2],
                                 .pairs = pairs,
                                 .min_angle = min_angle,
                                 .measures = measures,
                                 .distances = distances,
                                 .max_dt = max_dt,
                                 .a_times = view(a_times),
                                 .b_times = view(b_times)};
  return columns(without_gil([&] {
    return b != nullptr ? intersect(engine, a.operand(), b->operand(), options)
                        : intersect(engine, a.operand(), options);
  }));
}

nb::dict measure(Engine& engine, const Layer& a, const Sphere& sphere, bool on_wgs84) {
  const LengthOptions options{sphere, on_wgs84 ? std::optional(kWgs84) : std::nullopt};
  return columns(without_gil([&] { return length(engine, a.lines(), options); }));
}

nb::dict find_nearest(Engine& engine, const Layer& a, const Layer& b, const Sphere& sphere, double within_m) {
  const NearestOptions options{.sphere = sphere, .within_m = within_m, .measures = true};
  return columns(without_gil([&] { return nearest(engine, a.points(), b.operand(), options); }));
}

nb::dict find_on_arc(Engine& engine, const Layer& a, const Layer& b, const Sphere& sphere,
                     double tolerance_m) {
  const OnArcOptions options{.sphere = sphere, .tolerance_m = tolerance_m, .measures = true};
  return columns(without_gil([&] { return on_arc(engine, a.points(), b.operand(), options); }));
}

nb::dict clip_lines(Engine& engine, const Layer& a, const Layer& zones, const Sphere& sphere) {
  return columns(without_gil([&] { return clip(engine, a.lines(), zones.polygons(), sphere); }));
}

nb::dict clip_points(Engine& engine, const Layer& a, const Layer& zones) {
  return columns(without_gil([&] { return clip(engine, a.points(), zones.polygons()); }));
}

// An area costs more than filling its cell. Those of one row are equal, bar the globe's last column.
std::vector<double> areas_of(const Column<CellId>& cells, const Grid& grid, double radius_m) {
  const auto last_column = static_cast<std::int64_t>(grid.layout().globe_columns) - 1;
  std::vector<double> areas_m2;
  areas_m2.reserve(cells.size());
  std::pair<std::int64_t, bool> previous{-1, false};
  for (const CellId id : cells) {
    const CellPlace place = grid.place(id);
    const std::pair shape{place.row, place.column == last_column};
    areas_m2.push_back(shape == previous ? areas_m2.back() : grid.area_m2(id, radius_m));
    previous = shape;
  }
  return areas_m2;
}

nb::dict bin_layer(Engine& engine, const Layer& a, bool as_lines, const std::optional<Vector<double>>& values,
                   const Sphere& sphere, double cell_deg, std::array<double, 4> box) {
  const Grid grid(cell_deg, {box[0], box[1], box[2], box[3]});
  std::vector<LonLat> centres;
  std::vector<double> areas_m2;
  const Cells cells = without_gil([&] {
    Cells found = as_lines ? bin(engine, a.lines(), grid, sphere.radius_m)
                  : values ? bin(engine, a.points(), view(*values), grid)
                           : bin(engine, a.points(), grid);
    centres.reserve(found.size());
    for (const CellId id : found.id) centres.push_back(grid.centre(id, sphere.unit));
    areas_m2 = areas_of(found.id, grid, sphere.radius_m);
    return found;
  });
  return Arrays()
      .add("centre", std::move(centres))
      .add("area", std::move(areas_m2))
      .add("count", cells.count)
      .add("sum", cells.sum)
      .add("mean", cells.mean)
      .add("min", cells.min)
      .add("max", cells.max)
      .add("length", cells.length_m)
      .dict();
}

nb::dict densify_layer(Engine& engine, const Layer& a, bool as_polygons, const Sphere& sphere,
                       double tolerance_m) {
  const DensifyOptions options{.sphere = sphere, .tolerance_m = tolerance_m};
  return columns(without_gil([&] {
    return as_polygons ? densify(engine, a.polygons(), options) : densify(engine, a.lines(), options);
  }));
}

using PairQuery = void(Engine&, View<const LonLat>, View<const LonLat>, View<double>, const Sphere&);

template <PairQuery* kQuery>
nb::object for_pairs(Engine& engine, const Coordinates& from, const Coordinates& to, const Sphere& sphere) {
  return to_numpy(without_gil([&] {
    Column<double> answers = engine.allocate<double>(from.shape(0));
    kQuery(engine, view(from), view(to), {answers.data(), answers.size()}, sphere);
    return answers;
  }));
}

}  // namespace

void bind_verbs(nb::module_& module) {
  using nb::arg;
  nb::enum_<ContactKind>(module, "ContactKind")
      .value("cross", ContactKind::kCross)
      .value("touch", ContactKind::kTouch)
      .value("overlap", ContactKind::kOverlap);
  nb::enum_<Pairs>(module, "Pairs")
      .value("all", Pairs::kAll)
      .value("between", Pairs::kBetween)
      .value("within", Pairs::kWithin);
  nb::enum_<EntryFrom>(module, "EntryFrom")
      .value("start", EntryFrom::kStart)
      .value("outside", EntryFrom::kOutside)
      .value("zone", EntryFrom::kZone);

  module.def("intersect", intersect_layers, arg("engine"), arg("a"), arg("b").none(), arg("sphere"),
             arg("kinds"), arg("pairs"), arg("min_angle"), arg("measures"), arg("distances"), arg("max_dt"),
             arg("a_times"), arg("b_times"));
  module.def("length", measure);
  module.def("nearest", find_nearest);
  module.def("on_arc", find_on_arc);
  module.def("clip_lines", clip_lines);
  module.def("clip_points", clip_points);
  module.def("bin", bin_layer, arg("engine"), arg("a"), arg("as_lines"), arg("values").none(), arg("sphere"),
             arg("cell"), arg("box"));
  module.def("densify", densify_layer);
  module.def("distance", for_pairs<distance>);
  module.def("azimuth", for_pairs<azimuth>);
}

}  // namespace geoarc::python
