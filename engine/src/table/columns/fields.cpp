#include "engine/src/table/columns/fields.h"

#include <fmt/core.h>

#include <numeric>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

bool holds_integers(FieldType type) { return type <= FieldType::kInteger64; }
bool holds_numbers(FieldType type) { return type <= FieldType::kReal; }

void resize(Field& field, std::size_t rows) {
  field.is_null.resize(rows, 1);
  if (holds_integers(field.type)) field.integers.resize(rows);
  if (field.type == FieldType::kReal || !field.reals.empty()) {
    field.reals.resize(rows);
  } else if (!holds_numbers(field.type)) {
    field.texts.extend_to(rows);
  }
}

FieldType common_type(FieldType a, FieldType b) {
  if (a == b) return a;
  const FieldType wider = std::max(a, b);
  const bool loses_digits = wider == FieldType::kReal && std::min(a, b) == FieldType::kInteger64;
  return holds_numbers(wider) && !loses_digits ? wider : FieldType::kText;
}

void widen_type(Field& field, FieldType type) {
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
    to.append(std::move(from));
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

bool convert_to_integers(Field& field) {
  if (!convert(field, FieldType::kInteger64, field.integers, parse_integer)) return false;
  if (std::ranges::all_of(field.integers,
                          [](std::int64_t value) { return std::in_range<std::int32_t>(value); })) {
    field.type = FieldType::kInteger;
  }
  return true;
}

// "name", or else the first such as "PlateName", or else "id".
std::optional<std::size_t> find_label(std::span<const std::string> names) {
  const auto rank = [](const std::string& column) {
    const std::string name = lower_case(column);
    return name == "name" ? 0 : name.ends_with("name") ? 1 : name == "id" ? 2 : 3;
  };
  const auto best = std::ranges::min_element(names, {}, rank);
  return best == names.end() || rank(*best) == 3 ? std::nullopt : std::optional(best - names.begin());
}

}  // namespace

bool is_all_null(const Field& field) { return std::ranges::find(field.is_null, 0) == field.is_null.end(); }

std::optional<std::size_t> find_column(const ReadJob& job, std::span<const std::string> names,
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

ColumnPlan plan_columns(const ReadJob& job, std::vector<std::string> names) {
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
    for (const std::string& name : options.fields_if_present) {
      const std::optional<std::size_t> column = find_column(job, plan.names, name);
      if (column && std::ranges::count(plan.fields, *column) == 0) plan.fields.push_back(*column);
    }
  }
  if (const auto label = options.checks_rings ? find_label(plan.names) : std::nullopt) {
    plan.fields.push_back(*label);
    plan.ends_with_label = true;
  }
  for (const std::string& name : options.values) {
    if (const auto column = find(options.values_option.c_str(), name)) plan.values.push_back(*column);
  }
  if (!options.tracks.id.empty()) plan.track_id = find("--track-id", options.tracks.id);
  // A column's own name may have a comma.
  const std::string& time = options.tracks.time;
  const bool is_one = !time.empty() && find_column(job, plan.names, time);
  for (std::size_t begin = 0, end = 0; !time.empty() && end != std::string::npos; begin = end + 1) {
    end = is_one ? std::string::npos : time.find(',', begin);
    const std::optional<std::size_t> column =
        find_column(job, plan.names, trimmed(time.substr(begin, end - begin)));
    plan.has_named["--time " + in_quotes(time)] = column.has_value();
    if (!column) {
      plan.time.clear();
      break;
    }
    plan.time.push_back(*column);
  }
  return plan;
}

double number_at(const Field& field, std::size_t row) {
  if (field.is_null[row] != 0) return kMissing;
  return holds_integers(field.type) ? static_cast<double>(field.integers[row]) : field.reals[row];
}

double seconds_from_ticks(std::int64_t ticks, std::int64_t per_second) {
  const auto [seconds, rest] = std::div(ticks, per_second);
  return static_cast<double>(seconds) + static_cast<double>(rest) / static_cast<double>(per_second);
}

void append_cell(Field& field, const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell.value)) {
    field.integers.push_back(*integer);
  } else if (const auto* real = std::get_if<double>(&cell.value)) {
    if (field.reals.empty()) field.texts = {};  // Times that have all been null so far are held as text.
    field.reals.resize(field.is_null.size());
    field.reals.push_back(*real);
  } else if (const auto* text = std::get_if<std::string_view>(&cell.value)) {
    field.texts.push_back(*text);
  } else {
    return append_null(field);
  }
  field.is_null.push_back(0);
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
  std::multimap<std::string, std::size_t> unextended;
  for (std::size_t index = 0; index < fields.size(); ++index) unextended.emplace(fields[index].name, index);
  for (Field& source : more) {
    const auto same = unextended.lower_bound(source.name);
    const bool is_new = same == unextended.end() || same->first != source.name;
    const std::size_t index = is_new ? fields.size() : unextended.extract(same).mapped();
    if (is_new) resize(fields.emplace_back(Field{source.name, source.type}), rows);
    Field& target = fields[index];
    const FieldType type = common_type(target.type, source.type);
    widen_type(target, type);
    widen_type(source, type);
    move_to_end(target.is_null, std::move(source.is_null));
    move_to_end(target.integers, std::move(source.integers));
    move_to_end(target.reals, std::move(source.reals));
    move_to_end(target.texts, std::move(source.texts));
  }
  for (Field& field : fields) resize(field, rows + more_rows);
}

void retype(Field& field, FieldType type) {
  if (field.type == type) return;
  if (!is_all_null(field)) return widen_type(field, type);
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
