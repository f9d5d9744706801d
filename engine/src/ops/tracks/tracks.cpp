#include "geoarc/tracks.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/src/runtime/arguments.h"
#include "geoarc/arc.h"
#include "geoarc/check.h"
#include "geoarc/engine.h"
#include "geoarc/error.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

constexpr double kLongStepFactor = 20;

// A class of steps has the exponent and the first 7 bits of the fraction of their floats.
constexpr unsigned kBitsWithinClass = 16;

// Below this many fixes, threads cost more than they save.
constexpr std::size_t kFewestForThreads = 100'000;

int thread_count(const TrackRules& rules, std::size_t fixes) {
  if (fixes < kFewestForThreads) return 1;
  return rules.threads > 0 ? rules.threads : available_threads();
}

// Calls f(i) for 0 < i < end, `grain` at a time on each thread.
template <class F>
void for_each_after_first(std::size_t end, int threads, std::size_t grain, const F& f) {
  run_jobs(threads, (end + grain - 1) / grain, [&](std::size_t range, int) {
    for (std::size_t i = std::max<std::size_t>(range * grain, 1); i < std::min(end, (range + 1) * grain); ++i)
      f(i);
  });
}

// On the unit sphere, within 0.1% or a few nanometres on the Earth.
double rough_step(LonLat from, LonLat to, AngleUnit unit) {
  const double scale = unit == AngleUnit::kDegrees ? std::numbers::pi / 180 : 1;
  const double lon_step = (to.lon - from.lon) * scale;
  const double lat_step = (to.lat - from.lat) * scale;
  if (std::abs(lon_step) + std::abs(lat_step) < 0.02) {
    // The sine of the angle from the pole, by a series that is within 0.02% of it.
    const double polar = std::numbers::pi / 2 - std::abs(from.lat + to.lat) / 2 * scale;
    const double square = polar * polar;
    const double east =
        lon_step * polar * (1 - square * (1.0 / 6) * (1 - square * 0.05 * (1 - square * (1.0 / 42))));
    return std::sqrt(east * east + lat_step * lat_step);
  }
  const double north = std::sin(lat_step / 2);
  const double east = std::sin(lon_step / 2);
  const double haversine =
      north * north + std::cos(from.lat * scale) * std::cos(to.lat * scale) * east * east;
  return 2 * std::asin(std::sqrt(std::clamp(haversine, 0.0, 1.0)));
}

// Near the limit the exact distance decides, so that no maths library changes a track.
bool is_too_far(LonLat from, LonLat to, AngleUnit unit, const TrackRules& rules) {
  if (std::isinf(rules.max_gap_m)) return false;
  const Sphere sphere = rules.ellipsoid ? rules.ellipsoid->in(unit) : Sphere{rules.radius_m, unit};
  const double rough_m = sphere.radius_m * rough_step(from, to, unit);
  const double doubt = 0.002 + 3 * std::abs(sphere.flattening);
  if (std::abs(rough_m - rules.max_gap_m) > doubt * rules.max_gap_m + 1e-14 * sphere.radius_m)
    return rough_m > rules.max_gap_m;
  return distance(from, to, sphere) > rules.max_gap_m;
}

// What distance() would throw cannot leave a parallel loop.
void check_measurable(const Lines& lines, const TrackRules& rules) {
  if (!(rules.radius_m > 0) || std::isinf(rules.radius_m))
    throw UsageError("the radius must be above 0 and finite");
  if (rules.ellipsoid) require_valid(Sphere(*rules.ellipsoid));
  if (const std::optional<Fault> fault = check_points(lines.vertices, lines.unit)) {
    throw InputError("fix " + std::to_string(fault->vertex) + ": " + fault->reason);
  }
}

std::size_t first_part(const Lines& lines, std::size_t feature) {
  return lines.feature_offsets.empty() ? feature : static_cast<std::size_t>(lines.feature_offsets[feature]);
}

