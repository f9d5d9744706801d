#include "engine/src/runtime/arguments.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "geoarc/error.h"
#include "kernels/math/fixed_time.h"

namespace geoarc {

void require_offsets(std::span<const std::int64_t> offsets, std::size_t total, const char* name) {
  if (offsets.empty() && total == 0) return;
  // No early exit, so that this is vectorised.
  unsigned decreases = 0;
  for (std::size_t i = 1; i < offsets.size(); ++i) decreases |= offsets[i] < offsets[i - 1] ? 1U : 0U;
  if (offsets.empty() || offsets.front() != 0 || offsets.back() != static_cast<std::int64_t>(total) ||
      decreases != 0) {
    throw UsageError(std::string(name) + " must start at 0, never decrease, and end at " +
                     std::to_string(total));
  }
}

void require_valid(const Lines& lines) {
  if (std::max({lines.vertices.size(), lines.part_count(), lines.feature_count()}) > kMaxVertices) {
    throw InputError("a layer may have at most " + std::to_string(kMaxVertices) +
                     " vertices, parts or features");
  }
  require_offsets(lines);
}

void require_offsets(const Lines& lines) {
  require_offsets(lines.part_offsets, lines.vertices.size(), "part_offsets");
  if (!lines.feature_offsets.empty())
    require_offsets(lines.feature_offsets, lines.part_count(), "feature_offsets");
}

void require_valid(const Points& points) {
  if (points.size() > kMaxVertices) {
    throw InputError("a layer may have at most " + std::to_string(kMaxVertices) + " points");
  }
}

void require_valid(const Sphere& sphere) {
  if (!(sphere.radius_m >= 1e-30 && sphere.radius_m <= 1e30)) {
    throw UsageError("the radius must be a positive number of metres, from 1e-30 to 1e30");
  }
  if (!(std::abs(sphere.flattening) <= kMaxFlattening))
    throw UsageError("the flattening must be from -0.02 to 0.02, beyond which the series for geodesics fail");
}

void require_vertex_times(std::span<const double> times_s, const Lines& lines) {
  if (!times_s.empty() && times_s.size() != lines.vertices.size())
    throw UsageError("times must be empty, or have one value for each vertex");
  if (std::ranges::any_of(times_s, [](double time_s) { return std::abs(time_s) > kMaxTimeS; }))
    throw UsageError("times must be seconds, from -1e14 to 1e14, or NaN");
}

void require_polygons(const Polygons& polygons) {
  const Lines& rings = polygons.rings;
  for (const std::span<const std::uint8_t> flags : {polygons.inverted, polygons.is_line}) {
    if (!flags.empty() && flags.size() != rings.part_count())
      throw UsageError("inverted and is_line must each be empty, or have one flag for each ring");
  }
  if (polygons.polygon_offsets.empty()) return;
  require_offsets(polygons.polygon_offsets, rings.part_count(), "polygon_offsets");
  auto polygon = polygons.polygon_offsets.begin();
  for (std::int64_t feature = 0; feature < static_cast<std::int64_t>(rings.feature_count()); ++feature) {
    const std::int64_t first_ring = rings.feature_offsets.empty() ? feature : rings.feature_offsets[feature];
    while (*polygon < first_ring) ++polygon;
    if (*polygon != first_ring) throw UsageError("a polygon's rings must all belong to one feature");
  }
}

void require_only_rings(const Polygons& polygons) {
  if (std::ranges::any_of(polygons.is_line, [](std::uint8_t flag) { return flag != 0; }))
    throw UsageError("this call takes only rings, but is_line marks a part as a line");
}

void refuse_open_ring(int input, const Lines& rings, std::int64_t last_vertex) {
  throw CoordinateError(input, Locator(rings)(last_vertex), "a ring must end where it starts");
}

}  // namespace geoarc
