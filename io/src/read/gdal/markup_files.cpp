// Applies markup.h to the files that GDAL has read.
#include <cpl_string.h>
#include <fmt/core.h>

#include <map>

#include "engine/src/table/source/condition.h"
#include "engine/src/table/text.h"
#include "io/src/read/formats.h"
#include "io/src/read/gdal/markup.h"
#include "io/src/read/text/rows.h"

namespace geoarc::io {
namespace {

// The file itself, or the KML files in a KMZ.
std::vector<std::string> text_files(const ReadJob& job) {
  if (extension_of(job.path) != "kmz") return {job.path};
  const std::string root = "/vsizip/{" + job.path + "}/";
  const CPLStringList members(VSIReadDirRecursive(root.c_str()));
  std::vector<std::string> paths;
  for (int index = 0; index < members.size(); ++index) {
    if (extension_of(members[index]) == "kml") paths.push_back(root + members[index]);
  }
  return paths;
}

std::optional<TextFault> find_fault(const ReadJob& job, std::string_view text,
                                    std::vector<KmlTrack>& tracks) {
  if (job.driver == "GPX") return find_gpx_fault(text, job.options.keep_zm || !job.options.values.empty());
  if (job.driver == "GML") return find_gml_fault(text);
  if (job.driver == "OGR_GMT") return find_gmt_fault(text);
  const std::optional<TextFault> fault = find_kml_fault(text);
  return fault ? fault : find_kml_tracks(text, tracks);
}

struct ByVertices {
  bool operator()(std::span<const LonLat> a, std::span<const LonLat> b) const {
    const auto as_pair = [](const LonLat& vertex) { return std::pair(vertex.lon, vertex.lat); };
    return std::ranges::lexicographical_compare(a, b, {}, as_pair, as_pair);
  }
};

// GDAL does not say which lines were tracks, so they are known by their vertices. Tracks with the same
// vertices are taken in order, which is sure only if each of them is a line of the layer, and no other line
// is like them.
void add_kml_times(const ReadJob& job, const std::vector<KmlTrack>& tracks, Layer& layer) {
  struct Alike {
    std::vector<const KmlTrack*> tracks;
    std::vector<std::size_t> parts;
  };
  std::map<std::span<const LonLat>, Alike, ByVertices> groups;
  for (const KmlTrack& track : tracks) groups[track.vertices].tracks.push_back(&track);
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    const auto group = groups.find(part_vertices(layer, part));
    if (group != groups.end() && layer.part_roles[part] == PartRole::kLine)
      group->second.parts.push_back(part);
  }
  for (const auto& [vertices, alike] : groups) {
    if (alike.parts.empty()) continue;
    const bool is_one_each = alike.tracks.size() == alike.parts.size();
    if (!is_one_each && alike.tracks.size() > 1)
      job.fail(
          "has tracks with the same positions, whose times cannot be told apart. Put each in a file of its "
          "own.");
    if (!std::exchange(layer.has_times, true)) layer.times_s = make_column(layer.vertices.size(), kMissing);
    for (std::size_t index = 0; index < alike.parts.size(); ++index)
      std::ranges::copy(alike.tracks[is_one_each ? index : 0]->times_s,
                        layer.times_s.data() + first_vertex(layer, alike.parts[index]));
  }
}

}  // namespace

void check_markup(const ReadJob& job, OGRLayerH layer, RawLayer& raw) {
  if (!is_one_of(job.driver, {"GPX", "GML", "OGR_GMT", "KML", "LIBKML"})) return;
  std::vector<KmlTrack> tracks;
  for (const std::string& path : text_files(job)) {
    const Buffer<char> bytes = read_bytes(job, path);
    const std::string_view text(bytes.data(), bytes.size());
    if (const std::optional<TextFault> fault = find_fault(job, text, tracks))
      job.fail(fmt::format("line {}: {}.", line_number(text, fault->offset), fault->reason));
  }
  if (tracks.empty() || raw.layer.kind == GeometryKind::kPoints) return;
  add_kml_times(job, tracks, raw.layer);
  if (!raw.layer.has_times || std::ranges::any_of(raw.layer.part_roles, is_ring)) return;
  take_lines_for_tracks(layer, raw);
  note_condition(job, kWhile, nullptr, raw);  // Its fixes have no columns.
}

}  // namespace geoarc::io
