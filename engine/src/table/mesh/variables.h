// The named arrays that a mesh is read from. netCDF-C supplies them in the command, and xarray or netCDF4 in
// Python.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// One of numbers, or one that only carries attributes.
struct Variable {
  std::string name;
  std::vector<std::string> dimensions;
  std::vector<std::size_t> shape;
  bool is_integer = false;
  std::map<std::string, std::string> texts;  // Attributes.
  std::map<std::string, std::vector<double>> numbers;

  std::string text(const std::string& attribute) const;  // Trimmed, or "".
  std::optional<double> number(const std::string& attribute) const;
  std::vector<std::string> words(const std::string& attribute) const;
};

struct Dataset {
  std::vector<Variable> variables;
  // Writes the values as they are stored, in row-major order, of the first counts[d] places along each
  // dimension.
  std::function<void(const Variable&, std::span<const std::size_t> counts, double* values)> read;
};

std::size_t product_of(std::span<const std::size_t> counts);

// Reads a dataset for a job. Its functions throw InputError, and name the variable.
class VariableReader {
 public:
  VariableReader(const ReadJob& of_job, const Dataset& dataset) : job(of_job), dataset_(dataset) {}

  std::span<const Variable> all() const { return dataset_.variables; }
  const Variable* find(const std::string& name) const;
  const Variable& require(const std::string& name, const std::string& needed_by) const;
  void require_shape(const Variable& variable, const std::vector<std::size_t>& shape,
                     const Variable& like) const;
  [[noreturn]] void fail(const Variable& variable, const std::string& reason) const;

  // Unpacked, and with NaN for what is missing. Without counts, all of them.
  Column<double> values(const Variable& variable, std::span<const std::size_t> counts = {}) const;
  Column<double> degrees(const Variable& variable, AngleUnit unit) const;

  // What its `units` say. Nothing if it has none.
  std::optional<AngleUnit> angle_unit(const Variable& variable) const;

  // Whether it has one value for each cell of these dimensions, perhaps at several times or levels.
  static bool lies_on(const Variable& variable, std::span<const std::string> dimensions);
  // Those at the first time and level, in the order of the cells.
  Column<double> values_on(const Variable& variable, std::span<const std::string> dimensions) const;

  const ReadJob& job;

 private:
  const Dataset& dataset_;
};

}  // namespace geoarc::io
