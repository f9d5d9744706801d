#include "geoarc/length.h"

#include <cfloat>

#include "geoarc/arc.h"
#include "geoarc/error.h"
#include "oracle/vector.h"
#include "support/back_ends.h"
#include "support/device_array.h"
#include "support/hard_pairs.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

double mpfr_total(const std::vector<double>& values) {
  mpfr_t sum;
  mpfr_init2(sum, 2200);
  mpfr_set_zero(sum, 1);
  for (const double value : values) mpfr_add_d(sum, sum, value, MPFR_RNDN);
  const double rounded = mpfr_get_d(sum, MPFR_RNDN);
  mpfr_clear(sum);
  return rounded;
}

TEST_P(EveryBackEnd, TotalsOfKnownValues) {
  const std::pair<std::vector<double>, double> cases[] = {
      {{}, 0},
      {{1e308, 1e308, 1e-308, -1e308, -1e308}, 1e-308},
      {{1, 0x1p-53}, 1},  // A tie, to even.
      {{1, 0x1p-53, DBL_TRUE_MIN}, 1 + 0x1p-52},
      {{-1 - 0x1p-52, -0x1p-53}, -1 - 0x1p-51},
      {{DBL_MIN, -DBL_TRUE_MIN}, DBL_MIN - DBL_TRUE_MIN},
      {{DBL_MAX, 0x1p969}, DBL_MAX},
      {{DBL_MAX, 0x1p970}, INFINITY},
      {{1, -INFINITY}, -INFINITY},
  };
  for (const auto& [values, want] : cases) {
    EXPECT_EQ(total(engine(), values).value(), want);
    Total one_by_one;
    for (const double value : values) one_by_one += value;
    EXPECT_EQ(one_by_one.value(), want);
  }
  EXPECT_TRUE(std::isnan(total(engine(), std::vector<double>{1, NAN}).value()));
  EXPECT_TRUE(std::isnan(total(engine(), std::vector<double>{INFINITY, -INFINITY}).value()));
}

