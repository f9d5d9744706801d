#include "oracle/passes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "oracle/zones.h"

namespace geoarc::oracle {
namespace {

using Long = long double;
using Point = std::array<Long, 3>;

Long dot(const Point& p, const Point& q) { return p[0] * q[0] + p[1] * q[1] + p[2] * q[2]; }
Point mix(Long x, const Point& p, Long y, const Point& q) {
  return {x * p[0] + y * q[0], x * p[1] + y * q[1], x * p[2] + y * q[2]};
}
Long length(const Point& p) { return std::sqrt(dot(p, p)); }
Long angle(const Point& p, const Point& q) {
  return 2 * std::atan2(length(mix(1, p, -1, q)), length(mix(1, p, 1, q)));
}

Long to_long(const Real& x) { return Long{x.rounded()} + (x - x.rounded()).rounded(); }
Point to_point(const Vector& p) { return {to_long(p.x), to_long(p.y), to_long(p.z)}; }

struct TimedArc {
  TimedArc(const NearInput& input, std::int64_t first, std::int64_t last)
      : exact(unit_vector(input.shapes.rings.vertices[first], input.shapes.rings.unit),
              unit_vector(input.shapes.rings.vertices[last], input.shapes.rings.unit)),
        start(to_point(exact.from)),
        forward(to_point(exact.tangent(exact.from))),
        length_rad(exact.is_point ? 0 : to_long(exact.length_rad)),
        vertex(first),
        span(last - first),
        from(input.times.empty() ? 0 : input.times[first]),
        to(input.times.empty() ? 0 : input.times[last]) {}

  Point at(Long fraction) const {
    return mix(std::cos(fraction * length_rad), start, std::sin(fraction * length_rad), forward);
  }
  Long along(Long fraction) const { return vertex + span * fraction; }

  // The fractions whose times lie between these two. Empty if the first is greater.
  std::pair<Long, Long> during(Long first, Long last) const {
    if (from == to) return {0, first <= from && from <= last ? 1 : -1};
    const auto [low, high] = std::minmax({(first - from) / (to - from), (last - from) / (to - from)});
    return {std::max<Long>(low, 0), std::min<Long>(high, 1)};
  }

