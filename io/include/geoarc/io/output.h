// Where a result goes. Every file is written beside its target and moved into place when it is complete.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/error.h"

namespace geoarc::io {

struct Output {
  std::string path{};                           // Empty or "-": standard output.
  std::string format{};                         // A GDAL driver's name. By default the extension decides.
  std::string layer{};                          // By default the file's name without its extension.
  std::vector<std::string> creation_options{};  // NAME=VALUE, for the layer or the raster, as in GDAL.
  bool overwrite = false;                       // In a GeoPackage or SQLite file, only the one layer goes.
  int threads = 0;                              // 0: as many as the process may use.
  std::function<void(const std::string&)> on_notice{};  // Hears of renamed columns and GDAL's warnings.

  bool is_standard_output() const { return path.empty() || path == "-"; }
  void notify(const std::string& notice) const {
    if (on_notice) on_notice(notice);
  }
};

// The reader of a pipe has gone, as `head` does. It is thrown only where SIGPIPE is ignored.
class OutputClosed : public OutputError {
 public:
  using OutputError::OutputError;
};

// Finds, before any work is done, what would stop the file from being written: that it exists, that it is
// one of the inputs' files (see input_files), or that its folder is missing or read-only.
void check_target(const Output& output, std::span<const std::string> input_paths = {});

// For a program that is about to end on a signal: waits for any result that is being moved into place,
// removes the unfinished ones and blocks their writers for good. Call it from a thread, not from a handler.
void abandon_outputs();

}  // namespace geoarc::io
