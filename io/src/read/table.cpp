#include <fmt/core.h>
#include <iconv.h>

#include "read/crs.h"
#include "read/formats.h"
#include "read/rows.h"
#include "read/table_body.h"
#include "read/tasks.h"
#include "read/where.h"
#include "text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kFewestChunkBytes = std::size_t{1} << 19;

std::string encoding_option(const FileJob& job) {
  for (const std::string& option : job.options.open_options) {
    if (lower_case(option).starts_with("encoding=")) return option.substr(option.find('=') + 1);
  }
  return "";
}

Buffer<char> to_utf8(const FileJob& job, const Buffer<char>& bytes, const std::string& encoding) {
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

Buffer<char> read_text(const FileJob& job) {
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

// Null if --where is not for this table.
std::unique_ptr<Condition> select_rows(TextTable& table) {
  const auto columns = columns_in_condition(table.job, table.layout.names);
  if (!columns) return nullptr;
  std::size_t rows = 0;
  const std::vector<Field> texts = read_text_columns(table, *columns, rows);
  const MissingValues missing(table.job.options.nodata, table.layout.decimal_mark);
  // A column of text may hold only digits in one file of many.
  const bool is_one_of_many = table.job.lacked_columns != LackedColumns::kRefused;
  std::vector<Field> typed = texts;
  std::vector<Condition::Operand> operands;
  for (Field& field : typed) {
    type_for_comparing(field, missing, table.layout.decimal_mark);
    const OGRFieldType number_type = field.type == FieldType::kReal ? OFTReal : OFTInteger64;
    const bool is_text = field.type == FieldType::kText;
    const bool is_void = std::ranges::find(field.is_null, 0) == field.is_null.end();
    operands.push_back(
        {field.name, is_text ? OFTString : number_type, !is_text && (is_void || is_one_of_many)});
  }
  const GdalSession session;
  auto condition = std::make_unique<Condition>(table.job, std::move(operands));
  BigVector<std::uint8_t>& selected = table.selected.emplace(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = 0; index < typed.size(); ++index)
      set_cell(*condition, index, condition->takes_as_text(index) ? texts[index] : typed[index], row);
    selected[row] = condition->is_met(static_cast<std::int64_t>(row) + 1) ? 1 : 0;
  }
  return condition;
}

// Rows that depend on earlier ones, or on the whole table, are read in one chunk.
bool can_split(const TextTable& table) {
  return !table.selected && !table.layout.has_segments && table.layout.geometry.size() > 1;
}

std::vector<Chunk> read_chunks(const TextTable& table, std::size_t count) {
  const std::string_view text = table.text;
  std::vector<std::size_t> cuts = {table.layout.body};
  for (std::size_t index = 1; index <= count; ++index) {
    const std::size_t aim = cuts[0] + (text.size() - cuts[0]) / count * index;
    cuts.push_back(index == count ? text.size() : std::min(text.find('\n', aim), text.size() - 1) + 1);
  }
  std::vector<Chunk> chunks(count);
  try {
    run_tasks(count, table.job.threads,
              [&](std::size_t index) { chunks[index] = read_chunk(table, cuts[index], cuts[index + 1]); });
  } catch (const QuoteError& error) {
    if (count == 1 || !error.is_open_at_end) throw;
    return read_chunks(table, 1);  // A cut fell on a line end within quotes.
  }
  return chunks;
}

Piece read_body(const TextTable& table) {
  const auto threads = static_cast<std::size_t>(table.job.threads);
  const std::size_t count =
      can_split(table) ? std::clamp<std::size_t>(table.text.size() / kFewestChunkBytes, 1, threads) : 1;
  std::vector<Piece> pieces;
  std::int64_t remarks = 0;
  std::int64_t short_rows = 0;
  for (Chunk& chunk : read_chunks(table, count)) {
    remarks += chunk.remarks;
    short_rows += chunk.short_rows;
    pieces.push_back(std::move(chunk.piece));
  }
  Piece piece = concatenate(std::move(pieces), table.job.threads);
  if (count > 1 && piece.track_source == TrackSource::kSegments && !piece.track_names.empty()) {
    piece.track_names.resize(1);  // Each chunk began the file's single track anew.
    std::ranges::fill(piece.track_codes, 0);
  }
  const std::vector<std::string>& titles = table.layout.titles;
  if (!titles.empty()) {
    piece.notice(fmt::format("passed over {} above the table, from {}.", counted(std::ssize(titles), "line"),
                             in_quotes(titles[0])));
  }
  if (remarks > 0)
    piece.notice("passed over " + counted(remarks, "line") + " of comments, units or repeated headers.");
  if (short_rows > 0)
    piece.notice("took the last cells for empty in " + counted(short_rows, "short row") + ".");
  return piece;
}

void name_refusals(const TextTable& table, Piece& piece) {
  std::size_t offset = 0;
  std::size_t line = 1;
  for (const Refusal& refusal : std::exchange(piece.refusals, {})) {
    line += line_number(table.text.substr(offset), refusal.text_offset - offset) - 1;
    offset = refusal.text_offset;
    piece.skipped.push_back(
        fmt::format("{}: row {} (line {}): {}.", table.job.name, refusal.fid, line, refusal.reason));
  }
}

// GDAL writes a table's CRS beside it. Beside a shapefile too, the .prj is that one's.
std::optional<Crs> read_prj(const FileJob& job) {
  const std::optional<std::string> prj = find_sidecar(job.path, "prj");
  if (!prj || find_sidecar(job.path, "shp") || !job.options.crs.empty()) return std::nullopt;
  const GdalSession session(job.options.allow_network);
  const CrsOwner crs = parse_crs(*prj);
  if (!crs) job.fail("the CRS in " + *prj + " is unreadable. Give it with --crs.");
  return describe_crs(crs.get());
}

}  // namespace

Piece read_table(const FileJob& job) {
  const Buffer<char> bytes = read_text(job);
  std::string_view text(bytes.data(), bytes.size());
  take_prefix(text, "\ufeff");
  TextTable table{
      job, text, find_layout(job, {bytes.data() + (bytes.size() - text.size()), text.size()}), {}};
  table.plan = plan_columns(job, table.layout.names);
  table.plan.decimal_mark = table.layout.decimal_mark;
  const bool is_wkt = table.layout.geometry.size() == 1;
  if (is_wkt && job.options.fields == std::vector<std::string>{"all"})
    std::erase(table.plan.fields, table.layout.geometry[0]);

  Piece piece;
  std::unique_ptr<Condition> condition;
  try {
    condition = select_rows(table);
    piece = read_body(table);
  } catch (const QuoteError& error) {
    job.fail(fmt::format(
        "line {}: a quote is {}. Within quotes, write a quote as \"\".", line_number(text, error.row_offset),
        error.is_open_at_end ? "never closed, or the file is cut short" : "closed in the middle of a cell"));
  }
  name_refusals(table, piece);
  note_condition(job, condition.get(), piece);
  piece.has_named.merge(table.layout.has_named);
  for (Field& field : piece.layer.fields) type_without_loss(field);
  piece.layer.sources = {{job.name, "", 0, 0}};
  piece.layer.unit = job.options.table_unit;
  piece.crs = read_prj(job);
  piece.edges_are_drawn = is_wkt;
  return piece;
}

}  // namespace geoarc::io
