#include "engine/src/ops/area/grid_axes.h"

#include <algorithm>
#include <string>

#include "geoarc/error.h"
#include "kernels/ellipsoid/authalic.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
namespace {

constexpr double kAllRoundDeg = 1e-9;

std::vector<double> rising(std::span<const double> edges, double limit_deg, const std::string& name) {
  if (edges.size() < 2) throw UsageError("a grid needs at least two " + name);
  std::vector<double> values(edges.begin(), edges.end());
  if (values.front() > values.back()) std::ranges::reverse(values);
  const auto out_of_order = [](double one, double next) { return !(one < next); };
  if (std::ranges::adjacent_find(values, out_of_order) != values.end() || values.front() < -limit_deg ||
      values.back() > limit_deg)
    throw UsageError("a grid's " + name + " must rise or fall strictly, within " +
                     std::to_string(static_cast<int>(limit_deg)) + " degrees of 0");
  return values;
}

AxisValue stored(const Dd<double>& value) { return {value.hi, value.lo}; }

}  // namespace

GridAxes::GridAxes(const LonLatGrid& grid, double flattening) {
  const std::vector<double> lons = rising(grid.lon_edges, kMaxLongitudeDeg, "lon_edges");
  const std::vector<double> lats = rising(grid.lat_edges, 90, "lat_edges");
  if (grid.columns() > kMaxGridCells / grid.rows())
    throw InputError("a grid may have at most " + std::to_string(kMaxGridCells) + " cells");
  for (const double lon : lons) meridians.push_back(stored(two_sum(lon, -lons.front())));
  if (abs(meridians.back().hi - 360) <= kAllRoundDeg) meridians.pop_back();
  if (meridians.back().hi >= 360) throw UsageError("a grid's lon_edges may span at most 360 degrees");
  meridians.push_back({360, 0});
  shape = {static_cast<int>(grid.columns()),       static_cast<int>(grid.rows()),
           static_cast<int>(meridians.size()) - 1, grid.lon_edges[0] > grid.lon_edges[1],
           grid.lat_edges[0] > grid.lat_edges[1],  lons.front()};
  const AuthalicSphere sphere(flattening);
  for (const double given : lats) {
    // It is rounded as a vertex of that latitude is, so that the two still coincide.
    const double lat = flattening == 0 ? given : rounded(sphere.latitude(widen(given)));
    parallels.push_back({lat, 0});
    sines.push_back(stored(sin_cos(widen(lat)).sin));
  }
}

}  // namespace geoarc