std::size_t first_vertex(const Lines& lines, std::size_t part) {
  return static_cast<std::size_t>(lines.part_offsets[part]);
}

// `fix_of` gives each vertex's place in the coordinates and times.
template <class FixOf>
TrackParts split(const Lines& lines, std::span<const double> times, const TrackRules& rules,
                 const FixOf& fix_of) {
  if (!(rules.max_gap_m > 0) || !(rules.max_gap_time > 0))
    throw UsageError("a track's gap limits must be above 0");
  const bool has_time_limit = !std::isinf(rules.max_gap_time);
  if ((has_time_limit || !times.empty()) && times.size() != lines.vertices.size()) {
    throw UsageError("tracks need one time for each fix");
  }
  if (!std::isinf(rules.max_gap_m)) check_measurable(lines, rules);
  const std::size_t count = has_time_limit || !std::isinf(rules.max_gap_m) ? lines.vertices.size() : 0;
  BigVector<std::uint8_t> follows_gap(count);
  for_each_after_first(count, thread_count(rules, count), 4096, [&](std::size_t vertex) {
    const std::size_t from = fix_of(vertex - 1);
    const std::size_t to = fix_of(vertex);
    const bool is_too_late = has_time_limit && std::abs(times[to] - times[from]) > rules.max_gap_time;
    follows_gap[vertex] =
        is_too_late || is_too_far(lines.vertices[from], lines.vertices[to], lines.unit, rules) ? 1 : 0;
  });
  TrackParts parts{{0}, {0}};
  for (std::size_t feature = 0; feature < lines.feature_count(); ++feature) {
    for (std::size_t part = first_part(lines, feature); part < first_part(lines, feature + 1); ++part) {
      for (std::size_t vertex = first_vertex(lines, part) + 1;
           vertex < std::min(count, first_vertex(lines, part + 1)); ++vertex) {
        if (follows_gap[vertex] != 0) parts.part_offsets.push_back(static_cast<std::int64_t>(vertex));
      }
      parts.part_offsets.push_back(lines.part_offsets[part + 1]);
    }
    parts.feature_offsets.push_back(std::ssize(parts.part_offsets) - 1);
  }
  return parts;
}

// Tracks are numbered by their first appearance.
struct Groups {
  BigVector<VertexIndex> track_of;  // For each fix.
  BigVector<std::int64_t> starts = {0};

  // A stable counting sort of value_of(fix). It reads the fixes in sequence, once for each window of the
  // result.
  template <class T, class ValueOf>
  BigVector<T> deal(const ValueOf& value_of) const {
    BigVector<T> dealt(track_of.size());
    const std::size_t window = window_size(dealt.size(), sizeof(T));
    for (std::size_t first = 0; first < dealt.size(); first += window) {
      BigVector<std::int64_t> next = starts;
      for (std::size_t fix = 0; fix < track_of.size(); ++fix) {
        const auto vertex = static_cast<std::size_t>(next[track_of[fix]]++);
        if (vertex - first < window) dealt[vertex] = value_of(static_cast<VertexIndex>(fix));
      }
    }
    return dealt;
  }
};

Groups group_by_id(std::span<const std::int64_t> ids, std::size_t count) {
  Groups groups{BigVector<VertexIndex>(count)};
  auto& [tracks, starts] = groups;
  // Ids are often small codes, which need no hashing.
  constexpr VertexIndex kNew = std::numeric_limits<VertexIndex>::max();
  std::vector<VertexIndex> by_small_id(std::min<std::size_t>(ids.size(), 1U << 20U), kNew);
  std::unordered_map<std::int64_t, VertexIndex> by_other_id;
  for (std::size_t fix = 0; fix < ids.size(); ++fix) {
    const auto id = static_cast<std::size_t>(ids[fix]);
    VertexIndex& track =
        id < by_small_id.size() ? by_small_id[id] : by_other_id.try_emplace(ids[fix], kNew).first->second;
    if (track == kNew) track = static_cast<VertexIndex>(starts.size() - 1);
    tracks[fix] = track;
    if (tracks[fix] + 1 == starts.size()) starts.push_back(0);
    ++starts[tracks[fix] + 1];
  }
  if (ids.empty() && count > 0) starts.push_back(static_cast<std::int64_t>(count));
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return groups;
}

