// Options, kept indexes, refusals, and what holds on inputs too large for the oracle.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numbers>
#include <string>
#include <vector>

#include "engine/intersect/intersect_checks.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

using oracle::Contact;

const Problem& one_lattice() {
  static const Problem problem = [] {
    Random random(7);
    return Inputs{"one lattice", lattice_lines(random, kLattices[0], 16)};
  }();
  return problem;
}

const Problem& two_lattices() {
  static const Problem problem = [] {
    Random random(8);
    return Inputs{"two lattices", one_lattice().a, lattice_lines(random, kLattices[0], 8, one_lattice().a)};
  }();
  return problem;
}

template <class Predicate>
void expect_filter(Engine& engine, const Problem& problem, const IntersectOptions& options, Predicate keeps) {
  Rows want;
  std::ranges::copy_if(problem.want, std::back_inserter(want), keeps);
  ASSERT_GT(want.size(), 0);
  ASSERT_LT(want.size(), problem.want.size());
  EXPECT_EQ(first_fault(problem, problem.intersect(engine, options), want), "");
  EXPECT_EQ(problem.count(engine, options), counts_of(want));
}

TEST_P(EveryBackEnd, IntersectFiltersByKind) {
  for (int kinds = 1; kinds < 7; ++kinds) {
    SCOPED_TRACE(kinds);
    const IntersectOptions options{
        .cross = (kinds & 1) != 0, .touch = (kinds & 2) != 0, .overlap = (kinds & 4) != 0};
    const auto keeps = [&](const Contact& row) { return (kinds >> static_cast<int>(row.kind) & 1) != 0; };
    expect_filter(engine(), one_lattice(), options, keeps);
    expect_filter(engine(), two_lattices(), options, keeps);
  }
}

TEST_P(EveryBackEnd, IntersectFiltersByFeaturePair) {
  expect_filter(engine(), one_lattice(), {.pairs = Pairs::kBetween},
                [](const Contact& row) { return row.a.feature != row.b.feature; });
  expect_filter(engine(), one_lattice(), {.pairs = Pairs::kWithin, .measures = true},
                [](const Contact& row) { return row.a.feature == row.b.feature; });
}

TEST_P(EveryBackEnd, IntersectFiltersByAngle) {
  const auto keeps = [](const Contact& row) { return row.kind != ContactKind::kOverlap && row.angle >= 40; };
  expect_filter(engine(), one_lattice(), {.min_angle = 40}, keeps);
  expect_filter(engine(), two_lattices(), {.min_angle = 40, .measures = true}, keeps);
}

TEST_P(EveryBackEnd, IntersectFiltersByTime) {
  for (const Problem* problem : {&one_lattice(), &two_lattices()}) {
    Random random(9);
    std::vector<double> a_times(problem->a.vertices.size());
    std::vector<double> b_times(problem->b ? problem->b->vertices.size() : 0);
    for (double& time : a_times) time = random.uniform(0, 100);
    for (double& time : b_times) time = random.uniform(0, 100);
    const auto keeps = [&](const Contact& row) {
      return std::abs(interpolate(a_times, row.a.vertex, row.a.fraction) -
                      interpolate(problem->b ? b_times : a_times, row.b.vertex, row.b.fraction)) <= 20;
    };
    expect_filter(engine(), *problem, {.max_dt = 20, .a_times = a_times, .b_times = b_times}, keeps);
  }
}

TEST_P(EveryBackEnd, IntersectMeasuresOnAnySphere) {
  const Problem mars(
      Inputs{"Mars", TestLayer("0 0, 9 0 | 9 1, 9 -1"), TestLayer("2 0, 12 0"), {.radius_m = 3389500}});
  ASSERT_EQ(mars.want.size(), 2);
  EXPECT_DOUBLE_EQ(mars.want[0].length_m, 3389500 * 7 * std::numbers::pi / 180);
  EXPECT_DOUBLE_EQ(mars.want[1].a.dist_m, 3389500 * 10 * std::numbers::pi / 180);
  EXPECT_EQ(mars.want[1].a.azimuth, 180);
  EXPECT_EQ(mars.want[1].b.azimuth, 90);
  EXPECT_EQ(mars.want[1].angle, 90);
  EXPECT_EQ(first_fault(engine(), mars), "");
}

TEST_P(EveryBackEnd, IntersectMeasuresWithoutDistances) {
  const Contacts got =
      intersect(engine(), TestLayer("0 0, 8 0; 2 -1, 2 1").lines(), {.measures = true, .distances = false});
  ASSERT_EQ(got.size(), 1);
  EXPECT_EQ(got.measures.a_fraction[0], 0.25);
  EXPECT_TRUE(got.measures.a_dist_m.empty() && got.measures.b_dist_m.empty());
}

