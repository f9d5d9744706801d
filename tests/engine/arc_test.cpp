#include "geoarc/arc.h"

#include <numbers>

#include "geoarc/batch.h"
#include "geoarc/error.h"
#include "geoarc/intersect.h"
#include "oracle/vector.h"
#include "support/back_ends.h"
#include "support/device_array.h"
#include "support/hard_pairs.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

using Kind = ArcMeeting::Kind;

TEST(Arc, WorkedExample) {
  const Sphere sphere{6371110, AngleUnit::kRadians};
  const Segment first{{1.091676869248603632, 1.092964656946529223},
                      {0.070910999632570137, 0.397907894678253549}};
  const Segment second{{0.513485940430959964, 0.892362913180780204},
                       {0.513485940430959964, 0.891949846176460226}};
  const LonLat p{0.513485940430929766, 0.891949793450346418};
  EXPECT_EQ(distance(first.from, first.to, sphere), 6177021.452302754);
  EXPECT_EQ(distance(first.from, p, sphere), 2346662.7865886865);
  EXPECT_EQ(distance(p, first.to, sphere), 3830358.6657140674);
  EXPECT_EQ(distance(second.from, second.to, sphere), 2631.6953218930553);
  EXPECT_EQ(distance(second.from, p, sphere), 2632.0312457640007);
  EXPECT_EQ(distance(p, second.to, sphere), 0.3359238709455676);
  EXPECT_TRUE(is_on_arc(p, first, 0.001, sphere));
  EXPECT_NEAR(distance_to_arc(p, first, sphere), 2.8e-9, 0.05e-9);
  EXPECT_FALSE(is_on_arc(p, second, 0.001, sphere));
  EXPECT_EQ(distance_to_arc(p, second, sphere), 0.3359238709455676);
  EXPECT_EQ(intersect_arcs(first, second, sphere).kind, Kind::kNone);
}

TEST(Arc, AntipodesHaveADistanceButNoArc) {
  const double half_m = (oracle::pi() * kEarthRadiusM).rounded();
  EXPECT_EQ(distance({10, 20}, {-170, -20}), half_m);
  EXPECT_EQ(distance({0, 90}, {77, -90}), half_m);
  EXPECT_THROW(azimuth({10, 20}, {-170, -20}), CoordinateError);
  EXPECT_THROW(is_on_arc({0, 0}, {{0, 90}, {0, -90}}), CoordinateError);
  EXPECT_THROW(intersect_arcs({{0, 0}, {1, 1}}, {{0, 0}, {180, 0}}), CoordinateError);
}

TEST(Arc, KnownValuesAndRefusals) {
  EXPECT_EQ(distance({180, 5}, {-180, 5}), 0);
  EXPECT_EQ(distance({10, 90}, {-50, 90}), 0);
  EXPECT_EQ(azimuth({0, 0}, {-10, 0}), 270);
  EXPECT_EQ(azimuth({0, 80}, {180, 80}), 0);
  EXPECT_EQ(final_azimuth({0, 80}, {180, 80}), 180);
  EXPECT_TRUE(std::isnan(azimuth({350, 5}, {-10, 5})));
  EXPECT_TRUE(is_on_arc({25, 15}, {{25, 10}, {25, 20}}, 0));
  EXPECT_FALSE(is_on_arc({24.999999999999996, 15}, {{25, 10}, {25, 20}}, 0));
  EXPECT_THROW(distance({0, 91}, {0, 0}), CoordinateError);
  EXPECT_THROW(distance({0, 0}, {NAN, 0}), CoordinateError);
  EXPECT_THROW(distance({0, 0}, {1, 0}, {.radius_m = 0}), UsageError);
  EXPECT_THROW(is_on_arc({0, 0}, {}, -1), UsageError);
}

TEST(Arc, DistancesAndAzimuthsMatchTheOracle) {
  for (const AngleUnit unit : {AngleUnit::kDegrees, AngleUnit::kRadians}) {
    const auto [from, to] = hard_pairs(1, 4000, unit);
    int above_1mm = 0;
    int misrounded = 0;
    for (std::size_t i = 0; i < from.size(); ++i) {
      const oracle::Arc arc(oracle::unit_vector(from[i], unit), oracle::unit_vector(to[i], unit));
      // The oracle's own angle is 0 for what is no gap, which reaches past 1e-18 m.
      const oracle::Vector end = oracle::unit_vector(to[i], unit);
      const double want_m = (atan2(norm(cross(arc.from, end)), dot(arc.from, end)) * kEarthRadiusM).rounded();
      const double got_m = distance(from[i], to[i], {.unit = unit});
      ASSERT_TRUE(length_matches(got_m, want_m)) << i << ": " << to_text(got_m) << " for " << to_text(want_m);
      above_1mm += want_m > 0.001 ? 1 : 0;
      misrounded += want_m > 0.001 && got_m != want_m ? 1 : 0;
      if (want_m < 1e-15) continue;
      const auto angle = [&](const oracle::Vector& at) {
        return oracle::from_radians(oracle::azimuth_rad(at, arc.tangent(at)), unit);
      };
      ASSERT_TRUE(angle_matches(azimuth(from[i], to[i], {.unit = unit}), angle(arc.from), unit)) << i;
      ASSERT_TRUE(angle_matches(final_azimuth(from[i], to[i], {.unit = unit}), angle(arc.to), unit)) << i;
    }
    EXPECT_GT(above_1mm, 2000);
    EXPECT_LE(misrounded, above_1mm / 1000);
  }
}

