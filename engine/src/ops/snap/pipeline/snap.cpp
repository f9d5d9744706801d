// In each round, a vertex that outranks all its undecided neighbours stays, and they move onto it (Luby's
// algorithm for a maximal independent set).
#include <bit>
#include <cmath>
#include <numbers>

#include "engine/src/ops/snap/jobs.h"
#include "engine/src/runtime/pipeline/loaded_points.h"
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

// What a spot has seen of those around it, as bits.
enum Seen : std::uint8_t { kNeighbour = 1, kBetterNeighbour = 2, kMoreToSee = 4 };

struct SnapCandidate {
  SnapSpot spot;
  unsigned seen;
};

struct Election {
  Vicinity vicinity;
  SpotTable undecided;
  std::uint64_t round;
  std::size_t stride;  // How many places of a bucket one look covers.

  // The least wins. By input order alone, a chain would take a round for each link.
  GEOARC_INLINE std::uint64_t rank_of(VertexIndex vertex) const {
    return round == 0 ? vertex : std::uint64_t{scrambled(round << 32 | vertex)} << 32 | vertex;
  }

  GEOARC_INLINE unsigned look(const SnapSpot& spot, std::size_t nth, unsigned seen) const {
    const std::uint64_t rank = rank_of(spot.vertex);
    const auto scan =
        undecided.scan_near(vicinity, spot, nth * stride, (nth + 1) * stride, [&](const SnapSpot& other) {
          const bool is_better = rank_of(other.vertex) < rank;
          if (other.vertex == spot.vertex || (seen != 0 && !is_better)) return false;
          if (!vicinity.are_neighbours(spot, other)) return false;
          seen = is_better ? kBetterNeighbour : kNeighbour;
          return is_better;
        });
    return scan == SpotTable::Scan::kCutShort ? seen | kMoreToSee : seen;
  }
};

// Passes on the vertices that stay and have neighbours, those that are outranked, and those that must look
// on.
GEOARC_INLINE void pass_on(const SnapSpot& spot, unsigned seen, const Sink<SnapSpot>& staying,
                           const Sink<SnapSpot>& outranked, const Sink<SnapCandidate>& open) {
  if ((seen & kBetterNeighbour) != 0) {
    outranked.push(spot);
  } else if ((seen & kMoreToSee) != 0) {
    open.push({spot, seen & kNeighbour});
  } else if (seen != 0) {
    staying.push(spot);
  }
}

struct FirstLook : Election {
  GEOARC_INLINE void operator()(std::size_t i, const Sink<SnapSpot>& staying, const Sink<SnapSpot>& outranked,
                                const Sink<SnapCandidate>& open) const {
    pass_on(undecided.spots[i], look(undecided.spots[i], 0, 0), staying, outranked, open);
  }
  GEOARC_INLINE void look_ahead(std::size_t i) const {
    undecided.look_ahead(vicinity, undecided.spots, i, undecided.count);
  }
};

// The best of a crowd must see all of it, which would be too long for one GPU thread. So those that are still
// open take many looks side by side, four times as far in each pass.
void elect(Executor& exec, const Election& election, Queue<SnapSpot>& staying, Queue<SnapSpot>& outranked) {
  Queue<SnapCandidate> open;
  open.make_room(exec, election.undecided.count / election.stride);
  exec.emit(election.undecided.count, FirstLook{election}, staying, outranked, open);
  for (std::size_t done = 1; open.size != 0; done *= 4) {
    const std::size_t looks = 3 * done;
    const Buffer<SnapCandidate> taken = open.take();
    const auto sights = exec.allocate<std::uint8_t>(taken.size() * looks);
    const SnapCandidate* const candidates = taken.data();
    std::uint8_t* const seen = sights.data();
    exec.for_each(
        sights.size(),
        GEOARC_LAMBDA(std::size_t i) {
          const SnapCandidate& candidate = candidates[i / looks];
          seen[i] =
              static_cast<std::uint8_t>(election.look(candidate.spot, done + i % looks, candidate.seen));
        },
        1);
    open.make_room(exec, taken.size());
    exec.emit(
        taken.size(),
        GEOARC_LAMBDA(std::size_t i, const Sink<SnapSpot>& stay, const Sink<SnapSpot>& lose,
                      const Sink<SnapCandidate>& wait) {
          unsigned all = seen[(i + 1) * looks - 1];
          for (std::size_t nth = 0; nth < looks; ++nth) all |= seen[i * looks + nth] & ~kMoreToSee;
          pass_on(candidates[i].spot, all, stay, lose, wait);
        },
        staying, outranked, open);
  }
}

