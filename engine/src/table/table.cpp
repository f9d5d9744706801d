#include "geoarc/io/table.h"

#include <algorithm>

#include "geoarc/densify.h"

namespace geoarc::io {

void Shape::add_feature(const Densified& features, std::size_t feature) {
  for (std::int64_t part = features.feature_offsets[feature]; part < features.feature_offsets[feature + 1];
       ++part) {
    const std::span own(features.vertices.begin() + features.part_offsets[part],
                        features.vertices.begin() + features.part_offsets[part + 1]);
    if (features.polygon_offsets.empty()) {
      add(own.size() == 1 ? PartRole::kPoint : PartRole::kLine, own);
    } else {
      add(std::ranges::binary_search(features.polygon_offsets, part) ? PartRole::kOuterRing
                                                                     : PartRole::kInnerRing,
          own);
    }
  }
}

Cell cell_of(const Field& field, std::size_t feature) {
  if (field.is_null[feature] != 0) return {};
  switch (field.type) {
    case FieldType::kBoolean:
    case FieldType::kInteger:
    case FieldType::kInteger64: return field.integers[feature];
    case FieldType::kReal: return field.reals[feature];
    default: return field.reals.empty() ? Cell(field.texts[feature]) : Cell(field.reals[feature]);
  }
}

void Table::set_points(std::span<const double> lon, std::span<const double> lat) {
  set_shapes(ShapeType::kPoint, [lon, lat](std::size_t row, Shape& shape) {
    const LonLat point{.lon = lon[row], .lat = lat[row]};
    if (!std::isnan(point.lon)) shape.add(PartRole::kPoint, {&point, 1});
  });
}

Table Table::without_columns(std::size_t rows) const {
  Table table = *this;
  table.rows_ = rows;
  table.headings_.clear();
  table.groups_.clear();
  table.set_shape_blocks(ShapeType::kNone, {});
  table.all_shapes = nullptr;
  return table;
}

void Table::add(std::string name, std::span<const double> values) {
  add(std::move(name), FieldType::kReal, [values](std::size_t row) { return values[row]; });
}

void Table::add(std::string name, const Column<double>& values) {
  add(std::move(name), std::span<const double>(values));
  groups_.back().reals = values;
}

void Table::add_group(std::vector<Heading> headings, Group group) {
  group.first_column = headings_.size();
  group.width = headings.size();
  groups_.push_back(std::move(group));
  std::ranges::move(headings, std::back_inserter(headings_));
}

void Table::add_columns_of(const Table& other, std::span<const std::size_t> columns,
                           std::span<const std::string> names, std::span<const std::int64_t> rows) {
  const Table& source = keep(other);
  for (std::size_t next = 0; next < columns.size();) {
    const Group& group =
        *std::prev(std::ranges::upper_bound(source.groups_, columns[next], {}, &Group::first_column));
    std::vector<Heading> headings;
    std::vector<std::size_t> places;  // In the group.
    for (; next < columns.size() && columns[next] - group.first_column < group.width; ++next) {
      headings.push_back(source.headings_[columns[next]]);
      if (!names.empty()) headings.back().name = names[next];
      places.push_back(columns[next] - group.first_column);
    }
    const auto fill = [&group, places, rows](std::size_t first_row, std::size_t count, Cell* cells,
                                             std::size_t stride) {
      const auto row_at = [&](std::size_t row) {
        return rows.empty() ? static_cast<std::int64_t>(first_row + row) : rows[first_row + row];
      };
      std::int64_t first = 0, end = 0;
      for (std::size_t row = 0; row < count; ++row) {
        if (row_at(row) >= 0 && std::exchange(end, row_at(row) + 1) == 0) first = row_at(row);
      }
      std::vector<Cell> theirs((end - first) * group.width);
      group.fill(first, end - first, theirs.data(), group.width);
      for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t column = 0; column < places.size() && row_at(row) >= 0; ++column)
          cells[row * stride + column] = theirs[(row_at(row) - first) * group.width + places[column]];
      }
    };
    add_group(std::move(headings), Group{.fill = fill});
  }
}

void Table::set_shapes(ShapeType type, std::function<void(std::size_t, Shape&)> fill_shape) {
  set_shape_blocks(
      type, [fill_shape = std::move(fill_shape)](std::size_t first_row, std::span<Shape> shapes) {
        const auto cursor =
            fill_shape;  // NOLINT(performance-unnecessary-copy-initialization): it may be mutable.
        for (Shape& shape : shapes) cursor(first_row++, shape);
      });
}

void Table::set_shape_blocks(ShapeType type, std::function<void(std::size_t, std::span<Shape>)> fill_shapes) {
  shape_type_ = type;
  fill_shapes_ = std::move(fill_shapes);
}

void Table::fill(std::size_t first_row, std::size_t rows, bool with_shapes, Block& block) const {
  block.first_row = first_row;
  block.rows = rows;
  block.width = headings_.size();
  block.cells.resize(rows * block.width);
  for (Cell& cell : block.cells) cell.value.emplace<std::monostate>();
  for (const Group& group : groups_)
    group.fill(first_row, rows, block.cells.data() + group.first_column, block.width);
  fill_shapes(first_row, with_shapes && shape_type_ != ShapeType::kNone ? rows : 0, block.shapes);
  // As GDAL fills a missing height, since few formats take NaN.
  for (Shape& shape : block.shapes)
    std::ranges::replace_if(
        shape.z, [](double z) { return std::isnan(z); }, 0);
}

void Table::fill_shapes(std::size_t first_row, std::size_t rows, std::vector<Shape>& shapes) const {
  shapes.resize(rows);
  for (Shape& shape : shapes) shape.clear();
  if (rows > 0) fill_shapes_(first_row, shapes);
}

}  // namespace geoarc::io
