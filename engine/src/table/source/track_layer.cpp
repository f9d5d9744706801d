#include "engine/src/table/source/track_layer.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/fields.h"
#include "engine/src/table/geometry/coordinate_checks.h"
#include "engine/src/table/geometry/placement.h"
#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"
#include "geoarc/tracks.h"

namespace geoarc::io {
namespace {

void set_parts(const TrackParts& parts, Layer& layer) {
  layer.part_offsets = to_column<std::int64_t>(parts.part_offsets);
  layer.feature_offsets = to_column<std::int64_t>(parts.feature_offsets);
  layer.part_roles = make_column(parts.part_offsets.size() - 1, PartRole::kLine);
}

// A track takes its id and file from one of its points, and each fix keeps its attributes.
void describe_tracks(const Tracks& tracks, int threads, RawLayer& raw) {
  Layer& layer = raw.layer;
  Locator locate(layer.lines());
  std::vector<std::int64_t> first_appearances;
  for (std::size_t track = 0; track + 1 < tracks.feature_offsets.size(); ++track) {
    const auto fix_at = [&](std::size_t feature) {
      return tracks.order.begin() +
             tracks.part_offsets[static_cast<std::size_t>(tracks.feature_offsets[feature])];
    };
    first_appearances.push_back(locate(*std::min_element(fix_at(track), fix_at(track + 1))).feature);
    layer.track_ids.push_back(raw.track_names[static_cast<std::size_t>(raw.track_codes[*fix_at(track)])]);
  }
  layer.has_fields_per_fix = true;
  if (!layer.fields.empty()) {
    BigVector<std::size_t> rows(tracks.order.begin(), tracks.order.end());
    for (std::size_t& row : rows)
      row = layer.feature_offsets.empty() ? row : locate(static_cast<std::int64_t>(row)).feature;
    run_tasks(layer.fields.size(), threads,
              [&](std::size_t index) { layer.fields[index] = select_rows(layer.fields[index], rows); });
  }
  for (Source& source : layer.sources) {
    source.first_feature =
        std::ranges::lower_bound(first_appearances, source.first_feature) - first_appearances.begin();
    source.fid_shift = 0;
  }
  layer.fids = make_column<std::int64_t>(first_appearances.size());
  std::iota(layer.fids.begin(), layer.fids.end(), 0);
}

void join_points(const ReadJob& job, RawLayer& raw) {
  Layer& layer = raw.layer;
  if (std::ranges::any_of(layer.times_s, [](double time_s) { return std::isnan(time_s); })) {
    job.fail(fmt::format("only some of its files have the column {}.", in_quotes(job.options.tracks.time)));
  }
  const Tracks tracks =
      build_tracks(layer.points(), raw.track_codes, layer.times_s, {.threads = job.threads});
  describe_tracks(tracks, job.threads, raw);
  if (!std::ranges::is_sorted(tracks.order)) {
    std::vector<Column<double>*> columns;
    for_each_vertex_column(layer, [&](Column<double>& column) { columns.push_back(&column); });
    // Spilled columns would evict each other's windows.
    run_tasks(columns.size() + 1, spilled_bytes() == 0 ? job.threads : 1, [&](std::size_t task) {
      if (task == 0) layer.vertices = gather(layer.vertices, tracks.order);
      if (task > 0) *columns[task - 1] = gather(*columns[task - 1], tracks.order);
    });
  }
  if (!raw.meets_while.empty()) raw.meets_while = gather(raw.meets_while, tracks.order);
  set_parts(tracks, layer);
  layer.kind = GeometryKind::kLines;
  raw.track_codes = {};
  raw.scan.reset();
}

// Each longest series of two or more fixes that meet --while becomes a part, and the rest are dropped.
void keep_arcs_while(RawLayer& raw) {
  Layer& layer = raw.layer;
  const Column<std::uint8_t> meets = std::exchange(raw.meets_while, {});
  if (meets.empty()) return;
  layer.stored_vertex = make_column<VertexIndex>(meets.size());
  TrackParts series{{0}, {0}};
  BigVector<std::size_t> kept;
  for (std::size_t track = 0; track < layer.feature_count(); ++track) {
    for (std::size_t part = first_part(layer, track); part < first_part(layer, track + 1); ++part) {
      for (std::size_t fix = first_vertex(layer, part); fix < first_vertex(layer, part + 1); ++fix) {
        layer.stored_vertex[fix] =
            static_cast<VertexIndex>(fix - first_vertex(layer, first_part(layer, track)));
        if (fix + 1 < first_vertex(layer, part + 1) && meets[fix + 1] == meets[fix]) continue;
        if (meets[fix] != 0 && std::cmp_less(series.part_offsets.back(), fix))
          kept.push_back(series.part_offsets.size() - 1);
        series.part_offsets.push_back(static_cast<std::int64_t>(fix + 1));
      }
    }
    series.feature_offsets.push_back(std::ssize(series.part_offsets) - 1);
  }
  set_parts(series, layer);
  keep_parts(raw, kept);
}

// GMT writes polygons as segments that end where they start.
void take_closed_tracks_for_rings(Layer& layer) {
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    const std::span<const LonLat> vertices = part_vertices(layer, part);
    if (vertices.front() == vertices.back()) layer.part_roles[part] = PartRole::kOuterRing;
  }
}

void refuse_gaps(const ReadJob& job, const Layer& tracks, const LongSteps& found) {
  if (found.arcs.empty()) return;
  const double gap_m = found.suggested_max_gap_m;
  const std::string max_gap = job.option("max-gap");
  throw InputError(fmt::format(
      "{}: the step from this fix is far longer than usual, and may be a gap in the record. The input has "
      "{}, of up to {}. "
      "To break the tracks there{}, give {} {:g}km{}. To join every fix, give {} none.",
      tracks.describe(Locator(tracks.lines())(found.arcs.front())), counted(found.arcs.size(), "such step"),
      length_in_words(found.longest_m),
      found.other_steps_over_it == 0 ? ""
                                     : ", and also at " + counted(found.other_steps_over_it, "usual step"),
      max_gap, gap_m / 1000,
      tracks.has_times ? ", or break them by time with " + job.option("max-gap-time") : "", max_gap));
}

}  // namespace

