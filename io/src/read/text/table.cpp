#include <fmt/core.h>
#include <iconv.h>

#include "engine/src/table/columns/cell_types.h"
#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"
#include "io/src/read/formats.h"
#include "io/src/read/gdal/crs.h"
#include "io/src/read/gdal/where.h"
#include "io/src/read/text/hurdat2.h"
#include "io/src/read/text/rows.h"
#include "io/src/read/text/table_body.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kFewestChunkBytes = std::size_t{1} << 19;

Buffer<char> to_utf8(const ReadJob& job, const Buffer<char>& bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw UsageError("--oo ENCODING: " + in_quotes(encoding) + " is unknown.");
  const Owner<iconv_t, iconv_close> converter(opened);
  Buffer<char> text;
  char* from = bytes.data();
  std::size_t unread = bytes.size();
  std::size_t room = 4 * unread;
  char* to = text.extend(room);
  iconv(converter.get(), &from, &unread, &to, &room);
  if (unread > 0) job.fail(fmt::format("is not {} text, at byte {}.", encoding, bytes.size() - unread));
  text.truncate(text.size() - room);
  return text;
}

Buffer<char> read_text(const ReadJob& job) {
  if (job.range) {
    const auto first = static_cast<std::size_t>(job.range->first);
    return read_bytes(job, job.path, static_cast<std::size_t>(job.range->end) - first + kLongestTail, first);
  }
  Buffer<char> bytes = read_bytes(job, job.path);
  const std::string encoding = encoding_option(job);
  if (!encoding.empty()) return to_utf8(job, bytes, encoding);
  if (std::string_view(bytes.data(), std::min<std::size_t>(bytes.size(), 4)).find('\0') !=
      std::string_view::npos) {
    job.fail("is not UTF-8 text. Name its encoding, as in --oo ENCODING=UTF-16.");
  }
  return bytes;
}

void set_cell(Condition& condition, std::size_t operand, const Field& column, std::size_t row) {
  if (column.is_null[row] != 0) return condition.set_null(operand);
  if (column.type == FieldType::kText) return condition.set(operand, column.texts[row]);
  if (column.type == FieldType::kReal) return condition.set(operand, column.reals[row]);
  condition.set(operand, column.integers[row]);
}

// Null if the condition is not for this table, or if the types to compare by are not known yet. It then sets
// `own_types`.
std::unique_ptr<Condition> select_rows(TextTable& table, Clause clause,
                                       std::optional<std::vector<ColumnType>>& own_types) {
  const auto columns = columns_in_condition(table.job, clause, table.layout.names);
  if (!columns) return nullptr;
  std::size_t rows = 0;
  const std::vector<Field> texts = read_text_columns(table, *columns, rows);
  BigVector<std::uint8_t>& selected = table.met[clause].emplace(rows);
  const MissingValues missing(table.job.options.nodata, table.layout.decimal_mark);
  std::vector<Field> typed = texts;
  std::vector<ColumnType> types;
  for (Field& field : typed) {
    type_for_comparing(field, missing, table.layout.decimal_mark);
    types.push_back({field.type, is_all_null(field)});
  }
  if (const std::optional<TableContext>& context = table.job.table) {
    const std::optional<std::vector<ColumnType>>& compared = context->compared[clause];
    if (!compared) {
      own_types = std::move(types);
      return nullptr;
    }
    types = *compared;
  }
  // A column of text may hold only digits in one file of many.
  const bool is_one_of_many = table.job.lacked_columns[clause] != LackedColumns::kRefused;
  std::vector<Condition::TestedColumn> operands;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const OGRFieldType number_type = types[index].type == FieldType::kReal ? OFTReal : OFTInteger64;
    const bool is_text = types[index].type == FieldType::kText;
    if (!is_text) retype(typed[index], types[index].type);
    operands.push_back({texts[index].name, is_text ? OFTString : number_type,
                        !is_text && (types[index].is_void || is_one_of_many)});
  }
  const GdalSession session;
  auto condition = std::make_unique<Condition>(table.job, clause, std::move(operands));
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = 0; index < typed.size(); ++index)
      set_cell(*condition, index, condition->takes_as_text(index) ? texts[index] : typed[index], row);
    selected[row] = condition->is_met(static_cast<std::int64_t>(row) + table.first_fid) ? 1 : 0;
  }
  return condition;
}

// Rows that depend on earlier ones, or on the whole table, are read in one chunk.
bool can_split(const TextTable& table) {
  return !table.met[kWhere] && !table.met[kWhile] && !table.layout.has_segments;
}

std::vector<RawLayer> read_chunks(const TextTable& table, std::size_t count) {
  const std::string_view text = table.text.substr(0, table.end);
  std::vector<std::size_t> cuts = {table.layout.body};
  for (std::size_t index = 1; index <= count; ++index) {
    const std::size_t aim = cuts[0] + (text.size() - cuts[0]) / count * index;
    cuts.push_back(index == count ? text.size() : std::min(text.find('\n', aim), text.size() - 1) + 1);
  }
  std::vector<RawLayer> chunks(count);
  try {
    run_tasks(count, table.job.threads,
              [&](std::size_t index) { chunks[index] = read_chunk(table, cuts[index], cuts[index + 1]); });
  } catch (const QuoteError& error) {
    if (count == 1 || !error.is_open_at_end) throw;
    return read_chunks(table, 1);  // A cut fell on a line end within quotes.
  }
  return chunks;
}

