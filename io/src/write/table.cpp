#include "geoarc/io/table.h"

namespace geoarc::io {

Cell cell_of(const Field& field, std::size_t feature) {
  if (field.is_null[feature] != 0) return {};
  switch (field.type) {
    case FieldType::kBoolean:
    case FieldType::kInteger:
    case FieldType::kInteger64: return field.integers[feature];
    case FieldType::kReal: return field.reals[feature];
    default: return field.texts[feature];
  }
}

void Table::set_points(std::span<const double> lon, std::span<const double> lat) {
  set_shapes(ShapeType::kPoint, [lon, lat](std::size_t row, Shape& shape) {
    const LonLat point{.lon = lon[row], .lat = lat[row]};
    if (!std::isnan(point.lon)) shape.add(PartRole::kPoint, {&point, 1});
  });
}

void Table::fill(std::size_t first_row, std::size_t rows, bool with_shapes, Block& block) const {
  block.first_row = first_row;
  block.rows = rows;
  block.width = headings_.size();
  block.cells.resize(rows * block.width);
  for (Cell& cell : block.cells) cell.value.emplace<std::monostate>();
  for (const auto& filler : fillers_) filler(block);
  block.shapes.resize(with_shapes && fill_shape_ ? rows : 0);
  const auto cursor = fill_shape_;
  for (std::size_t i = 0; i < block.shapes.size(); ++i) {
    block.shapes[i].clear();
    cursor(first_row + i, block.shapes[i]);
  }
}

}  // namespace geoarc::io
