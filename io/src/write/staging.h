// A hidden folder beside the target, in which a result's files are written under their final names.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

#include "geoarc/io/output.h"

namespace geoarc::io {

class Staging {
 public:
  // Also removes what a killed run left for the same target. For a stream, the folder is a temporary one.
  explicit Staging(const Output& output);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  const std::filesystem::path& file() const { return file_; }

  // Starts file() as a copy of the SQLite database at the target. False if there is nothing to copy.
  bool copy_database();

  // Moves everything in the folder into place, or sends the one file down the stream.
  void commit();

 private:
  // Times tick too slowly to tell every change, but a file that replaces another has a new inode. A
  // missing file has zeros.
  using Version = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
  Version target_version() const;

  void move_into_place();
  void send_to_stream() const;

  const Output& output_;
  std::filesystem::path target_;
  std::filesystem::path folder_;
  std::filesystem::path file_;
  int lock_ = -1;  // Held on the folder while this process lives, which tells it from a killed run's.
  std::optional<Version> copied_version_;
};

}  // namespace geoarc::io
