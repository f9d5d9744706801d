#include "io/src/read/blocks/cuts.h"

#include <algorithm>

#include "engine/src/table/text.h"
#include "io/src/read/formats.h"
#include "io/src/read/shapefile/shapefile.h"
#include "io/src/read/text/rows.h"
#include "io/src/read/text/table_layout.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kFirstLookBytes = 4096;

std::string_view text_of(const Buffer<char>& bytes) { return {bytes.data(), bytes.size()}; }

std::vector<FileBlock> cut_shapefile(const ReadJob& job, const std::string& shx_path,
                                     std::int64_t block_bytes) {
  check_shapefile(job, job.path);
  const Buffer<char> index = read_bytes(job, shx_path);
  const std::size_t end = word_count_in_bytes(index.data() + 24);
  std::vector<FileBlock> blocks = {{.range = FeatureRange()}};
  std::int64_t first = 0;
  std::int64_t record = 0;
  for (std::size_t entry = kShapeHeaderBytes; entry + kIndexEntryBytes <= end; entry += kIndexEntryBytes) {
    if (blocks.back().bytes >= block_bytes) {
      blocks.emplace_back();
      first = record;
    }
    blocks.back().range = {first, ++record};
    blocks.back().bytes += static_cast<std::int64_t>(word_count_in_bytes(index.data() + entry + 4));
  }
  return blocks;
}

std::vector<FileBlock> cut_fids(const FeatureRange& fids, std::int64_t bytes, std::int64_t block_bytes) {
  const std::int64_t count = std::min(bytes / block_bytes + 1, fids.end - fids.first);
  std::vector<FileBlock> blocks;
  for (const FeatureRange& range : cut_evenly(fids, count))
    blocks.push_back({.range = range, .bytes = bytes / count});
  return blocks;
}

// A line within a quoted cell seldom has a row's cells.
bool seems_a_row(std::string_view line, const TableLayout& layout) {
  if (line.find('"') == std::string_view::npos && layout.delimiter == ' ') return true;
  RowReader row(line, 0, layout.delimiter);
  try {
    row.read_row();
  } catch (const QuoteError&) {
    return false;
  }
  return row.size() > std::ranges::max(layout.geometry) && std::ranges::count(line, '"') % 2 == 0 &&
         std::ranges::all_of(layout.geometry,
                             [&](std::size_t column) { return std::ranges::any_of(row[column], is_digit); });
}

// The first that starts after `offset`, or the end of the file.
std::size_t find_row(const ReadJob& job, const TableLayout& layout, std::size_t offset) {
  for (std::size_t limit = kFirstLookBytes;; limit *= 4) {
    const Buffer<char> bytes = read_bytes(job, job.path, limit, offset);
    const std::string_view text = text_of(bytes);
    for (std::size_t start = text.find('\n'); start != std::string_view::npos;) {
      const std::size_t end = text.find('\n', ++start);
      if (end != std::string_view::npos && seems_a_row(text.substr(start, end - start), layout))
        return offset + start;
      start = end;
    }
    if (bytes.size() < limit) return offset + bytes.size();
  }
}

std::vector<FileBlock> cut_table(ReadJob& job, std::size_t size, std::size_t block_bytes) {
  Buffer<char> head = read_bytes(job, job.path, kFirstLookBytes);
  if (!is_plain_table(job.path, text_of(head)) || !encoding_option(job).empty() ||
      text_of(head).find('\0') != std::string_view::npos) {
    return {};
  }
  for (std::size_t limit = kFirstLookBytes; head.size() == limit && !settles_layout(text_of(head));)
    head = read_bytes(job, job.path, limit *= 8);
  std::string_view text = text_of(head);
  take_prefix(text, "\ufeff");
  const std::size_t mark_bytes = head.size() - text.size();
  const auto layout =
      std::make_shared<TableLayout>(find_layout(job, {head.data() + mark_bytes, text.size()}));
  if (layout->has_segments || layout->needs_whole_text) return {};
  job.table = {layout, 0, static_cast<std::size_t>(std::ranges::count(text.substr(0, layout->body), '\n'))};
  std::vector<FileBlock> blocks;
  for (std::size_t first = mark_bytes + layout->body; first < size;) {
    const std::size_t end = std::min(find_row(job, *layout, first + block_bytes), size);
    const FeatureRange range{static_cast<std::int64_t>(std::exchange(first, end)),
                             static_cast<std::int64_t>(end)};
    blocks.push_back({.range = range, .bytes = range.end - range.first});
  }
  return blocks;
}

std::vector<FileBlock> cut_by_format(ReadJob& job, std::int64_t bytes, std::int64_t block_bytes) {
  const std::string extension = extension_of(job.path);
  if (job.path.starts_with("/vsi")) return {};
  if (extension == "shp") {
    const std::optional<std::string> shx = find_sidecar(job.path, "shx");
    return shx ? cut_shapefile(job, *shx, block_bytes) : std::vector<FileBlock>();
  }
  if (bytes <= block_bytes) return {};
  if (is_one_of(extension, {"gpkg", "fgb"})) {
    const std::optional<FeatureRange> fids = seekable_fids(job, extension == "fgb" ? "FlatGeobuf" : "GPKG");
    return fids ? cut_fids(*fids, bytes, block_bytes) : std::vector<FileBlock>();
  }
  return cut_table(job, static_cast<std::size_t>(bytes), static_cast<std::size_t>(block_bytes));
}

}  // namespace

void cut_file(ReadJob& job, std::size_t file, std::int64_t block_bytes, std::vector<FileBlock>& blocks) {
  const auto bytes = static_cast<std::int64_t>(file_size(job.path).value_or(0));
  std::vector<FileBlock> own = cut_by_format(job, bytes, block_bytes);
  if (own.empty() || (job.table && own.size() == 1)) {
    own = {{.range = std::nullopt, .bytes = bytes}};
    job.table.reset();
  }
  for (const FileBlock& block : own) blocks.emplace_back(block).file = file;
}

std::vector<FeatureRange> cut_evenly(const FeatureRange& fids, std::int64_t count) {
  const std::int64_t step = (fids.end - fids.first) / count;
  const std::int64_t longer = (fids.end - fids.first) % count;
  std::vector<FeatureRange> ranges;
  for (std::int64_t first = fids.first; first < fids.end; first = ranges.back().end)
    ranges.push_back({first, first + step + (std::ssize(ranges) < longer ? 1 : 0)});
  return ranges;
}

ReadJob job_for_blocks(ReadJob job, const FileBlock& first, const FileBlock& last) {
  if (first.range && last.range) job.range = {first.range->first, last.range->end};
  if (job.table) {
    job.table->rows_before += first.rows_before;
    job.table->lines_before += first.lines_before;
  }
  return job;
}

}  // namespace geoarc::io
