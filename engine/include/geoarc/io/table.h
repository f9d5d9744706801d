// Rows to write, described as functions of the row number. They are called a block of rows at a time, on
// several threads, so wide rows never sit in memory.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/io/layer.h"

namespace geoarc {
struct Densified;
}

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

  auto members() { return std::tie(value); }
};

// An input's attribute as a cell.
Cell cell_of(const Field& field, std::size_t feature);

struct Heading {
  std::string name;
  FieldType type = FieldType::kReal;
  std::string legend{};     // Of a grid's column that a raster has as a band.
  std::string attribute{};  // The name that an input has for it, if it is copied from one.

  auto members() { return std::tie(name, type); }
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

  auto members() { return std::tie(vertices, parts, z, m); }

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
  void add_feature(const Densified& features, std::size_t feature);
};

// Lines and polygons are written as their multiple kinds. In the last two, each row's parts decide.
enum class ShapeType : std::uint8_t { kNone, kPoint, kMultiPoint, kLine, kPolygon, kMixed, kLineOrPoint };

// Shapes that a map draws under one label, given as for Table::set_shapes(). Rows without a shape are passed
// over.
struct MapResult {
  std::string label;
  std::size_t rows = 0;
  std::function<void(std::size_t, Shape&)> fill_shape;
  std::function<std::int64_t(std::size_t row)> zone{};  // Then rows have the colours of their zones.
};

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
  // Columns that are filled together.
  struct Group {
    std::size_t first_column = 0, width = 1;
    // For `rows` rows from `first_row` on, whose cells start as null and are `stride` apart.
    std::function<void(std::size_t first_row, std::size_t rows, Cell* cells, std::size_t stride)> fill;
    // Where a lone column is an array already, that can be used in place: reals, or the numbers of `choices`.
    std::optional<Column<double>> reals{};
    Column<std::uint8_t> codes{};
    std::span<const std::string_view> choices{};
  };

  explicit Table(std::size_t rows = 0) : rows_(rows) {}

  // A table of other rows with the same CRS and form of output, which keeps what this one keeps.
  Table without_columns(std::size_t rows) const;

  // A copy of the value that lives as long as the table and its copies, for their functions to refer to.
  template <class T>
  const T& keep(T value) {
    return *static_cast<const T*>(kept_.emplace_back(std::make_shared<const T>(std::move(value))).get());
  }

  // A column, from `Cell cell_at(std::size_t row)`.
  template <class CellAt>
  void add(std::string name, FieldType type, CellAt cell_at) {
    add_group(
        {{std::move(name), type}},
        [cell_at = std::move(cell_at)](std::size_t row, Cell* cells) mutable { *cells = cell_at(row); });
  }

  // A column of reals, in which NaN is null.
  void add(std::string name, std::span<const double> values);
  void add(std::string name, const Column<double>& values);

  // A column of text, from the numbers of its words.
  template <class Code>
  void add_choice(std::string name, const Column<Code>& codes, std::span<const std::string_view> choices) {
    static_assert(sizeof(Code) == 1);
    add(std::move(name), FieldType::kText, [first = codes.data(), choices](std::size_t row) {
      return choices[static_cast<std::size_t>(first[row])];
    });
    groups_.back().codes = {codes.block(), codes.size()};
    groups_.back().choices = choices;
  }

  // Columns that share work, from `void fill_row(std::size_t row, Cell* cells)`. Cells start as null.
  template <class FillRow>
  void add_group(std::vector<Heading> headings, FillRow fill_row) {
    add_group(std::move(headings),
              Group{.fill = [fill_row = std::move(fill_row)](std::size_t first_row, std::size_t rows,
                                                             Cell* cells, std::size_t stride) {
                // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): it may be mutable.
                FillRow cursor = fill_row;
                for (std::size_t i = 0; i < rows; ++i) cursor(first_row + i, cells + i * stride);
              }});
  }
  void add_group(std::vector<Heading> headings, Group group);

  // Some columns of another table, under any new names. Each row here shows the same row there or, with
  // `rows`, the one listed. Those count up, and a negative one gives empty cells.
  void add_columns_of(const Table& other, std::span<const std::size_t> columns,
                      std::span<const std::string> names = {}, std::span<const std::int64_t> rows = {});

  // Of the column that was added last.
  void set_legend(std::string legend) { headings_.back().legend = std::move(legend); }

  // The geometry, from `void fill_shape(std::size_t row, Shape& empty)`.
  void set_shapes(ShapeType type, std::function<void(std::size_t, Shape&)> fill_shape);
  // The same for consecutive rows at once.
  void set_shape_blocks(ShapeType type,
                        std::function<void(std::size_t first_row, std::span<Shape>)> fill_shapes);
  // A point for each row, or none where its longitude is NaN. It adds no column.
  void set_points(std::span<const double> lon, std::span<const double> lat);

  std::size_t rows() const { return rows_; }
  const std::vector<Heading>& headings() const { return headings_; }
  const std::vector<Group>& groups() const { return groups_; }
  ShapeType shape_type() const { return shape_type_; }
  const auto& shape_filler() const { return fill_shapes_; }

  void fill(std::size_t first_row, std::size_t rows, bool with_shapes, Block& block) const;
  void fill_shapes(std::size_t first_row, std::size_t rows, std::vector<Shape>& shapes) const;

  // What another process needs to know of it, beside the rows.
  auto members() { return std::tie(headings_, shape_type_, crs_wkt, unit, wkt_in_csv, has_z, has_m); }

  std::string crs_wkt = "EPSG:4326";
  AngleUnit unit = AngleUnit::kDegrees;  // Of the shapes. Formats with a CRS get them in degrees.
  bool wkt_in_csv = false;               // CSV has the geometry only with this, or with GEOMETRY=AS_WKT.
  bool has_z = false;
  bool has_m = false;
  const Densified* all_shapes =
      nullptr;  // Where the shapes are just these arrays, which can be used in place.

 private:
  std::size_t rows_;
  std::vector<Heading> headings_;
  std::vector<Group> groups_;
  std::vector<std::shared_ptr<const void>> kept_;
  ShapeType shape_type_ = ShapeType::kNone;
  std::function<void(std::size_t, std::span<Shape>)> fill_shapes_;
};

}  // namespace geoarc::io
