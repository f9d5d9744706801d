#include "io/src/read/text/rows.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace geoarc::io {

RowReader::RowReader(std::string_view text, std::size_t begin, char delimiter)
    : text_(text), position_(begin), next_line_feed_(text.find('\n', begin)), delimiter_(delimiter) {}

std::string_view RowReader::peek_line() {
  if (next_line_feed_ < position_) next_line_feed_ = text_.find('\n', position_);
  const std::string_view line =
      text_.substr(position_, std::min(next_line_feed_, text_.size()) + 1 - position_);
  const std::size_t carriage_return = line.find('\r');
  if (carriage_return == std::string_view::npos || line.substr(carriage_return) == "\r\n") return line;
  return line.substr(0, carriage_return + 1);
}

// The next delimiter or line end. It looks at eight bytes at once: after subtracting 1 from each, the first
// whose top bit has turned on was 0.
inline const char* RowReader::find_cell_end(const char* next) const {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const char* const end = text_.data() + text_.size();
  for (std::uint64_t word = 0; std::endian::native == std::endian::little && end - next >= 8; next += 8) {
    std::memcpy(&word, next, 8);
    const auto matches = [word](unsigned char letter) {
      return ((word ^ (kOnes * letter)) - kOnes) & ~(word ^ (kOnes * letter));
    };
    const std::uint64_t found = (matches(delimiter_) | matches('\n') | matches('\r')) & (kOnes << 7U);
    if (found != 0) return next + std::countr_zero(found) / 8;
  }
  return std::find_if(
      next, end, [this](char letter) { return letter == delimiter_ || letter == '\n' || letter == '\r'; });
}

void RowReader::read_row() {
  row_offset_ = position_;
  cells_.truncate(0);
  unescaped_.clear();
  const char* next = text_.data() + position_;
  const char* const end = text_.data() + text_.size();
  const auto take = [&](char letter) {
    if (next == end || *next != letter) return false;
    ++next;
    return true;
  };
  do {
    while (next != end && is_padding(*next)) ++next;
    if (take('"')) {
      cells_.push_back(read_quoted_cell(next));
      continue;
    }
    // A quote within a cell, as in 15", is only text.
    const char* const first = std::exchange(next, find_cell_end(next));
    std::string_view cell(first, next);
    while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
    if (!cell.empty() || (delimiter_ != ' ' && (size() > 0 || (next != end && *next == delimiter_))))
      cells_.push_back(cell);
  } while (take(delimiter_));
  take('\r');
  take('\n');
  position_ = next - text_.data();
}

// From just after its first quote.
std::string_view RowReader::read_quoted_cell(const char*& next) {
  const char* const end = text_.data() + text_.size();
  const char* first = next;
  std::string* unescaped = nullptr;
  for (;; first = ++next) {
    const std::size_t quote = std::string_view(first, end).find('"');
    if (quote == std::string_view::npos) throw QuoteError(row_offset_, true);
    next = first + quote + 1;
    if (next == end || *next != '"') break;
    if (unescaped == nullptr) unescaped = &unescaped_.emplace_front();
    unescaped->append(first, next);
  }
  const std::string_view rest(first, next - 1);
  while (next != end && is_padding(*next)) ++next;
  if (find_cell_end(next) != next) throw QuoteError(row_offset_, false);
  return unescaped != nullptr ? unescaped->append(rest) : rest;
}

std::size_t line_number(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const auto line_feeds = std::ranges::count(before, '\n');
  return 1 + static_cast<std::size_t>(line_feeds > 0 ? line_feeds : std::ranges::count(before, '\r'));
}

}  // namespace geoarc::io
