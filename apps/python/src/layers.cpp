// Layers, their indexes, places in them, snapping and tracks.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cmath>

#include "arrays.h"
#include "geoarc/check.h"
#include "geoarc/error.h"
#include "geoarc/nearest.h"
#include "geoarc/snap.h"
#include "geoarc/tracks.h"

namespace geoarc::python {
namespace {

using Numbers = Vector<std::int64_t>;

// Nothing in reach has -1 for all three.
nb::dict locate(const Layer& layer, const Numbers& vertices) {
  std::vector<std::int64_t> features(vertices.size());
  std::vector<std::int64_t> parts(vertices.size());
  std::vector<std::int64_t> arcs(vertices.size());
  without_gil([&] {
    Locator locator(layer.lines());
    for (std::size_t row = 0; row < vertices.size(); ++row) {
      const Place place = vertices(row) == kNothingInReach ? Place{-1, -1, -1} : locator(vertices(row));
      features[row] = place.feature;
      parts[row] = place.part;
      arcs[row] = place.vertex;
    }
  });
  return Arrays()
      .add("fid", std::move(features))
      .add("part", std::move(parts))
      .add("arc", std::move(arcs))
      .dict();
}

nb::object interpolate_all(const Vector<double>& values, const Numbers& vertices,
                           const Vector<double>& fractions) {
  if (vertices.size() != fractions.size()) throw UsageError("there must be one fraction for each vertex");
  return to_numpy(without_gil([&] {
    std::vector<double> results(vertices.size(), NAN);
    for (std::size_t row = 0; row < results.size(); ++row) {
      const std::int64_t vertex = vertices(row);
      if (vertex == kNothingInReach) continue;
      if (vertex < 0 || vertex >= std::ssize(view(values)) - (fractions(row) == 0 ? 0 : 1))
        throw UsageError("there must be one value for each vertex");
      results[row] = interpolate(view(values), vertex, fractions(row));
    }
    return results;
  }));
}

Layer indexed(const Layer& layer, Engine& engine) {
  Layer copy = layer;
  copy.index = without_gil([&] { return Index(engine, layer.lines()); });
  return copy;
}

// Takes one layer or two. A refused vertex is named as the other verbs name it.
nb::tuple snap_layers(Engine& engine, const std::vector<Layer>& layers, double distance_m, double radius_m) {
  const Snapped snapped = without_gil([&] {
    const Points b = layers.size() > 1 ? layers[1].points() : Points();
    try {
      return snap(engine, layers.at(0).points(), b, {.distance_m = distance_m, .radius_m = radius_m});
    } catch (const CoordinateError& error) {
      const Place place = Locator(layers[error.input()].lines())(error.place().feature);
      throw CoordinateError(error.input(), place, error.reason());
    }
  });
  return nb::make_tuple(to_numpy(snapped.a), to_numpy(snapped.b));
}

nb::dict tracks(const Layer& layer, const Numbers& ids, const Vector<double>& times, double radius_m,
                double max_gap_m, double max_gap_time) {
  const Points fixes = layer.points();
  Tracks built = without_gil([&] {
    if (const auto fault = check_points(fixes.coordinates, fixes.unit))
      throw CoordinateError(0, {.feature = static_cast<std::int64_t>(fault->vertex)}, fault->reason);
    return build_tracks(fixes, view(ids), view(times), {radius_m, max_gap_m, max_gap_time});
  });
  return Arrays()
      .add("order", std::move(built.order))
      .add("part_offsets", std::move(built.part_offsets))
      .add("feature_offsets", std::move(built.feature_offsets))
      .dict();
}

std::pair<std::size_t, double> long_steps(const Layer& layer, double radius_m) {
  const LongSteps steps = without_gil([&] { return find_long_steps(layer.lines(), {.radius_m = radius_m}); });
  return {steps.arcs.size(), steps.suggested_max_gap_m};
}

}  // namespace

void bind_layers(nb::module_& module) {
  nb::class_<Layer>(module, "Layer")
      .def(nb::init<Coordinates, Numbers, Numbers, Numbers, bool>())
      .def("indexed", indexed);
  nb::class_<Sphere>(module, "Sphere").def("__init__", [](Sphere* sphere, double radius_m, bool radians) {
    new (sphere) Sphere{radius_m, unit_of(radians)};
  });
  module.def("snap", snap_layers);
  module.def("locate", locate);
  module.def("interpolate", interpolate_all);
  module.def("tracks", tracks);
  module.def("long_steps", long_steps);
}

}  // namespace geoarc::python
