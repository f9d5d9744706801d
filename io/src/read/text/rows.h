// Splits a table's text into rows and cells. Blanks round a cell are dropped.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <forward_list>
#include <functional>
#include <string>
#include <string_view>

#include "engine/src/table/buffer.h"

namespace geoarc::io {

// A quote that is never closed, or that closes before the end of its cell.
struct QuoteError : std::exception {
  QuoteError(std::size_t offset, bool is_open) : row_offset(offset), is_open_at_end(is_open) {}

  std::size_t row_offset;
  bool is_open_at_end;
};

class RowReader {
 public:
  // Reads `text` from `begin`. With a space as the delimiter, any run of spaces is one.
  RowReader(std::string_view text, std::size_t begin, char delimiter);

  bool at_end() const { return position_ >= text_.size(); }
  std::size_t position() const { return position_; }

  // The line at position(), with its line end.
  std::string_view peek_line();
  void skip_line() { position_ += peek_line().size(); }

  // Reads the row at position(), which spans lines if quotes hold line ends. Throws QuoteError.
  void read_row();

  std::size_t row_offset() const { return row_offset_; }
  std::size_t size() const { return cells_.size(); }
  bool is_blank() const {
    return std::all_of(cells_.data(), cells_.data() + size(), std::mem_fn(&std::string_view::empty));
  }

  // Without its quotes. Empty past the row's end.
  std::string_view operator[](std::size_t column) const {
    return column < size() ? cells_[column] : std::string_view();
  }

 private:
  bool is_padding(char letter) const { return (letter == ' ' || letter == '\t') && letter != delimiter_; }
  const char* find_cell_end(const char* next) const;
  std::string_view read_quoted_cell(const char*& next);

  std::string_view text_;
  std::size_t position_;
  std::size_t row_offset_ = 0;
  std::size_t next_line_feed_ = 0;  // Kept, because a file with old Mac line ends has none.
  char delimiter_;
  Buffer<std::string_view> cells_;
  std::forward_list<std::string> unescaped_;  // The row's cells that had doubled quotes.
};

// Counted from 1.
std::size_t line_number(std::string_view text, std::size_t offset);

}  // namespace geoarc::io