struct Move {
  VertexIndex vertex, onto;
};

struct Follow {
  Vicinity vicinity;
  SpotTable staying;
  const SnapSpot* outranked;
  std::size_t count;

  GEOARC_INLINE void look_ahead(std::size_t i) const {
    staying.look_ahead(vicinity, outranked, i, count);
    prefetch(vicinity.vertices + outranked[min(i + 8, count - 1)].vertex);
  }

  GEOARC_INLINE void operator()(std::size_t i, const Sink<Move>& moves,
                                const Sink<SnapSpot>& undecided) const {
    const SnapSpot spot = outranked[i];
    VertexIndex first = kNoVertex;
    staying.scan_near(vicinity, spot, 0, staying.count, [&](const SnapSpot& other) {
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
Buffer<SnapSpot> run_round(Executor& exec, const Vicinity& vicinity, Table table, std::uint64_t round,
                           Queue<Move>& moves) {
  Queue<SnapSpot> staying;
  Queue<SnapSpot> outranked;
  {
    const Table undecided = std::exchange(table, {});
    staying.make_room(exec, undecided.spots.size() / 2);
    outranked.make_room(exec, undecided.spots.size());
    elect(exec, {vicinity, undecided.view, round, exec.longest_walk()}, staying, outranked);
  }
  if (outranked.size == 0) return {};
  const Table stayers = table_of(exec, staying.take());
  Queue<SnapSpot> undecided;
  undecided.make_room(exec, outranked.size);
  moves.make_room(exec, outranked.size);
  exec.emit(outranked.size, Follow{vicinity, stayers.view, outranked.data(), outranked.size}, moves,
            undecided);
  return undecided.take();
}

bool has_crowd(Executor& exec, const SpotTable& table) {
  constexpr std::size_t kCrowd = 32;
  const auto starts_crowd = GEOARC_LAMBDA(std::size_t i) {
    return std::uint64_t{
        table.bucket_of(table.spots[i].cube) == table.bucket_of(table.spots[i + kCrowd].cube) ? 1U : 0U};
  };
  return exec.reduce(table.count - std::min<std::size_t>(table.count, kCrowd), std::uint64_t{0},
                     starts_crowd) != 0;
}

// Wider cubes spare most looks into those beside them. The vicinity gets them unless some would be crowded.
Table first_table(Executor& exec, Vicinity& vicinity, const Buffer<Vec3<double>>& vectors) {
  constexpr double kWidestWorthTrying = 2e-9;  // A cube's side in radii: 13 mm on Earth.
  if (vicinity.cubes_per_radius * kWidestWorthTrying > 1) {
    Vicinity wide = vicinity;
    wide.cubes_per_radius /= 8;
    Table table = table_of(exec, spots_of(exec, wide, vectors.data(), vectors.size()));
    if (!has_crowd(exec, table.view)) {
      vicinity = wide;
      return table;
    }
  }
  return table_of(exec, spots_of(exec, vicinity, vectors.data(), vectors.size()));
}

std::size_t snap_in_place(Executor& exec, const Buffer<LonLat>& all, AngleUnit unit,
                          const SnapOptions& options) {
  LonLat* const vertices = all.data();
  const auto vectors = exec.allocate<Vec3<double>>(all.size());
  Vicinity vicinity = vicinity_of(vertices, vectors.data(), unit, options);
  Table table = first_table(exec, vicinity, vectors);
  Queue<Move> all_moves;
  Buffer<SnapSpot> undecided = run_round(exec, vicinity, std::exchange(table, {}), 0, all_moves);
  for (std::uint64_t round = 1; !undecided.empty(); ++round) {
    table = table_of(exec, std::exchange(undecided, {}));
    undecided = run_round(exec, vicinity, std::exchange(table, {}), round, all_moves);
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
  const LoadedPoints layer(exec, points, input);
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
  const Column<LonLat> result = exec.start_result(all);
  exec.wait();
  exec.end_stage("move vertices");
  return {slice(result, 0, a.size()), slice(result, a.size(), b.size()), moved};
}

template Snapped run_snap(Executor&, const Points&, const Points&, const SnapOptions&);

}  // namespace geoarc
