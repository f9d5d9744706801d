#include "read/fields.h"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <numeric>

#include "text.h"

namespace geoarc::io {
namespace {

bool holds_integers(FieldType type) { return type <= FieldType::kInteger64; }
bool holds_numbers(FieldType type) { return type <= FieldType::kReal; }

void resize(Field& field, std::size_t rows) {
  field.is_null.resize(rows, 1);
  if (holds_integers(field.type)) field.integers.resize(rows);
  if (field.type == FieldType::kReal) field.reals.resize(rows);
  if (!holds_numbers(field.type)) field.texts.extend_to(rows);
}

FieldType common_type(FieldType a, FieldType b) {
  if (a == b) return a;
  const FieldType wider = std::max(a, b);
  const bool loses_digits = wider == FieldType::kReal && std::min(a, b) == FieldType::kInteger64;
  return holds_numbers(wider) && !loses_digits ? wider : FieldType::kText;
}

void widen(Field& field, FieldType type) {
  if (type == FieldType::kReal && holds_integers(field.type)) {
    for (const std::int64_t value : std::exchange(field.integers, {})) {
      field.reals.push_back(static_cast<double>(value));
    }
  } else if (type == FieldType::kText) {
    for (const std::int64_t value : std::exchange(field.integers, {}))
      field.texts.push_back(std::to_string(value));
    for (const double value : std::exchange(field.reals, {})) field.texts.push_back(fmt::format("{}", value));
  }
  field.type = type;
}

template <class Values>
void move_to_end(Values& to, Values from) {
  if (to.empty()) {
    to = std::move(from);
    return;
  }
  if constexpr (std::is_same_v<Values, Texts>) {
    to.append(from);
  } else {
    to.insert(to.end(), from.begin(), from.end());
  }
}

template <class Values>
Values pick(const Values& values, std::span<const std::size_t> rows) {
  Values picked;
  if (values.empty()) return picked;
  for (const std::size_t row : rows) picked.push_back(values[row]);
  return picked;
}

// Fills `numbers` and drops the text, if `parse` reads every cell that is not null.
template <class T, class Parse>
bool convert(Field& field, FieldType type, BigVector<T>& numbers, const Parse& parse) {
  BigVector<T> parsed;
  parsed.reserve(field.texts.size());
  for (std::size_t row = 0; row < field.texts.size(); ++row) {
    const std::optional<T> value = field.is_null[row] != 0 ? T{} : parse(field.texts[row]);
    if (!value) return false;
    parsed.push_back(*value);
  }
  numbers = std::move(parsed);
  field.texts = {};
  field.type = type;
  return true;
}

template <class Number>
bool is_written_as(Number value, std::string_view text) {
  std::array<char, 32> digits;
  return text == std::string_view(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

bool convert_to_integers(Field& field) {
  const auto parse = [](std::string_view text) -> std::optional<std::int64_t> {
    std::int64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return is_written_as(value, text) ? std::optional(value) : std::nullopt;
  };
  if (!convert(field, FieldType::kInteger64, field.integers, parse)) return false;
  if (std::ranges::all_of(field.integers,
                          [](std::int64_t value) { return std::in_range<std::int32_t>(value); })) {
    field.type = FieldType::kInteger;
  }
  return true;
}

}  // namespace

bool is_all_null(const Field& field) { return std::ranges::find(field.is_null, 0) == field.is_null.end(); }

std::optional<std::size_t> find_column(const FileJob& job, std::span<const std::string> names,
                                       std::string_view name) {
  for (const bool exact : {true, false}) {
    const auto matches = [&](const std::string& other) {
      return exact ? other == name : lower_case(other) == lower_case(name);
    };
    const auto count = std::ranges::count_if(names, matches);
    if (count > 1)
      job.fail(fmt::format("{} columns are named {}. Rename all but one.", count, in_quotes(name)));
    if (count == 1) return std::ranges::find_if(names, matches) - names.begin();
  }
  return std::nullopt;
}

ColumnPlan plan_columns(const FileJob& job, std::vector<std::string> names) {
  const ReadOptions& options = job.options;
  ColumnPlan plan;
  plan.names = std::move(names);
  const auto find = [&](const char* option, const std::string& name) {
    const std::optional<std::size_t> column = find_column(job, plan.names, name);
    plan.has_named[fmt::format("{} {}", option, in_quotes(name))] = column.has_value();
    return column;
  };
  if (options.fields.size() == 1 && options.fields[0] == "all") {
    plan.fields.resize(plan.names.size());
    std::iota(plan.fields.begin(), plan.fields.end(), 0);
    std::erase_if(plan.fields, [&](std::size_t column) { return plan.names[column].empty(); });
  } else {
    for (const std::string& name : options.fields) {
      if (const auto column = find("--fields", name)) plan.fields.push_back(*column);
    }
  }
  for (const std::string& name : options.values) {
    if (const auto column = find("--values", name)) plan.values.push_back(*column);
  }
  if (!options.tracks.id.empty()) plan.track_id = find("--track-id", options.tracks.id);
  if (!options.tracks.time.empty()) plan.time = find("--time", options.tracks.time);
  return plan;
}

void append_null(Field& field) { resize(field, field.is_null.size() + 1); }

void append_text(Field& field, std::string_view text) {
  field.is_null.push_back(text.empty() ? 1 : 0);
  field.texts.push_back(text);
}

Field select_rows(const Field& field, std::span<const std::size_t> rows) {
  return {field.name,
          field.type,
          pick(field.is_null, rows),
          pick(field.integers, rows),
          pick(field.reals, rows),
          pick(field.texts, rows)};
}

void append_fields(std::vector<Field>& fields, std::size_t rows, std::vector<Field> more,
                   std::size_t more_rows) {
  std::vector<bool> extended(fields.size() + more.size());
  for (Field& source : more) {
    std::size_t index = 0;
    while (index < fields.size() && (extended[index] || fields[index].name != source.name)) ++index;
    if (index == fields.size())
      resize(fields.emplace_back(Field{source.name, source.type, {}, {}, {}, {}}), rows);
    extended[index] = true;
    Field& target = fields[index];
    const FieldType type = common_type(target.type, source.type);
    widen(target, type);
    widen(source, type);
    move_to_end(target.is_null, std::move(source.is_null));
    move_to_end(target.integers, std::move(source.integers));
    move_to_end(target.reals, std::move(source.reals));
    move_to_end(target.texts, std::move(source.texts));
  }
  for (Field& field : fields) resize(field, rows + more_rows);
}

void type_without_loss(Field& field) {
  if (is_all_null(field) || convert_to_integers(field)) return;
  convert(field, FieldType::kReal, field.reals, [](std::string_view text) {
    const std::optional<double> value = parse_number(text);
    const bool plain = std::ranges::none_of(text, is_letter);
    return value && plain && is_written_as(*value, text) ? value : std::nullopt;
  });
}

ColumnType type_of(const Field& field) {
  const auto fits_real = [](std::int64_t value) {
    return std::in_range<std::int32_t>(value) ||
           fmt::format("{}", static_cast<double>(value)) == std::to_string(value);
  };
  return {field.type, is_all_null(field), std::ranges::all_of(field.integers, fits_real)};
}

ColumnType join_types(ColumnType a, ColumnType b) {
  if (a.is_void || b.is_void) return b.is_void ? a : b;
  const FieldType wider = std::max(a.type, b.type);
  const bool fits_real = a.fits_real && b.fits_real;
  return {wider == FieldType::kReal && !fits_real ? FieldType::kText : wider, false, fits_real};
}

void retype(Field& field, FieldType type) {
  if (field.type == type) return;
  if (!is_all_null(field)) return widen(field, type);
  const std::size_t rows = field.is_null.size();
  field = {field.name, type, {}, {}, {}, {}};
  resize(field, rows);
}

void type_for_comparing(Field& field, const MissingValues& missing, char decimal_mark) {
  Field numeric = field;
  for (std::size_t row = 0; row < field.texts.size(); ++row) {
    if (missing.has(field.texts[row])) numeric.is_null[row] = 1;
  }
  const auto parse = [&](std::string_view text) {
    const bool is_code = text.size() > 1 && text[0] == '0' && std::ranges::all_of(text, is_digit);
    return is_code ? std::nullopt : parse_number(text, decimal_mark);
  };
  if (convert_to_integers(numeric) || convert(numeric, FieldType::kReal, numeric.reals, parse)) {
    field = std::move(numeric);
  }
}

}  // namespace geoarc::io
