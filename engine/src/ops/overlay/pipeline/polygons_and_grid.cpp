// Polygons over a longitude-latitude grid, as a rasterizer would fill them, and with no index. Edges are cut
// at parallels into spans, and those at meridians into pieces. A piece adds the area under it to its own
// cell, and its width to all cells further south. kernels/overlay/grid_edges.h says why that needs no care at
// ties.
#include "engine/src/ops/overlay/pipeline/indexed_boundaries.h"
#include "engine/src/ops/overlay/pipeline/rows.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "kernels/executor/by_key.h"
#include "kernels/overlay/edge_crossing.h"
#include "kernels/overlay/grid_edges.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// The grid's rows that are wanted. All those to the north count as end_row, and those to the south as
// first_row - 1.
struct GridWindow : LonLatGridView {
  int first_row, end_row;

  GEOARC_INLINE int clamped(int row) const { return min(max(row, first_row - 1), end_row); }

  // Keys order a feature's cells by column, and from north to south in each.
  GEOARC_INLINE std::uint64_t keys_per_column() const { return end_row - first_row + 1; }
  GEOARC_INLINE std::uint64_t key_of(std::uint64_t feature, int column, int row) const {
    return (feature * columns + column) * keys_per_column() + (end_row - row);
  }
};

// An end of a span. Each edge has its start, its cuts at parallels and its end, in that order.
struct SpanEnd {
  GridLongitude at;
  int row;  // Of the span that starts here. After an edge's last, it is south of the window.
  VertexIndex edge;
  SignedOwner owner;
  EdgeShape shape;
  bool runs_east;
};

struct EdgePlanner {
  BoundariesView boundaries;
  ExactVertices vertices;
  GridWindow grid;

  GEOARC_KERNEL GridEdge plan(VertexIndex vertex) const {
    GridEdge edge = plan_grid_edge(grid, vertices[vertex], vertices[vertex + 1], boundaries.points + vertex,
                                   boundaries.parallels != nullptr && boundaries.parallels[vertex] != 0);
    for (int* row : {&edge.first_row, &edge.apex_row, &edge.last_row}) *row = grid.clamped(*row);
    return edge;
  }
};

constexpr double kRoughUnitsPerSphere = 0x1p32;

// For each vertex, the edge that starts there.
struct PlannedEdges {
  Buffer<GridEdge> edges;
  Buffer<SignedOwner> owners;          // With the sign 0 where there is no edge, or it counts for nothing.
  Buffer<std::uint64_t> areas_before;  // Sums of rough_area_to_south(), in two's complement.
};

PlannedEdges plan_edges(Executor& exec, const EdgePlanner& planner) {
  const BoundariesView all = planner.boundaries;
  const std::size_t count = all.rings.vertex_count;
  const PlannedEdges planned{exec.allocate<GridEdge>(count), exec.allocate<SignedOwner>(count),
                             filled(exec, count + 1, std::uint64_t{0})};
  GridEdge* const edges = planned.edges.data();
  SignedOwner* const owners = planned.owners.data();
  std::uint64_t* const areas = planned.areas_before.data();
  const Ranges rings = make_ranges(
      exec, all.rings.part_count, GEOARC_LAMBDA(std::size_t ring)->std::uint64_t {
        return all.rings.part_offsets[ring + 1] - all.rings.part_offsets[ring];
      });
  const RangeWalk walk(rings);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t ring, std::size_t, std::size_t vertex) {
          owners[vertex] = {};
          if (static_cast<std::int64_t>(vertex) + 1 == all.rings.part_offsets[ring + 1]) return;
          const GridEdge edge = edges[vertex] = planner.plan(static_cast<VertexIndex>(vertex));
          if (edge.span_deg.hi == 0) return;
          const double area = all.owners[ring].sign * rough_area_to_south(edge, all.points + vertex);
          areas[vertex] = static_cast<std::int64_t>(area * kRoughUnitsPerSphere);
          if (max(edge.first_row, max(edge.apex_row, edge.last_row)) >= planner.grid.first_row)
            owners[vertex] = all.owners[ring];
        });
      },
      RangeWalk::kGrain);
  exec.exclusive_scan(planned.areas_before);
  exec.end_stage("plan edges");
  return planned;
}

