#include "engine/src/pipelines/zone_grid.h"

#include <cmath>

#include "engine/src/pipelines/groups.h"
#include "geoarc/error.h"
#include "kernels/zone/ring_side.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct Least {
  GEOARC_INLINE VertexIndex operator()(VertexIndex a, VertexIndex b) const { return min(a, b); }
};

void require_closed(Executor& exec, const Layer& layer) {
  const LinesView rings = layer.view();
  const VertexIndex open_end = exec.reduce(
      rings.part_count, kNoVertex,
      GEOARC_LAMBDA(std::size_t ring) {
        if (rings.part_offsets[ring] == rings.part_offsets[ring + 1]) return kNoVertex;
        const Line line = rings.line(static_cast<std::uint32_t>(ring));
        return line.is_ring() ? kNoVertex : line.last;
      },
      Least());
  if (open_end == kNoVertex) return;
  throw CoordinateError(1, Locator(layer.lines())(open_end), "a ring must end where it starts");
}

Buffer<Vec3<double>> rough_vectors(Executor& exec, const LinesView& rings) {
  const auto buffer = exec.allocate<Vec3<double>>(rings.vertex_count);
  Vec3<double>* const rough = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t vertex) {
        rough[vertex] = rough_vector(rings.vertices[vertex].lon, rings.vertices[vertex].lat, rings.unit);
      });
  return buffer;
}

// Points each pay for a cell's edges, and the grid for its cells: the geometric mean makes the two costs
// alike. Every zone lists all the cells it covers, so cells should not far outnumber the points either.
std::uint32_t side_for(std::size_t vertices, std::size_t points) {
  constexpr std::uint32_t kLargestSide = 2048;
  constexpr std::size_t kCrowdedCell = 256;
  const std::size_t most_cells = points + vertices / kCrowdedCell;
  const double cells = std::min(std::sqrt(static_cast<double>(vertices) * static_cast<double>(points)),
                                static_cast<double>(most_cells));
  std::uint32_t side = 2;
  while (side < kLargestSide && 2.0 * kFaces * side * side < cells) side *= 2;
  return side;
}

// Half the cuts follow the samples, so that crowded borders get small cells, and half are even.
void add_cuts(std::vector<double> samples, std::uint32_t side, std::vector<double>& cuts) {
  const std::size_t steps = samples.size() + 1;
  for (std::size_t step = 0; step <= steps; ++step) {
    samples.push_back(2 * static_cast<double>(step) / static_cast<double>(steps) - 1);
  }
  std::ranges::sort(samples);
  samples.erase(std::unique(samples.begin(), samples.end()), samples.end());
  cuts.push_back(-1);
  for (std::uint32_t cut = 1; cut < side; ++cut) {
    constexpr double kOffSample = 0.013;  // A gate on a vertex would need exact arithmetic.
    const double rank = (cut + kOffSample) / side * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(rank);
    const double value = std::lerp(samples[below], samples[below + 1], rank - std::floor(rank));
    cuts.push_back(std::clamp(value, cuts.back(), 1.0));
  }
  cuts.push_back(1);
}

std::vector<double> choose_cuts(Executor& exec, const Borders& borders, std::uint32_t side) {
  const std::size_t vertices = borders.rings.vertex_count;
  const std::size_t count = std::min<std::size_t>(vertices, std::size_t{6} * side);
  const auto buffer = exec.allocate<FacePoint<double>>(count);
  FacePoint<double>* const sample = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) { sample[i] = face_point(borders.rough[i * vertices / count]); });
  std::vector<double> samples[kFaces][2];
  for (const FacePoint<double>& point : exec.download(buffer)) {
    samples[static_cast<int>(point.face)][0].push_back(point.u);
    samples[static_cast<int>(point.face)][1].push_back(point.v);
  }
  std::vector<double> cuts;
  for (auto& face : samples) {
    for (std::vector<double>& axis : face) add_cuts(std::move(axis), side, cuts);
  }
  return cuts;
}

struct Listing {
  std::uint32_t cell;
  CellEntry entry;
};

// Counts the cells of the edge that starts at a vertex, and lists them too if there is a place for that.
struct CoverEdge {
  Borders borders;
  CubeGrid grid;
  const std::uint64_t* offsets = nullptr;
  Listing* listings = nullptr;

