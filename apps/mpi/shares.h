// Cutting a job into the shares that ranks are dealt.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "geoarc/stream.h"

namespace geoarc::mpi {

// A guess at the work before each of `count` things, which ascends from 0 and is also asked for `count`.
using WeightBefore = std::function<std::int64_t(std::int64_t)>;

struct Schedule {
  std::vector<FeatureRange> shares;  // At least one. Together they cover the things, in order.
  bool is_in_turn = false;           // Or else each goes to the next rank that is free.
};

// The shares shrink towards the end, so that the ranks finish together.
Schedule cut_shares(std::int64_t count, int ranks, const WeightBefore& weight_before);

// One for each thing.
Schedule shares_in_turn(std::int64_t count);

}  // namespace geoarc::mpi