// Places the cuts at parallels. One that rounding puts beyond its edge goes to that edge's end.
struct PlaceCuts {
  GridWindow grid;
  const Vec3<Dd<double>>* points;
  const GridEdge* edges;
  SpanEnd* ends;
  const std::uint64_t* cuts;  // Among the ends.
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const auto cut = [&](int i) { return ends + cuts[group.item(i)]; };
    const Lanes lat =
        from_lanes<Lanes>([&](int i) { return grid.parallels[max(cut(i)->row, cut(i)[-1].row)].hi; });
    const Lanes rise =
        from_lanes<Lanes>([&](int i) { return static_cast<double>(cut(i)->row - cut(i)[-1].row); });
    const Vec3<Dd<Lanes>> normal =
        ExactEdge<Lanes>::gather([&](int i) { return points + cut(i)->edge; }).arc().normal;
    const Dd<Lanes> half =
        scaled(gather_dd<Lanes>([&](int i) { return &edges[cut(i)->edge].span_deg; }), 0.5);
    const Dd<Lanes> middle =
        gather_dd<Lanes>([&](int i) { return &edges[cut(i)->edge].from.east_deg; }) + half;
    Dd<Lanes> past = wrap_degrees(longitude_at_parallel(normal, widen(lat), rise > 0.0) -
                                  widen(Lanes(grid.west_deg)) - middle);
    past = select((abs(past) - abs(half)).hi > 0.0, select(past.hi < 0.0, -abs(half), abs(half)), past);
    const Dd<Lanes> east = middle + past;
    for (int i = 0; i < group.count; ++i) cut(i)->at = grid.place(lane(east, i));
  }
};

Buffer<SpanEnd> cut_at_parallels(Executor& exec, const PlannedEdges& planned,
                                 const BoundariesView& boundaries, const GridWindow& grid) {
  const GridEdge* const edges = planned.edges.data();
  const SignedOwner* const owners = planned.owners.data();
  const Ranges ranges = make_ranges(
      exec, planned.edges.size(), GEOARC_LAMBDA(std::size_t edge)->std::uint64_t {
        return owners[edge].sign == 0 ? 0 : edges[edge].parallels() + 2;
      });
  const Ranges cut_ranges = make_ranges(
      exec, planned.edges.size(), GEOARC_LAMBDA(std::size_t edge)->std::uint64_t {
        return owners[edge].sign == 0 ? 0 : edges[edge].parallels();
      });
  auto buffer = exec.allocate<SpanEnd>(ranges.items);
  const auto cut_buffer = exec.allocate<std::uint64_t>(cut_ranges.items);
  SpanEnd* const ends = buffer.data();
  std::uint64_t* const cuts = cut_buffer.data();
  const std::uint64_t* const cuts_before = cut_ranges.offsets.data();
  const RangeWalk walk(ranges);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t vertex, std::size_t nth, std::size_t i) {
          const GridEdge& edge = edges[vertex];
          const bool is_last = static_cast<int>(nth) > edge.parallels();
          ends[i] = {is_last ? edge.to : edge.from,
                     is_last ? grid.first_row - 1 : edge.row_after(static_cast<int>(nth)),
                     static_cast<VertexIndex>(vertex),
                     owners[vertex],
                     edge.shape,
                     edge.span_deg.hi > 0};
          if (nth > 0 && !is_last) cuts[cuts_before[vertex] + nth - 1] = i;
        });
      },
      RangeWalk::kGrain);
  exec.for_each(lane_groups(cut_ranges.items),
                PlaceCuts{grid, boundaries.points, edges, ends, cuts, cut_ranges.items}, kHeavyGrain);
  exec.end_stage("cut at parallels");
  return buffer;
}

// What the pieces in one cell add up to.
struct CellCover {
  FixedArea area;   // In the cell itself.
  FixedArea width;  // In turns, for the cells south of it.