  GEOARC_INLINE std::uint64_t operator()(std::size_t vertex) const {
    const auto edge = static_cast<VertexIndex>(vertex);
    const std::uint32_t ring = borders.rings.part_of(edge);
    if (edge == borders.rings.line(ring).last) return 0;
    std::uint64_t total = 0;
    grid.cover(borders.rough[edge], borders.rough[edge + 1], [&](std::uint32_t first, std::uint32_t count) {
      for (std::uint32_t i = 0; listings != nullptr && i < count; ++i) {
        listings[offsets[edge] + total + i] = {first + i, {borders.owners[ring].polygon, edge}};
      }
      total += count;
    });
    return total;
  }
};

Buffer<Listing> list_edges(Executor& exec, const Borders& borders, const CubeGrid& grid) {
  const std::size_t vertices = borders.rings.vertex_count;
  const Ranges ranges = make_ranges(exec, vertices, CoverEdge{borders, grid}, 4 * kHeavyGrain);
  const auto listings = exec.allocate<Listing>(ranges.items);
  exec.for_each(vertices, CoverEdge{borders, grid, ranges.offsets.data(), listings.data()}, 4 * kHeavyGrain);
  return listings;
}

// A ring's last vertex leads back to its first, which matters only on the flat map.
struct MeasureEdges {
  LinesView rings;
  CubeGrid grid;
  FixedAngle *fan, *flat;
  std::uint64_t* jumps;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, rings.vertex_count);
    const auto start = [&](int i) { return rings.vertices + group.item(i); };
    const auto end = [&](int i) {
      const auto vertex = static_cast<VertexIndex>(group.item(i));
      const Line ring = rings.line(rings.part_of(vertex));
      return rings.vertices + (vertex == ring.last ? ring.first : vertex + 1);
    };
    const Position<Lanes> from = gather_positions<Lanes>(start, rings.unit);
    const Position<Lanes> to = gather_positions<Lanes>(end, rings.unit);
    const Arc<Lanes> edge = arc_between(from, to);
    const Dd<Lanes> in_fan = fan_area(edge, grid.gate(0));
    const Dd<Lanes> on_map = flat_area(from, to, edge);
    const unsigned jumping = bits(jumps_across_map(from, to));
    for (int i = 0; i < group.count; ++i) {
      fan[group.item(i)] = to_signed_fixed(lane(in_fan, i));
      flat[group.item(i)] = to_signed_fixed(lane(on_map, i));
      jumps[group.item(i)] = jumping >> i & 1U;
    }
  }
};

// A switch is a polygon and a cell, from whose gate on the path is on the polygon's other side.
using Switches = Queue<std::uint64_t>;

void switch_at_first_gate(Executor& exec, const Borders& borders, const CubeGrid& grid, Switches& switches) {
  const LinesView rings = borders.rings;
  const std::size_t count = std::size_t{rings.vertex_count} + 1;
  const auto fan = filled(exec, count, FixedAngle{0});
  const auto flat = filled(exec, count, FixedAngle{0});
  const auto jumps = filled(exec, count, std::uint64_t{0});
  const MeasureEdges sums{rings, grid, fan.data(), flat.data(), jumps.data()};
  exec.for_each(lane_groups(rings.vertex_count), sums, kHeavyGrain);
  exec.exclusive_scan(fan);
  exec.exclusive_scan(flat);
  exec.exclusive_scan(jumps);
  exec.emit(
      rings.part_count,
      GEOARC_LAMBDA(std::size_t ring, const Sink<std::uint64_t>& sink) {
        const std::int64_t first = rings.part_offsets[ring];
        const std::int64_t end = rings.part_offsets[ring + 1];
        if (encloses_probe(sums.fan[end] - sums.fan[first], sums.flat[end] - sums.flat[first],
                           sums.jumps[end] != sums.jumps[first])) {
          sink.push(packed(borders.owners[ring].polygon, 0));
        }
      },
      switches);
}

void switch_at_edges(Executor& exec, const Borders& borders, const CubeGrid& grid,
                     const Buffer<Listing>& edges, Switches& switches) {
  const Listing* const listings = edges.data();
  exec.emit(
      edges.size(),
      GEOARC_LAMBDA(std::size_t i, const Sink<std::uint64_t>& sink) {
        const Listing listing = listings[i];
        const Vec3<double> from = grid.gate(listing.cell);
        const Vec3<double> to = grid.gate(listing.cell + 1);
        const Verdict verdict = rough_verdict(from, to, borders.rough + listing.entry.edge);
        if (verdict == Verdict::kUnsure ? borders.is_crossed(listing.entry.edge, from, widen_vector(to))
                                        : verdict == Verdict::kCrosses) {
          sink.push(packed(listing.entry.polygon, listing.cell + 1));
        }
      },
      switches);
}

