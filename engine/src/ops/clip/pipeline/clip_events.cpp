#include "engine/src/ops/clip/pipeline/clip_events.h"

#include <cmath>

#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/index/pipeline/tree_walk.h"
#include "engine/src/ops/clip/pipeline/geodesic_events.h"
#include "engine/src/ops/intersect/pipeline/refine.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "geoarc/error.h"
#include "kernels/contact/run_filter.h"
#include "kernels/sphere/noise.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Lists the events of the pairs of arcs where lines meet borders.
class EventSink final : public RunPairSink {
 public:
  EventSink(const Executor& exec, const EventsView& view) : view_(view), workers_(exec.workers()) {}

  void add(Executor& worker, const Run* a_runs, const Run* b_runs, const Buffer<NodePair>& runs) override {
    const LayerPair layers{view_.lines.lines, view_.rings.lines, false, AngleUnit::kDegrees};
    Queue<ArcPair> pairs;
    pairs.make_room(worker, std::min(4 * runs.size(), runs.size() + 16384));
    worker.emit(lane_groups(runs.size()),
                FilterRuns{layers, a_runs, b_runs, runs.data(), runs.size(), Pairs::kAll}, pairs);
    Queue<ClipEvent>& events = workers_[worker.worker_number()].events;
    events.make_room(worker, pairs.size);
    worker.emit(lane_groups(pairs.size), FindEvents{view_.lines, view_.rings, pairs.data(), pairs.size},
                events);
  }

  void hand_over(std::vector<Buffer<ClipEvent>>& pieces) {
    for (WorkerState& state : workers_) pieces.push_back(state.events.take());
  }

 private:
  struct alignas(64) WorkerState {
    Queue<ClipEvent> events;
  };

  EventsView view_;
  std::vector<WorkerState> workers_;
};

GEOARC_INLINE bool has_vertices(const LinesView& lines, std::size_t part) {
  return lines.part_offsets[part + 1] > lines.part_offsets[part];
}

// Adds events for both ends of each part, and for each polygon that it starts in.
void add_part_events(Executor& exec, const LinesView& lines, IndexedZones& zones,
                     std::vector<Buffer<ClipEvent>>& pieces) {
  const Ranges kept = make_ranges(
      exec, lines.part_count,
      GEOARC_LAMBDA(std::size_t part)->std::uint64_t { return has_vertices(lines, part) ? 1 : 0; });
  const std::uint64_t* const offsets = kept.offsets.data();
  const auto start_buffer = exec.allocate<LonLat>(kept.items);
  LonLat* const starts = start_buffer.data();
  ClipEvent* const ends = pieces.emplace_back(exec.allocate<ClipEvent>(2 * kept.items)).data();
  exec.for_each(
      lines.part_count, GEOARC_LAMBDA(std::size_t index) {
        if (!has_vertices(lines, index)) return;
        const auto part = static_cast<std::uint32_t>(index);
        const Line line = lines.line(part);
        starts[offsets[part]] = lines.vertices[line.first];
        ends[2 * offsets[part]] = {0, line.first, 0, part, 0, EventSite::kLineVertex, EventKind::kPartStart};
        ends[2 * offsets[part] + 1] = {0, line.last, 0, part, 0, EventSite::kLineVertex, EventKind::kPartEnd};
      });

  const PointsInZones held =
      locate(exec, zones, {starts, kept.items, lines.unit}, Holders::kPerturbedPolygons).value();
  const std::int64_t* const points = held.point.data();
  const std::uint32_t* const polygons = held.zone.data();
  const std::int64_t* const ring_offsets = zones.edges().rings.part_offsets;
  ClipEvent* const toggles = pieces.emplace_back(exec.allocate<ClipEvent>(held.size())).data();
  exec.for_each(
      held.size(), GEOARC_LAMBDA(std::size_t row) {
        ClipEvent event = ends[std::size_t{2} * points[row]];
        event.ring = polygons[row];
        event.b = static_cast<VertexIndex>(ring_offsets[event.ring]);
        event.kind = EventKind::kToggle;
        toggles[row] = event;
      });
}

// Vertices of one part that are all at one place, and take time.
struct Stay {
  VertexIndex first, last;
  std::uint32_t part;
};

Buffer<Stay> find_stays(Executor& exec, const EventsView& view) {
  const LinesView lines = view.lines.lines;
  const Line all{lines.vertices, 0, lines.vertex_count - 1, lines.unit};
  Queue<Stay> stays;
  stays.make_room(exec, lines.part_count);
  exec.emit(
      lines.vertex_count,
      GEOARC_LAMBDA(std::size_t index, const Sink<Stay>& sink) {
        const auto first = static_cast<VertexIndex>(index);
        if (all.has_length(first)) return;
        const std::uint32_t part = lines.part_of(first);
        const Line line = lines.line(part);
        if (first > line.first && !line.has_length(first - 1)) return;
        const VertexIndex last = min(line.first_arc_from(first), line.last);
        if (view.takes_time(first, last)) sink.push({first, last, part});
      },
      stays);
  return stays.take();
}

