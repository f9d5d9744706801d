// Checks the lengths of features and overlaps.
#include <cmath>

#include "engine/src/ops/length/jobs.h"
#include "engine/src/ops/validate/audit.h"
#include "engine/src/runtime/columns.h"

namespace geoarc::audit {
namespace {

// Each arc may be off by the tolerance, and each sum by its rounding.
double allowed_m(const Audit& audit, std::int64_t arcs, double length_m) {
  return audit.tolerance_m * static_cast<double>(arcs) + length_m * 0x1p-51;
}

std::int64_t first_vertex(const Lines& lines, std::size_t feature) {
  return lines.part_offsets[lines.feature_offsets.empty() ? feature : lines.feature_offsets[feature]];
}

Finding about_feature(const Lines& lines, bool is_a, std::size_t feature, double error_m) {
  const std::int64_t vertex = first_vertex(lines, feature);
  return {is_a ? vertex : -1, is_a ? -1 : vertex, error_m};
}

Check check_overlaps(const Audit& audit, const Contacts& contacts) {
  const Overlaps& overlaps = contacts.overlaps;
  if (overlaps.size() == 0) return {};
  const std::vector<long double> before_m = lengths_before_m(audit, audit.a);
  const auto along_m = [&](VertexIndex arc, double lon, double lat) {
    return before_m[arc] +
           audit.metres_between(arc_at(audit.a, arc).from, audit.result_in_degrees({lon, lat}));
  };
  return audit.check_each(overlaps.size(), [&](std::size_t i, Check& check) {
    const std::size_t row = overlaps.row[i];
    const VertexIndex start = contacts.a_vertex[row];
    long double length_m = along_m(overlaps.a_last[i], overlaps.end_lon[i], overlaps.end_lat[i]) -
                           along_m(start, contacts.lon[row], contacts.lat[row]);
    std::int64_t arcs = std::int64_t{overlaps.a_last[i]} - start + 2;
    const auto [first, last] = part_around(audit.a, start);
    const long double ring_m = before_m[last] - before_m[first];
    if (overlaps.length_m[i] - length_m > ring_m / 2) {  // It passes the ring's close.
      length_m += ring_m;
      arcs += static_cast<std::int64_t>(last - first);
    }
    const auto error_m = static_cast<double>(std::abs(length_m - overlaps.length_m[i]));
    record_error(check, {start, contacts.b_vertex[row], error_m},
                 allowed_m(audit, arcs, overlaps.length_m[i]));
  });
}

}  // namespace

void check_lengths(Engine& engine, const Audit& audit, const Contacts& contacts, Validation& validation) {
  const Sphere& sphere = audit.options.query.sphere;
  const bool on_earth = sphere.flattening == 0 && std::abs(sphere.radius_m / kEarthRadiusM - 1) < 0.01;
  EllipsoidDifference difference;
  Total spherical_m;
  Total ellipsoidal_m;
  for (const bool is_a : {true, false}) {
    if (!is_a && audit.one_input) break;
    const Lines& lines = is_a ? audit.a : audit.b;
    const Lengths ours = moved_to(engine, length(engine, lines, {.sphere = sphere}), Memory::kHost);
    const std::vector<long double> theirs_m = lengths_before_m(audit, lines);
    const Lengths wgs84 =
        on_earth ? moved_to(engine, length(engine, lines, {.sphere = kWgs84}), Memory::kHost) : ours;
    for (std::size_t feature = 0; feature < ours.size(); ++feature) {
      const std::int64_t vertices = first_vertex(lines, feature + 1) - first_vertex(lines, feature);
      if (vertices == 0) continue;
      const double length_m = ours.length_m[feature];
      record_error(validation.lengths,
                   about_feature(lines, is_a, feature,
                                 static_cast<double>(
                                     std::abs(length_m - theirs_m[first_vertex(lines, feature + 1) - 1]))),
                   allowed_m(audit, vertices - 1, length_m));
      // A geodesic's nanometres would swamp the difference on a shorter one.
      const double excess_m = wgs84.length_m[feature] - length_m;
      if (length_m < 0.001 || std::abs(excess_m / length_m) <= std::abs(difference.greatest)) continue;
      difference.greatest = excess_m / length_m;
      difference.feature = about_feature(lines, is_a, feature, excess_m);
    }
    spherical_m += ours.total_m;
    ellipsoidal_m += wgs84.total_m;
  }
  merge(validation.lengths, check_overlaps(audit, contacts));
  if (difference.greatest == 0) return;
  difference.total = ellipsoidal_m.value() / spherical_m.value() - 1;
  validation.wgs84 = difference;
}

}  // namespace geoarc::audit
