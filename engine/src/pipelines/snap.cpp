// In each round, a vertex that outranks all its undecided neighbours stays, and they move onto it (Luby's
// algorithm for a maximal independent set).
#include <bit>
#include <cmath>
#include <numbers>

#include "engine/src/pipelines/points.h"
#include "engine/src/snap_job.h"
#include "kernels/snap/neighbours.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

Vicinity vicinity_of(const LonLat* vertices, const Vec3<double>* vectors, AngleUnit unit,
                     const SnapOptions& options) {
  constexpr double kError = 0x1p-48;  // Covers the rounding of the vectors, of the chord and of the sine.
  const double chord = 2 * std::sin(std::min(options.distance_m / options.radius_m, std::numbers::pi) / 2);
  return {vertices,
          vectors,
          unit,
          options.distance_m,
          options.radius_m,
          std::max(chord - kError, 0.0),
          chord + kError,
          1 / (8 * (chord + kError))};
}

// Also fills in the vectors.
Buffer<SnapSpot> spots_of(Executor& exec, const Vicinity& vicinity, Vec3<double>* vectors,
                          std::size_t count) {
  auto buffer = exec.allocate<SnapSpot>(count);
  SnapSpot* const spots = buffer.data();
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        const Vec3<Lanes> at = rounded(unit_vector(gather_positions<Lanes>(
            [&](int i) { return vicinity.vertices + group.item(i); }, vicinity.unit)));
        for (int i = 0; i < group.count; ++i) {
          vectors[group.item(i)] = lane(at, i);
          spots[group.item(i)] = vicinity.spot(lane(at, i), static_cast<VertexIndex>(group.item(i)));
        }
      },
      kHeavyGrain);
  return buffer;
}

struct Table {
  Buffer<SnapSpot> spots;
  Buffer<std::uint32_t> bucket_starts;
  SpotTable view;
};

// A bucket's spots are shuffled. In a crowd of n, the k-th by rank then meets its better in n / k steps.
Table table_of(Executor& exec, const Buffer<SnapSpot>& unsorted) {
  constexpr int kShuffleBits = 16;
  const std::size_t count = unsorted.size();
  const int bucket_bits = static_cast<int>(std::bit_width(count));
  const auto sorted = exec.allocate<SnapSpot>(count);
  const auto bucket_starts = filled<std::uint32_t>(exec, std::size_t{1} << bucket_bits, kNoVertex);
  SnapSpot* const spots = sorted.data();
  std::uint32_t* const starts = bucket_starts.data();
  const SpotTable view{spots, starts, static_cast<std::uint32_t>(count), 32 - bucket_bits};
  exec.sort(
      std::span(&unsorted, 1),
      GEOARC_LAMBDA(const SnapSpot& spot) {
        const std::uint64_t bucket = view.bucket_of(spot.cube);
        return SortKey{bucket << kShuffleBits | scrambled(spot.vertex) >> (32 - kShuffleBits), 0};
      },
      {.major = bucket_bits + kShuffleBits, .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const SnapSpot& spot) { spots[rank] = spot; });
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        const std::uint32_t bucket = view.bucket_of(spots[i].cube);
        if (i == 0 || view.bucket_of(spots[i - 1].cube) != bucket)
          starts[bucket] = static_cast<std::uint32_t>(i);
      });
  return {sorted, bucket_starts, view};
}

// Passes on the vertices that stay and have neighbours, and those that are outranked.
struct Elect {
  Vicinity vicinity;
  SpotTable undecided;
  std::uint64_t round;

  // The least wins. By input order alone, a chain would take a round for each link.
  GEOARC_INLINE std::uint64_t rank_of(VertexIndex vertex) const {
    return round == 0 ? vertex : std::uint64_t{scrambled(round << 32 | vertex)} << 32 | vertex;
  }

  GEOARC_INLINE void operator()(std::size_t i, const Sink<SnapSpot>& staying,
                                const Sink<SnapSpot>& outranked) const {
    const SnapSpot spot = undecided.spots[i];
    const std::uint64_t rank = rank_of(spot.vertex);
    bool has_neighbour = false;
    const bool is_outranked = undecided.any_near(vicinity, spot, [&](const SnapSpot& other) {
      const bool is_better = rank_of(other.vertex) < rank;
      if (other.vertex == spot.vertex || (has_neighbour && !is_better)) return false;
      if (!vicinity.are_neighbours(spot, other)) return false;
      has_neighbour = true;
      return is_better;
    });
    if (is_outranked) {
      outranked.push(spot);
    } else if (has_neighbour) {
      staying.push(spot);
    }
  }
};