bool is_in_order_of_time(const Groups& groups, std::span<const double> times) {
  BigVector<double> latest(groups.starts.size(), -std::numeric_limits<double>::infinity());
  bool is_in_order = true;
  for (std::size_t fix = 0; fix < times.size(); ++fix) {
    if (std::isnan(times[fix])) throw InputError("fix " + std::to_string(fix) + " has no time");
    is_in_order &= std::exchange(latest[groups.track_of[fix]], times[fix]) <= times[fix];
  }
  return is_in_order;
}

BigVector<VertexIndex> order_fixes(const Groups& groups, std::span<const double> times, int threads) {
  if (is_in_order_of_time(groups, times)) return groups.deal<VertexIndex>(std::identity());
  using Timed = std::pair<double, VertexIndex>;
  BigVector<Timed> timed = groups.deal<Timed>([&](VertexIndex fix) { return Timed(times[fix], fix); });
  for_each_after_first(groups.starts.size(), threads, 16, [&](std::size_t track) {
    const auto first = timed.begin() + groups.starts[track - 1];
    const auto last = timed.begin() + groups.starts[track];
    if (!std::is_sorted(first, last)) std::sort(first, last);
  });
  BigVector<VertexIndex> order(timed.size());
  std::ranges::transform(timed, order.begin(), &Timed::second);
  return order;
}

// Of the steps that have a length, or of an even sample of them if they are many. 0 if there are none.
float upper_quartile(std::span<const float> steps) {
  constexpr std::size_t kSampleSize = 1000;
  std::vector<float> sample;
  const std::size_t stride = steps.size() / kSampleSize | 1U;
  for (std::size_t index = 0; index < steps.size(); index += stride) {
    if (steps[index] > 0) sample.push_back(steps[index]);
  }
  if (sample.empty()) return 0;
  const auto quartile = sample.begin() + (std::ssize(sample) - 1) * 3 / 4;
  std::ranges::nth_element(sample, quartile);
  return *quartile;
}

double round_down_to_1_2_5(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  if (value >= 5 * decade) return 5 * decade;
  return value >= 2 * decade ? 2 * decade : decade;
}

// For each vertex, the step that starts there, or 0.
BigVector<float> measure_steps(const Lines& tracks, const TrackRules& rules) {
  if (tracks.vertices.memory != Memory::kHost) throw UsageError("long steps are found in host memory");
  BigVector<float> steps(tracks.vertices.size());
  for_each_after_first(steps.size(), thread_count(rules, steps.size()), 4096, [&](std::size_t vertex) {
    steps[vertex - 1] =
        static_cast<float>(rough_step(tracks.vertices[vertex - 1], tracks.vertices[vertex], tracks.unit));
  });
  for (const std::int64_t part_end : tracks.part_offsets) {
    if (part_end > 0) steps[static_cast<std::size_t>(part_end - 1)] = 0;
  }
  return steps;
}

StepCounts count_by_length(std::span<const float> steps) {
  StepCounts counts{std::vector<std::uint64_t>(std::size_t{1} << (31 - kBitsWithinClass))};
  for (const float step : steps) {
    if (step > 0) ++counts.by_length[std::bit_cast<std::uint32_t>(step) >> kBitsWithinClass];
  }
  return counts;
}

// The top of its class. 0 if there are no steps.
float upper_quartile(const StepCounts& counts) {
  const std::uint64_t all = std::reduce(counts.by_length.begin(), counts.by_length.end());
  std::uint32_t end = 0;
  for (std::uint64_t shorter = 0; all > 0 && shorter <= (all - 1) * 3 / 4;)
    shorter += counts.by_length[end++];
  return std::bit_cast<float>(end << kBitsWithinClass);
}

