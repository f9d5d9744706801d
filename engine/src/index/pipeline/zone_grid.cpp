// Builds the grid of IndexedZones. Each cell lists the edges that may touch it, and the polygons that hold
// its corner. Those are found along the path through all corners: the ring sums say which polygons hold the
// first, and each edge that the path crosses toggles its polygon from there on.
#include <cmath>

#include "engine/src/index/pipeline/zones.h"
#include "engine/src/runtime/pipeline/groups.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Locating a point takes time for each edge in its cell, and building the grid for each cell. About
// sqrt(vertices * points) cells balance the two. Every zone is listed in all the cells that it covers, so
// cells should not far outnumber the points either.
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

// Appends the grid lines along one axis of a face. They are quantiles of the sampled vertices' coordinates
// mixed with as many evenly spaced values, so crowded borders get small cells and no cell is huge.
void add_cuts(std::vector<double> samples, std::uint32_t side, std::vector<double>& cuts) {
  const std::size_t steps = samples.size() + 1;
  for (std::size_t step = 0; step <= steps; ++step) {
    samples.push_back(2 * static_cast<double>(step) / static_cast<double>(steps) - 1);
  }
  std::ranges::sort(samples);
  samples.erase(std::unique(samples.begin(), samples.end()), samples.end());
  cuts.push_back(-1);
  for (std::uint32_t cut = 1; cut < side; ++cut) {
    constexpr double kOffSample = 0.013;  // A corner on a vertex would need exact arithmetic.
    const double rank = (cut + kOffSample) / side * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(rank);
    const double value = std::lerp(samples[below], samples[below + 1], rank - std::floor(rank));
    cuts.push_back(std::clamp(value, cuts.back(), 1.0));
  }
  cuts.push_back(1);
}

std::vector<double> choose_cuts(Executor& exec, const ZoneEdges& edges, std::uint32_t side) {
  const std::size_t vertices = edges.rings.vertex_count;
  const std::size_t count = std::min<std::size_t>(vertices, std::size_t{6} * side);
  const auto buffer = exec.allocate<FacePoint<double>>(count);
  FacePoint<double>* const sample = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) { sample[i] = face_point(edges.rough[i * vertices / count]); });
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

// An entry, and the cell that it belongs to.
struct Listing {
  std::uint32_t cell;
  CellEntry entry;
};

// Counts the cells that the edge from a vertex may touch. Given `listings`, it also writes them there.
struct CoverEdge {
  ZoneEdges edges;
  CubeGrid grid;
  const std::uint64_t* offsets = nullptr;
  Listing* listings = nullptr;

  GEOARC_INLINE std::uint64_t operator()(std::size_t vertex) const {
    const auto edge = static_cast<VertexIndex>(vertex);
    const std::uint32_t ring = edges.rings.part_of(edge);
    if (edge == edges.rings.line(ring).last || edges.owners[ring].polygon == kNoPolygon) return 0;
    std::uint64_t total = 0;
    grid.cover(edges.rough[edge], edges.rough[edge + 1], [&](std::uint32_t first, std::uint32_t count) {
      for (std::uint32_t i = 0; listings != nullptr && i < count; ++i) {
        listings[offsets[edge] + total + i] = {first + i, {edges.owners[ring].polygon, edge}};
      }
      total += count;
    });
    return total;
  }
};

Buffer<Listing> list_edges(Executor& exec, const ZoneEdges& edges, const CubeGrid& grid) {
  const std::size_t vertices = edges.rings.vertex_count;
  const Ranges ranges = make_ranges(exec, vertices, CoverEdge{edges, grid}, 4 * kHeavyGrain);
  const auto listings = exec.allocate<Listing>(ranges.items);
  exec.for_each(vertices, CoverEdge{edges, grid, ranges.offsets.data(), listings.data()}, 4 * kHeavyGrain);
  return listings;
}

// Each is packed(polygon, cell), and says that the path through the corners enters or leaves that polygon
// just before it reaches the cell's corner. The path counts as outside all polygons before the first corner.
using ParityToggles = Queue<std::uint64_t>;