// Lattice arcs, which touch and overlap, and grazing ones, which cross.
struct ArcPairs {
  ArcPairs() {
    Random random(2);
    const auto [a, b] = grazing_arcs(random, 300);
    for (std::size_t i = 0; i < a.vertices.size(); i += 2) {
      add({a.vertices[i], a.vertices[i + 1], b.vertices[i], b.vertices[i + 1]});
    }
    for (int i = 0; i < 2001; ++i) {
      const auto vertex = [&] { return LonLat{178.0 + random.integer(0, 3), 1.0 * random.integer(0, 1)}; };
      add({vertex(), vertex(), vertex(), vertex()});
    }
  }
  void add(const std::array<LonLat, 4>& four) {
    for (int k = 0; k < 4; ++k) ends[k].push_back(four[k]);
  }
  Segment a(std::size_t i) const { return {ends[0][i], ends[1][i]}; }
  Segment b(std::size_t i) const { return {ends[2][i], ends[3][i]}; }
  std::size_t size() const { return ends[0].size(); }

  std::array<std::vector<LonLat>, 4> ends;
};

TEST(Arc, MeetingsAreThoseOfIntersectAndLieOnBothArcs) {
  const ArcPairs pairs;
  Engine engine({.device = Device::kCpu, .threads = 1});
  std::array<int, 4> by_kind{};
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    TestLayer a;
    TestLayer b;
    a.add_feature({pairs.a(i).from, pairs.a(i).to});
    b.add_feature({pairs.b(i).from, pairs.b(i).to});
    SCOPED_TRACE(a.text(0) + " and " + b.text(0));
    const Contacts rows = intersect(engine, a.lines(), b.lines());
    const ArcMeeting got = intersect_arcs(pairs.a(i), pairs.b(i));
    ++by_kind.at(static_cast<int>(got.kind));
    ASSERT_EQ(rows.size(), got.kind == Kind::kNone ? 0U : 1U);
    if (rows.size() == 0) continue;
    const LonLat at{rows.lon[0], rows.lat[0]};
    const LonLat end =
        got.kind == Kind::kOverlap ? LonLat{rows.overlaps.end_lon[0], rows.overlaps.end_lat[0]} : at;
    ASSERT_EQ(got, (ArcMeeting{static_cast<Kind>(static_cast<int>(rows.kind[0]) + 1), at, end}));
    ASSERT_TRUE(is_on_arc(at, pairs.a(i), 1e-8) && is_on_arc(at, pairs.b(i), 1e-8));
  }
  EXPECT_GT(std::ranges::min(by_kind), 50);
}

TEST_P(EveryBackEnd, BatchesGiveTheBitsOfSingleCalls) {
  ArcPairs pairs;
  const auto [from, to] = hard_pairs(3, on_gpu() ? 100'000 : 500);
  for (std::size_t i = 1; i < from.size(); ++i) pairs.add({from[i], to[i], from[i - 1], to[i - 1]});
  const auto& ends = pairs.ends;
  // One input from each kind of memory.
  const DeviceArray<LonLat> starts(ends[0], on_gpu());
  const Segments a{starts.input(), ends[1]};
  const auto expect_same = [&](const auto& batch, const auto& single) {
    std::vector<decltype(single(0))> want;
    for (std::size_t i = 0; i < pairs.size(); ++i) want.push_back(single(i));
    decltype(want) got(want.size());
    const DeviceArray resident(got, on_gpu());
    batch(std::span(got));
    batch(resident.output());
    const auto same = [](const auto& x, const auto& y) {
      return x == y || (x != x && y != y);  // NOLINT(misc-redundant-expression): NaN equals NaN here.
    };
    EXPECT_TRUE(std::ranges::equal(got, want, same));
    EXPECT_TRUE(std::ranges::equal(resident.download(), want, same));
  };
  expect_same([&](View<double> out) { distance(engine(), a.from, a.to, out); },
              [&](std::size_t i) { return distance(ends[0][i], ends[1][i]); });
  expect_same([&](View<double> out) { azimuth(engine(), a.from, a.to, out); },
              [&](std::size_t i) { return azimuth(ends[0][i], ends[1][i]); });
  expect_same([&](View<double> out) { final_azimuth(engine(), a.from, a.to, out); },
              [&](std::size_t i) { return final_azimuth(ends[0][i], ends[1][i]); });
  expect_same([&](View<double> out) { distance_to_arc(engine(), ends[2], a, out); },
              [&](std::size_t i) { return distance_to_arc(ends[2][i], pairs.a(i)); });
  expect_same([&](View<std::uint8_t> out) { is_on_arc(engine(), ends[2], a, out); },
              [&](std::size_t i) -> std::uint8_t { return is_on_arc(ends[2][i], pairs.a(i)); });
  expect_same(
      [&](View<ArcMeeting> out) {
        intersect_arcs(engine(), a, {ends[2], ends[3]}, out);
      },
      [&](std::size_t i) { return intersect_arcs(pairs.a(i), pairs.b(i)); });
}

TEST_P(EveryBackEnd, BatchesNameTheFirstRefusedElement) {
  const std::vector<LonLat> from(9001, {10, 20});
  std::vector<LonLat> to(from.size(), {11, 21});
  std::vector<double> out(from.size());
  to[5001] = {-170, -20};
  to[5003].lat = to[9000].lon = NAN;
  const auto refused = [&](const auto& call) -> std::int64_t {
    try {
      call();
    } catch (const CoordinateError& error) {
      return error.place().feature;
    }
    return -1;
  };
  EXPECT_EQ(refused([&] { distance(engine(), from, to, out); }), 5003);
  EXPECT_EQ(refused([&] { azimuth(engine(), from, to, out); }), 5001);
  EXPECT_EQ(refused([&] { distance(engine(), {}, {}, {}); }), -1);
  EXPECT_THROW(distance(engine(), from, {}, out), UsageError);
}

}  // namespace
}  // namespace geoarc::test