  GEOARC_INLINE CellCover operator+(const CellCover& other) const {
    return {area + other.area, width + other.width};
  }
};

struct CoverAt {
  const CellCover* covers;

  GEOARC_INLINE CellCover operator()(std::size_t piece) const { return covers[piece]; }
};

GEOARC_INLINE FixedArea width_between(const Dd<double>& from_deg, const Dd<double>& to_deg) {
  return to_fixed_area(turns_of(to_deg)) -
         to_fixed_area(turns_of(from_deg));  // So that widths cancel exactly.
}

struct MeasurePieces {
  GridWindow grid;
  const Vec3<Dd<double>>* points;
  const SpanEnd* ends;
  const std::uint64_t* pieces_before;  // For each span.
  std::size_t spans, count;
  std::uint64_t no_key;
  std::uint64_t* keys;
  CellCover* covers;

  struct Piece {
    Dd<double> from, to;
    const SpanEnd* span;
    int column;
  };

  GEOARC_INLINE Piece piece_of(const SpanEnd* span, int nth) const {
    const int steps = span[1].at.column - span->at.column;
    const int unwrapped = span->at.column + (steps < 0 ? -nth : nth);
    const int column =
        unwrapped + (unwrapped < 0 ? grid.period : (unwrapped >= grid.period ? -grid.period : 0));
    return {nth == 0 ? span->at.east_deg : grid.meridian(column + (steps < 0 ? 1 : 0)),
            nth == abs(steps) ? span[1].at.east_deg : grid.meridian(column + (steps < 0 ? 0 : 1)), span,
            column};
  }

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    Piece pieces[kLanes];
    std::size_t span = range_holding(pieces_before, spans, group.first);
    for (int i = 0; i < kLanes; ++i) {
      while (pieces_before[span + 1] <= group.item(i)) ++span;
      pieces[i] = piece_of(ends + span, static_cast<int>(group.item(i) - pieces_before[span]));
    }
    const Dd<Lanes> from = gather_dd<Lanes>([&](int i) { return &pieces[i].from; });
    const Dd<Lanes> to = gather_dd<Lanes>([&](int i) { return &pieces[i].to; });
    const Arc<Lanes> arc =
        ExactEdge<Lanes>::gather([&](int i) { return points + pieces[i].span->edge; }).arc();
    const Lanes shape = from_lanes<Lanes>([&](int i) { return static_cast<double>(pieces[i].span->shape); });
    const auto is = [&](EdgeShape wanted) { return shape == static_cast<double>(wanted); };
    const Dd<Lanes> west = widen(Lanes(grid.west_deg));
    const Vec3<Dd<Lanes>> northward =
        arc.normal * widen(from_lanes<Lanes>([&](int i) { return pieces[i].span->runs_east ? 1.0 : -1.0; }));
    const Dd<Lanes> level = select(is(EdgeShape::kParallel), arc.start.z, widen(Lanes(-1.0)));
    const Dd<Lanes> under = select(is(EdgeShape::kArc), area_under_arc(northward, from + west, to + west),
                                   area_under_parallel(level, to - from));
    const Dd<Lanes> floor = gather_dd<Lanes>([&](int i) { return grid.sines + pieces[i].span->row; });
    const Dd<Lanes> area = area_under_parallel(floor, to - from) - under;
    for (int i = 0; i < group.count; ++i) {
      const SpanEnd& own = *pieces[i].span;
      keys[group.first + i] = pieces[i].column < grid.columns
                                  ? grid.key_of(own.owner.feature, pieces[i].column, own.row)
                                  : no_key;
      covers[group.first + i] = {times(own.owner.sign, to_fixed_area(lane(area, i))),
                                 times(own.owner.sign, width_between(pieces[i].to, pieces[i].from))};
    }
  }
};

// How often a feature holds the places north of all its edges: what its area has more than those edges leave.
struct WindingAtTop {
  BoundariesView boundaries;
  const std::uint64_t* areas_before;

