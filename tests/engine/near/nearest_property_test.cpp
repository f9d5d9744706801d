#include <algorithm>
#include <cmath>
#include <numbers>

#include "geoarc/intersect.h"
#include "geoarc/nearest.h"
#include "oracle/feet.h"
#include "support/back_ends.h"
#include "support/generators.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

struct Problem {
  Problem(std::string title, TestLayer from, TestLayer to, double reach)
      : name(std::move(title)),
        points(std::move(from)),
        lines(std::move(to)),
        sphere{.unit = lines.unit},
        tolerance_m(reach) {
    for (const auto& feet : oracle::feet_on_features(points.points(), lines.lines(), sphere)) {
      nearest.push_back(*std::ranges::min_element(feet, {}, &oracle::Foot::distance_m));
      std::ranges::copy_if(feet, std::back_inserter(on_arc),
                           [&](const oracle::Foot& foot) { return foot.distance_m <= tolerance_m; });
    }
  }

  std::string name;
  TestLayer points, lines;
  Sphere sphere;
  double tolerance_m;
  std::vector<oracle::Foot> nearest, on_arc;
};

LonLat antipode(LonLat point) { return {point.lon + 180, -point.lat}; }

LonLat beside(Random& random, LonLat point, double least_rad, double most_rad) {
  return travel(point, random.uniform(0, 2 * std::numbers::pi), random.log_uniform(least_rad, most_rad));
}

// From a nanometre to a continent away from the vertices, or from their antipodes.
TestLayer points_around(Random& random, const TestLayer& lines, int count) {
  TestLayer points;
  for (int i = 0; i < count; ++i) {
    const LonLat vertex = lines.vertices[random.integer(0, static_cast<int>(lines.vertices.size()) - 1)];
    points.add_feature(
        {beside(random, i % 4 == 0 ? antipode(vertex) : vertex, i % 2 == 0 ? 1e-6 : 1e-16, 1)});
  }
  return points;
}

TestLayer crossings_of(const TestLayer& a, const TestLayer& b) {
  Engine engine = reference_engine();
  const Contacts contacts = intersect(engine, a.lines(), b.lines());
  TestLayer points;
  for (std::size_t row = 0; row < contacts.size(); ++row)
    points.add_feature({{contacts.lon[row], contacts.lat[row]}});
  return points;
}

std::vector<Problem> make_problems() {
  std::vector<Problem> problems;
  Random random(1);
  for (const Lattice& lattice : kLattices) {
    const TestLayer lines = lattice_lines(random, lattice, 8);
    problems.emplace_back(lattice.name, lattice_lines(random, lattice, 4), lines, 1.2e5);
  }
  for (const double step_rad : {1e-15, 1e-11, 1e-7, 1e-3, 0.5}) {
    TestLayer lines;
    add_walks(random, {6, 20, step_rad, random.position(), std::min(10 * step_rad, 1.0)}, lines);
    const TestLayer points = points_around(random, lines, 40);
    problems.emplace_back("steps of " + to_text(step_rad), points, lines, 1e7 * step_rad);
    if (step_rad == 1e-7) problems.emplace_back("radians", points.in_radians(), lines.in_radians(), 1.9e7);
  }
  const auto [a, b] = grazing_arcs(random, 40);
  problems.emplace_back("all lengths", points_around(random, a, 60), a, 1e5);
  TestLayer crossings = crossings_of(a, b);
  crossings.vertices.resize(std::min<std::size_t>(crossings.vertices.size(), 60));
  problems.emplace_back("nanometres off", crossings, a, 1e-3);
  return problems;
}

void expect_rows(const Problem& problem, const Feet& got, const std::vector<oracle::Foot>& want) {
  ASSERT_EQ(got.size(), want.size());
  for (std::size_t row = 0; row < got.size(); ++row) {
    const oracle::Foot& foot = want[row];
    SCOPED_TRACE("point " + to_text(problem.points.vertices[foot.point]));
    EXPECT_EQ(got.point[row], foot.point);
    ASSERT_EQ(got.b_vertex[row], foot.vertex);
    EXPECT_PRED2(length_matches, got.distance_m[row], foot.distance_m);
    EXPECT_TRUE(position_matches({got.lon[row], got.lat[row]}, foot.at, problem.sphere.unit))
        << to_text({got.lon[row], got.lat[row]}) << " against " << to_text(foot.at);
    EXPECT_EQ(got.side[row], foot.side);
    EXPECT_PRED2(length_matches, got.b_dist_m[row], foot.along_m);
    EXPECT_NEAR(got.b_fraction[row], foot.fraction, 1e-12);
  }
}

