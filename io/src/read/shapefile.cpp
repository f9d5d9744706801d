#include "read/shapefile.h"

#include <fmt/core.h>

#include "read/formats.h"
#include "text.h"

namespace geoarc::io {
namespace {

Buffer<char> read_header(const FileJob& job, const std::string& path, std::size_t bytes) {
  Buffer<char> header = read_bytes(job, path, bytes);
  if (header.size() < bytes)
    job.fail(fmt::format("its .{} file is cut short, within its header.", extension_of(path)));
  return header;
}

void check_size(const FileJob& job, const std::string& path, std::size_t stated) {
  const std::uint64_t size = file_size(path).value_or(0);
  if (size >= stated) return;
  job.fail(fmt::format("its .{} file is cut short, at {} of {} bytes. Copy or download it again.",
                       extension_of(path), size, stated));
}

// Returns the length that a .shp or .shx states.
std::size_t check_shape_file(const FileJob& job, const std::string& path) {
  constexpr std::size_t kFileCode = 0x0a270000;
  constexpr std::size_t kLengthOffset = 24;
  const Buffer<char> header = read_header(job, path, kShapeHeaderBytes);
  const std::size_t stated = word_count_in_bytes(header.data() + kLengthOffset);
  if (little_endian(header.data()) != kFileCode || stated < kShapeHeaderBytes) {
    job.fail(fmt::format("its .{} file is damaged, or no part of a shapefile.", extension_of(path)));
  }
  check_size(job, path, stated);
  return stated;
}

}  // namespace

void check_shapefile(const FileJob& job, const std::string& shp_path) {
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

std::string copy_shapefile(const FileJob& job, MemoryFolder& folder) {
  const std::string stem = without_extension(job.path.substr(job.path.rfind('/') + 1));
  for (const char* extension : {"dbf", "prj", "cpg"}) {
    if (const auto sidecar = find_sidecar(job.path, extension))
      folder.add(stem + "." + extension, read_bytes(job, *sidecar));
  }
  return folder.add(stem + ".shp", read_bytes(job, job.path));
}

}  // namespace geoarc::io
