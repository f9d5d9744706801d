#include "engine/src/table/source/condition.h"

#include <algorithm>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

bool is_name_byte(char c) { return is_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0; }

}  // namespace

std::string as_option(const ReadJob& job, Clause clause) {
  return (clause == kWhere ? "--where " : "--while ") + in_quotes(sql_of(job, clause));
}

bool joins_points(const ReadJob& job, const ColumnPlan& plan, bool has_segments) {
  return job.reads_fixes ||
         (job.options.wanted != Wanted::kPoints && job.options.wanted != Wanted::kPolygons &&
          (plan.track_id || job.options.tracks.single || has_segments));
}

std::vector<std::string> names_in(std::string_view condition) {
  std::vector<std::string> names;
  while (!condition.empty()) {
    const char first = condition.front();
    std::size_t length = 1;
    if (first == '\'' || first == '"') {
      length = std::min(condition.find(first, 1), condition.size() - 1) + 1;
      if (first == '"' && length > 1) names.push_back(lower_case(condition.substr(1, length - 2)));
    } else if (is_name_byte(first)) {
      while (length < condition.size() && is_name_byte(condition[length])) ++length;
      std::string word = lower_case(condition.substr(0, length));
      if (!is_digit(first) &&
          !is_one_of(word, {"and", "or", "not", "in", "is", "null", "like", "ilike", "between"})) {
        names.push_back(std::move(word));
      }
    }
    condition.remove_prefix(length);
  }
  return names;
}

std::optional<std::vector<std::size_t>> columns_in_condition(const ReadJob& job, Clause clause,
                                                             std::span<const std::string> names) {
  if (sql_of(job, clause).empty()) return std::nullopt;
  const std::vector<std::string> mentioned = names_in(sql_of(job, clause));
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (std::ranges::find(mentioned, lower_case(names[column])) != mentioned.end()) columns.push_back(column);
  }
  const bool is_for_another_input = columns.empty() && !mentioned.empty() &&
                                    std::ranges::none_of(mentioned, is_built_in) &&
                                    job.lacked_columns[clause] != LackedColumns::kAllAreNull;
  if (is_for_another_input) return std::nullopt;
  return columns;
}

void note_condition(const ReadJob& job, Clause clause, const std::vector<std::string>* lacked,
                    RawLayer& raw) {
  const bool has_fixes =
      (raw.track_source != TrackSource::kNone && job.options.wanted != Wanted::kPolygons) || job.reads_fixes;
  if (sql_of(job, clause).empty() || (clause == kWhile && !has_fixes)) return;
  raw.has_named[as_option(job, clause)] = raw.conditions[clause].is_applied = lacked != nullptr;
  if (lacked != nullptr) {
    raw.conditions[clause].lacked = *lacked;
  } else {
    raw.notice(clause == kWhere
                   ? "has none of the columns in --where, so all its features were read."
                   : "its fixes have none of the columns in --while, so all its arcs were kept.");
  }
}

}  // namespace geoarc::io
