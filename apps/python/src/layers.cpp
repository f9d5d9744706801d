// Layers, places in them, and tracks.
#include <nanobind/stl/pair.h>

#include <cmath>

#include "arrays.h"
#include "geoarc/check.h"
#include "geoarc/error.h"
#include "geoarc/nearest.h"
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

nb::dict tracks(const Coordinates& fixes, const Numbers& ids, const Vector<double>& times, double radius_m,
                double max_gap_m, double max_gap_time) {
  Tracks built = without_gil([&] {
    if (const auto fault = check_points(view(fixes)))
      throw CoordinateError(0, {.feature = static_cast<std::int64_t>(fault->vertex)}, fault->reason);
    return build_tracks({view(fixes)}, view(ids), view(times), {radius_m, max_gap_m, max_gap_time});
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
  nb::class_<Layer>(module, "Layer").def(nb::init<Coordinates, Numbers, Numbers, Numbers>());
  module.def("locate", locate);
  module.def("interpolate", interpolate_all);
  module.def("tracks", tracks);
  module.def("long_steps", long_steps);
}

}  // namespace geoarc::python
