#include "read/track_layer.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "geoarc/tracks.h"
#include "read/buffer.h"
#include "read/fields.h"
#include "read/placement.h"
#include "read/screen.h"
#include "read/tasks.h"
#include "text.h"

namespace geoarc::io {
namespace {

void set_parts(const TrackParts& parts, Layer& layer) {
  layer.part_offsets = to_column<std::int64_t>(parts.part_offsets);
  layer.feature_offsets = to_column<std::int64_t>(parts.feature_offsets);
  layer.part_roles = make_column(parts.part_offsets.size() - 1, PartRole::kLine);
}

// A track takes its id, attributes and file from one of its points.
void describe_tracks(const Tracks& tracks, std::int64_t first_fid, Piece& piece) {
  Layer& layer = piece.layer;
  Locator locate(layer.lines());
  std::vector<std::size_t> first_fixes;
  std::vector<std::int64_t> first_appearances;
  for (std::size_t track = 0; track + 1 < tracks.feature_offsets.size(); ++track) {
    const auto fix_at = [&](std::size_t feature) {
      return tracks.order.begin() +
             tracks.part_offsets[static_cast<std::size_t>(tracks.feature_offsets[feature])];
    };
    first_fixes.push_back(static_cast<std::size_t>(locate(*fix_at(track)).feature));
    first_appearances.push_back(locate(*std::min_element(fix_at(track), fix_at(track + 1))).feature);
    layer.track_ids.push_back(piece.track_names[static_cast<std::size_t>(piece.track_codes[*fix_at(track)])]);
  }
  for (Field& field : layer.fields) field = select_rows(field, first_fixes);
  for (Source& source : layer.sources) {
    source.first_feature =
        std::ranges::lower_bound(first_appearances, source.first_feature) - first_appearances.begin();
    source.fid_shift = 0;
  }
  layer.fids = make_column<std::int64_t>(first_fixes.size());
  std::iota(layer.fids.begin(), layer.fids.end(), first_fid);
}

void join_points(const FileJob& job, std::int64_t first_fid, Piece& piece) {
  Layer& layer = piece.layer;
  if (std::ranges::any_of(layer.times_s, [](double time_s) { return std::isnan(time_s); })) {
    job.fail(fmt::format("only some of its files have the column {}.", in_quotes(job.options.tracks.time)));
  }
  const Tracks tracks =
      build_tracks(layer.points(), piece.track_codes, layer.times_s, {.threads = job.threads});
  describe_tracks(tracks, first_fid, piece);
  if (!std::ranges::is_sorted(tracks.order)) {
    std::vector<Column<double>*> columns;
    for_each_vertex_column(layer, [&](Column<double>& column) { columns.push_back(&column); });
    // Spilled columns would evict each other's windows.
    run_tasks(columns.size() + 1, spilled_bytes() == 0 ? job.threads : 1, [&](std::size_t task) {
      if (task == 0) layer.vertices = gather(layer.vertices, tracks.order);
      if (task > 0) *columns[task - 1] = gather(*columns[task - 1], tracks.order);
    });
  }
  set_parts(tracks, layer);
  layer.kind = GeometryKind::kLines;
  piece.track_codes = {};
  piece.survey.reset();
}

// GMT writes polygons as segments that end where they start.
void take_closed_tracks_for_rings(Layer& layer) {
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    const std::span<const LonLat> vertices = part_vertices(layer, part);
    if (vertices.front() == vertices.back()) layer.part_roles[part] = PartRole::kOuterRing;
  }
}

}  // namespace

void make_tracks(const FileJob& job, std::int64_t first_fid, Piece& piece) {
  Layer& layer = piece.layer;
  const TrackOptions& options = job.options.tracks;
  TrackRules rules{.radius_m = layer.radius_m, .max_gap_m = options.max_gap_m, .threads = job.threads};
  if (!layer.times_s.empty()) rules.max_gap_time = options.max_gap_s;
  if (layer.vertices.size() > kMaxVertices) {
    job.fail(fmt::format(
        "has over {} fixes, the limit for the tracks of one input. Split it, or use --where.", kMaxVertices));
  }
  // Gaps are sought once the fixes are in order, which reads them in sequence.
  if (piece.track_source != TrackSource::kLines) join_points(job, first_fid, piece);
  set_parts(break_at_gaps(layer.lines(), layer.times_s, rules), layer);
  layer.has_tracks = true;
  if (job.options.edges == Edges::kLinear) follow_track_edges(job, piece);
  screen(job, Screening::kArcs, piece);
  if (job.options.wanted == Wanted::kPolygons) take_closed_tracks_for_rings(layer);
  layer.track_vertices = layer.vertices.size();
}

bool seeks_long_steps(const ReadOptions& options) {
  return options.wanted != Wanted::kPolygons && options.edges != Edges::kLinear &&
         std::isinf(options.tracks.max_gap_m);
}

void note_long_steps(std::size_t count, double longest_m, double suggested_max_gap_m, Piece& piece) {
  if (count == 0) return;
  const double gap_m = suggested_max_gap_m;
  piece.notice(fmt::format(
      "has {} far longer than usual, up to {}. If they are gaps in the record, --max-gap {} drops them.",
      counted(static_cast<std::int64_t>(count), "step"), length_in_words(longest_m),
      gap_m >= 1000 ? fmt::format("{}km", gap_m / 1000) : fmt::format("{}m", gap_m)));
  piece.layer.long_steps.suggested_max_gap_m = gap_m;
}

void assemble_tracks(const FileJob& job, Piece& piece) {
  Layer& layer = piece.layer;
  if (piece.track_source == TrackSource::kNone) return;
  if (layer.kind != GeometryKind::kPoints && piece.track_source != TrackSource::kLines) return;
  make_tracks(job, 0, piece);
  if (!seeks_long_steps(job.options)) return;
  geoarc::LongSteps found =
      find_long_steps(layer.lines(), {.radius_m = layer.radius_m, .threads = job.threads});
  note_long_steps(found.arcs.size(), found.longest_m, found.suggested_max_gap_m, piece);
  layer.long_steps.arcs = std::move(found.arcs);
}

}  // namespace geoarc::io
