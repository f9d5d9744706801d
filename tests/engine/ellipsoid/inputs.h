// Seeded inputs with long geodesics, and comparisons that the tests of the ellipsoid share.
#pragma once

#include <cstring>
#include <tuple>

#include "geoarc/validate.h"
#include "support/back_ends.h"
#include "support/judge.h"
#include "support/zone_layer.h"

namespace geoarc::test {

// Mid latitudes, where geodesics stray most, and the places where coordinates misbehave.
inline constexpr LonLat kCentres[] = {{20, 45}, {180, -35}, {0, 0}, {70, 89}};

// Lines of one to three arcs between a dozen hubs within reach of the centre, so that some share ends and
// arcs.
inline TestLayer routes(Random& random, const Judge& judge, LonLat centre, int count, double reach_m) {
  std::vector<LonLat> hubs(12);
  for (LonLat& hub : hubs)
    hub = judge.travel(centre, random.uniform(0, 360), reach_m * random.uniform(0.2, 1));
  TestLayer layer;
  for (int route = 0; route < count; ++route) {
    std::vector<LonLat> stops(random.integer(2, 4));
    for (LonLat& stop : stops) stop = hubs[random.integer(0, 11)];
    layer.add_feature(stops);
  }
  return layer;
}

inline std::vector<LonLat> star(Random& random, const Judge& judge, LonLat centre, double radius_m) {
  std::vector<LonLat> ring(random.integer(4, 8));
  for (std::size_t i = 0; i < ring.size(); ++i) {
    ring[i] = judge.travel(
        centre, (static_cast<double>(i) + random.uniform(0, 0.5)) * 360 / static_cast<double>(ring.size()),
        radius_m * random.uniform(0.5, 1));
  }
  ring.push_back(ring.front());
  return ring;
}

// Every third has a hole.
inline ZoneLayer stars(Random& random, const Judge& judge, LonLat centre, int count, double reach_m) {
  ZoneLayer zones;
  for (int zone = 0; zone < count; ++zone) {
    const LonLat own = judge.travel(centre, random.uniform(0, 360), random.uniform(0, reach_m / 2));
    zones.add(ZoneLayer::Starts::kZone, star(random, judge, own, reach_m / 2));
    if (zone % 3 == 0) zones.add(ZoneLayer::Starts::kHole, star(random, judge, own, reach_m / 20));
  }
  return zones;
}

// So far to the left of a place on the arc.
inline LonLat beside(const Judge& judge, const Segment& arc, double fraction, double left_m) {
  return judge.travel(judge.along(arc, fraction), judge.azimuth_along(arc, fraction) - 90, left_m);
}

// Of all columns that the operation's jobs.h lists.
template <class Rows>
bool have_same_bits(Rows got, Rows wanted) {
  const auto are_same = [](const auto& a, const auto& b) {
    return a.size() == b.size() &&
           (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(*a.data())) == 0);
  };
  return std::apply(
      [&](auto&... a) {
        return std::apply([&](auto&... b) { return (are_same(a, b) && ...); }, columns_of(wanted));
      },
      columns_of(got));
}

inline testing::AssertionResult passes(const Check& check, std::uint64_t least_checked = 1) {
  if (check.failed == 0 && check.checked >= least_checked) return testing::AssertionSuccess();
  auto failure = testing::AssertionFailure() << check.failed << " of " << check.checked << " failed";
  for (const Finding& finding : check.first_failures)
    failure << "; " << finding.a_vertex << " and " << finding.b_vertex << " by " << finding.error_m;
  return failure;
}

}  // namespace geoarc::test
