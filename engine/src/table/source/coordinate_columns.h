// What a table says of its coordinates besides their cells: a unit or a direction in the header or in a row
// of units, and columns of hemispheres.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/column_names.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

using FindColumns = std::vector<GeometryColumns> (*)(std::span<const std::string>);

// The readings of a header under --columns NAME=COLUMN. That gives a column of geometry its role, and renames
// any other.
std::vector<GeometryColumns> map_header(const ReadJob& job, FindColumns find_columns,
                                        std::vector<std::string>& names, std::vector<std::string>& roles,
                                        std::map<std::string, bool>& has_named);

// Throws InputError, with the --columns for each reading.
[[noreturn]] void ask_which_geometry(const ReadJob& job, const std::vector<GeometryColumns>& readings,
                                     std::span<const std::string> names);

class CoordinateColumns {
 public:
  CoordinateColumns() = default;

  // `roles` has what --columns calls each column, or "". `rows` are the first below the header. Throws
  // InputError if what they say could mean two things.
  CoordinateColumns(const ReadJob& job, GeometryColumns geometry, std::vector<std::string> names,
                    std::span<const std::string> roles, std::span<const std::vector<std::string>> rows);

  std::optional<AngleUnit> unit() const { return unit_; }

  // Whether a cell alone gives each coordinate.
  bool is_plain() const { return is_plain_; }
  bool counts_west() const { return !columns_.empty() && columns_[0].is_reversed; }

  // Whether a cell of the coordinate `index` is a unit such as "degrees_east", and agrees with the first row
  // of units.
  bool is_unit(std::size_t index, std::string_view cell) const;

  std::optional<std::size_t> hemisphere_column(std::size_t index) const { return columns_[index].hemisphere; }

  // Turns what was read from `cell` into a coordinate east or north, or says why it cannot.
  std::optional<std::string> orient(std::size_t index, std::string_view cell, std::string_view hemisphere,
                                    double& number) const;

 private:
  struct Meaning {
    bool is_reversed = false;  // It counts west or south.
    bool is_chosen = false;    // By --columns, so that a negative number is no sign of a careless header.
    std::string units_cell{};  // In the first row of units, if there is one.
    std::optional<std::size_t> hemisphere{};
  };

  std::string both_fixes(std::size_t index) const;

  GeometryColumns geometry_;
  std::vector<std::string> names_;
  std::string option_;  // The spelling of --columns.
  std::vector<Meaning> columns_;
  std::optional<AngleUnit> unit_;
  bool is_plain_ = true;
};

}  // namespace geoarc::io
