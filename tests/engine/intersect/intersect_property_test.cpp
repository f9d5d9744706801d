// Seeded inputs against the oracle.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "engine/intersect/intersect_checks.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

using Problems = std::vector<Problem>;

// `at_least` guards against a generator that exercises nothing.
void expect_solved(Engine& engine, const Problems& problems, const ContactCounts& at_least) {
  Rows all;
  int faults = 0;
  for (const Problem& problem : problems) {
    all.insert(all.end(), problem.want.begin(), problem.want.end());
    if (const std::string fault = first_fault(engine, problem); !fault.empty()) {
      ADD_FAILURE() << fault;
      if (++faults == 5) return;
    }
  }
  const ContactCounts found = counts_of(all);
  EXPECT_GE(found.cross, at_least.cross);
  EXPECT_GE(found.touch, at_least.touch);
  EXPECT_GE(found.overlap, at_least.overlap);
}

std::string seeded(const char* name, int seed) {
  return std::string(name) + ", seed " + std::to_string(seed);
}

Problems grazing_problems() {
  Problems problems;
  for (int seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    const auto [a, b] = grazing_arcs(random, 50);
    problems.emplace_back(Inputs{seeded("grazing", seed), a, b});
  }
  return problems;
}

TEST_P(EveryBackEnd, IntersectMatchesOracleOnGrazingArcs) {
  static const Problems problems = grazing_problems();
  expect_solved(engine(), problems, {.cross = 1500});
}

Problems lattice_problems(bool one_input) {
  Problems problems;
  for (const Lattice& lattice : kLattices) {
    for (int seed = 1; seed <= 12; ++seed) {
      Random random(seed);
      Inputs inputs{seeded(lattice.name, seed), lattice_lines(random, lattice, one_input ? 7 : 5)};
      if (!one_input) inputs.b = lattice_lines(random, lattice, 5, inputs.a);
      problems.emplace_back(inputs);
    }
  }
  return problems;
}

TEST_P(EveryBackEnd, IntersectMatchesOracleOnTwoLattices) {
  static const Problems problems = lattice_problems(false);
  expect_solved(engine(), problems, {1000, 1000, 1000});
}

TEST_P(EveryBackEnd, IntersectMatchesOracleOnOneLattice) {
  static const Problems problems = lattice_problems(true);
  expect_solved(engine(), problems, {1000, 1000, 1000});
}

Problems radian_problems() {
  constexpr Sphere kUnitSphere{1, AngleUnit::kRadians};
  Problems problems;
  for (int seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    const auto [a, b] = grazing_arcs(random, 40);
    problems.emplace_back(Inputs{seeded("radians", seed), a.in_radians(), b.in_radians(), kUnitSphere});
    problems.emplace_back(Inputs{seeded("radians to degrees", seed), a.in_radians(), b.in_radians()});
    problems.emplace_back(Inputs{seeded("degrees to radians", seed), a, b, kUnitSphere});

    // No multiple of pi is a double, so the lattice keeps to one turn, where its meridians are still shared.
    TestLayer lattice = lattice_lines(random, kLattices[0], 8);
    for (LonLat& vertex : lattice.vertices) vertex.lon = std::remainder(vertex.lon, 360);
    problems.emplace_back(Inputs{seeded("lattice in radians", seed), lattice.in_radians(), {}, kUnitSphere});
  }
  return problems;
}

TEST_P(EveryBackEnd, IntersectMatchesOracleInRadians) {
  static const Problems problems = radian_problems();
  expect_solved(engine(), problems, {500, 50, 20});
}

Problems walk_problems() {
  const struct {
    const char* name;
    LonLat centre;
    double step_rad;
  } places[] = {{"millimetre steps", {10.4, 63.4}, 2e-10},
                {"around a pole", {0, 90}, 1e-4},
                {"over the antimeridian", {180, -40}, 1e-3},
                {"around 0 0", {0, 0}, 1e-7},
                {"ocean steps", {-30, 20}, 0.3}};
  Problems problems;
  Random random(1);
  for (const auto& [name, centre, step_rad] : places) {
    TestLayer a;
    TestLayer b;
    add_walks(random, {8, 60, step_rad, centre, 5 * step_rad}, a);
    add_walks(random, {8, 60, step_rad, centre, 5 * step_rad}, b);
    add_walks(random, {5, 1, std::min(40 * step_rad, 2.0), centre, 5 * step_rad}, b);
    if (step_rad < 0.1) problems.emplace_back(Inputs{name, a, b});
    problems.emplace_back(Inputs{std::string(name) + ", alone", b});
  }
  return problems;
}

