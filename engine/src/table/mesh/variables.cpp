#include "engine/src/table/mesh/variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include "engine/src/table/angles.h"
#include "engine/src/table/buffer.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// What netCDF gives for a value that was never written.
constexpr double kDefaultRealFill = 9.9692099683868690e+36;
constexpr double kDefaultIntegerFill = -2147483647;

// No double is a pole or a whole turn in radians, so a mesh would not close there. One that is a few
// roundings from a round number of degrees stands for that number.
double to_round_degrees(double radians) {
  const double degrees = in_unit(radians, AngleUnit::kRadians, AngleUnit::kDegrees);
  const double round = std::nearbyint(degrees * 1e6) / 1e6;
  return std::abs(degrees - round) <= 0x1p-51 * std::abs(round) ? round : degrees;
}

std::string shape_in_words(const std::vector<std::size_t>& shape) {
  std::string text;
  for (const std::size_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "(" + text + ")";
}

}  // namespace

std::string Variable::text(const std::string& attribute) const {
  const auto found = texts.find(attribute);
  return found == texts.end() ? "" : std::string(trimmed(found->second));
}

std::optional<double> Variable::number(const std::string& attribute) const {
  const auto found = numbers.find(attribute);
  if (found != numbers.end() && !found->second.empty()) return found->second.front();
  double value = 0;
  return std::istringstream(text(attribute)) >> value ? std::optional(value) : std::nullopt;
}

std::vector<std::string> Variable::words(const std::string& attribute) const {
  std::vector<std::string> all;
  std::istringstream stream(text(attribute));
  for (std::string word; stream >> word;) all.push_back(word);
  return all;
}

std::size_t product_of(std::span<const std::size_t> counts) {
  return std::reduce(counts.begin(), counts.end(), std::size_t{1}, std::multiplies());
}

const Variable* VariableReader::find(const std::string& name) const {
  const auto found = std::ranges::find(dataset_.variables, name, &Variable::name);
  return found == dataset_.variables.end() ? nullptr : &*found;
}

const Variable& VariableReader::require(const std::string& name, const std::string& needed_by) const {
  const Variable* const variable = find(name);
  if (variable == nullptr)
    job.fail(fmt::format("lacks the variable {}, which {} needs. Give the whole grid file.", in_quotes(name),
                         needed_by));
  return *variable;
}

void VariableReader::fail(const Variable& variable, const std::string& reason) const {
  job.fail(fmt::format("variable {} {}", in_quotes(variable.name), reason));
}

void VariableReader::require_shape(const Variable& variable, const std::vector<std::size_t>& shape,
                                   const Variable& like) const {
  if (variable.shape == shape) return;
  fail(variable, fmt::format("has the shape {}, but must have {} to go with {}.",
                             shape_in_words(variable.shape), shape_in_words(shape), in_quotes(like.name)));
}

Column<double> VariableReader::values(const Variable& variable, std::span<const std::size_t> counts) const {
  if (counts.empty()) counts = variable.shape;
  if (std::accumulate(counts.begin(), counts.end(), 1.0, [](double size, std::size_t count) {
        return size * static_cast<double>(count);
      }) > kMaxVertices)
    fail(variable, fmt::format("has more than {} values. Cut the mesh into parts.", grouped(kMaxVertices)));
  Column<double> values = make_column<double>(product_of(counts));
  if (values.empty()) return values;
  dataset_.read(variable, counts, values.data());
  job.advance(0);
  std::vector<double> missing = {variable.is_integer ? kDefaultIntegerFill : kDefaultRealFill};
  for (const auto& [attribute, numbers] : variable.numbers) {
    if (attribute != "_FillValue" && attribute != "missing_value") continue;
    for (const double number : numbers)
      missing.insert(missing.end(), {number, static_cast<float>(number)});  // It may be a double for floats.
  }
  std::ranges::sort(missing, {}, [](double number) { return std::bit_cast<std::uint64_t>(number); });
  missing.erase(std::unique(missing.begin(), missing.end()), missing.end());
  for (const double fill : missing) {
    for (double& value : values) value = value == fill ? kMissing : value;
  }
  const double scale = variable.number("scale_factor").value_or(1);
  const double offset = variable.number("add_offset").value_or(0);
  if (scale != 1 || offset != 0) {
    for (double& value : values) value = value * scale + offset;
  }
  return values;
}

Column<double> VariableReader::degrees(const Variable& variable, AngleUnit unit) const {
  Column<double> angles = values(variable);
  if (unit == AngleUnit::kRadians) std::ranges::transform(angles, angles.begin(), to_round_degrees);
  return angles;
}

std::optional<AngleUnit> VariableReader::angle_unit(const Variable& variable) const {
  const std::string units = lower_case(variable.text("units"));
  if (units.empty()) return std::nullopt;
  if (units.starts_with("deg")) return AngleUnit::kDegrees;
  if (units.starts_with("rad")) return AngleUnit::kRadians;
  fail(variable,
       fmt::format("has the units {}. A mesh needs longitudes and latitudes, in degrees or radians.",
                   in_quotes(units)));
}

bool VariableReader::lies_on(const Variable& variable, std::span<const std::string> dimensions) {
  return product_of(variable.shape) > 0 && std::ranges::all_of(dimensions, [&](const std::string& name) {
           return std::ranges::count(variable.dimensions, name) == 1;
         });
}

Column<double> VariableReader::values_on(const Variable& variable,
                                         std::span<const std::string> dimensions) const {
  std::vector<std::size_t> counts(variable.shape.size(), 1);
  std::vector<std::size_t> places;
  for (const std::string& name : dimensions) {
    places.push_back(std::ranges::find(variable.dimensions, name) - variable.dimensions.begin());
    counts[places.back()] = variable.shape[places.back()];
  }
  Column<double> stored = values(variable, counts);
  if (places.front() <= places.back()) return stored;
  Column<double> transposed = make_column<double>(stored.size());
  const std::size_t rows = counts[places.front()];
  const std::size_t columns = counts[places.back()];
  for (std::size_t cell = 0; cell < stored.size(); ++cell)
    transposed[cell] = stored[cell % columns * rows + cell / columns];
  return transposed;
}

}  // namespace geoarc::io