  GEOARC_INLINE int operator()(std::size_t index) const {
    const auto feature = static_cast<std::uint32_t>(index);
    const auto units = static_cast<std::int64_t>(areas_before[boundaries.rings.first_vertex_of(feature + 1)] -
                                                 areas_before[boundaries.rings.first_vertex_of(feature)]);
    return static_cast<int>(
        round_even(boundaries.areas[feature].hi + static_cast<double>(units) / kRoughUnitsPerSphere));
  }
};

// By GridWindow::key_of().
KeyTotals<CellCover> cover_cells(Executor& exec, const Boundaries& polygons, const GridWindow& grid) {
  const BoundariesView boundaries = polygons.view();
  PlannedEdges planned = plan_edges(exec, {boundaries, polygons.layer().exact(), grid});
  const Buffer<SpanEnd> end_buffer = cut_at_parallels(exec, planned, boundaries, grid);
  planned.edges = {};
  const SpanEnd* const ends = end_buffer.data();
  const Ranges pieces = make_ranges(
      exec, end_buffer.size(), GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        return ends[i].row < grid.first_row ? 0 : abs(ends[i + 1].at.column - ends[i].at.column) + 1;
      });
  const WindingAtTop winding{boundaries, planned.areas_before.data()};
  const Ranges tops = make_ranges(
      exec, boundaries.rings.feature_count,
      GEOARC_LAMBDA(std::size_t feature)->std::uint64_t { return winding(feature) != 0 ? grid.columns : 0; });
  const std::size_t count = pieces.items + tops.items;
  if (count == 0) return {};
  const auto key_buffer = exec.allocate<std::uint64_t>(count);
  const auto cover_buffer = exec.allocate<CellCover>(count);
  require_few_enough(count);
  std::uint64_t* const keys = key_buffer.data();
  CellCover* const covers = cover_buffer.data();
  const std::uint64_t no_key = grid.key_of(boundaries.rings.feature_count, 0, grid.end_row);
  exec.for_each(lane_groups(pieces.items),
                MeasurePieces{grid, boundaries.points, ends, pieces.offsets.data(), end_buffer.size(),
                              pieces.items, no_key, keys + tops.items, covers + tops.items},
                kHeavyGrain);
  const RangeWalk walk(tops);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t feature, std::size_t nth, std::size_t i) {
          const auto column = static_cast<int>(nth);
          keys[i] = grid.key_of(feature, column, grid.end_row);
          covers[i] = {
              0, times(winding(feature), width_between(grid.meridian(column), grid.meridian(column + 1)))};
        });
      },
      RangeWalk::kGrain);
  exec.end_stage("cut at meridians");
  return total_by_key<CellCover>(exec, key_buffer, no_key, CoverAt{covers});
}

// Each cell with pieces gives a term, and so do those south of it until the next, if the feature covers them.
struct FillColumns {
  GridWindow grid;
  const std::uint64_t* keys;
  const CellCover* covers;
  const FixedArea* widths_before;
  std::size_t count;

  struct Stretch {
    std::uint64_t column_key;
    int row, rows;
    FixedArea width_before, width_after;
  };

  GEOARC_INLINE Stretch stretch(std::size_t i) const {
    const std::uint64_t column_key = keys[i] / grid.keys_per_column();
    const std::uint64_t top = column_key * grid.keys_per_column();
    const std::size_t first = group_start(i, [&](std::size_t other) { return keys[other] >= top; });
    const FixedArea width_after = widths_before[i + 1] - widths_before[first];
    const std::uint64_t end = min(top + grid.keys_per_column(), i + 1 < count ? keys[i + 1] : UINT64_MAX);
    return {column_key, grid.end_row - static_cast<int>(keys[i] - top),
            width_after == 0 ? 1 : static_cast<int>(end - keys[i]), width_after - covers[i].width,
            width_after};
  }

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const { return stretch(i).rows; }
};

// The pairs' keys have the feature first unless the cells are A.
struct CellKeys {
  bool cells_are_a;
  std::uint64_t features, first_cell, cells;

