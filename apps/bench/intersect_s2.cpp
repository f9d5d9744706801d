#include <omp.h>
#include <s2/mutable_s2shape_index.h>
#include <s2/s2crossing_edge_query.h>
#include <s2/s2edge_crossings.h>
#include <s2/s2latlng.h>
#include <s2/s2lax_polyline_shape.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "intersect.h"

namespace geoarc::bench {
namespace {

std::vector<S2Point> to_points(const Lines& lines, int threads) {
  std::vector<S2Point> points(lines.vertices.size());
#pragma omp parallel for num_threads(threads) if (points.size() > 1000)
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = S2LatLng::FromDegrees(lines.vertices[i].lat, lines.vertices[i].lon).ToPoint();
  }
  return points;
}

// Calls visit(first, last) with the vertices of each line's arcs that start in [begin, end).
template <class Visit>
void for_each_stretch(const Lines& lines, std::int64_t begin, std::int64_t end, Visit visit) {
  const auto& offsets = lines.part_offsets;
  for (auto part = std::ranges::upper_bound(offsets, begin) - 1; *part < end; ++part) {
    const std::int64_t first = std::max(part[0], begin);
    const std::int64_t last = std::min(part[1] - 1, end);
    if (first < last) visit(first, last);
  }
}

// An index of the arcs that start before `end`, and after the previous share's.
struct Share {
  MutableS2ShapeIndex index;
  std::vector<std::int64_t> shape_starts;
  std::int64_t end = 0;
};

struct Indexed {
  Indexed(const Lines& lines, int threads, int share_count)
      : points(to_points(lines, threads)), shares(share_count) {
#pragma omp parallel for num_threads(threads) if (share_count > 1)
    for (int i = 0; i < share_count; ++i) {
      Share& share = shares[i];
      share.end = std::ssize(points) * (i + 1) / share_count;
      for_each_stretch(lines, std::ssize(points) * i / share_count, share.end,
                       [&](std::int64_t first, std::int64_t last) {
                         share.shape_starts.push_back(first);
                         share.index.Add(std::make_unique<S2LaxPolylineShape>(
                             std::vector(points.begin() + first, points.begin() + last + 1)));
                       });
      share.index.ForceBuild();
    }
  }

  std::vector<S2Point> points;
  std::vector<Share> shares;
};

// One thread's crossings.
struct Found {
  std::vector<VertexIndex> probe_vertex, indexed_vertex;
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
        found.probe_vertex.push_back(static_cast<VertexIndex>(vertex));
        found.indexed_vertex.push_back(static_cast<VertexIndex>(other));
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
