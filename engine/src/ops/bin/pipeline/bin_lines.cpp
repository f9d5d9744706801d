// Lengths and durations of lines by grid cell: plan each arc's traversal, find its cuts, and add up the
// pieces by cell.
#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/ops/bin/pipeline/bin_merge.h"
#include "engine/src/runtime/pipeline/check_lines.h"
#include "geoarc/error.h"
#include "kernels/executor/by_key.h"
#include "kernels/grid/cuts.h"
#include "kernels/grid/geodesic_cuts.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

constexpr std::size_t kArcsPerStep = std::size_t{1} << 18;
constexpr std::size_t kCutsPerStep = std::size_t{1} << 21;  // Each takes up to 80 bytes, or 112 with times.
constexpr std::uint64_t kMostCutsOfArc = 100'000'000;

struct MarkLastVertices {
  LinesView lines;
  bool* starts_arc;

  GEOARC_INLINE void operator()(std::size_t part) const {
    if (lines.part_offsets[part + 1] > lines.part_offsets[part])
      starts_arc[lines.part_offsets[part + 1] - 1] = false;
  }
};

// For each vertex, whether an arc starts there.
Buffer<bool> mark_arcs(Executor& exec, const LinesView& lines) {
  Buffer<bool> starts_arc = filled(exec, lines.vertex_count, true);
  exec.for_each(lines.part_count, MarkLastVertices{lines, starts_arc.data()});
  return starts_arc;
}

// A part's last vertex gets a traversal of no length.
struct PlanArcs {
  GridView grid;
  const LonLat* vertices;
  const bool* starts_arc;
  std::size_t count;
  GridTraversal* traversals;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    Lanes lon[2];
    Lanes lat[2];
    gather_pairs([&](int i) { return &vertices[group.item(i)].lon; }, lon[0], lat[0]);
    gather_pairs([&](int i) { return &vertices[group.item(i) + (starts_arc[group.item(i)] ? 1 : 0)].lon; },
                 lon[1], lat[1]);
    plan_traversals(grid, lon[0], lat[0], lon[1], lat[1], group.count,
                    [&](int i, const GridTraversal& traversal) { traversals[group.first + i] = traversal; });
  }
};

struct CutCount {
  const GridTraversal* traversals;
  const bool* starts_arc;
  const double* times_s;  // Or null.

  // A stay that takes time is one piece.
  GEOARC_INLINE std::uint64_t operator()(std::size_t arc) const {
    if (times_s == nullptr || traversals[arc].length != 0) return cut_count(traversals[arc]);
    return starts_arc[arc] && Duration(times_s, arc, 0, arc, 1).time != 0 ? 1 : 0;
  }
};

// The cuts of some consecutive arcs.
struct CellCuts {
  GridView grid;
  const GridTraversal* traversals;
  const double* times_s;  // Of the arcs' first vertices, or null.
  const std::uint64_t* offsets;
  std::size_t arcs;
  std::uint64_t first_offset;
  std::size_t count;
  std::uint32_t* arc_of;
  FixedAngle* along;
  FixedAngle noise = 0;  // See piece_at().

  GEOARC_INLINE int number_in_arc(std::size_t cut, std::size_t arc) const {
    return static_cast<int>(first_offset + cut - offsets[arc]);
  }
};

// What degrees_to_edges() gives for an edge through the end.
constexpr FixedAngle kPastAnyArc = FixedAngle{360} << 90;

struct FindCuts : CellCuts {
  bool stays_on_arc;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const GridTraversal* traversal[kLanes];
    CutEdge edges[kLanes];
    unsigned is_edge = 0;
    std::size_t arc = range_holding(offsets, arcs, first_offset + group.first);
    for (int i = 0; i < kLanes; ++i) {
      const std::uint64_t offset = first_offset + group.item(i);
      if (offsets[arc + 1] <= offset) ++arc;
      if (offsets[arc + 1] <= offset) arc = range_holding(offsets, arcs, offset);
      const int cut = number_in_arc(group.item(i), arc);
      arc_of[group.item(i)] = static_cast<std::uint32_t>(arc);
      along[group.item(i)] = 0;
      traversal[i] = traversals + arc;
      edges[i] = edge_of(grid, *traversal[i], cut);
      is_edge |= bits(cut > 0) << i;
    }
    if (is_edge == 0) return;
    const Dd<Lanes> degrees = degrees_to_edges<Lanes>(
        grid, [&](int i) { return &traversal[i]->arc; }, edges);
    for (int i = 0; i < group.count; ++i) {
      if ((is_edge >> i & 1U) == 0) continue;
      const FixedAngle length = to_fixed(lane(degrees, i));
      along[group.first + i] = length < traversal[i]->length || !stays_on_arc ? length : traversal[i]->length;
    }
  }
};

