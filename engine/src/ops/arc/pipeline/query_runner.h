// Runs any query of kernels/sphere/queries.h, for one element or for arrays.
#pragma once

#include "engine/src/ops/arc/queries.h"

#include "engine/src/runtime/pipeline/first_index.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Bounds the device memory that copies of host arrays take, to under 1 GiB.
inline constexpr std::size_t kMostStaged = std::size_t{1} << 23;

template <class Query>
struct AskGroup {
  Query query;
  const LonLat* inputs[Query::kPoints];
  std::size_t count;
  typename Query::Answer* out;

  GEOARC_INLINE std::uint64_t operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const auto address_of = [&](int k, int i) { return inputs[k] + group.item(i); };
    const unsigned refused = ask<Lanes>(query, address_of, group.count, out + group.first);
    return refused == 0 ? std::uint64_t{kNoIndex} : group.item(lowest_bit(refused));
  }
};

}  // namespace GEOARC_TARGET

template <class Exec, class Query>
auto QueryRunner<Exec, Query>::one(const Query& query, const Element& points) -> std::optional<Answer> {
  Answer result{};
  if (!ask_one(query, points.data(), result)) return std::nullopt;
  return result;
}

template <class Exec, class Query>
auto QueryRunner<Exec, Query>::all(Exec& exec, const Query& query, const Inputs& inputs, View<Answer> out)
    -> std::optional<Refusal<Query::kPoints>> {
  const bool staged = Exec::kDevice == Device::kGpu && out.memory == Memory::kHost;
  for (std::size_t first = 0; first < out.size(); first += kMostStaged) {
    const std::size_t count = std::min(kMostStaged, out.size() - first);
    const Buffer<Answer> answers =
        staged ? exec.template allocate<Answer>(count) : borrow(out.subspan(first, count));
    AskGroup<Query> kernel{query, {}, count, answers.data()};
    std::array<Buffer<const LonLat>, Query::kPoints> points;
    for (int k = 0; k < Query::kPoints; ++k) {
      points[k] = exec.input(inputs[k].subspan(first, count));
      kernel.inputs[k] = points[k].data();
    }
    const std::uint64_t refused = first_index(exec, lane_groups(count), kernel, 4 * kHeavyGrain);
    if (refused != kNoIndex) {
      Refusal<Query::kPoints> refusal{first + refused, {}};
      for (int k = 0; k < Query::kPoints; ++k)
        refusal.points[k] = exec.download(slice(points[k], refused, 1))[0];
      return refusal;
    }
    if (staged) exec.copy(answers.data(), count, out.data() + first);
  }
  if (staged) exec.wait();
  exec.end_stage("answer");
  return std::nullopt;
}

}  // namespace geoarc
