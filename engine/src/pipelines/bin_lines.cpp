// Lengths of lines by grid cell: plan each arc's passage, find its cuts, and add up the pieces by cell.
#include "engine/src/pipelines/bin_merge.h"
#include "engine/src/pipelines/usable.h"
#include "geoarc/error.h"
#include "kernels/executor/by_key.h"
#include "kernels/grid/cuts.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

constexpr std::size_t kArcsPerStep = std::size_t{1} << 18;
constexpr std::size_t kCutsPerStep = std::size_t{1} << 21;  // Each takes up to 80 bytes.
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

// A part's last vertex gets a passage of no length.
struct PlanArcs {
  GridView grid;
  const LonLat* vertices;
  const bool* starts_arc;
  std::size_t count;
  Passage* passages;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    Lanes lon[2];
    Lanes lat[2];
    gather_pairs([&](int i) { return &vertices[group.item(i)].lon; }, lon[0], lat[0]);
    gather_pairs([&](int i) { return &vertices[group.item(i) + (starts_arc[group.item(i)] ? 1 : 0)].lon; },
                 lon[1], lat[1]);
    plan_passages(grid, lon[0], lat[0], lon[1], lat[1], group.count,
                  [&](int i, const Passage& passage) { passages[group.first + i] = passage; });
  }
};

struct CutCount {
  const Passage* passages;

  GEOARC_INLINE std::uint64_t operator()(std::size_t arc) const { return cut_count(passages[arc]); }
};

// The cuts of some consecutive arcs.
struct Cuts {
  GridView grid;
  const Passage* passages;
  const std::uint64_t* offsets;
  std::size_t arcs;
  std::uint64_t first_offset;
  std::size_t count;
  std::uint32_t* arc_of;
  FixedAngle* along;

  GEOARC_INLINE int number_in_arc(std::size_t cut, std::size_t arc) const {
    return static_cast<int>(first_offset + cut - offsets[arc]);
  }
};

struct FindCuts : Cuts {
  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const Passage* passage[kLanes];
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
      passage[i] = passages + arc;
      edges[i] = edge_of(grid, *passage[i], cut);
      is_edge |= bits(cut > 0) << i;
    }
    if (is_edge == 0) return;
    const Dd<Lanes> degrees = degrees_to_edges<Lanes>(
        grid, [&](int i) { return &passage[i]->course; }, edges);
    for (int i = 0; i < group.count; ++i) {
      if ((is_edge >> i & 1U) == 0) continue;
      const FixedAngle length = to_fixed(lane(degrees, i));
      along[group.first + i] = length < passage[i]->length ? length : passage[i]->length;
    }
  }
};

struct WritePieces : Cuts {
  std::uint64_t* cells;
  FixedAngle* lengths;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const int cut = number_in_arc(i, arc_of[i]);
    const CellPiece piece = piece_at(grid, passages[arc_of[i]], along + (i - cut), cut);
    cells[i] = piece.cell;
    lengths[i] = piece.length;
  }
};

struct LengthAt {
  const FixedAngle* lengths;

  GEOARC_INLINE FixedAngle operator()(std::size_t i) const { return lengths[i]; }
};

KeyTotals<FixedAngle> bin_pieces(Executor& exec, Cuts cuts) {
  const auto cells = exec.allocate<std::uint64_t>(cuts.count);
  const auto lengths = exec.allocate<FixedAngle>(cuts.count);
  {
    const auto arc_of = exec.allocate<std::uint32_t>(cuts.count);
    const auto along = exec.allocate<FixedAngle>(cuts.count);
    cuts.arc_of = arc_of.data();
    cuts.along = along.data();
    exec.for_each(lane_groups(cuts.count), FindCuts{cuts}, kHeavyGrain);
    exec.for_each(cuts.count, WritePieces{cuts, cells.data(), lengths.data()});
  }
  return total_by_key<FixedAngle>(exec, cells, cuts.grid.size(), LengthAt{lengths.data()});
}

// In steps of whole arcs.
void bin_passages(Executor& exec, const GridView& grid, const Buffer<Passage>& passages, std::size_t step,
                  Merger<FixedAngle>& merger) {
  const Ranges ranges = make_ranges(exec, passages.size(), CutCount{passages.data()});
  const auto bin_arcs = [&](std::size_t first, std::size_t end, std::uint64_t offset, std::size_t count) {
    merger.add(exec, bin_pieces(exec, {grid, passages.data() + first, ranges.offsets.data() + first,
                                       end - first, offset, count, nullptr, nullptr}));
  };
  if (ranges.items <= step) return bin_arcs(0, passages.size(), 0, ranges.items);
  const Column<std::uint64_t> offsets = exec.download(ranges.offsets);
  for (std::size_t arc = 0; arc < passages.size(); ++arc) {
    if (offsets[arc + 1] - offsets[arc] > kMostCutsOfArc)
      throw InputError("an arc passes through over 100 million cells. Use larger cells or a smaller box");
  }
  for (std::size_t first = 0, end = 0; first < passages.size(); first = end) {
    end = max(range_holding(offsets.data(), offsets.size(), offsets[first] + step), first + 1);
    bin_arcs(first, end, offsets[first], offsets[end] - offsets[first]);
  }
}

struct WriteMetres {
  const FixedAngle* lengths;
  double radius_m;
  double* lengths_m;

  GEOARC_INLINE void operator()(std::size_t i) const { lengths_m[i] = metres(lengths[i], radius_m); }
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
KeyTotals<FixedAngle> run_bin_lines(Exec& exec, const BinJob& job, const Lines& lines) {
  const Layer layer(exec, lines, 0);
  require_usable(exec, layer);
  const Buffer<bool> starts_arc = mark_arcs(exec, layer.view());
  const GridView grid(job.grid.layout(), lines.unit);
  const std::size_t step = job.step(std::max(kArcsPerStep, exec.batch_size() / 4));
  Merger<FixedAngle> merger;
  for (std::size_t first = 0; first < starts_arc.size(); first += step) {
    const auto passages = exec.template allocate<Passage>(min(step, starts_arc.size() - first));
    exec.for_each(lane_groups(passages.size()),
                  PlanArcs{grid, layer.view().vertices + first, starts_arc.data() + first, passages.size(),
                           passages.data()},
                  kHeavyGrain);
    bin_passages(exec, grid, passages, job.step(kCutsPerStep), merger);
  }
  KeyTotals<FixedAngle> all = merger.merged(exec);
  exec.end_stage("bin");
  return all;
}

template <class Exec>
Cells run_length_cells(Exec& exec, const KeyTotals<FixedAngle>& lengths, double radius_m) {
  Cells cells;
  cells.id = exec.start_result(lengths.keys);
  const auto lengths_m = exec.template allocate<double>(lengths.size());
  exec.for_each(lengths.size(), WriteMetres{lengths.totals.data(), radius_m, lengths_m.data()});
  cells.length_m = exec.start_result(lengths_m);
  exec.wait();
  return cells;
}

template KeyTotals<FixedAngle> run_bin_lines(Executor&, const BinJob&, const Lines&);
template KeyTotals<FixedAngle> run_merge(Executor&, const KeyTotals<FixedAngle>&,
                                         const KeyTotals<FixedAngle>&);
template Cells run_length_cells(Executor&, const KeyTotals<FixedAngle>&, double);

}  // namespace geoarc
