// Splits a table's text into rows and cells. Blanks round a cell are dropped.
#pragma once

#include <cstddef>
#include <exception>
#include <string_view>

#include "read/buffer.h"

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
  std::size_t size() const { return cell_ends_.size() - 1; }
  bool is_blank() const { return cells_.size() == 0; }

  // Without its quotes. Empty past the row's end.
  std::string_view operator[](std::size_t column) const {
    if (column >= size()) return {};
    return {cells_.data() + cell_ends_[column], cell_ends_[column + 1] - cell_ends_[column]};
  }

 private:
  bool is_at(char letter) const { return !at_end() && text_[position_] == letter; }
  bool is_at_cell_end() const { return at_end() || is_at(delimiter_) || is_at('\n') || is_at('\r'); }
  bool is_padding(char letter) const { return (letter == ' ' || letter == '\t') && letter != delimiter_; }
  void skip_padding();
  std::string_view read_bare_cell();
  void read_quoted_cell();

  std::string_view text_;
  std::size_t position_;
  std::size_t row_offset_ = 0;
  std::size_t next_line_feed_ = 0;  // Kept, because a file with old Mac line ends has none.
  char delimiter_;
  Buffer<char> cells_;
  Buffer<std::size_t> cell_ends_;
};

// Counted from 1.
std::size_t line_number(std::string_view text, std::size_t offset);

}  // namespace geoarc::io
