// Attribute columns: finding those that options name, and reshaping them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/source/raw_layer.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

// Where the columns that the options name stand in one file.
struct ColumnPlan {
  std::vector<std::string> names;  // All of the file's.
  std::vector<std::size_t> fields;
  bool ends_with_label = false;  // The last of those is for ReadOptions::checks_rings.
  std::vector<std::size_t> values;
  std::optional<std::size_t> track_id;
  std::vector<std::size_t> time;  // Its cells are joined by spaces.
  bool tests_fixes = false;       // For --while.
  std::map<std::string, bool> has_named;
  char decimal_mark = '.';
};

// The column of that name, or failing that, of that name in another case. Throws InputError if there are two.
std::optional<std::size_t> find_column(const ReadJob& job, std::span<const std::string> names,
                                       std::string_view name);

ColumnPlan plan_columns(const ReadJob& job, std::vector<std::string> names);

bool is_all_null(const Field& field);

// Of a field of numbers. NaN for null.
double number_at(const Field& field, std::size_t row);

// Of a count of ticks since 1970, rounded once.
double seconds_from_ticks(std::int64_t ticks, std::int64_t per_second);

void append_cell(Field& field, const Cell& cell);  // Null, or of the field's type.
void append_null(Field& field);
void append_text(Field& field, std::string_view text);  // Empty text is null.

Field select_rows(const Field& field, std::span<const std::size_t> rows);

// Appends `more` to `fields`, which have `rows` rows, by name. What either lacks is null, and types widen.
void append_fields(std::vector<Field>& fields, std::size_t rows, std::vector<Field> more,
                   std::size_t more_rows);

// Gives a stretch of a column the type of the whole.
void retype(Field& field, FieldType type);

// Makes it numeric if every cell is a number or missing, bar codes with leading zeros.
void type_for_comparing(Field& field, const MissingValues& missing, char decimal_mark);

}  // namespace geoarc::io
