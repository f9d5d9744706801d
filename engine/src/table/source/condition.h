// Which columns a condition in SQL speaks of. Each driver has a library that tests it.
#pragma once

#include "engine/src/table/columns/fields.h"

namespace geoarc::io {

// Gives a flag for each row that meets a condition on these columns.
using SelectRows = std::function<std::vector<std::uint8_t>(const std::string& condition,
                                                           std::span<const Field> columns, std::size_t rows)>;

inline const std::string& sql_of(const ReadJob& job, Clause clause) {
  return clause == kWhere ? job.options.where : job.options.tracks.condition;
}

// Such as "--where 'depth > 200'".
std::string as_option(const ReadJob& job, Clause clause);

// Whether points would become the fixes of tracks, which --while is for.
bool joins_points(const ReadJob& job, const ColumnPlan& plan, bool has_segments = false);

// The words that can be column names, in lower case.
std::vector<std::string> names_in(std::string_view condition);

// OGR SQL's own names.
inline bool is_of_geometry(const std::string& name) { return name.starts_with("ogr_"); }
inline bool is_built_in(const std::string& name) { return name == "fid" || is_of_geometry(name); }

// The columns that the condition mentions. Nothing if there is no condition, or if it speaks only of columns
// that this input lacks: it is then meant for another.
std::optional<std::vector<std::size_t>> columns_in_condition(const ReadJob& job, Clause clause,
                                                             std::span<const std::string> names);

// `lacked` has the columns that were taken for null. It is null if the condition was not applied.
void note_condition(const ReadJob& job, Clause clause, const std::vector<std::string>* lacked, RawLayer& raw);

}  // namespace geoarc::io