struct Move {
  VertexIndex vertex, onto;
};

struct Follow {
  Vicinity vicinity;
  SpotTable staying;
  const SnapSpot* outranked;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Move>& moves,
                                const Sink<SnapSpot>& undecided) const {
    const SnapSpot spot = outranked[i];
    VertexIndex first = kNoVertex;
    staying.any_near(vicinity, spot, [&](const SnapSpot& other) {
      if (other.vertex < first && vicinity.are_neighbours(spot, other)) first = other.vertex;
      return false;
    });
    if (first == kNoVertex) {
      undecided.push(spot);
    } else if (!same_point(position(vicinity.vertices[spot.vertex], vicinity.unit),
                           position(vicinity.vertices[first], vicinity.unit))) {
      moves.push({spot.vertex, first});
    }
  }
};

// The same place as `onto`, written as near to `from` as is exact: a ring that is cut along 180 or along a
// pole must keep its shape on a flat map, which decides what it encloses.
GEOARC_INLINE LonLat as_written_near(const LonLat& onto, const LonLat& from, AngleUnit unit) {
  if (unit != AngleUnit::kDegrees) return onto;
  if (abs(onto.lat) >= 90) return {from.lon, onto.lat};
  const Dd<double> turned = two_sum(onto.lon, 360 * round_even((from.lon - onto.lon) / 360));
  return {turned.lo == 0 && abs(turned.hi) <= 720 ? turned.hi : onto.lon, onto.lat};
}

// Returns the spots that are still undecided.
Buffer<SnapSpot> run_round(Executor& exec, const Vicinity& vicinity, Buffer<SnapSpot> spots,
                           std::uint64_t round, Queue<Move>& moves) {
  Queue<SnapSpot> staying;
  Queue<SnapSpot> outranked;
  {
    const Table undecided = table_of(exec, std::exchange(spots, {}));
    staying.make_room(exec, undecided.spots.size() / 2);
    outranked.make_room(exec, undecided.spots.size());
    exec.emit(undecided.spots.size(), Elect{vicinity, undecided.view, round}, staying, outranked);
  }
  if (outranked.size == 0) return {};
  const Table stayers = table_of(exec, staying.take());
  Queue<SnapSpot> undecided;
  undecided.make_room(exec, outranked.size);
  moves.make_room(exec, outranked.size);
  exec.emit(outranked.size, Follow{vicinity, stayers.view, outranked.data()}, moves, undecided);
  return undecided.take();
}

std::size_t snap_in_place(Executor& exec, const Buffer<LonLat>& all, AngleUnit unit,
                          const SnapOptions& options) {
  LonLat* const vertices = all.data();
  const auto vectors = exec.allocate<Vec3<double>>(all.size());
  const Vicinity vicinity = vicinity_of(vertices, vectors.data(), unit, options);
  Queue<Move> all_moves;
  Buffer<SnapSpot> undecided = spots_of(exec, vicinity, vectors.data(), all.size());
  for (std::uint64_t round = 0; !undecided.empty(); ++round) {
    undecided = run_round(exec, vicinity, std::exchange(undecided, {}), round, all_moves);
  }
  const Move* const moves = all_moves.data();
  exec.for_each(
      all_moves.size, GEOARC_LAMBDA(std::size_t i) {
        vertices[moves[i].vertex] = as_written_near(vertices[moves[i].onto], vertices[moves[i].vertex], unit);
      });
  return all_moves.size;
}

void copy_checked(Executor& exec, const Points& points, int input, LonLat* to) {
  if (points.size() == 0) return;
  const PointLayer layer(exec, points, input);
  layer.check(exec);
  exec.copy(layer.view().coordinates, points.size(), to);
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Snapped run_snap(Exec& exec, const Points& a, const Points& b, const SnapOptions& options) {
  if (a.size() + b.size() == 0) return {};
  const Buffer<LonLat> all = exec.template allocate<LonLat>(a.size() + b.size());
  copy_checked(exec, a, 0, all.data());
  copy_checked(exec, b, 1, all.data() + a.size());
  const std::size_t moved = snap_in_place(exec, all, a.size() != 0 ? a.unit : b.unit, options);
  const Column<LonLat> result = exec.download(all);
  exec.end_stage("move vertices");
  return {slice(result, 0, a.size()), slice(result, a.size(), b.size()), moved};
}

template Snapped run_snap(Executor&, const Points&, const Points&, const SnapOptions&);

}  // namespace geoarc
