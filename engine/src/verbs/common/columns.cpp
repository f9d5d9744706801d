#include "engine/src/verbs/common/columns.h"

#include <algorithm>
#include <cmath>

#include "engine/src/table/angles.h"
#include "engine/src/table/source/raw_layer.h"
#include "engine/src/verbs/common/row_locator.h"
#include "geoarc/densify.h"

namespace geoarc::verbs {
namespace {

using io::Cell;
using io::FieldType;

template <class CellOf>
void add_by_feature(io::Table& table, const std::string& name, FieldType type, const FeatureAt& feature_at,
                    CellOf cell_of) {
  table.add(name, type, [feature_at, cell_of](std::size_t row) {
    const std::int64_t feature = feature_at(row);
    return feature == kNone ? Cell() : Cell(cell_of(feature));
  });
}

}  // namespace

FeatureAt features_of(const io::Layer& layer, std::span<const std::int64_t> vertices) {
  if (layer.kind == io::GeometryKind::kPoints && layer.feature_offsets.empty())
    return [vertices](std::size_t row) { return vertices[row]; };
  return [vertices, locate = RowLocator(layer, vertices)](std::size_t row) mutable {
    return vertices[row] < 0 ? kNone : locate(row).feature;
  };
}

double Places::interpolate(std::span<const double> values, std::size_t row) const {
  if (vertices[row] < 0) return NAN;
  return geoarc::interpolate(values, vertices[row], fractions.empty() ? 0 : fractions[row]);
}

void add_fid(io::Table& table, const std::string& prefix, const io::Layer& layer,
             const FeatureAt& feature_at) {
  add_by_feature(table, prefix + "fid", FieldType::kInteger64, feature_at,
                 [&layer](std::int64_t feature) { return layer.fids[feature]; });
}

void add_place(io::Table& table, const std::string& prefix, const io::Layer& layer,
               std::span<const std::int64_t> vertices, std::span<const std::int64_t> features) {
  // Narrow columns make a shapefile smaller. Only a track can have ten digits of vertices: no format stores
  // so many.
  const FieldType type = layer.track_vertices < 1'000'000'000 ? FieldType::kInteger : FieldType::kInteger64;
  table.add_group({{prefix + "fid", FieldType::kInteger64}, {prefix + "part", type}, {prefix + "arc", type}},
                  [&layer, vertices, features, locate = RowLocator(layer, vertices)](std::size_t row,
                                                                                     Cell* cells) mutable {
                    const std::int64_t vertex = vertices[row];
                    if (vertex < 0 && !features.empty() && features[row] != kNone)
                      cells[0] = layer.fids[features[row]];
                    if (vertex < 0) return;
                    const Place place = locate(row);
                    cells[0] = layer.fids[place.feature];
                    cells[1] = layer.stored_part.empty()
                                   ? place.part
                                   : layer.stored_part[io::first_part(layer, place.feature) + place.part];
                    cells[2] = layer.stored_vertex.empty() ? place.vertex : layer.stored_vertex[vertex];
                  });
}

void add_origin(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at) {
  if (layer.has_tracks) {
    add_by_feature(
        table, prefix + "track", layer.track_ids_are_numbers ? FieldType::kInteger64 : FieldType::kText,
        feature_at, [&layer](std::int64_t feature) {
          const std::string& id = layer.track_ids[feature];
          return id.empty() ? Cell() : layer.track_ids_are_numbers ? Cell(std::stoll(id)) : Cell(id);
        });
  }
  if (layer.from_file_list) {
    add_by_feature(table, (prefix.empty() ? "a_" : prefix) + "file", FieldType::kText, feature_at,
                   [&layer](std::int64_t feature) { return Cell(layer.source_of(feature).path); });
  }
}

void add_fields(io::Table& table, const std::string& prefix, const io::Layer& layer,
                const FeatureAt& feature_at, std::span<const std::int64_t> vertices) {
  std::vector<const io::Field*> fields;
  std::vector<io::Heading> headings;
  for (const io::Field& field : layer.fields) {
    if (field.name.empty()) continue;
    fields.push_back(&field);
    headings.push_back({.name = prefix + field.name, .type = field.type, .attribute = field.name});
  }
  if (fields.empty()) return;
  if (!layer.has_fields_per_fix) vertices = {};
  table.add_group(headings, [&layer, fields, feature_at, vertices](std::size_t row, Cell* cells) {
    const bool has_fix = !vertices.empty() && vertices[row] >= 0;
    const std::int64_t place = has_fix ? vertices[row] : feature_at(row);
    if (place < 0) return;
    const std::size_t source = has_fix ? static_cast<std::size_t>(place) : layer.field_row(place);
    std::ranges::transform(fields, cells,
                           [&](const io::Field* field) { return io::cell_of(*field, source); });
  });
}

void add_attributes(io::Table& table, const std::string& prefix, const io::Layer& layer,
                    const FeatureAt& feature_at, std::span<const std::int64_t> vertices) {
  add_origin(table, prefix, layer, feature_at);
  add_fields(table, prefix.empty() ? "a_" : prefix, layer, feature_at, vertices);
}

void add_interpolated(io::Table& table, const std::string& name, std::span<const double> values,
                      const Places& places, FieldType type) {
  table.add(name, type, [values, places](std::size_t row) { return places.interpolate(values, row); });
}

void add_time(io::Table& table, const std::string& prefix, const io::Layer& layer, const Places& places) {
  if (layer.has_times) add_interpolated(table, prefix + "time", layer.times_s, places, FieldType::kDateTime);
}

void add_values(io::Table& table, const std::string& prefix, const io::Layer& layer, const Places& places) {
  for (const io::VertexValues& column : layer.values)
    add_interpolated(table, prefix + column.name, column.values, places);
}

void add_times_and_values(io::Table& table, const io::Layer& a, const Places& on_a, const io::Layer& b,
                          const Places& on_b, double max_dt) {
  add_time(table, "a_", a, on_a);
  if (a.has_times && b.has_times) {
    table.add_group({{"b_time", FieldType::kDateTime}, {"dt"}}, [&a, &b, on_a, on_b, max_dt](std::size_t row,
                                                                                             Cell* cells) {
      const double a_time = on_a.interpolate(a.times_s, row);
      const double b_time = std::clamp(on_b.interpolate(b.times_s, row), a_time - max_dt, a_time + max_dt);
      cells[0] = b_time;
      cells[1] = std::clamp(b_time - a_time, -max_dt, max_dt);
    });
  } else {
    add_time(table, "b_", b, on_b);
  }
  add_values(table, "a_", a, on_a);
  add_values(table, "b_", b, on_b);
}

io::ShapeType shape_type(const io::Layer& layer) {
  const io::Variety& has = layer.variety;
  if (layer.kind == io::GeometryKind::kPoints)
    return has.multipoints ? io::ShapeType::kMultiPoint : io::ShapeType::kPoint;
  if (has.rings) return has.lines || has.lone_vertices ? io::ShapeType::kMixed : io::ShapeType::kPolygon;
  return has.lone_vertices ? io::ShapeType::kLineOrPoint : io::ShapeType::kLine;
}

void set_own_shapes(io::Table& table, const io::Layer& layer, const FeatureAt& feature_at) {
  table.has_z = layer.has_z;
  table.has_m = layer.has_m;
  // After a transformation, the edges need the vertices that were added to them.
  const bool drops_added = !layer.stored_vertex.empty() && layer.source_crs_name.empty();
  table.set_shapes(shape_type(layer), [&layer, feature_at, drops_added, unit = table.unit](std::size_t row,
                                                                                           io::Shape& shape) {
    const std::int64_t feature = feature_at(row);
    for (std::size_t part = io::first_part(layer, feature); part < io::first_part(layer, feature + 1);
         ++part) {
      const std::size_t begin = shape.vertices.size();
      for (std::size_t first = io::first_vertex(layer, part), vertex = first;
           vertex < io::first_vertex(layer, part + 1); ++vertex) {
        if (drops_added && vertex > first && layer.stored_vertex[vertex] == layer.stored_vertex[vertex - 1])
          continue;
        shape.vertices.push_back(io::in_unit(layer.vertices[vertex], layer.unit, unit));
        if (layer.has_z) shape.z.push_back(layer.z[vertex]);
        if (layer.has_m) shape.m.push_back(layer.m[vertex]);
      }
      shape.parts.push_back(
          {shape.vertices.size() == begin + 1 ? io::PartRole::kPoint : layer.part_roles[part], begin,
           shape.vertices.size()});
    }
  });
}

void set_flat_lines(io::Table& table, const Sphere& sphere, double edge_error_m, const LineAt& line_at) {
  const DensifyOptions options{.sphere = sphere,
                               .tolerance_m = std::max(edge_error_m, 1e-10 * sphere.radius_m)};
  table.set_shape_blocks(
      io::ShapeType::kLine, [options, line_at](std::size_t first_row, std::span<io::Shape> shapes) {
        // Blocks of rows are filled on several threads at once.
        thread_local Engine engine({.device = Device::kCpu, .threads = 1});
        std::vector<LonLat> vertices;
        std::vector<std::int64_t> offsets = {0};
        for (std::size_t row = 0; row < shapes.size(); ++row) {
          line_at(first_row + row, vertices);
          offsets.push_back(std::ssize(vertices));
        }
        const Densified flat = densify(engine, Lines{vertices, offsets, {}, options.sphere.unit}, options);
        for (std::size_t row = 0; row < shapes.size(); ++row) shapes[row].add_feature(flat, row);
      });
}

io::MapResult drawing_of_shapes(std::string label, const io::Table& table) {
  return {std::move(label), table.rows(), [fill = table.shape_filler()](std::size_t row, io::Shape& shape) {
            fill(row, {&shape, 1});
          }};
}

io::MapResult drawing_of_lines(std::string label, std::size_t rows, const LineAt& line_at) {
  return {std::move(label), rows, [line_at](std::size_t row, io::Shape& shape) {
            line_at(row, shape.vertices);
            if (!shape.vertices.empty())
              shape.parts.push_back({io::PartRole::kLine, 0, shape.vertices.size()});
          }};
}

}  // namespace geoarc::verbs
