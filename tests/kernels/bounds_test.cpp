// The error bounds that the kernels' comments state, against MPFR. docs/accuracy.md builds on them.
#include <gtest/gtest.h>

#include <cfloat>
#include <cstdlib>

#include "kernels/math/exact_sum.h"
#include "kernels/sphere/arc.h"
#include "kernels/sphere/rough.h"
#include "oracle/vector.h"
#include "support/hard_pairs.h"

namespace geoarc::test {
namespace {

using oracle::Real;
using oracle::Vector;

constexpr AngleUnit kUnits[] = {AngleUnit::kDegrees, AngleUnit::kRadians};

// GEOARC_SAMPLES asks for a longer search.
int samples() {
  const char* text = std::getenv("GEOARC_SAMPLES");
  return text != nullptr ? std::stoi(text) : 2000;
}

Real exact(const Dd<double>& value) { return Real(value.hi) + value.lo; }
Vector exact(const Vec3<Dd<double>>& v) { return {exact(v.x), exact(v.y), exact(v.z)}; }
Real radians(const Dd<double>& degrees) { return exact(degrees) * oracle::pi() / 180; }

// Expects every error to be under 2^exponent. The worst goes to the test's XML report.
class Bound {
 public:
  Bound(const char* name, double exponent) : name_(name), exponent_(exponent) {}
  Bound(const Bound&) = delete;
  Bound& operator=(const Bound&) = delete;
  ~Bound() {
    testing::Test::RecordProperty(name_, std::to_string(std::log2(worst_)));
    EXPECT_LT(std::log2(worst_), exponent_) << name_;
    EXPECT_GT(worst_, 0) << name_ << " was never measured";
  }

  void check(const Real& error) {
    const double size = std::abs(error.rounded());
    if (std::isnan(size) || size > worst_) worst_ = size;
  }
  void check(const Vector& error) {
    for (const Real& component : {error.x, error.y, error.z}) check(component);
  }