TEST_P(EveryBackEnd, IntersectMatchesOracleOnWanderingLines) {
  static const Problems problems = walk_problems();
  expect_solved(engine(), problems, {.cross = 1000});
}

// Around the arcs in a run (7), SIMD lanes (8), tree levels (7 * 8^n), warps (32), thread blocks (256),
// the back ends' batch sizes (5, 300) and the step at which overlaps are cut (512).
constexpr int kSizes[] = {0,  1,  2,  4,  5,   6,   7,   8,   9,   13,  14,  15,  31,  32,  33,  55,  56,
                          57, 63, 64, 65, 255, 256, 257, 299, 300, 301, 447, 448, 449, 511, 512, 513, 1025};

// A line that crosses the equator once in each arc.
std::vector<LonLat> zigzag(int arcs) {
  std::vector<LonLat> part;
  for (int i = 0; i <= arcs; ++i) part.push_back({i / 16.0, i % 2 == 0 ? -0.25 : 0.5});
  return part;
}

TestLayer one_feature(const std::vector<LonLat>& part) {
  TestLayer layer;
  layer.add_feature(part);
  return layer;
}

Problems size_problems() {
  const TestLayer equator("-1 0, 100 0");
  Problems problems;
  for (const int size : kSizes) {
    const std::vector<LonLat> line = zigzag(size);
    TestLayer arcs;
    for (int i = 0; i < size; ++i) arcs.add_feature({line[i], line[i + 1]});
    const std::string count = std::to_string(size);
    problems.emplace_back(Inputs{count + " arcs in a line", one_feature(line), equator});
    problems.emplace_back(Inputs{count + " features", equator, arcs});
    problems.emplace_back(Inputs{count + " features, alone", arcs});
  }
  return problems;
}

TEST_P(EveryBackEnd, IntersectMatchesOracleAtEverySize) {
  static const Problems problems = size_problems();
  expect_solved(engine(), problems, {.cross = 10000, .touch = 5000});
}

Problems long_overlap_problems() {
  Problems problems;
  for (const int size : {4, 5, 6, 10, 11, 299, 300, 301, 511, 512, 513, 1025}) {
    const std::string count = std::to_string(size);
    const std::vector<LonLat> line = zigzag(size);
    const std::vector<LonLat> backwards(line.rbegin(), line.rend() - 1);
    problems.emplace_back(Inputs{count + " shared arcs", one_feature(line), one_feature(line)});
    problems.emplace_back(Inputs{count + " opposed arcs", one_feature(line), one_feature(backwards)});

    std::vector<LonLat> spike = line;
    spike.insert(spike.end(), backwards.begin(), backwards.end());
    problems.emplace_back(Inputs{count + " arcs out and back", one_feature(spike)});

    std::vector<LonLat> ring = line;
    ring.insert(ring.end(), {{80, -30}, line.front()});
    std::vector<LonLat> turned(ring.begin() + 3, ring.end());
    turned.insert(turned.end(), ring.begin() + 1, ring.begin() + 4);
    TestLayer rings = one_feature(ring);
    rings.add_feature({turned.rbegin(), turned.rend()});
    problems.emplace_back(Inputs{"two rings of " + count, rings});
    turned.pop_back();
    problems.emplace_back(
        Inputs{"all but one arc of a ring of " + count, one_feature(ring), one_feature(turned)});

    std::vector<LonLat> steps = line;
    for (LonLat& vertex : steps) vertex.lat = 0;
    problems.emplace_back(Inputs{count + " arcs along one", one_feature(steps), TestLayer("100 0, 0.1 0")});
    problems.emplace_back(Inputs{"one arc along " + count, TestLayer("0.1 0, 100 0"), one_feature(steps)});
  }
  return problems;
}

TEST_P(EveryBackEnd, IntersectKeepsLongOverlapsWhole) {
  static const Problems problems = long_overlap_problems();
  for (const Problem& problem : problems) EXPECT_EQ(problem.want.size(), 1) << problem.name;
  expect_solved(engine(), problems, {.overlap = problems.size()});
}

TEST_P(EveryBackEnd, IntersectTakesEmptyLayers) {
  const TestLayer line("0 0, 1 1");
  EXPECT_EQ(intersect(engine(), Lines{}).size(), 0);
  EXPECT_EQ(intersect(engine(), Lines{}, line.lines(), {.measures = true}).size(), 0);
  EXPECT_EQ(intersect(engine(), line.lines(), TestLayer(" ; | ;").lines()).size(), 0);
  EXPECT_EQ(count_contacts(engine(), Lines{}, Lines{}), ContactCounts{});
}

}  // namespace
}  // namespace geoarc::test