// A polygon holds the gates from its first switch to its second, from its third to its fourth, and so on.
Buffer<Listing> list_gates(Executor& exec, const Buffer<std::uint64_t>& sorted, std::uint32_t cell_count) {
  const std::uint64_t* const switches = sorted.data();
  const std::size_t count = sorted.size();
  const Ranges ranges = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        const auto is_same = [&](std::size_t other) { return high_half(switches[other] ^ switches[i]) == 0; };
        if ((i - group_start(i, is_same)) % 2 != 0) return 0;
        return (i + 1 < count && is_same(i + 1) ? low_half(switches[i + 1]) : cell_count) -
               low_half(switches[i]);
      });
  const auto buffer = exec.allocate<Listing>(ranges.items);
  Listing* const listings = buffer.data();
  const RangeWalk walk(ranges);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t i, std::size_t nth, std::size_t at) {
          listings[at] = {low_half(switches[i] + nth), {high_half(switches[i]), kNoVertex}};
        });
      },
      RangeWalk::kGrain);
  return buffer;
}

void file_listings(Executor& exec, std::span<const Buffer<Listing>> pieces, std::uint32_t cell_count,
                   ZoneGrid& result) {
  const std::size_t count = pieces[0].size() + pieces[1].size();
  const auto cell_buffer = exec.allocate<std::uint32_t>(count);
  result.entries = exec.allocate<CellEntry>(count);
  result.answers = filled(exec, cell_count, kNoPolygon);
  result.first_entries = filled(exec, std::size_t{cell_count} + 1, std::uint64_t{0});
  std::uint32_t* const cells = cell_buffer.data();
  CellEntry* const entries = result.entries.data();
  std::uint32_t* const answers = result.answers.data();
  std::uint64_t* const sizes = result.first_entries.data();
  exec.sort(
      pieces,
      GEOARC_LAMBDA(const Listing& listing) {
        return SortKey{packed(listing.cell, listing.entry.polygon), 0};
      },
      {.major = packed_bits(cell_count), .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const Listing& listing) {
        cells[rank] = listing.cell;
        entries[rank] = listing.entry;
      });
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        const std::uint32_t cell = cells[i];
        if (i + 1 < count && cells[i + 1] == cell) return;
        sizes[cell] = i + 1 - group_start(i, [&](std::size_t other) { return cells[other] == cell; });
        answers[cell] = sizes[cell] == 1 && entries[i].edge == kNoVertex ? entries[i].polygon : kAskEntries;
      });
  exec.exclusive_scan(result.first_entries);
}

}  // namespace

Zones::Zones(Executor& exec, const ZoneRings& input)
    : rings(indexed(exec, input.rings, 1)),
      owners(exec.input<RingOwner>(input.owners)),
      rough(rough_vectors(exec, rings.layer.view())) {
  require_closed(exec, rings.layer);
}

ZoneGrid::ZoneGrid(Executor& exec, const Zones& zones, std::size_t points) {
  const Borders borders = zones.borders();
  const std::uint32_t side = side_for(borders.rings.vertex_count, points);
  host_cuts = choose_cuts(exec, borders, side);
  cuts = exec.input<double>(host_cuts);
  const CubeGrid grid{cuts.data(), side};
  Buffer<Listing> listings[2] = {list_edges(exec, borders, grid), {}};
  exec.end_stage("list edges");
  Switches switches;
  switches.make_room(exec, borders.rings.part_count + listings[0].size());
  switch_at_first_gate(exec, borders, grid, switches);
  exec.end_stage("orient rings");
  switch_at_edges(exec, borders, grid, listings[0], switches);
  listings[1] =
      list_gates(exec, sorted_packed(exec, switches.take(), borders.rings.part_count, grid.cell_count()),
                 grid.cell_count());
  file_listings(exec, listings, grid.cell_count(), *this);
  view = {borders, grid, answers.data(), first_entries.data(), entries.data()};
  exec.end_stage("fill cells");
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