 private:
  const char* name_;
  double exponent_;
  double worst_ = 0;
};

Dd<double> with_low_part(Random& random, double value) {
  return two_sum(value, value * random.uniform(-1, 1) * 0x1p-53);
}

TEST(Bounds, SineAndCosine) {
  Random random(1);
  Bound absolute("absolute", -103);
  Bound relative("near_zeros", -103);
  for (int i = 0; i < samples(); ++i) {
    const Dd<double> degrees = with_low_part(random, random.uniform(-720, 720));
    const SinCos<double> got = sin_cos(degrees);
    absolute.check(exact(got.sin) - sin(radians(degrees)));
    absolute.check(exact(got.cos) - cos(radians(degrees)));
    const int quarter = random.integer(-8, 8);
    const Dd<double> near = two_sum(90.0 * quarter, random.log_uniform(1e-25, 2) * (i % 2 == 0 ? 1 : -1));
    relative.check(quarter % 2 == 0 ? exact(sin_cos(near).sin) / sin(radians(near)) - 1
                                    : exact(sin_cos(near).cos) / cos(radians(near)) - 1);
    const SinCos<double> right = sin_cos(widen(90.0 * quarter));
    ASSERT_EQ(exact(right.sin) * exact(right.cos), 0);
  }
}

TEST(Bounds, Arctangent) {
  Random random(2);
  Bound relative("relative", -65);
  for (int i = 0; i < 4 * samples(); ++i) {
    const Dd<double> x = with_low_part(random, random.uniform(-1, 1));
    const double size =
        i % 2 == 0 ? random.uniform(0, 1) : x.hi * random.log_uniform(i % 4 == 1 ? 1e-30 : 5e-3, 3e-2);
    const Dd<double> y = with_low_part(random, random.chance(0.5) ? size : -size);
    relative.check(radians(atan2_degrees(y, x)) / atan2(exact(y), exact(x)) - 1);
  }
}

TEST(Bounds, PositionsAndVectors) {
  Bound from_radians("from_radians", -104);
  Bound of_degrees("vector_of_degrees", -102);
  Bound of_radians("vector_of_radians", -102);
  Bound rough("rough", std::log2(kRoughError));
  Random random(3);
  for (const AngleUnit unit : kUnits) {
    for (LonLat point : hard_pairs(3, samples(), unit).to) {
      point.lon *= random.integer(1, 4);
      const Position<double> at = position(point, unit);
      if (unit == AngleUnit::kRadians) from_radians.check(radians(at.lon) / point.lon - 1);
      const Vector want = oracle::unit_vector(point, unit);
      (unit == AngleUnit::kRadians ? of_radians : of_degrees).check(exact(unit_vector(at)) - want);
      const Vec3<double> quick = rough_vector(point.lon, point.lat, unit);
      rough.check(norm(Vector{quick.x, quick.y, quick.z} - want));
    }
  }
}

TEST(Bounds, SamePoint) {
  const auto is_same = [](double lat, double east_rad, double north_rad) {
    const double degrees = 180 / M_PI;
    const Position<double> moved{{180, east_rad * degrees / std::cos(lat / degrees)},
                                 {lat, north_rad * degrees}};
    return same_point(position({-180, lat}, AngleUnit::kDegrees), moved);
  };
  for (const double lat : {0.0, 30.0, -75.0, 89.999}) {
    for (double turn = 0; turn < 6.3; turn += 0.1) {
      EXPECT_TRUE(is_same(lat, 0x1p-83 * std::sin(turn), 0x1p-83 * std::cos(turn)));
      EXPECT_FALSE(is_same(lat, 0x1p-81 * std::sin(turn), 0x1p-81 * std::cos(turn)));
    }
  }
}

TEST(Bounds, DistancesAndPlanes) {
  Bound distance("distance", -65);
  Bound direction("normal_by_azimuth", -100);
  Bound plane("plane", -100);
  const auto [from, to] = hard_pairs(4, samples());
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Position<double> start = position(from[i], AngleUnit::kDegrees);
    const Position<double> end = position(to[i], AngleUnit::kDegrees);
    const oracle::Arc want(oracle::unit_vector(from[i]), oracle::unit_vector(to[i]));
    if (want.is_point) continue;
    distance.check(radians(degrees_between(start, end)) / want.length_rad - 1);
    direction.check(norm(normalized(exact(normal_by_azimuth(start, end))) - want.normal));
    const Vector normal = normalized(exact(arc_between(start, end).normal));
    for (const Vector& point : {want.from, normalized(want.from + want.to), want.to})
      plane.check(dot(normal, point));
  }
}

TEST(Bounds, Crossings) {
  Bound crossing("crossing_times_sine", -99);
  Random random(5);
  const auto [a, b] = grazing_arcs(random, samples());
  for (std::size_t i = 0; i < a.vertices.size(); i += 2) {
    const auto arc_of = [&](const TestLayer& layer) {
      return arc_between(position(layer.vertices[i], layer.unit),
                         position(layer.vertices[i + 1], layer.unit));
    };
    const auto normal_of = [&](const TestLayer& layer) {
      return normalized(
          cross(oracle::unit_vector(layer.vertices[i]), oracle::unit_vector(layer.vertices[i + 1])));
    };
    const Straddle<double> straddle(arc_of(a), arc_of(b));
    if (!straddle.crosses()) continue;
    const Vector got = normalized(exact(crossing_of(arc_of(a), arc_of(b), straddle.a_start)));
    crossing.check(norm(cross(got, cross(normal_of(a), normal_of(b)))));
  }
}

TEST(ExactSum, MeansAreRoundedOnce) {
  ExactSum sum{};
  for (const double value : {DBL_MAX, DBL_MAX, DBL_MAX}) sum.add(value);
  EXPECT_EQ(sum.total(), INFINITY);
  EXPECT_EQ(sum.divided_by(3), DBL_MAX);
  Random random(6);
  for (int i = 0; i < samples(); ++i) {
    const double value = std::ldexp(random.uniform(-1, 1), random.integer(-1074, i % 2 == 0 ? -1000 : 1023));
    const int count = random.integer(1, i % 3 == 0 ? 4 : 1'000'000'000);
    ExactSum one{};
    one.add(value);
    ASSERT_EQ(one.divided_by(count), value / count);
  }
}

}  // namespace
}  // namespace geoarc::test
