#include "geoarc/densify.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/src/table/source/raw_layer.h"
#include "engine/src/verbs/common/verb.h"

namespace geoarc::verbs {
namespace {

using io::PartRole;

// Of some features of a layer that mixes geometry: only their rings, or only their other parts.
Densified densify_kind(Engine& engine, const io::Layer& layer, const FeatureRange& features, bool rings,
                       const DensifyOptions& options) {
  std::vector<LonLat> vertices;
  std::vector<std::int64_t> in_layer, part_offsets{0}, feature_offsets{0}, polygon_offsets;
  std::vector<std::uint8_t> inverted;
  for (std::int64_t feature = features.first; feature < features.end; ++feature) {
    for (std::size_t part = io::first_part(layer, feature); part < io::first_part(layer, feature + 1);
         ++part) {
      if (io::is_ring(layer.part_roles[part]) != rings) continue;
      if (layer.part_roles[part] == PartRole::kOuterRing)
        polygon_offsets.push_back(std::ssize(part_offsets) - 1);
      if (!layer.inverted_rings.empty()) inverted.push_back(layer.inverted_rings[part]);
      for (std::int64_t vertex = layer.part_offsets[part]; vertex < layer.part_offsets[part + 1]; ++vertex) {
        vertices.push_back(layer.vertices[vertex]);
        in_layer.push_back(vertex);
      }
      part_offsets.push_back(std::ssize(vertices));
    }
    feature_offsets.push_back(std::ssize(part_offsets) - 1);
  }
  polygon_offsets.push_back(std::ssize(part_offsets) - 1);
  const Lines lines{vertices, part_offsets, feature_offsets, layer.unit};
  Densified dense = rings ? densify(engine, Polygons{lines, polygon_offsets, inverted}, options)
                          : densify(engine, lines, options);
  for (std::int64_t& vertex : dense.source_vertex) vertex = in_layer[vertex];
  return dense;
}

void add_feature(const io::Layer& layer, const Densified& dense, std::size_t feature, io::Shape& shape) {
  const std::int64_t first = dense.part_offsets[dense.feature_offsets[feature]];
  const std::int64_t end = dense.part_offsets[dense.feature_offsets[feature + 1]];
  shape.add_feature(dense, feature);
  for (const auto& [values, carried] : {std::pair(&layer.z, &shape.z), {&layer.m, &shape.m}}) {
    for (std::int64_t vertex = first; vertex < end && !values->empty(); ++vertex)
      carried->push_back(interpolate(*values, dense.source_vertex[vertex], dense.source_fraction[vertex]));
  }
}

class Densify final : public VerbWithTotals<Densify> {
 public:
  ResultForm prepare(Settings& settings) override {
    io::ReadOptions& reading = settings.inputs.front();
    reading.keep_zm = reading.keep_points_among_lines = reading.finds_variety = true;
    keeps_names_ = reading.returns_own_rows = reading.fields.empty();
    if (keeps_names_) reading.fields = {"all"};
    query_.tolerance_m = reading.edge_error_m;
    return {.key = "fid"};
  }

  void run(const Inputs& inputs, Sink& sink) override {
    const io::Layer& layer = inputs.a();
    query_.sphere = inputs.sphere;
    const auto take = [&](Densified dense, const FeatureRange& features) {
      std::vector<Densified> kinds;
      if (layer.is_line.empty()) {
        kinds.push_back(std::move(dense));
      } else {
        // With rings among other parts, that pass over all as lines only served to find batches that fit.
        for (const bool rings : {true, false})
          kinds.push_back(densify_kind(inputs.engine, layer, features, rings, query_));
      }
      sink.take(rows_of(inputs, std::move(kinds), features));
    };
    if (layer.has_rings() && layer.is_line.empty())
      return densify(inputs.engine, layer.polygons(), query_, {take, inputs.shares});
    densify(inputs.engine, layer.lines(), query_, {take, inputs.shares});
  }

  auto totals() { return std::tie(vertices_before_, vertices_after_); }

  void finish(const Inputs& /*inputs*/, Sink& sink) override {
    sink.report(fmt::format("Vertices: {} before, {} after, within {} m of the arcs",
                            grouped(vertices_before_), grouped(vertices_after_), query_.tolerance_m));
  }

 private:
  ResultBatch rows_of(const Inputs& inputs, std::vector<Densified> found, const FeatureRange& features) {
    const io::Layer& layer = inputs.a();
    const FeatureAt feature_at = each_from(features.first);
    io::Table table = inputs.table(features.end - features.first);
    const std::vector<Densified>& kinds = table.keep(std::move(found));
    vertices_before_ += io::first_vertex(layer, io::first_part(layer, features.end)) -
                        io::first_vertex(layer, io::first_part(layer, features.first));
    for (const Densified& dense : kinds) vertices_after_ += dense.vertices.size();
    add_fid(table, "", layer, feature_at);
    add_origin(table, "", layer, feature_at);
    add_fields(table, keeps_names_ ? "" : "a_", layer, feature_at);
    table.set_shapes(shape_type(layer), [&layer, &kinds](std::size_t row, io::Shape& shape) {
      for (const Densified& dense : kinds) add_feature(layer, dense, row, shape);
    });
    table.has_z = layer.has_z;
    table.has_m = layer.has_m;
    table.wkt_in_csv = true;
    if (kinds.size() == 1 && !layer.has_z && table.shape_type() >= io::ShapeType::kLine &&
        !layer.variety.lone_vertices)
      table.all_shapes = kinds.data();
    std::vector drawings = {drawing_of_shapes("densified", table)};
    return {std::move(table), features, feature_at, std::move(drawings)};
  }

  DensifyOptions query_;
  bool keeps_names_ = false;
  std::size_t vertices_before_ = 0, vertices_after_ = 0;
};

const Registration kDensify = Registration::of<Densify>(
    60,
    {.name = "densify",
     .purpose = "Add vertices and cut at 180, so that flat maps draw the arcs",
     .details =
         "The same features, each with its fid, Z and M, drawn to within --edge-error of its arcs by a map "
         "that joins vertices with straight lines in longitude and latitude. All attributes are copied, "
         "under their own names, unless --fields picks some.",
     .example = "geoarc densify routes.shp --edge-error 100 -o routes.geojson",
     .inputs = {{"A", "Lines, polygons or tracks", io::Wanted::kLinesOrPoints}},
     .unused_options = {"values"}});

}  // namespace
}  // namespace geoarc::verbs