LongSteps pick_long_steps(const Lines& tracks, std::span<const float> steps, const StepCounts& all,
                          const TrackRules& rules) {
  const double overall_limit =
      std::max(kLongStepFactor * upper_quartile(all), rules.shortest_long_step_m / rules.radius_m);
  LongSteps found;
  double shortest_m = std::numeric_limits<double>::infinity();
  for (std::size_t feature = 0; feature < tracks.feature_count(); ++feature) {
    const std::size_t begin = first_vertex(tracks, first_part(tracks, feature));
    const std::span<const float> own =
        steps.subspan(begin, first_vertex(tracks, first_part(tracks, feature + 1)) - begin);
    if (std::ranges::none_of(own, [&](float step) { return step > overall_limit; })) continue;
    const double limit = std::max(overall_limit, kLongStepFactor * upper_quartile(own));
    for (std::size_t index = 0; index < own.size() && limit > 0; ++index) {
      if (!(own[index] > limit)) continue;
      found.arcs.push_back(static_cast<VertexIndex>(begin + index));
      shortest_m = std::min(shortest_m, own[index] * rules.radius_m);
      found.longest_m = std::max(found.longest_m, own[index] * rules.radius_m);
    }
  }
  if (found.arcs.empty()) return found;
  found.suggested_max_gap_m = round_down_to_1_2_5(0.999 * shortest_m);
  const auto is_over = [&](float step) { return step * rules.radius_m > found.suggested_max_gap_m; };
  found.other_steps_over_it = std::ranges::count_if(steps, is_over) - found.arcs.size();
  return found;
}

}  // namespace

Tracks build_tracks(const Points& fixes, std::span<const std::int64_t> ids, std::span<const double> times,
                    const TrackRules& rules) {
  const std::size_t count = fixes.size();
  if (fixes.coordinates.memory != Memory::kHost)
    throw UsageError("tracks are built from fixes in host memory");
  if (count > kMaxVertices) throw InputError("there are over " + std::to_string(kMaxVertices) + " fixes");
  if ((!ids.empty() && ids.size() != count) || (!times.empty() && times.size() != count)) {
    throw UsageError("tracks need one id and one time for each fix, or none");
  }
  const Groups groups = group_by_id(ids, count);
  BigVector<VertexIndex> order = order_fixes(groups, times, thread_count(rules, count));
  TrackParts parts = split({fixes.coordinates, groups.starts, {}, fixes.unit}, times, rules,
                           [&](std::size_t vertex) { return order[vertex]; });
  return {std::move(parts), std::move(order)};
}

TrackParts break_at_gaps(const Lines& tracks, std::span<const double> times, const TrackRules& rules) {
  if (tracks.vertices.memory != Memory::kHost) throw UsageError("tracks are broken in host memory");
  return split(tracks, times, rules, [](std::size_t vertex) { return vertex; });
}

StepCounts& StepCounts::operator+=(const StepCounts& more) {
  by_length.resize(std::max(by_length.size(), more.by_length.size()));
  std::ranges::transform(more.by_length, by_length, by_length.begin(), std::plus());
  return *this;
}

StepCounts count_steps(const Lines& tracks, const TrackRules& rules) {
  return count_by_length(measure_steps(tracks, rules));
}

LongSteps find_long_steps(const Lines& tracks, const TrackRules& rules) {
  const BigVector<float> steps = measure_steps(tracks, rules);
  return pick_long_steps(tracks, steps, count_by_length(steps), rules);
}

LongSteps find_long_steps_among(const StepCounts& all, const Lines& tracks, const TrackRules& rules) {
  return pick_long_steps(tracks, measure_steps(tracks, rules), all, rules);
}

}  // namespace geoarc
