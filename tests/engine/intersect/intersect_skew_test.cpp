// Small versions of skewed inputs. Tiny batches lower the thresholds, so that these take the paths of large
// ones.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "engine/intersect/intersect_checks.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

Engine with_tiny_batches(EngineOptions options) {
  options.batch_size = 4;
  options.memory_bytes *= 16;  // A batch must still hold several copies.
  options.timing = true;
  return Engine(options);
}

// The lines of `models` in a random order, `count` times in all, some backwards and some in one feature.
TestLayer copies_of(Random& random, const TestLayer& models, int count, double joined = 0.4) {
  TestLayer layer;
  for (int copy = 0; copy < count; ++copy) {
    const int model = random.integer(0, static_cast<int>(models.part_offsets.size()) - 2);
    std::vector<LonLat> part(models.vertices.begin() + models.part_offsets[model],
                             models.vertices.begin() + models.part_offsets[model + 1]);
    if (random.chance(0.25)) std::ranges::reverse(part);
    if (copy != 0 && random.chance(joined)) {
      layer.add_part(part);
    } else {
      layer.add_feature(part);
    }
  }
  return layer;
}

std::vector<Problem> copied_problems() {
  // A ring with a spike, and a line that shares some of it and crosses both it and itself.
  const TestLayer models("0 0, 2 0, 2 2, 3 3, 2 2, 0 2, 0 0; -1 1, 1 0, 2 0, 2 1, 2 1, -1 2, 1 -1");
  Random random(1);
  std::vector<Problem> problems;
  problems.emplace_back(Inputs{"copies alone", copies_of(random, models, 20)});
  problems.emplace_back(
      Inputs{"copies of both", copies_of(random, models, 14), copies_of(random, models, 15)});
  problems.emplace_back(Inputs{"copies in few features", copies_of(random, models, 30, 0.9)});
  return problems;
}

TEST_P(EveryBackEnd, IntersectRepeatsContactsForCopies) {
  static const std::vector<Problem> problems = copied_problems();
  Engine tiny = with_tiny_batches(GetParam().options);
  for (const Problem& problem : problems) {
    EXPECT_EQ(first_fault(tiny, problem), "");
    for (const IntersectOptions& options :
         {IntersectOptions{.pairs = Pairs::kBetween}, {.pairs = Pairs::kWithin}, {.min_angle = 40}}) {
      if (problem.b && options.pairs != Pairs::kAll) continue;
      const Contacts repeated = problem.intersect(tiny, options);
      // A search within features never compares the copies in different ones.
      const bool are_compared = options.pairs != Pairs::kWithin || problem.a.lines().feature_count() < 4;
      EXPECT_TRUE(!are_compared || had_stage(tiny, "find copies"));
      EXPECT_GT(repeated.size(), 0);
      Engine plain = reference_engine();
      EXPECT_EQ(first_different_column(repeated, problem.intersect(plain, options)), "");
    }
  }
}

// Most copies share their times, and those that do not must stay apart.
TEST_P(EveryBackEnd, IntersectRepeatsContactsForCopiesUnderTimeLimit) {
  static const std::vector<Problem> problems = copied_problems();
  const Lines lines = problems[0].a.lines();
  std::vector<double> times;
  Locator locate(lines);
  for (std::int64_t vertex = 0; vertex < std::ssize(lines.vertices); ++vertex)
    times.push_back(static_cast<double>(locate(vertex).vertex + (locate(vertex).feature % 5 == 4 ? 2 : 0)));
  const IntersectOptions options{.max_dt = 1.5, .a_times = times};
  Engine tiny = with_tiny_batches(GetParam().options);
  Engine plain = reference_engine();
  const Contacts repeated = intersect(tiny, lines, options);
  EXPECT_TRUE(had_stage(tiny, "find copies"));
  EXPECT_GT(repeated.size(), 0);
  EXPECT_LT(repeated.size(), intersect(plain, lines).size());
  EXPECT_EQ(first_different_column(repeated, intersect(plain, lines, options)), "");
}