  Arc exact;
  Point start, forward;
  Long length_rad;
  std::int64_t vertex, span;
  Long from, to;
};

std::vector<TimedArc> arcs_of(const NearInput& input, std::int64_t first_part, std::int64_t end_part) {
  std::vector<TimedArc> arcs;
  for (std::int64_t part = first_part; part < end_part; ++part) {
    const std::int64_t first = input.shapes.rings.part_offsets[part];
    const std::int64_t last = input.shapes.rings.part_offsets[part + 1] - 1;
    if (first == last) arcs.emplace_back(input, first, first);
    for (std::int64_t vertex = first; vertex < last; ++vertex) arcs.emplace_back(input, vertex, vertex + 1);
  }
  return arcs;
}

std::vector<TimedArc> arcs_of(const NearInput& input, std::int64_t feature) {
  return arcs_of(input, input.shapes.rings.feature_offsets[feature],
                 input.shapes.rings.feature_offsets[feature + 1]);
}

// From A's place to the part of B that counts with it, or to B's nearest in time if none does.
Long distance_rad(const TimedArc& a, Long fraction, const TimedArc& b, double max_dt) {
  const Point p = a.at(fraction);
  // Counted from B's start, so that large times lose no digits.
  const Long time = (a.from - b.from) + fraction * (a.to - a.from);
  Long low = 0;
  Long high = 1;
  if (b.from != b.to && std::isfinite(max_dt)) {
    std::tie(low, high) = std::minmax({std::clamp<Long>((time - max_dt) / (b.to - b.from), 0, 1),
                                       std::clamp<Long>((time + max_dt) / (b.to - b.from), 0, 1)});
  }
  const Long foot = b.length_rad > 0 ? std::atan2(dot(p, b.forward), dot(p, b.start)) / b.length_rad : 0;
  if (foot > low && foot < high) return angle(p, b.at(foot));
  return low == high ? angle(p, b.at(low)) : std::min(angle(p, b.at(low)), angle(p, b.at(high)));
}

// The ends of the domain, and each extreme between them.
template <class F>
std::vector<Long> turning_points(const F& f, Long from, Long to, int samples) {
  std::vector<Long> values;
  const auto place = [&](int i) { return from + (to - from) * std::clamp(i, 0, samples) / samples; };
  for (int i = 0; i <= samples; ++i) values.push_back(f(place(i)));
  std::vector<Long> points{from, to};
  for (int i = 0; i <= samples; ++i) {
    for (const int sign : {1, -1}) {
      const Long own = sign * values[i];
      if ((i > 0 && own >= sign * values[i - 1]) || (i < samples && own > sign * values[i + 1])) continue;
      // A golden-section search for the least of sign * f.
      constexpr Long kGolden = 0.3819660112501051518L;
      Long near = place(i - 1);
      Long far = place(i + 1);
      Long best = near + kGolden * (far - near);
      Long least = sign * f(best);
      for (int step = 0; step < 75; ++step) {
        const Long next = best + kGolden * (far - best);
        const Long value = sign * f(next);
        if (value < least) {
          near = std::exchange(best, next);
          least = value;
        } else {
          far = std::exchange(near, next);
        }
      }
      points.push_back(best);
    }
  }
  std::ranges::sort(points);
  return points;
}

// Two arcs are nearest where they cross, or at an end of one. This takes those places that lie in the
// stretch.
void measure_exactly(const TimedArc& a, const TimedArc& b, Long from, Long to, Pass& stretch) {
  std::vector<Vector> places{a.exact.from, a.exact.foot(b.exact.from), a.exact.foot(b.exact.to), a.exact.to};
  const Vector line = cross(a.exact.normal, b.exact.normal);
  for (const double sign : {1, -1}) {
    if (norm(line) > kNoGapRad && a.exact.holds(sign * normalized(line)))
      places.push_back(sign * normalized(line));
  }
  stretch.distance_m = HUGE_VAL;
  for (const Vector& place : places) {
    const Long fraction =
        coincide(a.exact.from, place) ? 0 : to_long(angle_rad(a.exact.from, place) / a.exact.length_rad);
    const Vector foot = b.exact.foot(place);
    const double distance_m = coincide(place, foot) ? 0 : (angle_rad(place, foot) * kEarthRadiusM).rounded();
    if (fraction < from - 1e-9 || fraction > to + 1e-9) continue;
    if (std::pair(distance_m, a.along(fraction)) < std::pair(stretch.distance_m, stretch.least_at))
      std::tie(stretch.distance_m, stretch.least_at) = std::pair(distance_m, a.along(fraction));
  }
}

void add_stretches(const NearProblem& problem, const TimedArc& a, const TimedArc& b, Pass stretch,
                   std::vector<Pass>& stretches) {
  const Long within = problem.within_m / Long{kEarthRadiusM};
  const auto [from, to] =
      a.during(std::min(b.from, b.to) - problem.max_dt, std::max(b.from, b.to) + problem.max_dt);
  if (from > to || angle(a.start, b.start) > within + a.length_rad + b.length_rad) return;
  const auto f = [&](Long fraction) { return distance_rad(a, fraction, b, problem.max_dt); };
  const auto root = [&](Long in, Long out) {
    for (int step = 0; step < 62; ++step) (f((in + out) / 2) <= within ? in : out) = (in + out) / 2;
    return in;
  };
  const std::vector<Long> points = turning_points(f, from, to, a.length_rad + b.length_rad < 0.1 ? 6 : 40);
  for (std::size_t first = 0, end = 0; first < points.size(); first = end + 1) {
    Long least = HUGE_VAL;
    for (end = first; end < points.size() && f(points[end]) <= within; ++end)
      least = std::min(least, f(points[end]));
    if (end == first) continue;
    const Long entry = first == 0 ? from : root(points[first], points[first - 1]);
    const Long exit = end == points.size() ? to : root(points[end - 1], points[end]);
    stretch.entry = a.along(entry);
    stretch.exit = a.along(exit);
    stretch.distance_m = static_cast<double>(least * kEarthRadiusM);
    if (std::isinf(problem.max_dt)) measure_exactly(a, b, entry, exit, stretch);
    stretches.push_back(stretch);
  }
}

// The arc's start if the zone holds it, and its pieces between those stretches that the zone holds.
void add_insides(const TimedArc& a, const Zone& zone, Pass stretch, std::size_t first,
                 std::vector<Pass>& stretches) {
  std::vector<Long> cuts{a.along(0), a.along(1)};
  for (std::size_t i = first; i < stretches.size(); ++i)
    cuts.insert(cuts.end(), {stretches[i].entry, stretches[i].exit});
  std::ranges::sort(cuts);
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    stretch.entry = stretch.least_at = cuts[std::max<std::size_t>(i, 1) - 1];
    stretch.exit = cuts[i];
    stretch.distance_m = i == 0 ? 0 : HUGE_VAL;
    const Real middle_rad =
        a.exact.length_rad * static_cast<double>((stretch.entry + stretch.exit) / 2 - a.vertex);
    if (zone.holds(cos(middle_rad) * a.exact.from + sin(middle_rad) * a.exact.tangent(a.exact.from)))
      stretches.push_back(stretch);
  }
}

bool is_ring(const NearInput& input, std::int64_t part) {
  return input.has_polygons && (input.shapes.is_line.empty() || input.shapes.is_line[part] == 0) &&
         input.shapes.rings.part_offsets[part] < input.shapes.rings.part_offsets[part + 1];
}

// A feature's rings as a zone.
std::optional<Zone> zone_of(const NearInput& input, std::int64_t feature) {
  if (!input.has_polygons) return std::nullopt;
  const Lines& all = input.shapes.rings;
  std::vector<LonLat> vertices;
  std::vector<std::int64_t> ring_offsets{0};
  std::vector<std::int64_t> polygon_offsets{0};
  for (std::int64_t part = all.feature_offsets[feature]; part < all.feature_offsets[feature + 1]; ++part) {
    if (std::ranges::binary_search(input.shapes.polygon_offsets, part))
      polygon_offsets.push_back(std::ssize(ring_offsets) - 1);
    if (!is_ring(input, part)) continue;
    vertices.insert(vertices.end(), all.vertices.begin() + all.part_offsets[part],
                    all.vertices.begin() + all.part_offsets[part + 1]);
    ring_offsets.push_back(std::ssize(vertices));
  }
  const std::int64_t rings[] = {0, polygon_offsets.emplace_back(std::ssize(ring_offsets) - 1)};
  return Zone({{vertices, ring_offsets, rings, all.unit}, polygon_offsets}, 0);
}

TimedArc arc_at(const NearInput& input, Long along) {
  const auto vertex = static_cast<std::int64_t>(along);
  return {input, vertex, vertex + (along > vertex ? 1 : 0)};
}

}  // namespace

