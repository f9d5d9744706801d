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

// The rings of some features, as a layer of its own; or their other parts.
class Selection {
 public:
  Selection(const io::Layer& layer, const FeatureRange& features, bool rings) : layer_(layer) {
    const auto first_part = [&](std::int64_t feature) {
      return layer.feature_offsets.empty() ? feature : layer.feature_offsets[feature];
    };
    for (std::int64_t feature = features.first; feature < features.end; ++feature) {
      for (std::int64_t part = first_part(feature); part < first_part(feature + 1); ++part) {
        if (io::is_ring(layer.part_roles[part]) == rings) add(part);
      }
      feature_offsets_.push_back(std::ssize(part_offsets_) - 1);
    }
    polygon_offsets_.push_back(std::ssize(part_offsets_) - 1);
  }

  Lines lines() const { return {vertices_, part_offsets_, feature_offsets_, layer_.unit}; }
  Polygons polygons() const { return {lines(), polygon_offsets_}; }

  // Makes the source vertices the layer's own.
  Densified in_layer(Densified dense) const {
    for (std::int64_t& vertex : dense.source_vertex) vertex = in_layer_[vertex];
    return dense;
  }

 private:
  void add(std::int64_t part) {
    if (layer_.part_roles[part] == PartRole::kOuterRing)
      polygon_offsets_.push_back(std::ssize(part_offsets_) - 1);
    for (std::int64_t vertex = layer_.part_offsets[part]; vertex < layer_.part_offsets[part + 1]; ++vertex) {
      vertices_.push_back(layer_.vertices[vertex]);
      in_layer_.push_back(vertex);
    }
    part_offsets_.push_back(std::ssize(vertices_));
  }

  const io::Layer& layer_;
  std::vector<LonLat> vertices_;
  std::vector<std::int64_t> in_layer_, part_offsets_{0}, feature_offsets_{0}, polygon_offsets_;
};

// Gets a batch's lines and its polygons, one of which may be null.
using TakeBatch = std::function<void(const Densified* open, const Densified* closed, const FeatureRange&)>;

void densify_layer(Engine& engine, const io::Layer& layer, const DensifyOptions& options,
                   const TakeBatch& take, const Shares& shares) {
  if (std::ranges::none_of(layer.part_roles, io::is_ring)) {
    const auto take_lines = [&](const Densified& open, const FeatureRange& features) {
      take(&open, nullptr, features);
    };
    return densify(engine, layer.lines(), options, {take_lines, shares});
  }
  if (std::ranges::all_of(layer.part_roles, io::is_ring)) {
    std::vector<std::int64_t> polygon_offsets;
    for (std::int64_t part = 0; part <= std::ssize(layer.part_roles); ++part) {
      if (part == std::ssize(layer.part_roles) || layer.part_roles[part] == PartRole::kOuterRing)
        polygon_offsets.push_back(part);
    }
    const auto take_rings = [&](const Densified& closed, const FeatureRange& features) {
      take(nullptr, &closed, features);
    };
    return densify(engine, Polygons{layer.lines(), polygon_offsets}, options, {take_rings, shares});
  }
  // With both kinds, a pass over everything as lines sets batches that fit, and each is then done by kind.
  const auto take_both = [&](const Densified&, const FeatureRange& features) {
    const Selection lines(layer, features, false);
    const Selection rings(layer, features, true);
    const Densified open = lines.in_layer(densify(engine, lines.lines(), options));
    const Densified closed = rings.in_layer(densify(engine, rings.polygons(), options));
    take(&open, &closed, features);
  };
  densify(engine, layer.lines(), options, {take_both, shares});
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

// A shapefile holds one type of geometry, so among lines a point becomes a line without length.
void turn_points_into_lines(io::Shape& shape) {
  for (auto part = shape.parts.begin(); part != shape.parts.end(); ++part) {
    if (part->role != PartRole::kPoint) continue;
    const auto repeat = [&](auto& values) {
      if (!values.empty())
        values.insert(values.begin() + static_cast<std::ptrdiff_t>(part->end), values[part->begin]);
    };
    repeat(shape.vertices);
    repeat(shape.z);
    repeat(shape.m);
    *part = {PartRole::kLine, part->begin, part->end + 1};
    for (auto later = part + 1; later != shape.parts.end(); ++later)
      *later = {later->role, later->begin + 1, later->end + 1};
  }
}

io::ShapeType shape_type(const io::Layer& layer) {
  const io::Variety& has = layer.variety;
  if (layer.kind == io::GeometryKind::kPoints)
    return has.multipoints ? io::ShapeType::kMultiPoint : io::ShapeType::kPoint;
  if (has.rings) return has.lines || has.lone_vertices ? io::ShapeType::kMixed : io::ShapeType::kPolygon;
  return has.lone_vertices ? io::ShapeType::kMixed : io::ShapeType::kLine;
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
    reading.keep_points_among_lines = true;
    const bool keeps_names = reading.fields.empty();
    if (keeps_names) reading.fields = {"all"};
    job.read();
    const io::Layer& layer = job.a();
    const io::ShapeType own_type = shape_type(layer);
    const bool needs_lines =
        own_type == io::ShapeType::kMixed && job.settings().output.path.ends_with(".shp");
    if (needs_lines && layer.variety.rings) {
      throw InputError(
          "the input has polygons among other geometry, but a shapefile holds one type. Write a .gpkg "
          "instead");
    }
    const io::ShapeType type = needs_lines ? io::ShapeType::kLine : own_type;
    std::size_t vertices = 0;
    const auto write_batch = [&](const Densified* open, const Densified* closed,
                                 const FeatureRange& features) {
      for (const Densified* dense : {closed, open}) vertices += dense != nullptr ? dense->vertices.size() : 0;
      io::Table table = job.table(features.end - features.first);
      add_fid(table, "", layer, each_of(features));
      add_origin(table, "", layer, each_of(features));
      add_fields(table, keeps_names ? "" : "a_", layer, each_of(features));
      table.set_shapes(type, [&](std::size_t row, io::Shape& shape) {
        for (const Densified* dense : {closed, open}) {
          if (dense != nullptr) add_feature(layer, *dense, row, shape);
        }
        if (needs_lines) turn_points_into_lines(shape);
      });
      table.has_z = layer.has_z;
      table.has_m = layer.has_m;
      table.wkt_in_csv = true;
      job.write(table, features);
    };
    const DensifyOptions options{.sphere = job.sphere(), .tolerance_m = reading.edge_error_m};
    job.stream([&](Engine& engine,
                   const Shares& shares) { densify_layer(engine, layer, options, write_batch, shares); },
               Cut::kFeatures);
    job.gather(vertices);
    job.summary().add(fmt::format("Vertices: {} before, {} after, within {} m of the arcs",
                                  grouped(job.a_size().vertices), grouped(vertices), reading.edge_error_m));
  }
};

}  // namespace

std::unique_ptr<Verb> make_densify() { return std::make_unique<Densify>(); }

}  // namespace geoarc::cli