TEST_P(EveryBackEnd, NearestAndOnArcAgreeWithTheOracle) {
  static const std::vector<Problem> problems = make_problems();
  std::size_t distances = 0;
  std::size_t misrounded = 0;
  for (const Problem& problem : problems) {
    SCOPED_TRACE(problem.name);
    const Points points = problem.points.points();
    const Index index(engine(), problem.lines.lines());
    ASSERT_FALSE(problem.on_arc.empty());
    for (const Operand& lines : {Operand(problem.lines.lines()), Operand(index)}) {
      expect_rows(problem, nearest(engine(), points, lines, {.sphere = problem.sphere, .measures = true}),
                  problem.nearest);
      const Feet got = on_arc(engine(), points, lines, {problem.sphere, problem.tolerance_m, true});
      ASSERT_NO_FATAL_FAILURE(expect_rows(problem, got, problem.on_arc));
      for (std::size_t row = 0; row < got.size(); ++row) {
        if (got.distance_m[row] < 1e-3) continue;
        ++distances;
        if (got.distance_m[row] != problem.on_arc[row].distance_m) ++misrounded;
      }
    }
  }
  EXPECT_GT(distances, 1000U);
  EXPECT_LE(misrounded, distances / 1000);
}

// A few points search the arcs whole, as those of the test above do.
TEST_P(EveryBackEnd, ManyPointsFindTheSameAmongPiecesOfLongArcs) {
  constexpr std::size_t kFew = 100;
  Random random(3);
  TestLayer lines;
  for (int i = 0; i < 12; ++i) {
    const LonLat start = random.position();
    const LonLat end = i % 3 == 0 ? beside(random, antipode(start), 1e-9, 0.1) : random.position();
    lines.add_feature({start, end, beside(random, end, 1e-3, 1)});
    lines.add_feature(i % 2 == 0 ? std::vector{start, end} : std::vector{start, random.position()});
  }
  const TestLayer points = points_around(random, lines, 40 * kFew);
  EngineOptions options = GetParam().options;
  options.timing = true;
  options.memory_bytes = options.gpu_memory_bytes = 0;  // One batch has all the points.
  Engine timed(options);
  for (const std::size_t k : {1U, 3U}) {
    const Feet all = nearest(timed, points.points(), lines.lines(), {.k = k});
    ASSERT_TRUE(had_stage(timed, "cut long arcs"));
    ASSERT_EQ(all.size(), k * points.vertices.size());
    for (std::size_t first = 0; first < points.vertices.size(); first += kFew) {
      const Feet some =
          nearest(timed, {std::span(points.vertices).subspan(first, kFew)}, lines.lines(), {.k = k});
      ASSERT_FALSE(had_stage(timed, "cut long arcs"));
      ASSERT_TRUE(std::equal(some.b_vertex.begin(), some.b_vertex.end(), all.b_vertex.begin() + k * first));
      ASSERT_TRUE(
          std::equal(some.distance_m.begin(), some.distance_m.end(), all.distance_m.begin() + k * first));
    }
  }
}

// Their distances differ by less than the bounds' rounding. on_arc() without a limit measures them all.
TEST_P(EveryBackEnd, NearestTellsApartLongArcsSideBySide) {
  constexpr std::size_t kArcs = 130;
  Random random(4);
  Engine reference = reference_engine();
  for (const double length_rad : {0.02, 0.3, 1.5, 3.1}) {
    const LonLat start = random.position();
    const LonLat end = travel(start, random.uniform(0, 7), length_rad);
    const double width_rad = length_rad == 0.3 ? 1e-8 : 1e-5;
    TestLayer lines;
    while (lines.vertices.size() < 2 * kArcs)
      lines.add_feature({beside(random, start, 1e-9, width_rad), beside(random, end, 1e-9, width_rad)});
    TestLayer points = points_around(random, lines, 40);
    while (points.vertices.size() < 160) points.add_feature({random.position()});
    const Feet all = on_arc(reference, points.points(), lines.lines(), {.tolerance_m = 3e7});
    ASSERT_EQ(all.size(), kArcs * points.vertices.size());
    const Feet got = nearest(engine(), points.points(), Index(engine(), lines.lines()));
    for (std::size_t point = 0; point < points.vertices.size(); ++point) {
      const double* const least =
          std::min_element(&all.distance_m[point * kArcs], &all.distance_m[point * kArcs] + kArcs);
      EXPECT_EQ(got.distance_m[point], *least);
      EXPECT_EQ(got.b_vertex[point], all.b_vertex[least - all.distance_m.data()]);
    }
  }
}