// On an ellipsoid, the traversals are those of these chords. FindCuts has then told which cuts lie inside
// their chord, since its vertices are on the geodesic.
struct ChordRange {
  const GeodesicsView* geodesics;  // Null on a sphere.
  std::size_t first;
};

struct MoveCuts : CellCuts {
  GeodesicsView geodesics;
  std::size_t first_chord;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    SourceArc chords[kLanes];
    CutEdge edges[kLanes];
    unsigned inside = 0;
    for (int i = 0; i < group.count; ++i) {
      const std::size_t arc = arc_of[group.first + i];
      const int cut = number_in_arc(group.first + i, arc);
      if (cut == 0 || along[group.first + i] == 0 || along[group.first + i] == kPastAnyArc) continue;
      inside |= 1U << i;
      chords[i] = geodesics.source_of(static_cast<VertexIndex>(first_chord + arc));
      edges[i] = edge_of(grid, traversals[arc], cut);
    }
    const Lanes lengths = inside != 0 ? lengths_to_edges(grid, geodesics, chords, edges, inside) : Lanes(0.0);
    for (int i = 0; i < group.count; ++i) {
      FixedAngle& own = along[group.first + i];
      if ((inside >> i & 1U) != 0) own = to_fixed_length(lane(lengths, i));
      const FixedAngle whole = traversals[arc_of[group.first + i]].length;
      own = own < whole ? own : whole;
    }
  }
};

template <class Total>
struct WritePieces : CellCuts {
  static constexpr bool kHasTimes = std::is_same_v<Total, LengthAndDuration>;

  std::uint64_t* cells;
  Total* totals;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const std::size_t arc = arc_of[i];
    const GridTraversal& traversal = traversals[arc];
    const int cut = number_in_arc(i, arc);
    const bool is_stay = kHasTimes && traversal.length == 0;
    const CellPiece piece = is_stay
                                ? CellPiece{cell_in_box(grid, traversal.first_column, traversal.first_row), 0}
                                : piece_at(grid, traversal, along + (i - cut), cut, noise);
    cells[i] = piece.cell;
    if constexpr (kHasTimes) {
      const double arc_deg = to_degrees(traversal.length).hi;
      const double from = is_stay ? 0 : to_degrees(along[i]).hi / arc_deg;
      const double to = is_stay ? 1 : to_degrees(along[i] + piece.length).hi / arc_deg;
      totals[i] = {piece.length, Duration(times_s, arc, from, arc, to).time};
    } else {
      totals[i] = piece.length;
    }
  }
};

template <class Total>
struct TotalAt {
  const Total* totals;

  GEOARC_INLINE Total operator()(std::size_t i) const { return totals[i]; }
};

template <class Total>
KeyTotals<Total> bin_pieces(Executor& exec, CellCuts cuts, const ChordRange& chords) {
  const auto cells = exec.allocate<std::uint64_t>(cuts.count);
  const auto totals = exec.allocate<Total>(cuts.count);
  {
    const auto arc_of = exec.allocate<std::uint32_t>(cuts.count);
    const auto along = exec.allocate<FixedAngle>(cuts.count);
    cuts.arc_of = arc_of.data();
    cuts.along = along.data();
    exec.for_each(lane_groups(cuts.count), FindCuts{cuts, chords.geodesics == nullptr}, kHeavyGrain);
    if (chords.geodesics != nullptr) {
      exec.for_each(lane_groups(cuts.count), MoveCuts{cuts, *chords.geodesics, chords.first}, kHeavyGrain);
      cuts.noise = to_fixed_length(4 * kGeodesicNoise);
    }
    exec.for_each(cuts.count, WritePieces<Total>{cuts, cells.data(), totals.data()});
  }
  return total_by_key<Total>(exec, cells, cuts.grid.size(), TotalAt<Total>{totals.data()});
}

// In steps of whole arcs.
template <class Total>
void bin_traversals(Executor& exec, const GridView& grid, const Buffer<GridTraversal>& traversals,
                    const bool* starts_arc, const double* times_s, const ChordRange& chords, std::size_t step,
                    TotalsMerger<Total>& merger) {
  const Ranges ranges =
      make_ranges(exec, traversals.size(), CutCount{traversals.data(), starts_arc, times_s});
  const auto bin_arcs = [&](std::size_t first, std::size_t end, std::uint64_t offset, std::size_t count) {
    merger.add(exec, bin_pieces<Total>(
                         exec,
                         {grid, traversals.data() + first, times_s == nullptr ? nullptr : times_s + first,
                          ranges.offsets.data() + first, end - first, offset, count, nullptr, nullptr},
                         {chords.geodesics, chords.first + first}));
  };
  if (ranges.items <= step) return bin_arcs(0, traversals.size(), 0, ranges.items);
  const Column<std::uint64_t> offsets = exec.download(ranges.offsets);
  for (std::size_t arc = 0; arc < traversals.size(); ++arc) {
    if (offsets[arc + 1] - offsets[arc] > kMostCutsOfArc)
      throw InputError("an arc passes through over 100 million cells. Use larger cells or a smaller box");
  }
  for (std::size_t first = 0, end = 0; first < traversals.size(); first = end) {
    end = max(range_holding(offsets.data(), offsets.size(), offsets[first] + step), first + 1);
    bin_arcs(first, end, offsets[first], offsets[end] - offsets[first]);
  }
}

