#include "geoarc/densify.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "columns.h"
#include "job.h"
#include "options.h"
#include "verbs.h"

namespace geoarc::cli {
namespace {

using io::PartRole;

bool is_ring(PartRole role) { return role == PartRole::kOuterRing || role == PartRole::kInnerRing; }

// A layer's rings, or its other parts, as a layer of their own with the same features.
class Selection {
 public:
  Selection(const io::Layer& layer, bool rings) : layer_(layer) {
    for (std::size_t feature = 0, part = 0; feature < layer.feature_count(); ++feature) {
      const std::size_t end =
          layer.feature_offsets.empty() ? feature + 1 : layer.feature_offsets[feature + 1];
      for (; part < end; ++part) {
        if (is_ring(layer.part_roles[part]) == rings) add(part);
      }
      feature_offsets_.push_back(std::ssize(part_offsets_) - 1);
    }
    polygon_offsets_.push_back(std::ssize(part_offsets_) - 1);
  }

  Lines lines() const { return {vertices_, part_offsets_, feature_offsets_, layer_.unit}; }
  Polygons polygons() const { return {lines(), polygon_offsets_}; }
  VertexIndex in_layer(VertexIndex vertex) const { return in_layer_[vertex]; }

 private:
  void add(std::size_t part) {
    if (layer_.part_roles[part] == PartRole::kOuterRing)
      polygon_offsets_.push_back(std::ssize(part_offsets_) - 1);
    for (std::int64_t vertex = layer_.part_offsets[part]; vertex < layer_.part_offsets[part + 1]; ++vertex) {
      vertices_.push_back(layer_.vertices[vertex]);
      in_layer_.push_back(static_cast<VertexIndex>(vertex));
    }
    part_offsets_.push_back(std::ssize(vertices_));
  }

  const io::Layer& layer_;
  std::vector<LonLat> vertices_;
  std::vector<VertexIndex> in_layer_;
  std::vector<std::int64_t> part_offsets_{0}, feature_offsets_{0}, polygon_offsets_;
};

// Its source vertices are the layer's own.
Densified densify_parts(Engine& engine, const io::Layer& layer, bool rings, const DensifyOptions& options) {
  if (!rings && std::ranges::none_of(layer.part_roles, is_ring))
    return densify(engine, layer.lines(), options);
  const Selection parts(layer, rings);
  Densified dense =
      rings ? densify(engine, parts.polygons(), options) : densify(engine, parts.lines(), options);
  for (VertexIndex& vertex : dense.source_vertex) vertex = parts.in_layer(vertex);
  return dense;
}

PartRole role_of(const Densified& dense, std::int64_t part) {
  if (!dense.polygon_offsets.empty()) {
    return std::ranges::binary_search(dense.polygon_offsets, part) ? PartRole::kOuterRing
                                                                   : PartRole::kInnerRing;
  }
  return dense.part_offsets[part + 1] - dense.part_offsets[part] == 1 ? PartRole::kPoint : PartRole::kLine;
}

void add_feature(const io::Layer& layer, const Densified& dense, std::size_t feature, io::Shape& shape) {
  for (std::int64_t part = dense.feature_offsets[feature]; part < dense.feature_offsets[feature + 1];
       ++part) {
    const std::int64_t first = dense.part_offsets[part];
    const std::int64_t end = dense.part_offsets[part + 1];
    shape.add(role_of(dense, part), std::span(dense.vertices).subspan(first, end - first));
    const auto carry = [&](std::span<const double> values, double missing, std::vector<double>& out) {
      for (std::int64_t i = first; i < end && !values.empty(); ++i) {
        const double value = interpolate(values, dense.source_vertex[i], dense.source_fraction[i]);
        out.push_back(std::isnan(value) ? missing : value);
      }
    };
    carry(layer.z, 0, shape.z);  // As GDAL fills it, since few formats take NaN.
    carry(layer.m, NAN, shape.m);
  }
}

io::ShapeType shape_type(const io::Layer& layer, const Densified& open) {
  if (layer.kind == io::GeometryKind::kPoints) {
    return layer.vertices.size() == layer.feature_count() ? io::ShapeType::kPoint
                                                          : io::ShapeType::kMultiPoint;
  }
  if (open.vertices.empty() && !layer.vertices.empty()) return io::ShapeType::kPolygon;
  const auto is_point = [](std::int64_t first, std::int64_t end) { return end - first == 1; };
  const bool all_lines = std::ranges::none_of(layer.part_roles, is_ring) &&
                         std::ranges::adjacent_find(open.part_offsets, is_point) == open.part_offsets.end();
  return all_lines ? io::ShapeType::kLine : io::ShapeType::kMixed;
}

class Densify final : public Verb {
 public:
  VerbInfo info() const override {
    return {
        .name = "densify",
        .purpose = "Add vertices and cut at 180, so that flat maps draw the arcs",
        .details =
            "The same features, each with its fid, Z and M, drawn to within --edge-error of its arcs by a "
            "map "
            "that joins vertices with straight lines in longitude and latitude. All attributes are copied, "
            "under their own names, unless --fields picks some.",
        .example = "geoarc densify routes.shp --edge-error 100 -o routes.geojson",
        .inputs = {{.name = "A", .help = "Lines, polygons or tracks", .wanted = io::Wanted::kLinesOrPoints}}};
  }

  void declare(Options& /*options*/) override {}

  void run(Job& job) override {
    io::ReadOptions& reading = job.settings().inputs.front().options;
    reading.keep_zm = true;
    const bool keeps_names = reading.fields.empty();
    if (keeps_names) reading.fields = {"all"};
    job.read();
    const io::Layer& layer = job.a();
    const std::pair<Densified, Densified> dense = job.compute([&](Engine& engine) {
      const DensifyOptions options{.sphere = job.sphere(), .tolerance_m = reading.edge_error_m};
      Densified rings = densify_parts(engine, layer, true, options);
      return std::pair(densify_parts(engine, layer, false, options), std::move(rings));
    });
    const Densified& open = dense.first;
    const Densified& closed = dense.second;
    job.summary().add(
        fmt::format("Vertices: {} before, {} after, within {} m of the arcs", grouped(layer.vertices.size()),
                    grouped(open.vertices.size() + closed.vertices.size()), reading.edge_error_m));

    io::Table table = job.table(layer.feature_count());
    add_fid(table, "", layer, same_row);
    add_origin(table, "", layer, same_row);
    add_fields(table, keeps_names ? "" : "a_", layer, same_row);
    table.set_shapes(shape_type(layer, open), [&](std::size_t row, io::Shape& shape) {
      add_feature(layer, closed, row, shape);
      add_feature(layer, open, row, shape);
    });
    table.has_z = !layer.z.empty();
    table.has_m = !layer.m.empty();
    table.wkt_in_csv = true;
    job.write(table);
  }
};

}  // namespace

std::unique_ptr<Verb> make_densify() { return std::make_unique<Densify>(); }

}  // namespace geoarc::cli