TEST(Nearest, FitsOrientedBoxesForFewPointsWithLongWalks) {
  Random random(5);
  TestLayer lines;
  while (lines.vertices.size() < 20'000)
    lines.add_feature({beside(random, {-74, 40}, 1e-4, 1e-3), beside(random, {0, 51}, 1e-4, 1e-3)});
  std::vector<LonLat> points;
  while (points.size() < 64) points.push_back(beside(random, {-40, 45}, 1e-3, 1e-2));
  Engine timed({.device = Device::kCpu, .timing = true});
  EXPECT_EQ(nearest(timed, Points{points}, lines.lines()).size(), points.size());
  EXPECT_TRUE(had_stage(timed, "fit oriented boxes"));
}

TEST_P(EveryBackEnd, ContactsLieOnBothTheirLines) {
  Random random(2);
  std::vector<std::pair<TestLayer, TestLayer>> pairs{grazing_arcs(random, 100)};
  for (const Lattice& lattice : kLattices) {
    const TestLayer a = lattice_lines(random, lattice, 6);
    pairs.emplace_back(a, lattice_lines(random, lattice, 6, a));
  }
  for (const auto& [a, b] : pairs) {
    const Contacts contacts = intersect(engine(), a.lines(), b.lines());
    ASSERT_GT(contacts.size(), 0U);
    std::vector<LonLat> points;
    for (std::size_t row = 0; row < contacts.size(); ++row)
      points.push_back({contacts.lon[row], contacts.lat[row]});
    for (const auto& [lines, vertices] :
         {std::pair(a.lines(), contacts.a_vertex), std::pair(b.lines(), contacts.b_vertex)}) {
      const Feet feet = on_arc(engine(), {points}, lines, {.tolerance_m = 1e-8});
      Locator locate(lines);
      std::size_t passed = 0;
      for (std::size_t row = 0; row < feet.size(); ++row) {
        if (locate(feet.b_vertex[row]).feature == locate(vertices[feet.point[row]]).feature) ++passed;
      }
      EXPECT_EQ(passed, contacts.size());
    }
  }
}

bool same_rows(const Feet& a, const Feet& b) {
  return same_bits(a.point, b.point) && same_bits(a.b_vertex, b.b_vertex) &&
         same_bits(a.distance_m, b.distance_m) && same_bits(a.lon, b.lon) && same_bits(a.lat, b.lat) &&
         same_bits(a.side, b.side) && same_bits(a.b_dist_m, b.b_dist_m) &&
         same_bits(a.b_fraction, b.b_fraction);
}

TEST_P(EveryBackEnd, NearestGivesTheSameBitsForALargeInput) {
  Random random(3);
  TestLayer lines;
  add_walks(random, {.lines = 100, .arcs_each = 400, .step_rad = 1e-4, .spread_rad = 0.3}, lines);
  add_walks(random, {.lines = 50, .arcs_each = 10, .step_rad = 0.2, .spread_rad = 0.3}, lines);
  const TestLayer points = points_around(random, lines, 6000);
  const auto run = [&](Engine& on) {
    return std::pair(nearest(on, points.points(), lines.lines(), {.within_m = 1.5e7, .measures = true}),
                     on_arc(on, points.points(), lines.lines(), {.tolerance_m = 5e3, .measures = true}));
  };
  static const auto want = [&] {
    Engine reference = reference_engine();
    return run(reference);
  }();
  const auto got = run(engine());
  EXPECT_TRUE(same_rows(got.first, want.first));
  EXPECT_TRUE(same_rows(got.second, want.second));

  // A row depends on no other point, though one point has far fewer features measured.
  const Feet alone =
      nearest(engine(), {std::span(points.vertices).subspan(1, 1)}, lines.lines(), {.measures = true});
  EXPECT_EQ(alone.b_vertex[0], got.first.b_vertex[1]);
  EXPECT_EQ(alone.b_dist_m[0], got.first.b_dist_m[1]);
}

}  // namespace
}  // namespace geoarc::test