  GEOARC_INLINE std::uint64_t of(std::uint64_t feature, std::uint64_t cell) const {
    if (cell - first_cell >= cells) return features * cells;
    return cells_are_a ? (cell - first_cell) * features + feature : feature * cells + cell;
  }
};

AreaTerms terms_of(Executor& exec, const Boundaries& polygons, const GridWindow& grid,
                   const CellKeys& pairs) {
  const KeyTotals<CellCover> cells = cover_cells(exec, polygons, grid);
  exec.end_stage("sum by cell");
  const CellCover* const covers = cells.totals.data();
  const std::size_t count = cells.size();
  const auto width_buffer = exec.allocate<FixedArea>(count + 1);
  FixedArea* const widths = width_buffer.data();
  exec.for_each(
      count + 1, GEOARC_LAMBDA(std::size_t i) { widths[i] = i < count ? covers[i].width : 0; });
  exec.exclusive_scan(width_buffer);
  const FillColumns fill{grid, cells.keys.data(), covers, widths, count};
  const Ranges stretches = make_ranges(exec, count, fill);
  AreaTerms terms(exec, stretches.items);
  std::uint64_t* const keys = terms.keys.data();
  FixedArea* const areas = terms.areas.data();
  const RangeWalk walk(stretches);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        FillColumns::Stretch stretch{};
        walk.visit(work_item, [&](std::size_t cell, std::size_t nth, std::size_t i) {
          if (nth == 0 || stretch.rows == 0) stretch = fill.stretch(cell);
          const int row = stretch.row - static_cast<int>(nth);
          keys[i] = pairs.features * pairs.cells;
          areas[i] = 0;
          if (row == grid.end_row) return;
          const std::uint64_t feature = stretch.column_key / grid.columns;
          keys[i] = pairs.of(
              feature, grid.cell_at(row, static_cast<int>(stretch.column_key - feature * grid.columns)));
          const Dd<double> width_deg =
              to_spheres(nth == 0 ? stretch.width_before : stretch.width_after) * widen(360.0);
          areas[i] = to_fixed_area(grid.area_of(row, width_deg)) + (nth == 0 ? covers[cell].area : 0);
        });
      },
      RangeWalk::kGrain);
  exec.end_stage("fill columns");
  return terms;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Overlay run_overlay(Exec& exec, const PolygonBatch& a, const GridAxes& b, double radius_m) {
  const Boundaries polygons(exec, a);
  const LoadedGrid grid(exec, b);
  const std::size_t features = a.rings.feature_count();
  return rows_of(exec,
                 terms_of(exec, polygons, {grid.view(), 0, b.shape.rows}, {false, features, 0, b.cells()}),
                 {features, polygons.view().areas}, {b.cells(), nullptr, grid.view()}, radius_m);
}

template <class Exec>
Overlay run_overlay(Exec& exec, const CellBatch& a, const KeptBoundaries& b, double radius_m) {
  const Boundaries& polygons = static_cast<const IndexedBoundaries*>(b.get())->boundaries;
  const LoadedGrid grid(exec, a.grid);
  const GridShape& shape = a.grid.shape;
  const auto first = static_cast<int>(a.cells.first / shape.columns);
  const auto end = static_cast<int>(ceil_div(a.cells.end, shape.columns));
  const GridWindow window{grid.view(), shape.runs_south ? shape.rows - end : first,
                          shape.runs_south ? shape.rows - first : end};
  const std::size_t features = polygons.view().rings.feature_count;
  const auto first_cell = static_cast<std::uint32_t>(a.cells.first);
  const auto cells = static_cast<std::size_t>(a.cells.end - a.cells.first);
  return rows_of(exec, terms_of(exec, polygons, window, {true, features, first_cell, cells}),
                 {cells, nullptr, grid.view(), first_cell}, {features, polygons.view().areas}, radius_m);
}

template Overlay run_overlay(Executor&, const PolygonBatch&, const GridAxes&, double);
template Overlay run_overlay(Executor&, const CellBatch&, const KeptBoundaries&, double);

}  // namespace geoarc