std::vector<Pass> joined_passes(const NearProblem& problem, std::vector<Pass> stretches) {
  const auto time_at = [&](Long along) {
    const TimedArc arc = arc_at(problem.a, along);
    return arc.from + (along - arc.vertex) * (arc.to - arc.from);
  };
  std::ranges::sort(stretches, {}, [](const Pass& p) { return std::tie(p.a_part, p.b_feature, p.entry); });
  std::vector<Pass> all;
  for (const Pass& next : stretches) {
    Pass* const last = all.empty() ? nullptr : &all.back();
    if (last == nullptr || last->a_part != next.a_part || last->b_feature != next.b_feature ||
        (next.entry > last->exit + 1e-13L &&
         (problem.a.times.empty() || time_at(next.entry) != time_at(last->exit)))) {
      all.push_back(next);
      continue;
    }
    last->exit = std::max(last->exit, next.exit);
    if (next.distance_m < last->distance_m ||
        (next.distance_m == last->distance_m && next.least_at < last->least_at))
      std::tie(last->distance_m, last->least_at) = std::tie(next.distance_m, next.least_at);
  }
  for (Pass& pass : all) {
    for (Long from = pass.entry; from < pass.exit; from = std::floor(from) + 1) {
      const Long to = std::min(pass.exit, std::floor(from) + 1);
      pass.length_m +=
          static_cast<double>((to - from) * arc_at(problem.a, (from + to) / 2).length_rad * kEarthRadiusM);
    }
  }
  std::ranges::sort(all, {}, [](const Pass& p) { return std::tie(p.entry, p.b_feature); });
  return all;
}

