// A temporary file without a name, so that no way of ending the process leaves it behind.
#pragma once

#include <cstddef>
#include <string>

namespace geoarc {

class SpillFile {
 public:
  // Both throw an Error that names the folder.
  SpillFile();
  void reserve(std::size_t bytes) const;  // A write to a mapping that finds the disk full would be SIGBUS.

  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;
  ~SpillFile();  // A mapping keeps the file until it goes itself.

  void cut_to(std::size_t bytes) const;
  int descriptor() const { return descriptor_; }

 private:
  [[noreturn]] void fail(const std::string& problem, int error) const;

  std::string folder_;
  int descriptor_;
};

}  // namespace geoarc
