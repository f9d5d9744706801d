#include "read/rows.h"

#include <algorithm>
#include <new>

namespace geoarc::io {
namespace {

constexpr unsigned char kLenient = CSV_REPALL_NL | CSV_EMPTY_IS_NULL;
constexpr unsigned char kStrict = kLenient | CSV_STRICT;

}  // namespace

RowReader::RowReader(std::string_view text, std::size_t begin, char delimiter)
    : text_(text),
      position_(begin),
      next_line_feed_(text.find('\n', begin)),
      merges_delimiters_(delimiter == ' ') {
  constexpr std::size_t kGrowthBytes = 65536;
  csv_init(&parser_, kStrict);
  csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
  csv_set_blk_size(&parser_, kGrowthBytes);
  cell_ends_.push_back(0);
}

RowReader::~RowReader() { csv_free(&parser_); }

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
  row_ended_ = false;
  cells_.truncate(0);
  cell_ends_.truncate(1);
  while (!row_ended_ && !at_end()) {
    const std::string_view line = peek_line();
    position_ += line.size();
    // No exception may pass through libcsv, so its callbacks get all the room that they can need.
    cells_.make_room(position_ - row_offset_);
    cell_ends_.make_room(line.size() + 1);
    feed(line);
  }
  if (!row_ended_) feed("\n");
  if (!row_ended_) throw QuoteError(row_offset_, true);
}

void RowReader::feed(std::string_view bytes) {
  for (;;) {
    bytes.remove_prefix(csv_parse(&parser_, bytes.data(), bytes.size(), end_cell, end_row, this));
    if (bytes.empty()) return;
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0) throw QuoteError(row_offset_, false);
    // A quote within a bare cell, as in 15", is only text.
    csv_set_opts(&parser_, kLenient);
    bytes.remove_prefix(csv_parse(&parser_, bytes.data(), 1, end_cell, end_row, this));
    csv_set_opts(&parser_, kStrict);
  }
}

void RowReader::end_cell(void* bytes, std::size_t size, void* reader) noexcept {
  auto& self = *static_cast<RowReader*>(reader);
  if (bytes == nullptr && self.merges_delimiters_) return;
  self.cells_.append({static_cast<const char*>(bytes), size});
  self.cell_ends_.push_back(self.cells_.size());
}

void RowReader::end_row(int /*terminator*/, void* reader) noexcept {
  static_cast<RowReader*>(reader)->row_ended_ = true;
}

std::size_t line_number(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const auto line_feeds = std::ranges::count(before, '\n');
  return 1 + static_cast<std::size_t>(line_feeds > 0 ? line_feeds : std::ranges::count(before, '\r'));
}

}  // namespace geoarc::io
