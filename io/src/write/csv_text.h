// Rows as CSV text.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "geoarc/io/output.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

struct CsvStyle {
  char separator = ',';
  bool crlf = false;
  bool bom = false;
  bool wkt = false;
};

// From the extension and GDAL's creation options for CSV. Throws UsageError for one that is not supported.
CsvStyle csv_style(const Output& output);

// A buffer. What it returns is valid until its next call.
class CsvText {
 public:
  explicit CsvText(const CsvStyle& style) : style_(style) {}

  std::string_view header(std::span<const std::string> names);
  std::string_view rows(const Table& table, const Block& block);

 private:
  char* reserve(const char* end, std::size_t more);
  char* put_text(char* out, std::string_view text) const;
  char* end_row(const char* row_start, char* out) const;

  CsvStyle style_;
  std::vector<char> bytes_;
  std::string wkt_;
};

}  // namespace geoarc::io
