// The pipelines behind arc.h and batch.h. Each back end instantiates them for its executor.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "kernels/sphere/queries.h"

namespace geoarc {

template <int kPoints>
struct Refusal {
  std::size_t index;
  std::array<LonLat, kPoints> points;
};

template <class Exec, class Query>
struct QueryRunner {
  using Answer = typename Query::Answer;
  using Element = std::array<LonLat, Query::kPoints>;
  using Inputs = std::array<View<const LonLat>, Query::kPoints>;

  // On the calling thread, with the back end's instructions. Nothing if the points are refused.
  static std::optional<Answer> one(const Query& query, const Element& points);

  static std::optional<Refusal<Query::kPoints>> all(Exec& exec, const Query& query, const Inputs& inputs,
                                                    View<Answer> out);
};

}  // namespace geoarc
