#include <s2/s2closest_edge_query.h>
#include <s2/s2latlng.h>

#include <deque>
#include <memory>
#include <numeric>

#include "nearest.h"
#include "peers/s2_index.h"

namespace geoarc::bench {
namespace {

struct Found {
  std::vector<double> distance_m;
  std::vector<S2LatLng> foot;
};

// In the order of S2's cells, which keeps its index in cache.
std::vector<std::pair<S2CellId, std::size_t>> cell_order(const std::vector<S2Point>& points) {
  std::vector<std::pair<S2CellId, std::size_t>> order;
  order.reserve(points.size());
  for (const S2Point& point : points) order.emplace_back(S2CellId(point), order.size());
  std::sort(order.begin(), order.end());
  return order;
}

Found query(const Trial& trial, const Indexed& indexed) {
  constexpr std::size_t kChunk = 128;
  const std::vector<S2Point> points = to_points(trial.inputs[0], trial.threads);
  const auto order = cell_order(points);
  Found found{std::vector<double>(points.size()), std::vector<S2LatLng>(points.size())};
#pragma omp parallel num_threads(trial.threads) if (points.size() > kChunk)
  {
    std::deque<S2ClosestEdgeQuery> queries;
    for (const Share& share : indexed.shares) queries.emplace_back(&share.index);
#pragma omp for schedule(dynamic, kChunk)
    for (const auto& [cell, i] : order) {
      if (trial.out_of_time()) continue;
      S2ClosestEdgeQuery::PointTarget target(points[i]);
      S1ChordAngle best = S1ChordAngle::Infinity();
      for (S2ClosestEdgeQuery& query : queries) {
        query.mutable_options()->set_include_interiors(false);
        query.mutable_options()->set_max_distance(best);
        const S2ClosestEdgeQuery::Result result = query.FindClosestEdge(&target);
        if (result.is_empty()) continue;
        best = result.distance();
        found.foot[i] = S2LatLng(query.Project(points[i], result));
      }
      found.distance_m[i] = best.radians() * kEarthRadiusM;
    }
  }
  return found;
}

}  // namespace

Outcome nearest_with_s2(Trial& trial, S2Index kind) {
  const auto build = [&] {
    return std::make_shared<Indexed>(trial.inputs[1], trial.threads,
                                     kind == S2Index::kSplit ? trial.threads : 1);
  };
  const std::shared_ptr<Indexed> prebuilt = kind == S2Index::kPrebuilt ? build() : nullptr;
  const auto result = trial.time([&] {
    const std::shared_ptr<Indexed> index = prebuilt ? prebuilt : build();
    return std::pair(query(trial, *index), index);
  });
  const std::vector<double>& distance_m = result.first.distance_m;
  return {distance_m.size(), {}, std::accumulate(distance_m.begin(), distance_m.end(), 0.0)};
}

}  // namespace geoarc::bench
