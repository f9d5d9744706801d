// Several of GDAL's drivers ignore a failed write. Files opened through here report it all the same.
#pragma once

#include <filesystem>
#include <string>

#include "geoarc/io/output.h"

namespace geoarc::io {

// Adds a virtual file system to GDAL, once. No other thread may be using GDAL meanwhile.
void install_file_watch();

class WatchedFiles {
 public:
  explicit WatchedFiles(const std::filesystem::path& folder);
  WatchedFiles(const WatchedFiles&) = delete;
  WatchedFiles& operator=(const WatchedFiles&) = delete;
  ~WatchedFiles();

  // The name by which GDAL opens a file in the folder.
  static std::string gdal_path(const std::filesystem::path& file);

  // Throws if any write in the folder has failed.
  void check(const Output& output) const;

 private:
  std::string folder_;
};

}  // namespace geoarc::io
