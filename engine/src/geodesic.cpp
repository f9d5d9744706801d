#include "engine/src/geodesic.h"

#include <bit>
#include <cmath>
#include <vector>

#include "engine/src/length.h"
#include "kernels/executor/cpu_threads.h"
#include "kernels/math/bisect.h"
#include "kernels/math/exact_sum.h"

namespace geoarc {
namespace {

constexpr std::size_t kItemsPerJob = 1024;

// Calls f(item, thread) for each item.
template <class F>
void for_each_item(int threads, std::size_t count, const F& f) {
  run_jobs(threads, ceil_div(count, kItemsPerJob), [&](std::size_t job, int thread) {
    for (std::size_t i = job * kItemsPerJob; i < std::min(count, (job + 1) * kItemsPerJob); ++i) f(i, thread);
  });
}

double azimuth_from(double signed_deg, AngleUnit unit) {
  const double degrees = signed_deg < 0 ? signed_deg + 360 : signed_deg + 0.0;
  if (degrees == 360) return 0;
  return unit == AngleUnit::kDegrees ? degrees : degrees / 180 * std::numbers::pi;
}

}  // namespace

Lengths geodesic_lengths(Engine& engine, const Lines& lines, const Ellipsoid& ellipsoid, AngleUnit unit) {
  const GeographicLib::Geodesic body(ellipsoid.equatorial_radius_m, ellipsoid.flattening);
  std::vector<Geodesic> arcs(lines.vertices.size());  // Each part's last stays without length.
  for_each_item(engine.threads(), arcs.size(), [&](std::size_t vertex, int /*thread*/) {
    const std::size_t part = range_holding(lines.part_offsets.data(), lines.part_count(), vertex);
    if (static_cast<std::int64_t>(vertex) + 1 == lines.part_offsets[part + 1]) return;
    arcs[vertex] = geodesic_between(body, in_degrees(lines.vertices[vertex], lines.unit),
                                    in_degrees(lines.vertices[vertex + 1], lines.unit));
  });

  const std::size_t rows = lines.feature_count();
  Lengths result{
      engine.allocate<double>(rows), engine.allocate<double>(rows), engine.allocate<double>(rows), {}};
  std::vector<Total> totals(engine.threads());
  const auto first_vertex = [&](std::size_t feature) {
    return lines.part_offsets[lines.feature_offsets.empty() ? feature : lines.feature_offsets[feature]];
  };
  for_each_item(engine.threads(), rows, [&](std::size_t feature, int thread) {
    ExactSum sum{};
    result.azimuth1[feature] = result.azimuth2[feature] = NAN;
    for (std::int64_t vertex = first_vertex(feature); vertex < first_vertex(feature + 1); ++vertex) {
      const Geodesic& arc = arcs[vertex];
      if (arc.length_m == 0) continue;
      sum.add(arc.length_m);
      if (std::isnan(result.azimuth1[feature]))
        result.azimuth1[feature] = azimuth_from(arc.departure_deg, unit);
      result.azimuth2[feature] = azimuth_from(arc.arrival_deg, unit);
    }
    result.length_m[feature] = sum.total();
    totals[thread] += std::bit_cast<Total>(sum);
  });
  for (const Total& total : totals) result.total_m += total;
  return result;
}

}  // namespace geoarc
