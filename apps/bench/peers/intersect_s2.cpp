#include <omp.h>
#include <s2/s2crossing_edge_query.h>
#include <s2/s2edge_crossings.h>
#include <s2/s2latlng.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "intersect.h"
#include "peers/s2_index.h"

namespace geoarc::bench {
namespace {

// One thread's crossings.
struct Found {
  std::vector<std::int64_t> probe_vertex, indexed_vertex;
  std::vector<S2LatLng> position;
};

class Prober {
 public:
  Prober(const Indexed& indexed, const std::vector<S2Point>& probes)
      : shares_(indexed.shares), probes_(probes), one_input_(&probes == &indexed.points) {
    for (const Share& share : shares_) queries_.emplace_back(&share.index);
  }

  void probe(std::int64_t vertex) {
    const S2Point& from = probes_[vertex];
    const S2Point& to = probes_[vertex + 1];
    for (std::size_t i = 0; i < shares_.size(); ++i) {
      if (one_input_ && shares_[i].end <= vertex) continue;
      queries_[i].GetCrossingEdges(from, to, s2shapeutil::CrossingType::INTERIOR, &edges_);
      for (const s2shapeutil::ShapeEdge& edge : edges_) {
        const std::int64_t other = shares_[i].shape_starts[edge.id().shape_id] + edge.id().edge_id;
        if (one_input_ && other < vertex) continue;
        found.probe_vertex.push_back(static_cast<std::int64_t>(vertex));
        found.indexed_vertex.push_back(static_cast<std::int64_t>(other));
        found.position.emplace_back(S2::GetIntersection(from, to, edge.v0(), edge.v1()));
      }
    }
  }

  Found found;

 private:
  const std::vector<Share>& shares_;
  const std::vector<S2Point>& probes_;
  bool one_input_;
  std::deque<S2CrossingEdgeQuery> queries_;
  std::vector<s2shapeutil::ShapeEdge> edges_;
};

std::vector<Found> query(const Trial& trial, const Indexed& indexed, const Lines& lines) {
  constexpr std::int64_t kChunk = 128;
  const bool one_input = trial.inputs.size() == 1;
  const std::vector<S2Point> own_points =
      one_input ? std::vector<S2Point>() : to_points(lines, trial.threads);
  const std::int64_t size = std::ssize(lines.vertices);
  std::vector<Found> found(trial.threads);
#pragma omp parallel num_threads(trial.threads) if (size > kChunk)
  {
    Prober prober(indexed, one_input ? indexed.points : own_points);
#pragma omp for schedule(dynamic)
    for (std::int64_t begin = 0; begin < size; begin += kChunk) {
      if (trial.out_of_time()) continue;
      for_each_stretch(lines, begin, std::min(begin + kChunk, size),
                       [&](std::int64_t first, std::int64_t last) {
                         for (std::int64_t vertex = first; vertex < last; ++vertex) prober.probe(vertex);
                       });
    }
    found[omp_get_thread_num()] = std::move(prober.found);
  }
  return found;
}

}  // namespace

Outcome intersect_with_s2(Trial& trial, std::size_t indexed, S2Index kind) {
  const auto build = [&] {
    return std::make_shared<Indexed>(trial.inputs[indexed], trial.threads,
                                     kind == S2Index::kSplit ? trial.threads : 1);
  };
  const std::shared_ptr<Indexed> prebuilt = kind == S2Index::kPrebuilt ? build() : nullptr;
  // The index is part of the result, so that S2 is not charged for freeing it.
  const auto result = trial.time([&] {
    const std::shared_ptr<Indexed> index = prebuilt ? prebuilt : build();
    return std::pair(query(trial, *index, trial.inputs[trial.inputs.size() - 1 - indexed]), index);
  });
  const bool probes_are_a = indexed + 1 == trial.inputs.size();
  Outcome outcome;
  for (const Found& found : result.first) {
    outcome.rows += found.position.size();
    outcome.comparable += probes_are_a
                              ? count_clear_crossings(trial, found.probe_vertex, found.indexed_vertex)
                              : count_clear_crossings(trial, found.indexed_vertex, found.probe_vertex);
  }
  return outcome;
}

}  // namespace geoarc::bench
