#include "io/src/read/shapefile/shapefile.h"

#include <fmt/core.h>

#include "engine/src/table/text.h"
#include "io/src/read/formats.h"

namespace geoarc::io {
namespace {

Buffer<char> read_header(const ReadJob& job, const std::string& path, std::size_t bytes) {
  Buffer<char> header = read_bytes(job, path, bytes);
  if (header.size() < bytes)
    job.fail(fmt::format("its .{} file is cut short, within its header.", extension_of(path)));
  return header;
}

void check_size(const ReadJob& job, const std::string& path, std::size_t stated) {
  const std::uint64_t size = file_size(path).value_or(0);
  if (size >= stated) return;
  job.fail(fmt::format("its .{} file is cut short, at {} of {} bytes. Copy or download it again.",
                       extension_of(path), size, stated));
}

// Returns the length that a .shp or .shx states.
std::size_t check_shape_file(const ReadJob& job, const std::string& path) {
  constexpr std::size_t kFileCode = 0x0a270000;
  const Buffer<char> header = read_header(job, path, kShapeHeaderBytes);
  const std::size_t stated = word_count_in_bytes(header.data() + kLengthOffset);
  if (little_endian(header.data()) != kFileCode || stated < kShapeHeaderBytes) {
    job.fail(fmt::format("its .{} file is damaged, or no part of a shapefile.", extension_of(path)));
  }
  check_size(job, path, stated);
  return stated;
}

void put_word_count(char* bytes, std::size_t byte_count) {
  for (int index = 0; index < 4; ++index) bytes[index] = static_cast<char>(byte_count / 2 >> 8 * (3 - index));
}

// An editor appends a shape that has grown, and only the .shx then tells where its row's shape is.
Buffer<char> make_index(const ReadJob& job, const Buffer<char>& shp) {
  Buffer<char> index;
  index.append({shp.data(), kShapeHeaderBytes});
  const std::size_t end = word_count_in_bytes(shp.data() + kLengthOffset);
  std::size_t first_number = 0;
  for (std::size_t offset = kShapeHeaderBytes, record = 0; offset < end; ++record) {
    const bool has_header = offset + kRecordHeaderBytes <= end;
    const std::size_t length = has_header ? word_count_in_bytes(shp.data() + offset + 4) : 0;
    if (offset + kRecordHeaderBytes + length > end)
      job.fail(fmt::format("its .shp file is damaged after {}, and it has no .shx file.",
                           counted(record, "shape")));
    const std::size_t number = word_count_in_bytes(shp.data() + offset) / 2;
    if (record == 0) first_number = std::min<std::size_t>(number, 1);  // Some writers count from 0.
    if (number != first_number + record) {
      job.fail(fmt::format(
          "has no .shx file, and its shapes are out of order: number {} comes in place of {}. Put the "
          ".shx file beside it.",
          number, first_number + record));
    }
    char* entry = index.extend(kIndexEntryBytes);
    put_word_count(entry, offset);
    put_word_count(entry + 4, length);
    offset += kRecordHeaderBytes + length;
  }
  put_word_count(index.data() + kLengthOffset, index.size());
  return index;
}

// GDAL takes a column of whole numbers for reals if it is over 18 wide.
bool has_wide_integers(const ReadJob& job, const std::string& dbf_path) {
  const DbfLayout layout(read_header(job, dbf_path, kDbfHeaderBytes).data());
  const Buffer<char> header = read_bytes(job, dbf_path, layout.first_record);
  for (std::size_t at = kDbfHeaderBytes; at + kDbfHeaderBytes <= header.size(); at += kDbfHeaderBytes) {
    const char* field = header.data() + at;  // Its type, width and decimals are at bytes 11, 16 and 17.
    if (field[11] == 'N' && little_endian(field + 16, 1) > 18 && field[17] == 0) return true;
  }
  return false;
}

}  // namespace

// Each of these makes GDAL look through the file, so it is given only where it matters.
std::vector<std::string> shapefile_open_options(const ReadJob& job) {
  std::vector<std::string> options;
  // Otherwise the first shape decides whether any has M values.
  if (job.options.keep_zm) options.emplace_back("ADJUST_GEOM_TYPE=ALL_SHAPES");
  const std::optional<std::string> dbf = find_sidecar(job.path, "dbf");
  const bool is_folder = extension_of(job.path) != "shp";
  if (needs_attributes(job.options) && (is_folder || (dbf && has_wide_integers(job, *dbf))))
    options.emplace_back("ADJUST_TYPE=YES");
  return options;
}

void check_shapefile(const ReadJob& job, const std::string& shp_path) {
  check_shape_file(job, shp_path);
  std::optional<std::size_t> shapes;
  if (const auto shx = find_sidecar(shp_path, "shx")) {
    shapes = (check_shape_file(job, *shx) - kShapeHeaderBytes) / kIndexEntryBytes;
  }
  const std::optional<std::string> dbf = find_sidecar(shp_path, "dbf");
  if (!dbf) return;
  const DbfLayout layout(read_header(job, *dbf, kDbfHeaderBytes).data());
  check_size(job, *dbf, layout.offset_of(layout.records));
  if (!shapes || *shapes == layout.records) return;
  job.fail(
      fmt::format("has {}, but {} in its .dbf file. They do not belong together: replace or "
                  "remove the .dbf.",
                  counted(*shapes, "shape"), counted(layout.records, "record")));
}

std::string copy_shapefile(const ReadJob& job, MemoryFolder& folder) {
  const std::string stem = without_extension(job.path.substr(job.path.rfind('/') + 1));
  for (const char* extension : {"dbf", "prj", "cpg"}) {
    if (const auto sidecar = find_sidecar(job.path, extension))
      folder.add(stem + "." + extension, read_bytes(job, *sidecar));
  }
  Buffer<char> shp = read_bytes(job, job.path);
  folder.add(stem + ".shx", make_index(job, shp));
  std::string copy = folder.add(stem + ".shp", std::move(shp));
  check_shapefile(job, copy);
  return copy;
}

}  // namespace geoarc::io
