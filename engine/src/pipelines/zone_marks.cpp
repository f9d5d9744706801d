#include "engine/src/pipelines/zone_marks.h"

#include <cmath>

#include "engine/src/pipelines/groups.h"
#include "engine/src/pipelines/refine.h"
#include "engine/src/pipelines/tree_walk.h"
#include "geoarc/error.h"
#include "kernels/contact/run_filter.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Marks the pairs of arcs where lines meet borders.
class Markers final : public RunPairSink {
 public:
  Markers(const Executor& exec, const MarksView& view) : view_(view), workers_(exec.workers()) {}

  void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& runs) override {
    const LayerPair layers{view_.lines.lines, view_.rings.lines, false, AngleUnit::kDegrees};
    Queue<ArcPair> pairs;
    pairs.make_room(worker, std::min(4 * runs.size(), runs.size() + 16384));
    worker.emit(lane_groups(runs.size()),
                FilterRuns{layers, a_runs, b_runs, runs.data(), runs.size(), Pairs::kAll}, pairs);
    Queue<Mark>& marks = workers_[worker.worker_number()].marks;
    marks.make_room(worker, pairs.size);
    worker.emit(lane_groups(pairs.size), MarkPairs{view_.lines, view_.rings, pairs.data(), pairs.size},
                marks);
  }

  void hand_over(std::vector<Buffer<Mark>>& pieces) {
    for (WorkerState& state : workers_) pieces.push_back(state.marks.take());
  }

 private:
  struct alignas(64) WorkerState {
    Queue<Mark> marks;
  };

  MarksView view_;
  std::vector<WorkerState> workers_;
};

GEOARC_INLINE bool has_vertices(const LinesView& lines, std::size_t part) {
  return lines.part_offsets[part + 1] > lines.part_offsets[part];
}

// Marks both ends of each part, and each polygon that it starts in.
void mark_parts(Executor& exec, const LinesView& lines, const Zones& zones,
                std::vector<Buffer<Mark>>& pieces) {
  const Ranges kept = make_ranges(
      exec, lines.part_count,
      GEOARC_LAMBDA(std::size_t part)->std::uint64_t { return has_vertices(lines, part) ? 1 : 0; });
  const std::uint64_t* const offsets = kept.offsets.data();
  const auto start_buffer = exec.allocate<LonLat>(kept.items);
  LonLat* const starts = start_buffer.data();
  Mark* const ends = pieces.emplace_back(exec.allocate<Mark>(2 * kept.items)).data();
  exec.for_each(
      lines.part_count, GEOARC_LAMBDA(std::size_t index) {
        if (!has_vertices(lines, index)) return;
        const auto part = static_cast<std::uint32_t>(index);
        const Line line = lines.line(part);
        starts[offsets[part]] = lines.vertices[line.first];
        ends[2 * offsets[part]] = {0, line.first, 0, part, 0, Where::kVertex, Role::kPartStart};
        ends[2 * offsets[part] + 1] = {0, line.last, 0, part, 0, Where::kVertex, Role::kPartEnd};
      });

  const PointsInZones held =
      locate(exec, zones, {starts, kept.items, lines.unit}, Holders::kNudgedPolygons).value();
  const std::int64_t* const points = held.point.data();
  const std::uint32_t* const polygons = held.zone.data();
  const std::int64_t* const ring_offsets = zones.borders().rings.part_offsets;
  Mark* const switches = pieces.emplace_back(exec.allocate<Mark>(held.size())).data();
  exec.for_each(
      held.size(), GEOARC_LAMBDA(std::size_t row) {
        Mark mark = ends[std::size_t{2} * points[row]];
        mark.ring = polygons[row];
        mark.b = static_cast<VertexIndex>(ring_offsets[mark.ring]);
        mark.role = Role::kSwitch;
        switches[row] = mark;
      });
}

void sort_marks(Executor& exec, const LinesView& lines, std::span<const Buffer<Mark>> pieces, Marks& result) {
  std::size_t count = 0;
  for (const Buffer<Mark>& piece : pieces) count += piece.size();
  if (count > INT32_MAX) {
    throw InputError("the lines meet borders over 2 billion times. Clip fewer lines at once");
  }
  result.sorted = exec.allocate<Mark>(count);
  result.parts = exec.allocate<PartMarks>(lines.part_count);
  Mark* const marks = result.sorted.data();
  PartMarks* const parts = result.parts.data();
  exec.sort(
      pieces, MarkKey(), {.major = packed_bits(lines.vertex_count), .minor = 64},
      GEOARC_LAMBDA(std::size_t rank, const Mark& mark) {
        marks[rank] = mark;
        if (mark.role == Role::kPartStart) parts[mark.part].start = static_cast<std::uint32_t>(rank);
        if (mark.role == Role::kPartEnd) parts[mark.part].end = static_cast<std::uint32_t>(rank);
      });
}

Buffer<MarkPlace> place_marks(Executor& exec, const MarksView& view, std::size_t count, FixedAngle noise) {
  const auto buffer = exec.allocate<MarkPlace>(count);
  MarkPlace* const places = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t rank) {
        const std::uint32_t part = view.marks[rank].part;
        const FixedAngle distance = view.distance(rank);
        const std::size_t first_close = group_start(rank, [&](std::size_t other) {
          return view.marks[other].part == part && distance < view.distance(other) + noise;
        });
        places[rank] = {part, static_cast<std::uint32_t>(first_close)};
      });
  return buffer;
}

// Up to this size, a table of arcs takes a few milliseconds to make, and stays in the cache.
Buffer<Arc<double>> table_if_small(Executor& exec, const LinesView& lines) {
  return lines.vertex_count <= 1U << 17 ? tabulate_arcs(exec, lines) : Buffer<Arc<double>>();
}

// A micrometre, but on a unit sphere and its like, no more than it is on a body of 100 km.
FixedAngle noise_angle(double radius_m) {
  return to_fixed(widen(1e-6 / std::max(radius_m, 1e5) * degrees_per_radian().hi));
}

}  // namespace

Marks::Marks(Executor& exec, IndexedLines& lines, Zones& zones, double radius_m) {
  const LinesView a = lines.layer.view();
  const LinesView b = zones.rings.layer.view();
  std::vector<Buffer<Mark>> pieces;
  mark_parts(exec, a, zones, pieces);
  tables[0] = table_if_small(exec, a);
  tables[1] = table_if_small(exec, b);
  lengths = lengths_before(exec, a);
  view = {{a, tables[0].data()}, {b, tables[1].data()}, zones.owners.data(), lengths.data()};
  exec.end_stage("measure arcs");
  if (!lines.tree.empty() && !zones.rings.tree.empty()) {
    Markers markers(exec, view);
    walk_trees(exec, lines, zones.rings, {}, markers);
    markers.hand_over(pieces);
  }
  sort_marks(exec, a, pieces, *this);
  pieces.clear();
  view.marks = sorted.data();
  view.parts = parts.data();
  places = place_marks(exec, view, sorted.size(), noise_angle(radius_m));
  view.places = places.data();
  exec.end_stage("sort marks");
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