// Stretches of one path on a small lattice, which crosses itself, turns back and stays. They run either way,
// and some go to and fro, leave the path at their ends, or close.
TestLayer trips_along(Random& random, std::span<const LonLat> path, int count) {
  TestLayer layer;
  const int last = static_cast<int>(path.size()) - 1;
  for (int trip = 0; trip < count; ++trip) {
    std::vector<LonLat> part(path.begin() + random.integer(0, last / 4),
                             path.end() - random.integer(0, last / 4));
    if (random.chance(0.4)) std::ranges::reverse(part);
    if (random.chance(0.2)) {
      const std::vector<LonLat> back(part.rbegin() + 1, part.rend() - random.integer(0, 4));
      part.insert(part.end(), back.begin(), back.end());
    }
    if (random.chance(0.3)) part.push_back({part.back().lon + random.integer(1, 3) / 128.0, 1.0 / 256});
    if (random.chance(0.2)) part.push_back(part.front());
    trip != 0 && random.chance(0.3) ? layer.add_part(part) : layer.add_feature(part);
  }
  return layer;
}

std::vector<LonLat> wandering_path(Random& random, int vertices) {
  std::vector<LonLat> path{{0, 0}};
  while (std::ssize(path) < vertices) {
    const LonLat step{random.integer(-1, 3) / 64.0, random.integer(-1, 1) / 64.0};
    path.push_back({path.back().lon + step.lon, path.back().lat + step.lat});
  }
  return path;
}

// They are too few for an engine with usual batches to look for copies.
TEST_P(EveryBackEnd, IntersectGivesTheSameRowsAlongSharedPaths) {
  Engine tiny = with_tiny_batches(GetParam().options);
  Engine plain({.device = Device::kCpu, .timing = true});
  int searches_among_copies = 0;
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const std::vector<LonLat> path = wandering_path(random, 30);
    Inputs inputs{"trips", trips_along(random, path, 24)};
    if (seed % 3 == 1) inputs.b = trips_along(random, path, 20);
    // Times depend on the place, and some parts are late, so that most copies share their times.
    const auto times_of = [](const TestLayer& layer) {
      std::vector<double> times;
      for (std::size_t part = 0; part + 1 < layer.part_offsets.size(); ++part) {
        for (auto vertex = layer.part_offsets[part]; vertex < layer.part_offsets[part + 1]; ++vertex)
          times.push_back(64 * layer.vertices[vertex].lon + (part % 8 == 7 ? 3 : 0));
      }
      return times;
    };
    const std::vector<double> a_times = times_of(inputs.a);
    const std::vector<double> b_times = inputs.b ? times_of(*inputs.b) : std::vector<double>();
    for (const IntersectOptions& options :
         {IntersectOptions{},
          {.pairs = inputs.b ? Pairs::kAll : Pairs::kBetween, .min_angle = 40},
          {.max_dt = 1, .a_times = a_times, .b_times = b_times}}) {
      const Contacts want = inputs.intersect(plain, options);
      ASSERT_FALSE(had_stage(plain, "find copies"));
      EXPECT_EQ(first_different_column(inputs.intersect(tiny, options), want), "") << "seed " << seed;
      searches_among_copies += had_stage(tiny, "find copies") ? 1 : 0;
    }
  }
  EXPECT_GE(searches_among_copies, 18);
}

// Lattices have shared vertices of every sort, which are settled apart from the second batch on.
std::vector<Problem> lattice_problems() {
  std::vector<Problem> problems;
  Random random(2);
  for (const Lattice& lattice : kLattices)
    problems.emplace_back(Inputs{lattice.name, lattice_lines(random, lattice, 8)});
  return problems;
}

TEST_P(EveryBackEnd, IntersectSettlesSharedVertices) {
  static const std::vector<Problem> problems = lattice_problems();
  Engine tiny = with_tiny_batches(GetParam().options);
  for (const Problem& problem : problems) EXPECT_EQ(first_fault(tiny, problem), "");
}

// Vessels that lie still at their start, on the way, at their end and throughout, with others passing there.
Problem still_problem() {
  Random random(3);
  const TestLayer paths(
      "0 0, 1 1, 2 0; 0 2, 1 1, 2 0, 3 0; 1 1; 1 1, 2 0, 2 2, 1 1; 1 0, 1 2; 2 0, 1 1, 2 0");
  TestLayer layer;
  for (const int most : {3, 40, 200}) {
    for (std::size_t path = 0; path + 1 < paths.part_offsets.size(); ++path) {
      std::vector<LonLat> part;
      for (auto vertex = paths.part_offsets[path]; vertex < paths.part_offsets[path + 1]; ++vertex)
        part.insert(part.end(), random.integer(1, most), paths.vertices[vertex]);
      layer.add_feature(part);
    }
  }
  return Inputs{"still vessels", layer};
}

