// The rule for threads that docs/library.md states.
#include <algorithm>
#include <future>
#include <stdexcept>

#include "geoarc/error.h"
#include "geoarc/intersect.h"
#include "geoarc/length.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

constexpr int kThreads = 4;

TestLayer walks(std::uint64_t seed) {
  Random random(seed);
  TestLayer layer;
  add_walks(random, {.lines = 60, .arcs_each = 200, .spread_rad = 0.02}, layer);
  return layer;
}

// Calls work(thread) on all threads at once, several times over.
template <class Work>
void on_several_threads(const Work& work) {
  std::vector<std::future<void>> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.push_back(std::async(std::launch::async, [&work, thread] {
      for (int round = 0; round < 3; ++round) work(thread);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

void expect_own_answers(Engine& engine, int thread, const Operand& shared) {
  const TestLayer own = walks(thread + 2);
  Engine reference = reference_engine();
  const Contacts want = intersect(reference, own.lines(), shared.lines());
  const Contacts got = intersect(engine, own.lines(), shared);
  EXPECT_EQ(total_length(engine, own.lines()).value(), total_length(reference, own.lines()).value());
  EXPECT_THROW(length(engine, TestLayer("0 0, 0 91").lines()), CoordinateError);
  EXPECT_GT(want.size(), 0U);
  EXPECT_TRUE(std::ranges::equal(got.lon, want.lon) && std::ranges::equal(got.b_vertex, want.b_vertex));
}

TEST_P(EveryBackEnd, ThreadsShareAnEngineAndItsIndex) {
  const TestLayer shared = walks(1);
  const Index index(engine(), shared.lines());
  on_several_threads([&](int thread) { expect_own_answers(engine(), thread, index); });
}

TEST_P(EveryBackEnd, AllocatesForOneThreadWhileAnotherIsHeldToItsMemory) {
  constexpr std::size_t kMemory = std::size_t{4} << 20;
  Random random(1);
  TestLayer endless;
  add_walks(random, {.lines = 20'000, .arcs_each = 3, .step_rad = 0.1}, endless);
  EngineOptions options = GetParam().options;
  options.memory_bytes = kMemory;
  std::optional<Engine> engine;
  std::size_t allocated = 0;
  options.progress = [&](double) {
    allocated =
        std::async(std::launch::async, [&] { return engine->allocate<char>(2 * kMemory); }).get().size();
    throw std::domain_error("enough");
  };
  EXPECT_THROW(count_contacts(engine.emplace(options), endless.lines()), std::domain_error);
  EXPECT_EQ(allocated, 2 * kMemory);
}

TEST_P(EveryBackEnd, ThreadsWithTheirOwnEnginesShareInputs) {
  const TestLayer shared = walks(1);
  on_several_threads([&](int thread) {
    Engine own(GetParam().options);
    expect_own_answers(own, thread, shared.lines());
  });
}

}  // namespace
}  // namespace geoarc::test
