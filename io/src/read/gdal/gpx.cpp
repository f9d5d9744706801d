#include <cmath>
#include <cstring>
#include <unordered_map>

#include "engine/src/table/columns/fields.h"
#include "engine/src/table/source/condition.h"
#include "io/src/read/formats.h"

namespace geoarc::io {
namespace {

// The points layer, with the fid of each point's line as its only field, and its height as its last values.
RawLayer read_fixes(const ReadJob& job, OGRLayerH points, const char* line_fid, GdalSession& session) {
  ReadJob fixes = job;
  fixes.options.wanted = Wanted::kPoints;
  fixes.options.where.clear();
  fixes.options.fields = {line_fid};
  fixes.options.values.emplace_back("ele");
  fixes.options.tracks.id.clear();
  fixes.options.tracks.single = false;
  fixes.reads_fixes = true;
  fixes.advance = [](double) {};
  RawLayer raw = read_features(fixes, points, session, "time");
  if (!raw.skipped.empty()) throw InputError(raw.skipped.front().reason);
  return raw;
}

// For each vertex of the lines, its point.
std::vector<std::size_t> match_points(const ReadJob& job, const Layer& lines, const Layer& points) {
  std::unordered_map<std::int64_t, std::vector<std::size_t>> points_by_line;
  const BigVector<std::int64_t>& line_fids = points.fields[0].integers;
  for (std::size_t point = 0; point < line_fids.size(); ++point)
    points_by_line[line_fids[point]].push_back(point);
  std::vector<std::size_t> matches;
  for (const std::int64_t fid : lines.fids) {
    const std::vector<std::size_t>& own = points_by_line[fid];
    matches.insert(matches.end(), own.begin(), own.end());
  }
  if (matches.size() != lines.vertices.size()) job.fail("is damaged: some of its points lack a position.");
  return matches;
}

std::vector<std::string> read_names(OGRLayerH lines, const Layer& layer) {
  std::unordered_map<std::int64_t, std::string> names_by_fid;
  OGR_L_SetIgnoredFields(lines, nullptr);
  OGR_L_ResetReading(lines);
  while (const FeatureOwner line{OGR_L_GetNextFeature(lines)}) {
    names_by_fid[OGR_F_GetFID(line.get())] =
        OGR_F_GetFieldAsString(line.get(), OGR_F_GetFieldIndex(line.get(), "name"));
  }
  std::vector<std::string> names;
  for (const std::int64_t fid : layer.fids) names.push_back(names_by_fid[fid]);
  return names;
}

Column<double> unless_all_missing(const Column<double>& column) {
  return std::ranges::all_of(column, [](double value) { return std::isnan(value); }) ? Column<double>()
                                                                                     : column;
}

void keep_times(const Column<double>& times_s, Layer& layer) {
  layer.times_s = unless_all_missing(times_s);
  layer.has_times = !layer.times_s.empty();
}

}  // namespace

void add_gpx_fixes(const ReadJob& job, GDALDatasetH dataset, OGRLayerH lines, GdalSession& session,
                   RawLayer& raw) {
  Layer& layer = raw.layer;
  if (layer.kind == GeometryKind::kPoints || layer.fids.empty()) {
    keep_times(layer.times_s, layer);
    return;
  }
  const bool is_route = std::strcmp(OGR_L_GetName(lines), "routes") == 0;
  OGRLayerH points = GDALDatasetGetLayerByName(dataset, is_route ? "route_points" : "track_points");
  RawLayer fixes = read_fixes(job, points, is_route ? "route_fid" : "track_fid", session);
  const std::vector<std::size_t> matches = match_points(job, layer, fixes.layer);
  for_each_vertex_column(fixes.layer, [&](Column<double>& column) { column = gather(column, matches); });

  keep_times(fixes.layer.times_s, layer);
  if (job.options.keep_zm) layer.z = unless_all_missing(fixes.layer.values.back().values);
  layer.has_z = !layer.z.empty();
  layer.values.assign(fixes.layer.values.begin(), fixes.layer.values.end() - 1);
  for (auto& [option, found] : raw.has_named) found = found || fixes.has_named[option];
  take_lines_for_tracks(lines, raw);
  const ConditionUse& tested = fixes.conditions[kWhile];
  if (tested.is_applied) raw.meets_while = gather(fixes.meets_while, matches);
  note_condition(job, kWhile, tested.is_applied ? &tested.lacked : nullptr, raw);
}

void take_lines_for_tracks(OGRLayerH lines, RawLayer& raw) {
  raw.layer.track_ids = read_names(lines, raw.layer);
  raw.track_source = TrackSource::kLines;
  raw.edges_are_drawn = false;
}

}  // namespace geoarc::io