template <class Total>
struct RoundTotals {
  const Total* totals;
  double radius_m;
  double *lengths_m, *durations_s;

  GEOARC_INLINE void operator()(std::size_t i) const {
    if constexpr (std::is_same_v<Total, LengthAndDuration>) {
      lengths_m[i] = metres(totals[i].length, radius_m);
      durations_s[i] = to_seconds(totals[i].duration).hi;
    } else {
      lengths_m[i] = metres(totals[i], radius_m);
    }
  }
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Total, class Exec>
KeyTotals<Total> run_bin_lines(Exec& exec, const BinJob& job, const Lines& lines,
                               std::span<const double> times_s) {
  std::optional<Chords> chords;
  std::optional<GeodesicsView> geodesics;
  const FixedAngle* source_lengths = nullptr;
  if (job.flattening != 0) {
    chords = run_cut(exec, {lines, 0, {job.flattening, ChordUse::kFractions}, times_s}, true);
    geodesics = LoadedGeodesics::of(exec, *chords).view();
    source_lengths = LoadedGeodesics::of(exec, *chords).lengths_before(exec);
  }
  const Buffer<const double> times = exec.template input<double>(chords ? chords->vertex_times() : times_s);
  const LoadedLines layer(exec, chords ? chords->lines() : lines, 0);
  require_usable(exec, layer);
  const Buffer<bool> starts_arc = mark_arcs(exec, layer.view());
  const GridView grid(job.grid.layout(), lines.unit);
  const std::size_t step = job.step(std::max(kArcsPerStep, exec.batch_size() / 4));
  TotalsMerger<Total> merger;
  for (std::size_t first = 0; first < starts_arc.size(); first += step) {
    const auto traversals = exec.template allocate<GridTraversal>(min(step, starts_arc.size() - first));
    exec.for_each(lane_groups(traversals.size()),
                  PlanArcs{grid, layer.view().vertices + first, starts_arc.data() + first, traversals.size(),
                           traversals.data()},
                  kHeavyGrain);
    if (geodesics)
      exec.for_each(traversals.size(), MeasureChords{*geodesics, source_lengths, first, traversals.data()});
    bin_traversals(exec, grid, traversals, starts_arc.data() + first,
                   times.empty() ? nullptr : times.data() + first, {geodesics ? &*geodesics : nullptr, first},
                   job.step(kCutsPerStep), merger);
  }
  KeyTotals<Total> all = merger.merged(exec);
  exec.end_stage("bin");
  return all;
}

template <class Exec, class Total>
Cells run_length_cells(Exec& exec, const KeyTotals<Total>& lengths, double radius_m) {
  Cells cells;
  cells.id = exec.start_result(lengths.keys);
  cells.length_m = exec.template allocate<double>(lengths.size());
  cells.duration_s =
      exec.template allocate<double>(std::is_same_v<Total, LengthAndDuration> ? lengths.size() : 0);
  exec.for_each(lengths.size(), RoundTotals<Total>{lengths.totals.data(), radius_m, cells.length_m.data(),
                                                   cells.duration_s.data()});
  start_results(exec, cells.length_m, cells.duration_s);
  exec.wait();
  return cells;
}

template KeyTotals<FixedAngle> run_bin_lines(Executor&, const BinJob&, const Lines&, std::span<const double>);
template KeyTotals<FixedAngle> run_merge(Executor&, const KeyTotals<FixedAngle>&,
                                         const KeyTotals<FixedAngle>&);
template Cells run_length_cells(Executor&, const KeyTotals<FixedAngle>&, double);

template KeyTotals<LengthAndDuration> run_bin_lines(Executor&, const BinJob&, const Lines&,
                                                    std::span<const double>);
template KeyTotals<LengthAndDuration> run_merge(Executor&, const KeyTotals<LengthAndDuration>&,
                                                const KeyTotals<LengthAndDuration>&);
template Cells run_length_cells(Executor&, const KeyTotals<LengthAndDuration>&, double);

}  // namespace geoarc
