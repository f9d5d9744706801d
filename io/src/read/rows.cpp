#include "read/rows.h"

#include <algorithm>

namespace geoarc::io {

RowReader::RowReader(std::string_view text, std::size_t begin, char delimiter)
    : text_(text), position_(begin), next_line_feed_(text.find('\n', begin)), delimiter_(delimiter) {
  cell_ends_.push_back(0);
}

std::string_view RowReader::peek_line() {
  if (next_line_feed_ < position_) next_line_feed_ = text_.find('\n', position_);
  const std::string_view line =
      text_.substr(position_, std::min(next_line_feed_, text_.size()) + 1 - position_);
  const std::size_t carriage_return = line.find('\r');
  if (carriage_return == std::string_view::npos || line.substr(carriage_return) == "\r\n") return line;
  return line.substr(0, carriage_return + 1);
}

void RowReader::read_row() {
  row_offset_ = position_;
  cells_.truncate(0);
  cell_ends_.truncate(1);
  for (;; ++position_) {
    skip_padding();
    bool is_cell = true;
    if (is_at('"')) {
      read_quoted_cell();
    } else {
      const std::string_view cell = read_bare_cell();
      cells_.append(cell);
      is_cell = !cell.empty() || (delimiter_ != ' ' && (size() > 0 || is_at(delimiter_)));
    }
    if (is_cell) cell_ends_.push_back(cells_.size());
    if (!is_at(delimiter_)) break;
  }
  if (is_at('\r')) ++position_;
  if (is_at('\n')) ++position_;
}

void RowReader::skip_padding() {
  while (!at_end() && is_padding(text_[position_])) ++position_;
}

// A quote within it, as in 15", is only text.
std::string_view RowReader::read_bare_cell() {
  const std::string_view rest = text_.substr(position_);
  const auto ends_cell = [this](char letter) {
    return letter == delimiter_ || letter == '\n' || letter == '\r';
  };
  std::string_view cell(rest.begin(), std::ranges::find_if(rest, ends_cell));
  position_ += cell.size();
  while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
  return cell;
}

void RowReader::read_quoted_cell() {
  for (;;) {
    const std::size_t first = position_ + 1;
    const std::size_t quote = text_.find('"', first);
    if (quote == std::string_view::npos) throw QuoteError(row_offset_, true);
    cells_.append(text_.substr(first, quote - first));
    position_ = quote + 1;
    if (!is_at('"')) break;
    cells_.push_back('"');
  }
  skip_padding();
  if (!is_at_cell_end()) throw QuoteError(row_offset_, false);
}

std::size_t line_number(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const auto line_feeds = std::ranges::count(before, '\n');
  return 1 + static_cast<std::size_t>(line_feeds > 0 ? line_feeds : std::ranges::count(before, '\r'));
}

}  // namespace geoarc::io