TEST_P(EveryBackEnd, IntersectOrdersAnyNumberOfContactsAtOnePlaceByB) {
  for (const int spokes : {2, 512, 513, 2000}) {
    TestLayer hub;
    for (int spoke = 0; spoke < spokes; ++spoke)
      hub.add_feature({{0, 0}, {std::sin(spoke), 1 + spoke % 7 * 1.0}});
    const Contacts got = intersect(engine(), TestLayer("-1 0, 0 0, 1 0").lines(), hub.lines());
    ASSERT_EQ(got.size(), spokes);
    for (int spoke = 0; spoke < spokes; ++spoke) ASSERT_EQ(got.b_vertex[spoke], 2 * spoke);
  }
}

TEST_P(EveryBackEnd, IntersectStepsOverRepeatedVertices) {
  static const Problem problem = still_problem();
  EXPECT_GT(problem.want.size(), 100);
  Engine tiny = with_tiny_batches(GetParam().options);
  EXPECT_EQ(first_fault(tiny, problem), "");
}

// Two boats jitter among a few positions each, and a ferry passes both.
TEST_P(EveryBackEnd, IntersectBetweenFeaturesSkipsMooredVessels) {
  Random random(4);
  const TestLayer ferry("0 0.01, 9 0.01");
  TestLayer all = ferry;
  TestLayer boats;
  for (const double berth : {2, 6}) {
    std::vector<LonLat> fixes;
    for (int fix = 0; fix < 4000; ++fix)
      fixes.push_back({berth + random.integer(0, 1) / 64.0, random.integer(0, 1) / 64.0});
    all.add_feature(fixes);
    boats.add_feature(fixes);
  }
  const ContactCounts counts = count_contacts(engine(), all.lines(), {.pairs = Pairs::kBetween});
  EXPECT_GT(counts.cross, 3000);
  EXPECT_EQ(counts, count_contacts(engine(), ferry.lines(), boats.lines()));
}

// Two boats jitter side by side, and now and then one strays a little way into the other's berth.
TEST_P(EveryBackEnd, IntersectFindsTheFewCrossingsOfNeighbours) {
  Random random(5);
  std::vector<LonLat> fixes[2];
  TestLayer strays;
  for (int fix = 0; fix < 12000; ++fix) {
    for (const int side : {0, 1}) {
      const bool is_astray = side == 0 && fix % 4000 == 500;
      const double across = is_astray ? 1.3 : random.uniform(0, 1) + 1.02 * side;
      const double along = random.uniform(0, 1.5);
      fixes[side].push_back({-74 + 2e-4 * (across + 0.4 * along), 40 + 2e-4 * (along - 0.4 * across)});
    }
    if (fix % 4000 == 501) strays.add_feature({fixes[0].end() - 3, fixes[0].end()});
  }
  TestLayer both;
  TestLayer second;
  for (const auto& boat : fixes) both.add_feature(boat);
  second.add_feature(fixes[1]);
  Engine timed({.device = GetParam().options.device,
                .threads = GetParam().options.threads,
                .max_simd = GetParam().options.max_simd,
                .batch_size = 256,  // In one large batch, the GPU is done before hulls are due.
                .timing = true});
  const ContactCounts counts = count_contacts(timed, both.lines(), {.pairs = Pairs::kBetween});
  EXPECT_TRUE(had_stage(timed, "fit hulls"));
  EXPECT_GT(counts.cross, 500);
  EXPECT_EQ(counts, count_contacts(engine(), strays.lines(), second.lines()));
}

