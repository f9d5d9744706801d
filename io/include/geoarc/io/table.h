// Rows to write, described as functions of the row number. They are called a block of rows at a time, on
// several threads, so wide rows never sit in memory.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/io/layer.h"

namespace geoarc::io {

// Null, a whole number, a real or text. A kDateTime is ISO 8601 text, or a real: seconds since 1970 in UTC.
struct Cell {
  Cell() = default;
  template <std::integral Integer>
  Cell(Integer integer) : value(static_cast<std::int64_t>(integer)) {}
  Cell(double real) {
    if (!std::isnan(real)) value = real;
  }
  // Text is not copied, and must outlive the write.
  Cell(std::string_view text) : value(text) {}
  Cell(const char* text) : value(std::string_view(text)) {}
  Cell(const std::string& text) : value(std::string_view(text)) {}
  Cell(std::string&&) = delete;

  std::variant<std::monostate, std::int64_t, double, std::string_view> value;
};

// An input's attribute as a cell.
Cell cell_of(const Field& field, std::size_t feature);

struct Heading {
  std::string name;
  FieldType type = FieldType::kReal;
  friend bool operator==(const Heading&, const Heading&) = default;
};

// One row's geometry. Inner rings follow their outer ring. With no part, it is null.
struct Shape {
  struct Part {
    PartRole role;
    std::size_t begin, end;  // In `vertices`.
  };
  std::vector<LonLat> vertices;
  std::vector<Part> parts;
  std::vector<double> z, m;  // One for each vertex where the table has_z or has_m, else empty.

  void clear() {
    vertices.clear();
    parts.clear();
    z.clear();
    m.clear();
  }
  void add(PartRole role, std::span<const LonLat> part) {
    parts.push_back({role, vertices.size(), vertices.size() + part.size()});
    vertices.insert(vertices.end(), part.begin(), part.end());
  }
};

// Lines and polygons are written as their multiple kinds. kMixed lets each row's parts decide.
enum class ShapeType : std::uint8_t { kNone, kPoint, kMultiPoint, kLine, kPolygon, kMixed };

// Consecutive rows of a table, filled in.
struct Block {
  std::size_t first_row = 0;
  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<Cell> cells;  // Row by row.
  std::vector<Shape> shapes;

  std::span<const Cell> row(std::size_t index) const { return {cells.data() + index * width, width}; }
};

// Each function is copied for every block and then called for ascending rows, so a mutable one may keep a
// cursor such as a Locator. Capture large things by reference.
class Table {
 public:
  explicit Table(std::size_t rows = 0) : rows_(rows) {}

  // A column, from `Cell cell_at(std::size_t row)`.
  template <class CellAt>
  void add(std::string name, FieldType type, CellAt cell_at) {
    add_group(
        {{std::move(name), type}},
        [cell_at = std::move(cell_at)](std::size_t row, Cell* cells) mutable { *cells = cell_at(row); });
  }

  // A column of reals, in which NaN is null.
  void add(std::string name, std::span<const double> values) {
    add(std::move(name), FieldType::kReal, [values](std::size_t row) { return values[row]; });
  }

  // Columns that share work, from `void fill_row(std::size_t row, Cell* cells)`. Cells start as null.
  template <class FillRow>
  void add_group(const std::vector<Heading>& headings, FillRow fill_row) {
    fillers_.emplace_back([fill_row = std::move(fill_row), column = headings_.size()](Block& block) {
      FillRow cursor = fill_row;  // NOLINT(performance-unnecessary-copy-initialization): it may be mutable.
      for (std::size_t i = 0; i < block.rows; ++i) {
        cursor(block.first_row + i, block.cells.data() + i * block.width + column);
      }
    });
    headings_.insert(headings_.end(), headings.begin(), headings.end());
  }

  // The geometry, from `void fill_shape(std::size_t row, Shape& empty)`.
  void set_shapes(ShapeType type, std::function<void(std::size_t, Shape&)> fill_shape) {
    shape_type_ = type;
    fill_shape_ = std::move(fill_shape);
  }

  // A point for each row, or none where its longitude is NaN. It adds no column.
  void set_points(std::span<const double> lon, std::span<const double> lat);

  std::size_t rows() const { return rows_; }
  const std::vector<Heading>& headings() const { return headings_; }
  ShapeType shape_type() const { return shape_type_; }

  void fill(std::size_t first_row, std::size_t rows, bool with_shapes, Block& block) const;

  std::string crs_wkt = "EPSG:4326";
  AngleUnit unit = AngleUnit::kDegrees;  // Of the shapes. Formats with a CRS get them in degrees.
  bool wkt_in_csv = false;               // CSV has the geometry only with this, or with GEOMETRY=AS_WKT.
  bool has_z = false;
  bool has_m = false;

 private:
  std::size_t rows_;
  std::vector<Heading> headings_;
  std::vector<std::function<void(Block&)>> fillers_;
  ShapeType shape_type_ = ShapeType::kNone;
  std::function<void(std::size_t, Shape&)> fill_shape_;
};

}  // namespace geoarc::io
