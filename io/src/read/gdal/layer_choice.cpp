#include "engine/src/table/text.h"
#include "io/src/read/formats.h"

namespace geoarc::io {
namespace {

// A set of dimensions: bit 0 for points, 1 for lines, 2 for polygons.
using Dimensions = unsigned;
constexpr Dimensions kPoints = 1;
constexpr Dimensions kLines = 2;
constexpr Dimensions kPolygons = 4;

Dimensions dimensions_of(OGRGeometryH geometry) {
  if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) return 0;
  if (OGR_GT_Flatten(OGR_G_GetGeometryType(geometry)) != wkbGeometryCollection) {
    return 1U << OGR_G_GetDimension(geometry);
  }
  Dimensions found = 0;
  for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
    found |= dimensions_of(OGR_G_GetGeometryRef(geometry, index));
  }
  return found;
}

bool holds(OGRLayerH layer, Dimensions wanted) {
  const OGRwkbGeometryType type = OGR_GT_Flatten(OGR_L_GetGeomType(layer));
  if (type == wkbNone) return false;
  const bool is_uniform = type != wkbUnknown && type != wkbGeometryCollection;
  Dimensions found = 0;
  OGR_L_ResetReading(layer);
  while (is_uniform ? found == 0 : (found & wanted) == 0) {
    const FeatureOwner feature(OGR_L_GetNextFeature(layer));
    if (!feature) break;
    found |= dimensions_of(OGR_F_GetGeometryRef(feature.get()));
  }
  return (found & wanted) != 0;
}

// What a layer may hold to suit the job, best first.
std::vector<Dimensions> preferences(Wanted wanted) {
  if (prefers_points(wanted)) return {kPoints, kLines | kPolygons};
  if (wanted == Wanted::kPolygons) return {kPolygons, kLines | kPoints};
  return {kLines | kPolygons, kPoints};
}

std::string list_names(const std::vector<OGRLayerH>& layers) {
  std::vector<std::string> names;
  names.reserve(layers.size());
  for (OGRLayerH layer : layers) names.emplace_back(OGR_L_GetName(layer));
  return quoted_list(names);
}

[[noreturn]] void ask_which(const ReadJob& job, const std::vector<OGRLayerH>& layers) {
  job.fail("has several layers: " + list_names(layers) + ". Pick one with " + job.option("layer") + ".");
}

// The options for tracks may be meant for the other input. So they pick a layer of points only if it has
// their column, and no layer of lines has. GPX has its tracks already.
OGRLayerH pick_for_tracks(const ReadJob& job, std::vector<OGRLayerH> layers) {
  const TrackOptions& tracks = job.options.tracks;
  const bool takes_lines =
      job.options.wanted == Wanted::kLines || job.options.wanted == Wanted::kLinesOrPoints;
  if ((tracks.id.empty() && !tracks.single) || !takes_lines || job.driver == "GPX") return nullptr;
  std::erase_if(layers, [&](OGRLayerH layer) {
    const bool lacks_id =
        !tracks.single && OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), tracks.id.c_str()) < 0;
    return lacks_id || !holds(layer, kPoints | kLines | kPolygons);
  });
  if (std::ranges::none_of(layers, [](OGRLayerH layer) { return holds(layer, kPoints); })) return nullptr;
  if (layers.size() > 1) ask_which(job, layers);
  return layers[0];
}

}  // namespace

OGRLayerH pick_layer(const ReadJob& job, GDALDatasetH dataset) {
  std::vector<OGRLayerH> layers;
  for (int index = 0; index < GDALDatasetGetLayerCount(dataset); ++index) {
    if (OGRLayerH layer = GDALDatasetGetLayer(dataset, index)) layers.push_back(layer);
  }
  if (layers.empty()) job.fail("holds no vector layer.");
  if (layers.size() == 1) return layers[0];
  if (!job.options.layer.empty()) {
    if (OGRLayerH named = GDALDatasetGetLayerByName(dataset, job.options.layer.c_str())) return named;
    job.fail("has no layer " + in_quotes(job.options.layer) + ". Its layers are " + list_names(layers) + ".");
  }
  if (OGRLayerH points = pick_for_tracks(job, layers)) return points;
  for (const Dimensions wanted : preferences(job.options.wanted)) {
    std::vector<OGRLayerH> suited = layers;
    std::erase_if(suited, [&](OGRLayerH layer) { return !holds(layer, wanted); });
    if (suited.size() == 1) return suited[0];
    if (suited.size() > 1) ask_which(job, suited);
  }
  const auto spatial =
      std::ranges::find_if(layers, [](OGRLayerH layer) { return OGR_L_GetGeomType(layer) != wkbNone; });
  return spatial == layers.end() ? layers[0] : *spatial;
}

}  // namespace geoarc::io