RawLayer read_body(const TextTable& table) {
  const auto threads = static_cast<std::size_t>(table.job.threads);
  const std::size_t count =
      can_split(table) ? std::clamp<std::size_t>(table.text.size() / kFewestChunkBytes, 1, threads) : 1;
  std::optional<RawLayer> joined = join_ranges(read_chunks(table, count), table.job.threads);
  RawLayer raw = joined ? *std::move(joined) : read_chunk(table, table.layout.body, table.end);
  const std::vector<std::string>& titles = table.layout.titles;
  if (!titles.empty()) {
    raw.diagnose(Topic::kTitles, fmt::format("passed over {} above the table, from {}.",
                                             counted(std::ssize(titles), "line"), in_quotes(titles[0])));
  }
  return raw;
}

void name_refusals(const TextTable& table, RawLayer& raw) {
  std::size_t offset = 0;
  std::size_t line = 1 + (table.job.table ? table.job.table->lines_before : 0);
  for (const Refusal& refusal : std::exchange(raw.refusals, {})) {
    line += line_number(table.text.substr(offset), refusal.text_offset - offset) - 1;
    offset = refusal.text_offset;
    raw.skipped.push_back({refusal.fid, fmt::format("{}: row {} (line {}): {}.", table.job.name, refusal.fid,
                                                    line, refusal.reason)});
  }
}

std::optional<Crs> read_prj(const ReadJob& job) {
  const std::optional<std::string> prj = find_table_prj(job.path);
  if (!prj || !job.options.crs.empty()) return std::nullopt;
  const GdalSession session(job.options.allow_network);
  const CrsOwner crs = parse_crs(*prj);
  if (!crs) job.fail("the CRS in " + *prj + " is unreadable. Give it with --crs.");
  return describe_crs(crs.get());
}

TextTable whole_table(const ReadJob& job, const Buffer<char>& bytes) {
  std::string_view text(bytes.data(), bytes.size());
  take_prefix(text, "\ufeff");
  return {job, text, find_layout(job, {bytes.data() + (bytes.size() - text.size()), text.size()}),
          text.size()};
}

TextTable range_of_table(const ReadJob& job, const TableContext& context, const FeatureRange& range,
                         const Buffer<char>& bytes) {
  TextTable table{job,
                  {bytes.data(), bytes.size()},
                  *context.layout,
                  static_cast<std::size_t>(range.end - range.first),
                  context.rows_before + 1};
  table.layout.body = 0;
  if (table.layout.delimiter == ' ') std::replace(bytes.data(), bytes.data() + bytes.size(), '\t', ' ');
  if (bytes.size() < table.end || has_segments(table.text.substr(0, table.end), 0, table.layout))
    job.fail("cannot be read in ranges, or has changed while it was read.");
  return table;
}

}  // namespace

RawLayer read_table(const ReadJob& job) {
  Buffer<char> bytes = read_text(job);
  const bool has_storms = !job.range && is_hurdat2({bytes.data(), bytes.size()});
  if (has_storms) bytes = hurdat2_as_table(job, {bytes.data(), bytes.size()});
  TextTable table =
      job.table && job.range ? range_of_table(job, *job.table, *job.range, bytes) : whole_table(job, bytes);
  table.plan = plan_columns(job, table.layout.names);
  table.plan.decimal_mark = table.layout.decimal_mark;
  if (has_storms && !table.plan.track_id && !job.options.tracks.single)
    table.plan.track_id = kHurdat2IdColumn;
  if (has_storms && table.plan.time.empty()) table.plan.time = {kHurdat2TimeColumn};
  const bool is_wkt = table.layout.geometry.size() == 1;
  if (is_wkt && job.options.fields == std::vector<std::string>{"all"})
    std::erase(table.plan.fields, table.layout.geometry[0]);

  RawLayer raw;
  ForEachClause<std::unique_ptr<Condition>> conditions;
  try {
    ForEachClause<ConditionUse> uses;
    conditions[kWhere] = select_rows(table, kWhere, uses[kWhere].compared);
    if (joins_points(job, table.plan, table.layout.has_segments))
      conditions[kWhile] = select_rows(table, kWhile, uses[kWhile].compared);
    table.plan.tests_fixes = conditions[kWhile] != nullptr;
    raw = read_body(table);
    raw.conditions = std::move(uses);
  } catch (const QuoteError& error) {
    job.fail(fmt::format(
        "line {}: a quote is {}. Within quotes, write a quote as \"\".",
        line_number(table.text, error.row_offset),
        error.is_open_at_end ? "never closed, or the file is cut short" : "closed in the middle of a cell"));
  }
  if (job.range)
    raw.line_ends = static_cast<std::size_t>(std::ranges::count(table.text.substr(0, table.end), '\n'));
  name_refusals(table, raw);
  for (const Clause clause : kClauses)
    note_condition(job, clause, conditions[clause] ? &conditions[clause]->lacked() : nullptr, raw);
  raw.has_named.merge(table.layout.has_named);
  const MissingValues missing(job.options.nodata, table.layout.decimal_mark);
  raw.cell_types.resize(raw.layer.fields.size());
  run_tasks(raw.cell_types.size(), job.threads, [&](std::size_t index) {
    raw.cell_types[index] = find_cell_type(raw.layer.fields[index], missing, table.layout.decimal_mark);
  });
  raw.layer.sources = {{job.name, "", 0, 0}};
  raw.layer.unit = table.layout.coordinates.unit().value_or(job.options.table_unit);
  raw.counted_west = table.layout.coordinates.counts_west();
  raw.crs = read_prj(job);
  raw.edges_are_drawn = is_wkt;
  const std::string& first_name = table.layout.names[table.layout.geometry[0]];
  if (is_position(table.layout.geometry)) raw.position_column = first_name;
  raw.names_lonlat = is_position(table.layout.geometry) || (!is_wkt && is_lonlat_name(first_name));
  return raw;
}

}  // namespace geoarc::io