TEST_P(EveryBackEnd, TotalsAreCorrectlyRoundedInAnyOrder) {
  for (const int exponents : {3, 80, 1020}) {
    Random random(exponents);
    std::vector<double> values;
    while (values.size() < (on_gpu() ? 3'000'000U : 70'000U)) {
      const int exponent = random.integer(-exponents, exponents);
      values.push_back(std::ldexp(random.uniform(-1, 1), exponent));
      if (exponent > -exponents / 2) values.push_back(-values.back());
    }
    const double want = mpfr_total(values);
    EXPECT_EQ(total(engine(), values).value(), want);
    std::ranges::reverse(values);
    EXPECT_EQ(total(engine(), DeviceArray(values, on_gpu()).input()).value(), want);
    Total merged = total(engine(), std::span<const double>(values).first(1237));
    merged += total(engine(), std::span<const double>(values).subspan(1237));
    EXPECT_EQ(merged.value(), want);
  }
}

TEST_P(EveryBackEnd, LengthsOfKnownLines) {
  TestLayer layer("0 0, 0 0, 10 0, 10 5, 10 5; 7 7 | 0 0, 0 -1 | 50 0, 49 0 | 3 3; 5 5, 365 5; 0 80, 180 80");
  layer.add_feature({});
  const Lengths got = length(engine(), layer.lines());
  const auto metres = [](double degrees) { return (oracle::pi() * degrees / 180 * kEarthRadiusM).rounded(); };
  const auto values = [](const Column<double>& column) {
    std::vector<double> all(column.begin(), column.end());
    std::ranges::replace_if(
        all, [](double value) { return std::isnan(value); }, -1);
    return all;
  };
  EXPECT_EQ(values(got.length_m), (std::vector<double>{metres(15), metres(2), 0, metres(20), 0}));
  EXPECT_EQ(values(got.azimuth1), (std::vector<double>{90, 180, -1, 0, -1}));
  EXPECT_EQ(values(got.azimuth2), (std::vector<double>{0, 270, -1, 180, -1}));
  EXPECT_EQ(got.total_m.value(), metres(37));
  EXPECT_EQ(length(engine(), Lines{}).total_m.value(), 0);
}

TEST_P(EveryBackEnd, LengthRefusesAntipodalArcsOnly) {
  for (const char* text : {"0 90, 0 -90", "1 1, 10 20, -170 -20", "0 0, 1 91", "721 0"}) {
    EXPECT_THROW(length(engine(), TestLayer(text).lines()), CoordinateError) << text;
  }
  for (const char* text : {"0 0, 1 91", "721 0"}) {
    EXPECT_THROW(length(engine(), TestLayer(text).lines(), {.ellipsoid = kWgs84}), CoordinateError) << text;
  }
  EXPECT_THROW(length(engine(), TestLayer("10 20, -170 -20").in_radians().lines()), CoordinateError);
  EXPECT_EQ(total_length(engine(), TestLayer("10 20 | -170 -20").lines()).value(), 0);
}

TEST_P(EveryBackEnd, LengthsMatchTheOracleAndEveryOtherBackEnd) {
  Random random(4);
  TestLayer layer;
  const auto [from, to] = hard_pairs(4, 200);
  for (std::size_t i = 0; i < from.size(); ++i) layer.add_feature({from[i], to[i]});
  add_walks(random, {.lines = 3, .arcs_each = 100}, layer);
  const Lengths got = length(engine(), layer.lines());
  oracle::Real total_m;
  for (std::size_t feature = 0; feature < got.size(); ++feature) {
    oracle::Real want_m;
    for (std::int64_t v = layer.part_offsets[feature] + 1; v < layer.part_offsets[feature + 1]; ++v) {
      want_m = want_m + kEarthRadiusM * oracle::angle_rad(oracle::unit_vector(layer.vertices[v - 1]),
                                                          oracle::unit_vector(layer.vertices[v]));
    }
    ASSERT_TRUE(length_matches(got.length_m[feature], want_m.rounded())) << layer.text(feature);
    total_m = total_m + want_m;
  }
  EXPECT_EQ(got.total_m.value(), total_m.rounded());

  TestLayer more;
  add_walks(random, {.lines = 500, .arcs_each = on_gpu() ? 2000U : 40U}, more);
  Total of_pieces = got.total_m;
  of_pieces += total_length(engine(), more.lines());
  for (std::size_t part = 0; part < 500; ++part) {
    layer.add_feature(
        {&more.vertices[more.part_offsets[part]], more.vertices.data() + more.part_offsets[part + 1]});
  }
  Engine reference = reference_engine();
  const Lengths want = length(reference, layer.lines());
  const DeviceArray vertices(layer.vertices, on_gpu());
  const Lengths all = length(engine(), {vertices.input(), layer.part_offsets});
  EXPECT_TRUE(same_bits(all.length_m, want.length_m) && same_bits(all.azimuth1, want.azimuth1) &&
              same_bits(all.azimuth2, want.azimuth2));
  EXPECT_EQ(of_pieces.value(), want.total_m.value());
}

// The equator's length is exact, and the meridian's quadrant is a published constant of WGS 84.
TEST(Length, OnTheEllipsoid) {
  Engine engine;
  const TestLayer layer("0 0, 45 0, 90 0; 0 90, 0 0; 5 5");
  const Lengths got = length(engine, layer.lines(), {.ellipsoid = kWgs84});
  EXPECT_NEAR(got.length_m[0], 6378137 * M_PI / 2, 1e-8);
  EXPECT_NEAR(got.length_m[1], 10001965.7293, 1e-4);
  EXPECT_EQ(got.azimuth1[0], 90);
  EXPECT_EQ(got.azimuth2[1], 180);
  EXPECT_TRUE(std::isnan(got.azimuth1[2]));
  EXPECT_DOUBLE_EQ(got.total_m.value(), got.length_m[0] + got.length_m[1]);
  const Lengths radians = length(engine, layer.in_radians().lines(),
                                 {.sphere = {.unit = AngleUnit::kRadians}, .ellipsoid = kWgs84});
  EXPECT_NEAR(radians.length_m[0], got.length_m[0], 1e-8);
  EXPECT_EQ(radians.azimuth1[0], M_PI / 2);
  EXPECT_THROW(length(engine, layer.lines(), {.ellipsoid = Ellipsoid{1, 0.5}}), UsageError);
}

}  // namespace
}  // namespace geoarc::test