// The first corner is the ReferencePoint.
void toggle_at_first_corner(Executor& exec, const IndexedZones& zones, ParityToggles& toggles) {
  const RingSums* const sums = zones.sums.data();
  const RingOwner* const owners = zones.owners.data();
  exec.emit(
      zones.sums.size(),
      GEOARC_LAMBDA(std::size_t ring, const Sink<std::uint64_t>& sink) {
        if (sums[ring].encloses_reference()) sink.push(packed(owners[ring].polygon, 0));
      },
      toggles);
}

void toggle_at_edges(Executor& exec, const ZoneEdges& edges, const CubeGrid& grid,
                     const Buffer<Listing>& of_edges, ParityToggles& toggles) {
  const Listing* const listings = of_edges.data();
  exec.emit(
      of_edges.size(),
      GEOARC_LAMBDA(std::size_t i, const Sink<std::uint64_t>& sink) {
        const Listing listing = listings[i];
        const Vec3<double> from = grid.corner(listing.cell);
        const Vec3<double> to = grid.corner(listing.cell + 1);
        const CrossingTest test = rough_crossing_test(from, to, edges.rough + listing.entry.edge);
        if (test == CrossingTest::kUnsure
                ? path_crosses(from, widen_vector(to), edges.ends(listing.entry.edge))
                : test == CrossingTest::kCrosses) {
          sink.push(packed(listing.entry.polygon, listing.cell + 1));
        }
      },
      toggles);
}

// A polygon holds the corners from its first toggle to its second, from its third to its fourth, and so on.
Buffer<Listing> list_corners(Executor& exec, const Buffer<std::uint64_t>& sorted, std::uint32_t cell_count) {
  const std::uint64_t* const toggles = sorted.data();
  const std::size_t count = sorted.size();
  const Ranges ranges = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        const auto is_same = [&](std::size_t other) { return high_half(toggles[other] ^ toggles[i]) == 0; };
        if ((i - group_start(i, is_same)) % 2 != 0) return 0;
        return (i + 1 < count && is_same(i + 1) ? low_half(toggles[i + 1]) : cell_count) -
               low_half(toggles[i]);
      });
  const auto buffer = exec.allocate<Listing>(ranges.items);
  Listing* const listings = buffer.data();
  const RangeWalk walk(ranges);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t i, std::size_t nth, std::size_t at) {
          listings[at] = {low_half(toggles[i] + nth), {high_half(toggles[i]), kNoVertex}};
        });
      },
      RangeWalk::kGrain);
  return buffer;
}

// Sorts the listings by cell and then by polygon.
void fill_cells(Executor& exec, std::span<const Buffer<Listing>> pieces, std::uint32_t cell_count,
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

ZoneGrid make_grid(Executor& exec, const IndexedZones& zones, std::uint32_t side) {
  const ZoneEdges edges = zones.edges();
  ZoneGrid result{side, copy_to_executor<double>(exec, choose_cuts(exec, edges, side))};
  const CubeGrid grid{result.cuts.data(), side};
  Buffer<Listing> listings[2] = {list_edges(exec, edges, grid), {}};
  exec.end_stage("list edges");
  ParityToggles toggles;
  toggles.make_room(exec, edges.rings.part_count + listings[0].size());
  toggle_at_first_corner(exec, zones, toggles);
  toggle_at_edges(exec, edges, grid, listings[0], toggles);
  listings[1] =
      list_corners(exec, sorted_packed(exec, toggles.take(), edges.rings.part_count, grid.cell_count()),
                   grid.cell_count());
  fill_cells(exec, listings, grid.cell_count(), result);
  exec.end_stage("fill cells");
  return result;
}

}  // namespace

ZoneGridView grid_for(Executor& exec, IndexedZones& zones, std::size_t points) {
  const std::uint32_t side = side_for(zones.rough.size(), points);
  if (side > zones.grid.side) zones.grid = make_grid(exec, zones, side);
  const ZoneGrid& grid = zones.grid;
  return {zones.edges(),
          {grid.cuts.data(), grid.side},
          grid.answers.data(),
          grid.first_entries.data(),
          grid.entries.data()};
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
