#include "engine/src/ops/validate/audit.h"

#include <GeographicLib/GeodesicLine.hpp>
#include <GeographicLib/Math.hpp>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <random>

#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/slice.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc::audit {

using GeographicLib::Math;

namespace {

GeographicLib::Geodesic body_of(const Sphere& sphere) {
  require_valid(sphere);
  return {sphere.radius_m, sphere.flattening};
}

}  // namespace

LonLat in_degrees(const LonLat& point, AngleUnit unit) {
  const long double factor = unit == AngleUnit::kDegrees ? 1 : 180 / std::numbers::pi_v<long double>;
  return {static_cast<double>(point.lon * factor),
          std::clamp(static_cast<double>(point.lat * factor), -90.0, 90.0)};
}

Audit::Audit(const Engine& engine, const Lines& first, const Lines* second, const ValidateOptions& given)
    : a(first),
      b(second != nullptr ? *second : first),
      one_input(second == nullptr),
      options(given),
      body(body_of(given.query.sphere)),
      threads(engine.threads()) {
  if (a.vertices.memory == Memory::kDevice || b.vertices.memory == Memory::kDevice)
    throw UsageError("validation needs the lines in host memory");
  if (options.query.min_angle != 0 || !std::isinf(options.query.max_dt))
    throw UsageError("validation cannot follow min_angle or max_dt");
  if (!(options.tolerance_m >= 0)) throw UsageError("the tolerance must not be negative");
  require_valid(a);
  require_valid(b);
  const Sphere& sphere = options.query.sphere;
  const bool converts =
      a.unit == AngleUnit::kRadians || b.unit == AngleUnit::kRadians || sphere.unit == AngleUnit::kRadians;
  const bool is_sphere = sphere.flattening == 0;
  tolerance_m = std::max(options.tolerance_m, scaled(is_sphere ? (converts ? 20e-9 : 10e-9) : 1e-6));
  undecided_m = std::max(tolerance_m, scaled(is_sphere ? 0 : 1e-3));
}

Way Audit::way(const LonLat& from, const LonLat& to) const {
  Way found{};
  body.Inverse(from.lat, from.lon, to.lat, to.lon, found.length_m, found.departure_deg, found.arrival_deg,
               found.reduced_length_m);
  return found;
}

LonLat Audit::along(const ArcEnds& arc, double from_start_m) const {
  LonLat at;
  body.Direct(arc.from.lat, arc.from.lon, way(arc.from, arc.to).departure_deg, from_start_m, at.lat, at.lon);
  return at;
}

// Each step goes to where the foot would be on a sphere.
double Audit::metres_to(const ArcEnds& arc, const LonLat& point) const {
  constexpr int kMostSteps = 30;
  double least_m = metres_between(arc.from, point);
  if (arc.from == arc.to) return least_m;
  least_m = std::min(least_m, metres_between(arc.to, point));
  const GeographicLib::GeodesicLine line =
      body.InverseLine(arc.from.lat, arc.from.lon, arc.to.lat, arc.to.lon);
  const double radius_m = body.EquatorialRadius();
  double along_m = line.Distance() / 2;
  for (int step = 0; step < kMostSteps; ++step) {
    LonLat at;
    double heading_deg = 0;
    line.Position(along_m, at.lat, at.lon, heading_deg);
    const Way to_point = way(at, point);
    least_m = std::min(least_m, to_point.length_m);
    const double ahead =
        to_point.reduced_length_m / radius_m * Math::cosd(to_point.departure_deg - heading_deg);
    const double next_m = std::clamp(
        along_m + radius_m * std::atan2(ahead, std::cos(to_point.length_m / radius_m)), 0.0, line.Distance());
    if (std::abs(next_m - std::exchange(along_m, next_m)) < scaled(20e-9)) break;
  }
  return least_m;
}

