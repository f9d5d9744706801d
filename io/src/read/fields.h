// Attribute columns: finding those that options name, and reshaping them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/cells.h"
#include "read/piece.h"

namespace geoarc::io {

// Where the columns that the options name stand in one file.
struct ColumnPlan {
  std::vector<std::string> names;  // All of the file's.
  std::vector<std::size_t> fields;
  std::vector<std::size_t> values;
  std::optional<std::size_t> track_id;
  std::optional<std::size_t> time;
  std::map<std::string, bool> has_named;
  char decimal_mark = '.';
};

// The column of that name, or failing that, of that name in another case. Throws InputError if there are two.
std::optional<std::size_t> find_column(const FileJob& job, std::span<const std::string> names,
                                       std::string_view name);

ColumnPlan plan_columns(const FileJob& job, std::vector<std::string> names);

bool is_all_null(const Field& field);

void append_null(Field& field);
void append_text(Field& field, std::string_view text);  // Empty text is null.

Field select_rows(const Field& field, std::span<const std::size_t> rows);

// Appends `more` to `fields`, which have `rows` rows, by name. What either lacks is null, and types widen.
void append_fields(std::vector<Field>& fields, std::size_t rows, std::vector<Field> more,
                   std::size_t more_rows);

// Makes a table's text column numeric if every cell would then be written as it was read.
void type_without_loss(Field& field);

ColumnType type_of(const Field& field);

// The type that type_without_loss() would give two stretches of a column together.
ColumnType join_types(ColumnType a, ColumnType b);

// Gives a stretch of a column the type of the whole.
void retype(Field& field, FieldType type);

// Makes it numeric if every cell is a number or missing, bar codes with leading zeros.
void type_for_comparing(Field& field, const MissingValues& missing, char decimal_mark);

}  // namespace geoarc::io
