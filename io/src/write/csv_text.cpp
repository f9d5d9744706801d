#include "io/src/write/csv_text.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "engine/src/table/columns/cell_text.h"
#include "engine/src/table/columns/well_known.h"
#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kMaxRowEnd = 4;

// Each byte may be a quote, which is doubled; then two quotes, an apostrophe and the separator.
std::size_t max_size(std::string_view text) { return 2 * text.size() + 4; }

bool is_signed_number(std::string_view text) {
  text.remove_prefix(1);
  if (text.empty() || text.find_first_of("0123456789.") != 0) return false;
  double value = 0;
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
}

// Spreadsheets skip leading white space before they look for a formula.
bool would_run_in_spreadsheet(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return false;
  const char lead = text[first];
  return lead == '=' || lead == '@' ||
         ((lead == '+' || lead == '-') && !is_signed_number(text.substr(first)));
}

}  // namespace

CsvStyle csv_style(const Output& output) {
  const std::map<std::string, char> separators = {{"separator=comma", ','},
                                                  {"separator=semicolon", ';'},
                                                  {"separator=tab", '\t'},
                                                  {"separator=pipe", '|'},
                                                  {"separator=space", ' '}};
  CsvStyle style{.separator = extension_of(output.path) == "tsv" ? '\t' : ','};
  for (const std::string& given : output.creation_options) {
    const std::string option = lower_case(given);
    if (separators.contains(option)) {
      style.separator = separators.at(option);
    } else if (option == "lineformat=crlf" || option == "lineformat=lf") {
      style.crlf = option == "lineformat=crlf";
    } else if (option == "write_bom=yes" || option == "write_bom=no") {
      style.bom = option == "write_bom=yes";
    } else if (option == "geometry=as_wkt") {
      style.wkt = true;
    } else {
      throw UsageError("CSV has no option " + given +
                       ". It has SEPARATOR=COMMA|SEMICOLON|TAB|PIPE|SPACE, LINEFORMAT=LF|CRLF, "
                       "WRITE_BOM=YES|NO and GEOMETRY=AS_WKT");
    }
  }
  return style;
}

char* CsvText::reserve(const char* end, std::size_t more) {
  const auto used = static_cast<std::size_t>(end - bytes_.data());
  if (used + more > bytes_.size()) bytes_.resize(2 * (used + more));
  return bytes_.data() + used;
}

// Every usual separator is quoted, since a spreadsheet may split on another than ours. So is empty text,
// to tell it from null.
char* CsvText::put_text(char* out, std::string_view text) const {
  const bool quoted = text.empty() || std::ranges::any_of(text, [&](char c) {
                        return c == style_.separator || c == ',' || c == ';' || c == '"' || c == '\t' ||
                               c == '\n' || c == '\r';
                      });
  if (quoted) *out++ = '"';
  if (would_run_in_spreadsheet(text)) *out++ = '\'';
  for (const char c : text) {
    if (c == '"') *out++ = '"';
    *out++ = c;
  }
  if (quoted) *out++ = '"';
  return out;
}

char* CsvText::end_row(const char* row_start, char* out) const {
  if (out != row_start) --out;                              // The last separator.
  if (out == row_start) out = std::copy_n("\"\"", 2, out);  // Readers skip a blank line.
  if (style_.crlf) *out++ = '\r';
  *out++ = '\n';
  return out;
}

std::string_view CsvText::header(std::span<const std::string> names) {
  const std::string_view bom = style_.bom ? "\xEF\xBB\xBF" : "";
  std::size_t size = bom.size() + kMaxRowEnd;
  for (const std::string& name : names) size += max_size(name);
  char* const start = std::ranges::copy(bom, reserve(bytes_.data(), size)).out;
  char* out = start;
  for (const std::string& name : names) {
    out = put_text(out, name);
    *out++ = style_.separator;
  }
  return {bytes_.data(), end_row(start, out)};
}

std::string_view CsvText::rows(const Table& table, const Block& block) {
  const std::size_t max_without_text = (block.width + 1) * (kMaxValueText + 1) + kMaxRowEnd;
  const Heading* const headings = table.headings().data();
  const char separator = style_.separator;
  char* out = bytes_.data();
  for (std::size_t row = 0; row < block.rows; ++row) {
    out = reserve(out, max_without_text);
    const std::ptrdiff_t row_start = out - bytes_.data();
    const std::span<const Cell> cells = block.row(row);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const auto& value = cells[column].value;
      if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        out = put_integer(out, *integer);
      } else if (const auto* real = std::get_if<double>(&value)) {
        out = headings[column].type == FieldType::kDateTime ? put_time(out, *real) : put_real(out, *real);
      } else if (const auto* text = std::get_if<std::string_view>(&value)) {
        out = put_text(reserve(out, max_size(*text) + max_without_text), *text);
      }
      *out++ = separator;
    }
    if (!block.shapes.empty()) {
      if (!block.shapes[row].parts.empty()) {
        encode_wkt(block.shapes[row], table.shape_type(), wkt_);
        out = put_text(reserve(out, max_size(wkt_) + kMaxRowEnd), wkt_);
      }
      *out++ = separator;
    }
    out = end_row(bytes_.data() + row_start, out);
  }
  return {bytes_.data(), out};
}

}  // namespace geoarc::io