Beside Audit::beside(const ArcEnds& arc, const LonLat& point) const {
  const Way along = way(arc.from, arc.to);
  const Way from_start = way(arc.from, point);
  const Way from_end = way(arc.to, point);
  if (along.length_m == 0) return {0, from_start.length_m, 1};
  const double turn_at_start = Math::AngDiff(along.departure_deg, from_start.departure_deg);
  const double turn_at_end = Math::AngDiff(along.arrival_deg, from_end.departure_deg);
  // Seen from the nearer end, an error in the arc's azimuth matters least.
  const bool starts_nearer = from_start.length_m <= from_end.length_m;
  const double lever_m = (starts_nearer ? from_start : from_end).reduced_length_m;
  const double right_m = lever_m * Math::sind(starts_nearer ? turn_at_start : turn_at_end);
  const bool is_abreast = starts_nearer ? std::abs(turn_at_start) < 90 : std::abs(turn_at_end) > 90;
  const double radius_m = body.EquatorialRadius();
  return {right_m,
          is_abreast ? radius_m * std::asin(std::min(std::abs(right_m) / radius_m, 1.0))
                     : std::min(from_start.length_m, from_end.length_m),
          std::max(1.0, std::abs(lever_m / along.reduced_length_m))};
}

Check Audit::check_each(std::size_t count, const std::function<void(std::size_t, Check&)>& check_item) const {
  constexpr std::size_t kMostJobs = 4096;
  const std::size_t jobs = std::min(count, kMostJobs);
  std::vector<Check> checks(jobs);
  run_jobs(threads, jobs, [&](std::size_t job, int /*thread*/) {
    Check own;
    for (std::size_t item = count * job / jobs; item < count * (job + 1) / jobs; ++item)
      check_item(item, own);
    checks[job] = std::move(own);
  });
  Check all;
  for (const Check& check : checks) merge(all, check);
  return all;
}

// One from each of so many equal shares, so that none comes twice.
std::vector<std::size_t> Audit::sample(std::size_t count) const {
  std::mt19937_64 random(options.seed);
  std::vector<std::size_t> chosen(std::min(count, options.sample));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::size_t first = count * i / chosen.size();
    chosen[i] = first + random() % (count * (i + 1) / chosen.size() - first);
  }
  return chosen;
}

std::pair<std::size_t, std::size_t> part_around(const Lines& lines, std::size_t vertex) {
  const auto end = std::ranges::upper_bound(lines.part_offsets, static_cast<std::int64_t>(vertex));
  return {end[-1], *end - 1};
}

ArcEnds arc_at(const Lines& lines, std::size_t vertex) {
  const std::size_t end = std::min(vertex + 1, part_around(lines, vertex).second);
  return {in_degrees(lines.vertices[vertex], lines.unit), in_degrees(lines.vertices[end], lines.unit)};
}

std::vector<VertexIndex> arcs_of(const Lines& lines, bool and_points) {
  std::vector<VertexIndex> arcs;
  for (std::size_t part = 0; part < lines.part_count(); ++part) {
    const std::int64_t first = lines.part_offsets[part];
    const std::int64_t end = lines.part_offsets[part + 1];
    for (std::int64_t vertex = first; vertex < (and_points && end == first + 1 ? end : end - 1); ++vertex)
      arcs.push_back(static_cast<VertexIndex>(vertex));
  }
  return arcs;
}

std::vector<long double> lengths_before_m(const Audit& audit, const Lines& lines) {
  std::vector<long double> before_m(lines.vertices.size());
  audit.check_each(before_m.size(), [&](std::size_t vertex, Check& /*check*/) {
    const ArcEnds arc = arc_at(lines, vertex);
    before_m[vertex] = audit.metres_between(arc.from, arc.to);
  });
  const Features features(lines);
  for (std::int64_t feature = 0; feature < features.all().end; ++feature) {
    const auto first = before_m.begin() + features.first_vertex(feature);
    std::exclusive_scan(first, before_m.begin() + features.first_vertex(feature + 1), first, 0.0L);
  }
  return before_m;
}

void record(Check& check, const Finding& finding, bool passes) {
  ++check.checked;
  if (passes) return;
  ++check.failed;
  if (check.first_failures.size() < Check::kMostListed) check.first_failures.push_back(finding);
}

void record_error(Check& check, const Finding& finding, double allowed_m) {
  Finding measured = finding;
  if (std::isnan(measured.error_m)) measured.error_m = std::numeric_limits<double>::infinity();
  record(check, measured, finding.error_m <= allowed_m);
  if (!check.worst || measured.error_m > check.worst->error_m) check.worst = measured;
}

void merge(Check& into, const Check& later) {
  into.checked += later.checked;
  into.failed += later.failed;
  into.undecided += later.undecided;
  if (later.worst && (!into.worst || later.worst->error_m > into.worst->error_m)) into.worst = later.worst;
  for (const Finding& finding : later.first_failures) {
    if (into.first_failures.size() < Check::kMostListed) into.first_failures.push_back(finding);
  }
}

}  // namespace geoarc::audit
