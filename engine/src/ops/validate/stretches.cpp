#include "engine/src/ops/validate/stretches.h"

#include <algorithm>
#include <cmath>

#include "engine/src/runtime/slice.h"
#include "geoarc/check.h"

namespace geoarc::audit {
namespace {

auto feature_and_entry(const Stretch& stretch) {
  return std::tuple(stretch.feature, stretch.entry.vertex, stretch.entry.past_m);
}

}  // namespace

LinePlace place_on(const Audit& audit, const Lines& lines, std::int64_t vertex, const LonLat& result) {
  if (vertex < 0 || vertex >= std::ssize(lines.vertices))
    throw InputError("a row of the result has no such arc");
  if (const auto fault = check_points({&result, 1}, audit.options.query.sphere.unit))
    throw InputError("a row of the result: " + fault->reason);
  const LonLat at = audit.result_in_degrees(result);
  return {vertex, audit.metres_between(arc_at(lines, vertex).from, at), at};
}

LinePlace place_at(const Audit& audit, std::int64_t vertex, double fraction) {
  const ArcEnds arc = arc_at(audit.a, vertex);
  const double past_m = fraction * audit.metres_between(arc.from, arc.to);
  return {vertex, past_m, audit.along(arc, past_m)};
}

Stretches::Stretches(const Audit& audit, std::vector<Stretch> all)
    : audit_(audit), all_(std::move(all)), before_m_(lengths_before_m(audit, audit.a)) {
  std::ranges::sort(all_, {}, feature_and_entry);
}

const Stretch* Stretches::holding(std::int64_t feature, const LinePlace& place) const {
  const auto later =
      std::ranges::upper_bound(all_, std::tuple(feature, place.vertex, place.past_m), {}, feature_and_entry);
  if (later == all_.begin()) return nullptr;
  return later[-1].feature == feature && !(later[-1].exit < place) ? &later[-1] : nullptr;
}

LinePlace Stretches::place_inside(const Stretch& stretch) const {
  for (std::int64_t vertex = stretch.entry.vertex; vertex <= stretch.exit.vertex; ++vertex) {
    const ArcEnds arc = arc_at(audit_.a, vertex);
    const double from_m = vertex == stretch.entry.vertex ? stretch.entry.past_m : 0;
    const double to_m =
        vertex == stretch.exit.vertex ? stretch.exit.past_m : audit_.metres_between(arc.from, arc.to);
    if (to_m > from_m + audit_.undecided_m)
      return {vertex, (from_m + to_m) / 2, audit_.along(arc, (from_m + to_m) / 2)};
  }
  return stretch.entry;
}

Finding Stretches::about(const Stretch& stretch, std::int64_t a_vertex, double error_m) const {
  return {a_vertex, Features(audit_.b).first_vertex(stretch.feature), error_m};
}

// Each arc may be off by what GeographicLib resolves, and so may each end.
Check Stretches::check_lengths(double tolerance_m) const {
  return audit_.check_each(all_.size(), [&](std::size_t i, Check& check) {
    const auto& [feature, entry, exit, length_m, row] = all_[i];
    const long double theirs_m =
        (before_m_[exit.vertex] + exit.past_m) - (before_m_[entry.vertex] + entry.past_m);
    record_error(check, about(all_[i], entry.vertex, static_cast<double>(std::abs(theirs_m - length_m))),
                 tolerance_m + audit_.scaled(20e-9) * static_cast<double>(exit.vertex - entry.vertex + 2) +
                     length_m * 0x1p-51);
  });
}

Check Stretches::check_ends(double tolerance_m,
                            const std::function<double(const Stretch&, const LonLat&)>& miss_m) const {
  return audit_.check_each(2 * all_.size(), [&](std::size_t i, Check& check) {
    const Stretch& stretch = all_[i / 2];
    const LinePlace& place = i % 2 == 0 ? stretch.entry : stretch.exit;
    const auto [first, last] = part_around(audit_.a, place.vertex);
    const Beside beside = audit_.beside(arc_at(audit_.a, place.vertex), place.at);
    const bool ends_line = std::abs(before_m_[place.vertex] + place.past_m -
                                    before_m_[i % 2 == 0 ? first : last]) <= tolerance_m;
    const double error_m =
        std::max(beside.distance_m / beside.uncertainty, ends_line ? 0 : miss_m(stretch, place.at));
    record_error(check, about(stretch, place.vertex, error_m), tolerance_m);
  });
}

}  // namespace geoarc::audit
