#include "engine/src/table/columns/cell_types.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <utility>

#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr std::int64_t kLargestExactReal = std::int64_t{1} << 53;
constexpr std::size_t kDigitsOfDouble = 17;

// Without zeros at either end, and without the exponent.
std::string significant_digits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (is_digit(c) && (c != '0' || !digits.empty())) digits += c;
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

// 1E5 and 12e3 may be codes, and 1700000000.123456789 has more digits than a double.
bool is_real(std::string_view cell, double value, char decimal_mark) {
  // A sign within it is an exponent's.
  const auto marks_real = [decimal_mark](char c) { return c == decimal_mark || c == '+' || c == '-'; };
  if (cell[0] != decimal_mark && std::ranges::none_of(cell.substr(1), marks_real) && cell != "-0")
    return false;
  if (cell.size() <= kDigitsOfDouble) return true;
  const std::string digits = significant_digits(cell);
  return digits.size() <= kDigitsOfDouble ||
         digits == significant_digits(fmt::format("{:.{}e}", value, digits.size() - 1));
}

ColumnType type_of_cell(std::string_view cell, const MissingValues& missing, char decimal_mark) {
  if (const std::optional<std::int64_t> integer = parse_integer(cell)) {
    return {std::in_range<std::int32_t>(*integer) ? FieldType::kInteger : FieldType::kInteger64, false,
            *integer >= -kLargestExactReal && *integer <= kLargestExactReal};
  }
  const std::optional<double> value = parse_number(cell, decimal_mark);
  if (!value || std::isnan(*value)) return {FieldType::kText, missing.has(cell)};
  return {std::isfinite(*value) && is_real(cell, *value, decimal_mark) ? FieldType::kReal : FieldType::kText,
          false};
}

// Each cell is a number, in its own table's decimal mark, or else missing.
void convert_cells(Field& field, FieldType type) {
  const Texts texts = std::exchange(field.texts, {});
  field.type = type;
  field.reals.reserve(type == FieldType::kReal ? texts.size() : 0);
  field.integers.reserve(type == FieldType::kReal ? 0 : texts.size());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::string_view cell = texts[row];
    if (type == FieldType::kReal) {
      double value = 0;
      if (!parse_plain_number(cell, value))
        value = parse_number(cell, cell.find(',') == std::string_view::npos ? '.' : ',').value_or(kMissing);
      field.is_null[row] = std::isnan(value) ? 1 : 0;
      field.reals.push_back(std::isnan(value) ? 0 : value);
    } else {
      const std::optional<std::int64_t> value = parse_integer(cell);
      field.is_null[row] = value ? 0 : 1;
      field.integers.push_back(value.value_or(0));
    }
  }
}

}  // namespace

ColumnType find_cell_type(const Field& texts, const MissingValues& missing, char decimal_mark) {
  ColumnType type;
  for (std::size_t row = 0; row < texts.texts.size() && (type.is_void || type.type != FieldType::kText);
       ++row) {
    if (texts.is_null[row] == 0)
      type = join_types(type, type_of_cell(texts.texts[row], missing, decimal_mark));
  }
  return type;
}

ColumnType join_types(ColumnType a, ColumnType b) {
  if (a.is_void || b.is_void) return b.is_void ? a : b;
  const FieldType wider = std::max(a.type, b.type);
  const bool fits_real = a.fits_real && b.fits_real;
  return {wider == FieldType::kReal && !fits_real ? FieldType::kText : wider, false, fits_real};
}

void type_cells(std::span<RawLayer> raws, int threads) {
  std::map<std::string, ColumnType> types;
  std::vector<Field*> untyped;
  for (RawLayer& raw : raws) {
    const std::vector<ColumnType> own = std::exchange(raw.cell_types, {});
    for (std::size_t index = 0; index < raw.layer.fields.size(); ++index) {
      Field& field = raw.layer.fields[index];
      const ColumnType stored{field.type, false, field.type != FieldType::kInteger64};
      types[field.name] = join_types(types[field.name], own.empty() ? stored : own[index]);
      if (!own.empty()) untyped.push_back(&field);
    }
  }
  run_tasks(untyped.size(), threads, [&](std::size_t index) {
    const FieldType type = types.at(untyped[index]->name).type;
    if (type <= FieldType::kReal) convert_cells(*untyped[index], type);
  });
}

}  // namespace geoarc::io