TEST_P(EveryBackEnd, IntersectTakesEachPartForAFeatureByDefault) {
  const TestLayer layer("0 -1, 0 1 | -1 0, 1 0");
  Lines parts = layer.lines();
  parts.feature_offsets = {};
  EXPECT_EQ(intersect(engine(), layer.lines(), {.pairs = Pairs::kBetween}).size(), 0);
  EXPECT_EQ(intersect(engine(), parts, {.pairs = Pairs::kBetween}).size(), 1);
}

TEST_P(EveryBackEnd, IntersectRefusesTheFirstBadVertex) {
  const struct {
    const char* text;
    Place place;
  } cases[] = {
      {"0 0, 1 90.00001", {0, 0, 1}},
      {"0 0, 1 1; 2 2, 3 3 | 4 4, 5 5, 6 -91", {1, 1, 2}},
      {"0 0; 720.5 0, 1 1", {1, 0, 0}},
      {"0 0, nan 1, 2 nan", {0, 0, 1}},
      {"0 0, 1 1, 2 -inf", {0, 0, 2}},
      {"5 5; 1 1, 0 90, 0 -90", {1, 0, 1}},
      {"10 20, -170 -20.0000000001; 0 95", {0, 0, 0}},
  };
  const TestLayer good("0 0, 1 1");
  for (const auto& [text, place] : cases) {
    const TestLayer bad(text);
    const Inputs calls[] = {
        {"alone", bad}, {"first", bad, good}, {"second", good, bad}, {"with none", bad, TestLayer()}};
    for (const Inputs& inputs : calls) {
      try {
        inputs.intersect(engine());
        ADD_FAILURE() << "accepted " << text << ", " << inputs.name;
      } catch (const CoordinateError& error) {
        EXPECT_EQ(error.input(), inputs.name == "second" ? 1 : 0) << text;
        EXPECT_EQ(error.place(), place) << text << ": " << error.what();
      }
    }
  }
  EXPECT_EQ(first_fault(engine(), two_lattices()), "") << "the engine must outlive a refusal";
}

TEST_P(EveryBackEnd, IntersectAcceptsWhatIsJustWithinTheLimits) {
  const Problem problem(Inputs{"limits", TestLayer("0 80, 7 90.0000009; 720 -1, -720 1; 10 20 | -170 -20"),
                               TestLayer("50 80, 50 90; -1 0, 1 0; 30 10, -150 -9.99999999")});
  EXPECT_EQ(problem.count(engine()), counts_of(problem.want));
  EXPECT_GE(problem.want.size(), 2);
}

TEST_P(EveryBackEnd, IntersectRefusesBadOffsetsAndOptions) {
  const TestLayer good("0 0, 1 1; 2 2, 3 3");
  for (const std::vector<std::int64_t>& offsets :
       {std::vector<std::int64_t>{1, 2, 4}, {0, 5, 4}, {0, 2, 3}, {0, 2, 5}}) {
    TestLayer bad = good;
    bad.part_offsets = offsets;
    EXPECT_THROW(intersect(engine(), bad.lines()), Error);
  }
  TestLayer bad = good;
  bad.feature_offsets = {0, 1, 3};
  EXPECT_THROW(intersect(engine(), good.lines(), bad.lines()), Error);

  const std::vector<double> too_few{0, 1};
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const IntersectOptions refused[] = {{.sphere = {.radius_m = 0}},
                                      {.sphere = {.radius_m = nan}},
                                      {.min_angle = nan},
                                      {.max_dt = 1},
                                      {.max_dt = 1, .a_times = too_few}};
  for (const IntersectOptions& options : refused) {
    EXPECT_THROW(intersect(engine(), good.lines(), options), UsageError) << &options - refused;
  }
}

// Over 100,000 arcs: a dense harbour, coasts, ocean routes and a lattice.
TestLayer mixed_layer(int seed) {
  Random random(seed);
  TestLayer layer = lattice_lines(random, kLattices[0], 40);
  add_walks(random, {.lines = 40, .arcs_each = 1000, .step_rad = 1e-6, .centre = {4, 52}, .spread_rad = 1e-4},
            layer);
  add_walks(random, {.lines = 600, .arcs_each = 100, .step_rad = 1e-3, .spread_rad = 0.6}, layer);
  add_walks(random, {.lines = 3000, .arcs_each = 1, .step_rad = 1e-2, .centre = {180, 88}}, layer);
  add_walks(random, {.lines = 150, .arcs_each = 1, .step_rad = 1.5, .spread_rad = 2}, layer);
  return layer;
}

