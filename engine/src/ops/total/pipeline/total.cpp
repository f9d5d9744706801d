#include <bit>

#include "engine/src/ops/total/jobs.h"
#include "kernels/executor/executor.h"
#include "kernels/math/exact_sum.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// An ExactSum's limit between merges is four times this.
constexpr std::size_t kMostValues = std::size_t{1} << 30;

// A CPU thread reads consecutive values. On the GPU, the threads of a team read them side by side.
constexpr bool kIsGpu = Executor::kRunOfItems == 1;
constexpr std::size_t kTeam = kIsGpu ? 128 : 1;
// The GPU's threads share these sums through atomics: more would cost more to download than they save.
constexpr std::size_t kSharedSums = 64;
constexpr std::size_t kMostTeams = 512;
constexpr std::size_t kLeastValuesPerTeam = kIsGpu ? 64 * kTeam : 1 << 15;

struct AddValues {
  const double* values;
  std::size_t count, values_per_team;
  ExactSum* sums;
  std::size_t sum_count;

  GEOARC_INLINE void operator()(std::size_t member) const {
    const std::size_t team = member / kTeam;
    const std::size_t end = min(count, (team + 1) * values_per_team);
    // A warp's threads go to different sums, since atomics on one address take turns.
    ExactSum& sum = sums[member % sum_count];
    ShortSum<Lanes> running;
    constexpr int kAhead = kIsGpu ? 8 : 4;  // Loads in flight, which hide the memory's latency.
    constexpr std::size_t kStep = kTeam * kLanes;
    std::size_t at = team * values_per_team + member % kTeam * kLanes;
    for (; at + (kAhead - 1) * kStep + kLanes <= end; at += kAhead * kStep) {
      Lanes next[kAhead];
      GEOARC_UNROLL for (int k = 0; k < kAhead; ++k) {
        next[k] = from_lanes<Lanes>([&](int i) { return values[at + k * kStep + i]; });
      }
      GEOARC_UNROLL for (int k = 0; k < kAhead; ++k) add_lanes(running.add(next[k]), sum);
    }
    for (; at < end; at += kStep) {
      add_lanes(running.add(from_lanes<Lanes>([&](int i) { return at + i < end ? values[at + i] : 0.0; })),
                sum);
    }
    GEOARC_UNROLL for (int k = 0; k < 3; ++k) add_lanes(running.parts[k], sum);
  }

  static GEOARC_INLINE void add_lanes(const Lanes& rest, ExactSum& sum) {
    for (unsigned lanes = bits(rest != 0.0); lanes != 0; lanes &= lanes - 1) {
      if constexpr (kIsGpu) {
        sum.add_atomically(lane(rest, lowest_bit(lanes)));
      } else {
        sum.add(lane(rest, lowest_bit(lanes)));
      }
    }
  }
};

// Its carries are left to the next merge.
ExactSum sum_of(Executor& exec, const Buffer<const double>& values) {
  const std::size_t teams = min(ceil_div(values.size(), kLeastValuesPerTeam), std::size_t{kMostTeams});
  const std::size_t values_per_team = ceil_div(ceil_div(values.size(), teams), 128) * 128;
  const std::size_t sum_count = kIsGpu ? kSharedSums : teams;
  const Buffer<std::int64_t> words = filled<std::int64_t>(exec, sum_count * ExactSum::kWords, 0);
  const Buffer<ExactSum> sums(words.block(), sum_count);
  exec.for_each(teams * kTeam,
                AddValues{values.data(), values.size(), values_per_team, sums.data(), sum_count}, 1);
  ExactSum whole{};
  for (const ExactSum& sum : exec.download(sums)) {
    for (int word = 0; word < ExactSum::kWords; ++word) whole.words[word] += sum.words[word];
  }
  return whole;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Total run_total(Exec& exec, View<const double> values) {
  ExactSum whole{};
  for (std::size_t first = 0; first < values.size(); first += kMostValues) {
    const auto some = values.subspan(first, std::min(kMostValues, values.size() - first));
    whole.merge(sum_of(exec, exec.input(View<const double>(some, values.memory))));
  }
  exec.end_stage("sum");
  return std::bit_cast<Total>(whole);
}

template Total run_total(Executor&, View<const double>);

}  // namespace geoarc
