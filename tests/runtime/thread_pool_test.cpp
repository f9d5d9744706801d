// Plain memory passes between threads here, so that ThreadSanitizer sees any hand-over that lacks an order.
#include "kernels/executor/thread_pool.h"

#include <gtest/gtest.h>

#include <future>
#include <latch>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "kernels/executor/cpu_threads.h"

namespace geoarc::test {
namespace {

constexpr int kThreads = 4;
constexpr int kRounds = 200;

void count_in_rounds() {
  std::vector<int> counts(50);
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::size_t> jobs_of_thread(kThreads);
    run_jobs(kThreads, counts.size(), [&](std::size_t index, int thread) {
      ++counts[index];
      ++jobs_of_thread.at(thread);
      std::this_thread::yield();
    });
    ASSERT_EQ(std::reduce(jobs_of_thread.begin(), jobs_of_thread.end()), counts.size());
  }
  EXPECT_EQ(counts, std::vector(counts.size(), kRounds));
}

TEST(ThreadPool, EachHelperHasItsOwnNumberAndIsWaitedFor) {
  std::vector<int> visits(kThreads);
  for (int round = 0; round < kRounds; ++round) {
    std::latch all_came(kThreads);
    work_with_helpers(kThreads, [&](int thread) {
      all_came.arrive_and_wait();
      ++visits.at(thread);
    });
  }
  EXPECT_EQ(visits, std::vector(kThreads, kRounds));
}

TEST(ThreadPool, SeveralCallersEachGetEveryJobDoneOnce) {
  std::future<void> other = std::async(std::launch::async, count_in_rounds);
  count_in_rounds();
  other.get();
}

TEST(ThreadPool, JobsNest) {
  std::vector<int> cells(400);
  run_jobs(kThreads, 20, [&](std::size_t row, int) {
    run_jobs(kThreads, 20, [&](std::size_t column, int) { ++cells[20 * row + column]; });
  });
  EXPECT_EQ(cells, std::vector(400, 1));
}

TEST(ThreadPool, AnExceptionReachesTheCaller) {
  const auto fail = [](std::size_t index, int) {
    std::this_thread::yield();
    if (index % 7 == 6) throw std::domain_error("seventh");
  };
  for (int round = 0; round < kRounds; ++round) EXPECT_THROW(run_jobs(kThreads, 50, fail), std::domain_error);
}

// Each task writes its node's depth from its parent's, and starts the tasks of its two children.
void fill_depths(std::vector<int>& depths, std::size_t node, TaskGroup& group, int thread) {
  depths[node] = depths[node / 2] + 1;
  for (std::size_t child = 2 * node; child < std::min(2 * node + 2, depths.size()); ++child)
    group.spawn([&depths, child](TaskGroup& same, int own) { fill_depths(depths, child, same, own); },
                thread);
}

TEST(ThreadPool, TasksStartTasks) {
  for (int round = 0; round < kRounds / 10; ++round) {
    std::vector<int> depths(1024);
    TaskGroup::run(kThreads, [&](TaskGroup& group, int thread) { fill_depths(depths, 1, group, thread); });
    EXPECT_EQ(std::vector(depths.begin() + 512, depths.end()), std::vector(512, 10));
  }
}

}  // namespace
}  // namespace geoarc::test