const Inputs& large_inputs() {
  static const Inputs inputs{"large", mixed_layer(1), mixed_layer(2)};
  return inputs;
}

TEST_P(EveryBackEnd, IntersectGivesTheSameBitsOnLargeInputs) {
  const IntersectOptions options{.measures = true};
  const Lines a = large_inputs().a.lines();
  static Engine reference = reference_engine();
  static const Contacts between = large_inputs().intersect(reference, options);
  static const Contacts within = intersect(reference, a, options);
  ASSERT_GT(between.size(), 10000);
  ASSERT_GT(within.overlaps.size(), 50);
  EXPECT_EQ(first_different_column(large_inputs().intersect(engine(), options), between), "");
  EXPECT_EQ(first_different_column(intersect(engine(), a, options), within), "");
}

// The oracle can afford a large layer against a small one, which takes the deep tree both ways.
TEST_P(EveryBackEnd, IntersectMatchesOracleOnALargeLayerWithASmallOne) {
  static const Problem problem = [] {
    Random random(3);
    Inputs inputs{"large with small", {}, TestLayer()};
    add_walks(random, {.lines = 300, .arcs_each = 100, .step_rad = 1e-3, .spread_rad = 0.3}, inputs.a);
    add_walks(random, {.lines = 30, .arcs_each = 1, .step_rad = 0.8, .spread_rad = 0.4}, *inputs.b);
    add_walks(random, {.lines = 10, .arcs_each = 50, .step_rad = 1e-3, .spread_rad = 0.1}, *inputs.b);
    return inputs;
  }();
  ASSERT_GT(problem.want.size(), 300);
  EXPECT_EQ(first_fault(engine(), problem), "");
  EXPECT_EQ(count_contacts(engine(), problem.b->lines(), problem.a.lines()), counts_of(problem.want));
}

TEST_P(EveryBackEnd, IntersectGivesTheSameBitsFromAKeptIndex) {
  const Lines a = two_lattices().a.lines();
  const Lines b = two_lattices().b->lines();
  const Index a_index(engine(), a);
  const Index b_index(engine(), b);
  const IntersectOptions options{.measures = true};
  const Contacts want = intersect(engine(), a, b, options);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(first_different_column(intersect(engine(), a_index, b, options), want), "");
    EXPECT_EQ(first_different_column(intersect(engine(), a, b_index, options), want), "");
    EXPECT_EQ(first_different_column(intersect(engine(), a_index, b_index, options), want), "");
    EXPECT_EQ(first_fault(one_lattice(), intersect(engine(), a_index, options), one_lattice().want), "");
    engine().trim();
  }
  EXPECT_EQ(count_contacts(engine(), a_index, b), counts_of(two_lattices().want));
}

TEST_P(EveryBackEnd, IntersectTakesOneLayerTwiceForTwo) {
  static const Problem twice(Inputs{"twice", one_lattice().a, one_lattice().a});
  const Index index(engine(), twice.a.lines());
  EXPECT_EQ(first_fault(twice, intersect(engine(), twice.a.lines(), twice.a.lines()), twice.want), "");
  EXPECT_EQ(first_fault(twice, intersect(engine(), index, index), twice.want), "");
}

TEST_P(EveryBackEnd, IntersectRowsOutliveTheEngine) {
  const Contacts contacts = [] {
    Engine brief(GetParam().options);
    Contacts first = two_lattices().intersect(brief);
    one_lattice().intersect(brief);
    return first;
  }();
  EXPECT_EQ(first_fault(two_lattices(), contacts, two_lattices().want), "");
}

TEST_P(EveryBackEnd, IntersectAllocatesNothingOnTheDeviceWhenWarm) {
  if (GetParam().options.gpu_memory_bytes != 0)
    GTEST_SKIP() << "A pool at its cap trades blocks of one size for another.";
  const Inputs& inputs = on_gpu() ? large_inputs() : two_lattices();
  inputs.intersect(engine());
  EXPECT_EQ(engine().last_call().device, GetParam().options.device);
  EXPECT_EQ(engine().last_call().device_allocations > 0, on_gpu());
  inputs.intersect(engine());
  EXPECT_EQ(engine().last_call().device_allocations, 0);
}

}  // namespace
}  // namespace geoarc::test
