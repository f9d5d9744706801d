// Small versions of skewed inputs. Tiny batches lower the thresholds, so that these take the paths of large
// ones.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "engine/intersect_checks.h"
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

bool had_stage(const Engine& engine, const char* name) {
  const CallReport report = engine.last_call();
  return std::ranges::find(report.stages, name, &StageTime::name) != report.stages.end();
}

// The lines of `models` in a random order, `count` times in all, some backwards and some in one feature.
Layer copies_of(Random& random, const Layer& models, int count) {
  Layer layer;
  for (int copy = 0; copy < count; ++copy) {
    const int model = random.integer(0, static_cast<int>(models.part_offsets.size()) - 2);
    std::vector<LonLat> part(models.vertices.begin() + models.part_offsets[model],
                             models.vertices.begin() + models.part_offsets[model + 1]);
    if (random.chance(0.25)) std::ranges::reverse(part);
    if (copy != 0 && random.chance(0.4)) {
      layer.add_part(part);
    } else {
      layer.add_feature(part);
    }
  }
  return layer;
}

std::vector<Problem> copied_problems() {
  // A ring with a spike, and a line that shares some of it and crosses both it and itself.
  const Layer models("0 0, 2 0, 2 2, 3 3, 2 2, 0 2, 0 0; -1 1, 1 0, 2 0, 2 1, 2 1, -1 2, 1 -1");
  Random random(1);
  std::vector<Problem> problems;
  problems.emplace_back(Inputs{"copies alone", copies_of(random, models, 20)});
  problems.emplace_back(
      Inputs{"copies of both", copies_of(random, models, 14), copies_of(random, models, 15)});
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
      EXPECT_TRUE(had_stage(tiny, "find copies"));
      EXPECT_GT(repeated.size(), 0);
      Engine plain = reference_engine();
      EXPECT_EQ(first_different_column(repeated, problem.intersect(plain, options)), "");
    }
  }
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
  const Layer paths("0 0, 1 1, 2 0; 0 2, 1 1, 2 0, 3 0; 1 1; 1 1, 2 0, 2 2, 1 1; 1 0, 1 2; 2 0, 1 1, 2 0");
  Layer layer;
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
    Layer hub;
    for (int spoke = 0; spoke < spokes; ++spoke)
      hub.add_feature({{0, 0}, {std::sin(spoke), 1 + spoke % 7 * 1.0}});
    const Contacts got = intersect(engine(), Layer("-1 0, 0 0, 1 0").lines(), hub.lines());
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
  const Layer ferry("0 0.01, 9 0.01");
  Layer all = ferry;
  Layer boats;
  for (const double berth : {2, 6}) {
    std::vector<LonLat> fixes;
    for (int fix = 0; fix < 4000; ++fix)
      fixes.push_back({berth + random.integer(0, 1) / 64.0, random.integer(0, 1) / 64.0});
    all.add_feature(fixes);
    boats.add_feature(fixes);
  }
  EngineOptions options = GetParam().options;
  options.timing = true;
  options.memory_bytes = 0;
  if (options.batch_size == 0) options.batch_size = 1024;  // In one large batch, the GPU is done too soon.
  Engine timed(options);
  const ContactCounts counts = count_contacts(timed, all.lines(), {.pairs = Pairs::kBetween});
  EXPECT_TRUE(had_stage(timed, "find sole features"));
  EXPECT_GT(counts.cross, 3000);
  EXPECT_EQ(counts, count_contacts(timed, ferry.lines(), boats.lines()));
}

// Lines that share a lane and no ends, whose lengths come from one table.
Problem lane_problem() {
  Layer layer;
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
      Inputs{"spikes", Layer("11 0, 8 0, 11 0; 11 0, 8 0, 11 0, 8 0, 11 0")},
      Inputs{"triangles", Layer("0 0, 1 0, 1 1, 0 0"), Layer("0 0, 1 1, 1 0, 0 0, 1 1, 1 0, 0 0")}};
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
  Layer layer;
  layer.add_feature(line);
  const Inputs inputs{"one lane", layer, layer};
  const Contacts together = inputs.intersect(engine(), {.max_dt = 50, .a_times = slow, .b_times = fast});
  EXPECT_EQ(together.size(), 1);
  EXPECT_EQ(first_different_column(together, inputs.intersect(engine())), "");
  EXPECT_EQ(inputs.intersect(engine(), {.max_dt = 5000, .a_times = slow, .b_times = fast_and_late}).size(),
            0);
}

TEST_P(EveryBackEnd, IntersectTimesOverlapFromEndOfStay) {
  const Inputs inputs{"stay", Layer("9 0, 0 0"), Layer("0 0, 9 0, 9 0, 9 5")};
  const std::vector<double> a_times{100, 101};
  const std::vector<double> b_times{0, 1, 100, 101};
  EXPECT_EQ(inputs.count(engine(), {.max_dt = 1, .a_times = a_times, .b_times = b_times}),
            (ContactCounts{.overlap = 1}));
}

}  // namespace
}  // namespace geoarc::test