std::vector<Pass> passes(const NearProblem& problem) {
  const NearInput& a = problem.a;
  const NearInput& b = problem.b.value_or(a);
  const Lines& lines = a.shapes.rings;
  std::vector<Pass> stretches;
  for (std::int64_t b_feature = 0; b_feature + 1 < std::ssize(b.shapes.rings.feature_offsets); ++b_feature) {
    const std::vector<TimedArc> b_arcs = arcs_of(b, b_feature);
    const std::optional<Zone> b_zone = zone_of(b, b_feature);
    for (std::int64_t feature = 0; feature + 1 < std::ssize(lines.feature_offsets); ++feature) {
      if (!problem.b && (problem.both_ways ? feature == b_feature : feature >= b_feature)) continue;
      std::int64_t first_ring = -1;
      for (std::int64_t part = lines.feature_offsets[feature]; part < lines.feature_offsets[feature + 1];
           ++part) {
        const std::size_t first_of_part = stretches.size();
        const Pass stretch{feature, b_feature, part, 0, 0, 0, 0};
        for (const TimedArc& arc : arcs_of(a, part, part + 1)) {
          const std::size_t first_of_arc = stretches.size();
          for (const TimedArc& other : b_arcs) add_stretches(problem, arc, other, stretch, stretches);
          if (b_zone) add_insides(arc, *b_zone, stretch, first_of_arc, stretches);
        }
        if (!is_ring(a, part)) continue;
        if (first_ring < 0) first_ring = part;
        for (Pass& of_ring : std::span(stretches).subspan(first_of_part)) {
          of_ring.a_part = first_ring;
          of_ring.entry = of_ring.exit = lines.part_offsets[first_ring];
        }
      }
      if (first_ring < 0) continue;
      const Zone zone = zone_of(a, feature).value();
      const Long start = lines.part_offsets[first_ring];
      if (std::ranges::any_of(b_arcs, [&](const TimedArc& arc) { return zone.holds(arc.exact.from); }))
        stretches.push_back({feature, b_feature, first_ring, start, start, 0, HUGE_VALL});
    }
  }
  return joined_passes(problem, stretches);
}

double distance_at_m(const NearProblem& problem, Long along, std::int64_t b_feature) {
  const TimedArc arc = arc_at(problem.a, along);
  Long least = HUGE_VAL;
  for (const TimedArc& b : arcs_of(problem.b.value_or(problem.a), b_feature)) {
    const auto [from, to] =
        arc.during(std::min(b.from, b.to) - problem.max_dt, std::max(b.from, b.to) + problem.max_dt);
    const Long fraction = along - arc.vertex;
    if (from <= fraction && fraction <= to)
      least = std::min(least, distance_rad(arc, fraction, b, problem.max_dt));
  }
  return static_cast<double>(least * kEarthRadiusM);
}

double distance_m(const Lines& lines, Long along, LonLat position) {
  const TimedArc arc = arc_at({{lines}}, along);
  return static_cast<double>(angle(arc.at(along - arc.vertex), to_point(unit_vector(position))) *
                             kEarthRadiusM);
}

double distance_m(LonLat one, LonLat other) {
  return (angle_rad(unit_vector(one), unit_vector(other)) * kEarthRadiusM).rounded();
}

}  // namespace geoarc::oracle
