#include "engine/src/validate/audit.h"

#include <GeographicLib/Math.hpp>
#include <cmath>
#include <limits>

#include "kernels/executor/cpu_threads.h"

namespace geoarc::audit {

using GeographicLib::Math;

Beside Audit::beside(const ArcEnds& arc, const LonLat& point) const {
  const Geodesic along = geodesic_between(sphere, arc.from, arc.to);
  const Geodesic from_start = geodesic_between(sphere, arc.from, point);
  const Geodesic from_end = geodesic_between(sphere, arc.to, point);
  if (along.length_m == 0) return {0, from_start.length_m, 1};
  const double turn_at_start = Math::AngDiff(along.departure_deg, from_start.departure_deg);
  const double turn_at_end = Math::AngDiff(along.arrival_deg, from_end.departure_deg);
  // Seen from the nearer end, an error in the arc's azimuth matters least.
  const bool starts_nearer = from_start.length_m <= from_end.length_m;
  const double lever_m = (starts_nearer ? from_start : from_end).reduced_length_m;
  const double right_m = lever_m * Math::sind(starts_nearer ? turn_at_start : turn_at_end);
  const bool is_abreast = starts_nearer ? std::abs(turn_at_start) < 90 : std::abs(turn_at_end) > 90;
  const double radius_m = sphere.EquatorialRadius();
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

std::pair<std::size_t, std::size_t> part_around(const Lines& lines, std::size_t vertex) {
  const auto end = std::ranges::upper_bound(lines.part_offsets, static_cast<std::int64_t>(vertex));
  return {end[-1], *end - 1};
}

ArcEnds arc_at(const Lines& lines, std::size_t vertex) {
  const std::size_t end = std::min(vertex + 1, part_around(lines, vertex).second);
  return {in_degrees(lines.vertices[vertex], lines.unit), in_degrees(lines.vertices[end], lines.unit)};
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