// Trips along one lane, joined by arcs that last for days, with stays and fixes at equal times. However the
// search prunes by time, it must keep exactly the timely ones of all contacts.
TEST_P(EveryBackEnd, IntersectPrunesByTimeAcrossGaps) {
  for (const int vessels : {12, 70}) {
    Random random(vessels);
    TestLayer layer;
    std::vector<double> times;
    for (int vessel = 0; vessel < vessels; ++vessel) {
      std::vector<LonLat> fixes;
      double time = 1.7e9;
      for (int fix = 0; fix < 20; ++fix) {
        const LonLat next{fix % 10 / 64.0, 50 + random.integer(-20, 20) / 4096.0};
        fixes.push_back(fix > 0 && random.chance(0.1) ? fixes.back() : next);
        time += fix == 0 ? random.integer(0, 3000) : (fix == 10 ? 2e5 : 60) * random.integer(fix == 10, 2);
        times.push_back(time);
      }
      layer.add_feature(fixes);
    }
    const Contacts all = intersect(engine(), layer.lines(), {.measures = true, .distances = false});
    for (const double max_dt : {0, 20, 600}) {
      std::vector<std::int64_t> want;
      for (std::size_t row = 0; row < all.size(); ++row) {
        if (std::abs(interpolate(times, all.b_vertex[row], all.measures.b_fraction[row]) -
                     interpolate(times, all.a_vertex[row], all.measures.a_fraction[row])) <= max_dt)
          want.push_back(all.b_vertex[row]);
      }
      const Contacts got = intersect(engine(), layer.lines(), {.max_dt = max_dt, .a_times = times});
      EXPECT_TRUE(max_dt < 600 || !want.empty());
      EXPECT_EQ(std::vector(got.b_vertex.begin(), got.b_vertex.end()), want);
    }
  }
}

// Lines that share a lane and no ends, whose lengths come from one table.
Problem lane_problem() {
  TestLayer layer;
  for (int line = 0; line < 5; ++line) {
    std::vector<LonLat> part{{-1.0 - line, -1}};
    for (int vertex = 1 + line; vertex < 150; ++vertex) part.push_back({vertex / 16.0, vertex % 2 * 0.3});
    if (line % 2 == 1) std::ranges::reverse(part);
    layer.add_feature(part);
  }
  return Inputs{"shared lane", layer};
}

TEST_P(EveryBackEnd, IntersectMeasuresManyOverlapsOnOneLane) {
  static const Problem problem = lane_problem();
  EXPECT_EQ(counts_of(problem.want).overlap, 10);
  EXPECT_EQ(first_fault(engine(), problem), "");
}

TEST_P(EveryBackEnd, IntersectStartsWholeRingOnFirstPass) {
  static const Problem problems[] = {
      Inputs{"spikes", TestLayer("11 0, 8 0, 11 0; 11 0, 8 0, 11 0, 8 0, 11 0")},
      Inputs{"triangles", TestLayer("0 0, 1 0, 1 1, 0 0"), TestLayer("0 0, 1 1, 1 0, 0 0, 1 1, 1 0, 0 0")}};
  for (const Problem& problem : problems) EXPECT_EQ(first_fault(engine(), problem), "");
}

// An overlap has the times of its start, however far apart they are later.
TEST_P(EveryBackEnd, IntersectKeepsOverlapsWholeUnderTimeLimit) {
  std::vector<LonLat> line;
  std::vector<double> slow;
  std::vector<double> fast;
  std::vector<double> fast_and_late;
  for (int vertex = 0; vertex <= 600; ++vertex) {
    line.push_back({vertex / 1024.0, vertex % 2 / 1024.0});
    slow.push_back(100 * vertex);
    fast.push_back(vertex);
    fast_and_late.push_back(100 * 256 + vertex - 256);
  }
  TestLayer layer;
  layer.add_feature(line);
  const Inputs inputs{"one lane", layer, layer};
  const Contacts together = inputs.intersect(engine(), {.max_dt = 50, .a_times = slow, .b_times = fast});
  EXPECT_EQ(together.size(), 1);
  EXPECT_EQ(first_different_column(together, inputs.intersect(engine())), "");
  EXPECT_EQ(inputs.intersect(engine(), {.max_dt = 5000, .a_times = slow, .b_times = fast_and_late}).size(),
            0);
}

TEST_P(EveryBackEnd, IntersectTimesOverlapFromEndOfStay) {
  const Inputs inputs{"stay", TestLayer("9 0, 0 0"), TestLayer("0 0, 9 0, 9 0, 9 5")};
  const std::vector<double> a_times{100, 101};
  const std::vector<double> b_times{0, 1, 100, 101};
  EXPECT_EQ(inputs.count(engine(), {.max_dt = 1, .a_times = a_times, .b_times = b_times}),
            (ContactCounts{.overlap = 1}));
}

}  // namespace
}  // namespace geoarc::test