void join_tracks(const ReadJob& job, RawLayer& raw) {
  Layer& layer = raw.layer;
  const TrackOptions& options = job.options.tracks;
  TrackRules rules{.radius_m = layer.radius_m,
                   .max_gap_m = options.max_gap_m.value_or(HUGE_VAL),
                   .threads = job.threads,
                   .ellipsoid = job.options.ellipsoid};
  if (!layer.times_s.empty()) rules.max_gap_time = options.max_gap_s.value_or(HUGE_VAL);
  if (layer.vertices.size() > kMaxVertices) {
    job.fail(fmt::format(
        "has over {} fixes, the limit for the tracks of one input. Split it, or use --where.", kMaxVertices));
  }
  // Gaps are sought once the fixes are in order, which reads them in sequence.
  if (raw.track_source != TrackSource::kLines) join_points(job, raw);
  set_parts(break_at_gaps(layer.lines(), layer.times_s, rules), layer);
  layer.has_tracks = true;
  layer.track_vertices = layer.vertices.size();
}

void finish_tracks(const ReadJob& job, RawLayer& raw) {
  Layer& layer = raw.layer;
  keep_arcs_while(raw);
  if (job.options.wanted == Wanted::kPolygons) {
    take_closed_tracks_for_rings(layer);
    if (job.options.edges == Edges::kAuto) layer.parallel_error_m = job.options.edge_error_m;
  }
  raw.edges_are_drawn = false;
  follow_track_edges(job, raw);
  check_coordinates(job, CheckedAs::kArcs, raw);
}

std::optional<TrackRules> rules_for_gaps(const ReadJob& job, double radius_m) {
  constexpr double kShortestGapM = 10'000;
  const TrackOptions& options = job.options.tracks;
  const bool is_joined_by_user = options.single || !options.id.empty();
  if (!is_joined_by_user || job.options.wanted == Wanted::kPolygons || options.max_gap_m || options.max_gap_s)
    return std::nullopt;
  return TrackRules{.radius_m = radius_m, .threads = job.threads, .shortest_long_step_m = kShortestGapM};
}

void assemble_tracks(const ReadJob& job, RawLayer& raw) {
  Layer& layer = raw.layer;
  if (raw.track_source == TrackSource::kNone) return;
  if (layer.kind != GeometryKind::kPoints && raw.track_source != TrackSource::kLines) return;
  const std::optional<TrackRules> rules =
      layer.kind == GeometryKind::kPoints ? rules_for_gaps(job, layer.radius_m) : std::nullopt;
  join_tracks(job, raw);
  if (rules) refuse_gaps(job, layer, find_long_steps(layer.lines(), *rules));
  finish_tracks(job, raw);
}

}  // namespace geoarc::io