// The perturbed line may miss a zone on whose boundary it stays. So each stay counts as an overlap with every
// zone that holds it, which changes nothing inside a longer visit.
void add_stay_events(Executor& exec, const EventsView& view, IndexedZones& zones,
                     std::vector<Buffer<ClipEvent>>& pieces) {
  const Buffer<Stay> stay_buffer = find_stays(exec, view);
  if (stay_buffer.empty()) return;
  const Stay* const stays = stay_buffer.data();
  const LinesView lines = view.lines.lines;
  const auto place_buffer = exec.allocate<LonLat>(stay_buffer.size());
  LonLat* const places = place_buffer.data();
  exec.for_each(
      stay_buffer.size(), GEOARC_LAMBDA(std::size_t i) { places[i] = lines.vertices[stays[i].first]; });

  const PointsInZones held =
      locate(exec, zones, {places, stay_buffer.size(), lines.unit}, Holders::kPolygonOfEachZone).value();
  const std::int64_t* const points = held.point.data();
  const std::uint32_t* const polygons = held.zone.data();
  const std::int64_t* const ring_offsets = view.rings.lines.part_offsets;
  ClipEvent* const events = pieces.emplace_back(exec.allocate<ClipEvent>(2 * held.size())).data();
  exec.for_each(
      held.size(), GEOARC_LAMBDA(std::size_t row) {
        const Stay stay = stays[points[row]];
        const std::uint32_t ring = polygons[row];
        const auto b = static_cast<VertexIndex>(ring_offsets[ring]);
        events[2 * row] = {
            0, stay.first, b, stay.part, ring, EventSite::kLineVertex, EventKind::kOverlapStart};
        events[2 * row + 1] = {
            0, stay.last, b, stay.part, ring, EventSite::kLineVertex, EventKind::kOverlapEnd};
      });
}

void sort_events(Executor& exec, const LinesView& lines, std::span<const Buffer<ClipEvent>> pieces,
                 ClipEvents& result) {
  std::size_t count = 0;
  for (const Buffer<ClipEvent>& piece : pieces) count += piece.size();
  if (count > INT32_MAX) {
    throw InputError("the lines meet borders over 2 billion times. Clip fewer lines at once");
  }
  result.sorted = exec.allocate<ClipEvent>(count);
  result.parts = exec.allocate<PartEvents>(lines.part_count);
  ClipEvent* const events = result.sorted.data();
  PartEvents* const parts = result.parts.data();
  exec.sort(
      pieces, EventKey(), {.major = packed_bits(lines.vertex_count), .minor = 64},
      GEOARC_LAMBDA(std::size_t rank, const ClipEvent& event) {
        events[rank] = event;
        if (event.kind == EventKind::kPartStart) parts[event.part].start = static_cast<std::uint32_t>(rank);
        if (event.kind == EventKind::kPartEnd) parts[event.part].end = static_cast<std::uint32_t>(rank);
      });
}

Buffer<EventPlace> place_events(Executor& exec, const EventsView& view, std::size_t count, FixedAngle noise) {
  const auto buffer = exec.allocate<EventPlace>(count);
  EventPlace* const places = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t rank) {
        const std::uint32_t part = view.events[rank].part;
        const FixedAngle distance = view.distance(rank);
        const std::size_t first_close = group_start(rank, [&](std::size_t other) {
          return view.events[other].part == part && distance < view.distance(other) + noise;
        });
        places[rank] = {part, static_cast<std::uint32_t>(first_close)};
      });
  return buffer;
}

// Up to this size, a table of arcs takes a few milliseconds to make, and stays in the cache.
Buffer<Arc<double>> table_if_small(Executor& exec, const LinesView& lines) {
  return lines.vertex_count <= 1U << 17 ? tabulate_arcs(exec, lines) : Buffer<Arc<double>>();
}

}  // namespace

ClipEvents::ClipEvents(Executor& exec, IndexedLines& lines, std::span<const double> times,
                       IndexedZones& zones, double radius_m, const ClipChords& chords)
    : line_times(exec.input<double>(times)) {
  const LinesView a = lines.layer.view();
  const LinesView b = zones.rings.layer.view();
  std::vector<Buffer<ClipEvent>> pieces;
  add_part_events(exec, a, zones, pieces);
  line_arcs = table_if_small(exec, a);
  if (zones.arcs.empty()) zones.arcs = table_if_small(exec, b);
  if (chords.lines == nullptr) lengths = lengths_before(exec, a);
  view = {{a, line_arcs.data()},
          {b, zones.arcs.data()},
          zones.owners.data(),
          lengths.data(),
          times.empty() ? nullptr : line_times.data()};
  exec.end_stage("measure arcs");
  if (!lines.tree.empty() && !zones.rings.tree.empty()) {
    EventSink sink(exec, view);
    walk_trees(exec, lines, zones.rings, {}, sink);
    sink.hand_over(pieces);
  }
  if (chords.lines != nullptr) {
    LoadedGeodesics& of_lines = LoadedGeodesics::of(exec, *chords.lines);
    of_lines.layer.index_repeats(exec);
    const ClipGeodesics geodesics{of_lines.view(), LoadedGeodesics::of(exec, *chords.rings).view()};
    for (const Buffer<ClipEvent>& piece : pieces) move_to_geodesics(exec, geodesics, a, b, piece);
    view.lines = {geodesics.lines.lines, nullptr};
    view.rings = {geodesics.rings.lines, nullptr};
    view.lengths_before = of_lines.lengths_before(exec);
    exec.end_stage("move events");
  }
  if (!times.empty()) add_stay_events(exec, view, zones, pieces);
  sort_events(exec, view.lines.lines, pieces, *this);
  pieces.clear();
  view.events = sorted.data();
  view.parts = parts.data();
  places = place_events(exec, view, sorted.size(), noise_angle(radius_m));
  view.places = places.data();
  exec.end_stage("sort events");
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
