// From what the user typed to paths that GDAL can read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/src/table/buffer.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

struct FileList {
  std::vector<std::string> paths;
  bool is_list = false;  // A glob or @list.
};

// Throws InputError if a glob or list names no file.
FileList list_files(const std::string& name);

// A URL, or a GDAL path that leads to one. It is told from the name alone.
bool is_remote(const std::string& path);

// Standard input, a pipe or a device, which can be read only once.
bool is_stream(const std::string& path);

std::optional<std::uint64_t> file_size(const std::string& path);

// The file beside `path` with that extension, in lower or upper case.
std::optional<std::string> find_sidecar(const std::string& path, const std::string& extension);

// The file with a table's CRS: NAME.csv.prj as geoarc writes it, or else NAME.prj as GDAL does, unless that
// is a shapefile's.
std::optional<std::string> find_table_prj(const std::string& path);

// The whole file, or as much as it has of `limit` bytes from `offset`. Throws InputError if it cannot be
// read.
Buffer<char> read_bytes(const ReadJob& job, const std::string& path, std::size_t limit = SIZE_MAX,
                        std::size_t offset = 0);

// A folder in GDAL's memory file system, which goes with this object.
class MemoryFolder {
 public:
  MemoryFolder();
  MemoryFolder(const MemoryFolder&) = delete;
  MemoryFolder& operator=(const MemoryFolder&) = delete;
  ~MemoryFolder();

  // Returns the new file's path.
  std::string add(const std::string& name, Buffer<char> bytes);

 private:
  std::string path_;
  std::vector<Buffer<char>> contents_;
};

}  // namespace geoarc::io
