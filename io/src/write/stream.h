// Checked, unbuffered writing of bytes.
#pragma once

#include <filesystem>
#include <string_view>

#include "geoarc/io/output.h"

namespace geoarc::io {

class Stream {
 public:
  // Opens the output itself, for which writes_to_stream() holds.
  explicit Stream(const Output& output);
  // Creates a staged file. Errors name the output.
  Stream(const Output& output, const std::filesystem::path& file);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  void write(std::string_view bytes);
  // Some file systems report a failed write only here.
  void close();

 private:
  const Output& output_;
  int descriptor_;
};

}  // namespace geoarc::io
