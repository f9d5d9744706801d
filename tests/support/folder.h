// A temporary folder that lasts as long as its test.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace geoarc::test {

class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(const std::string& name = "") const { return (root_ / name).string(); }

  // Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;
  // Throws if there is no such file.
  std::string read(const std::string& name) const;

  // Sorted, hidden ones included.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path root_;
};

}  // namespace geoarc::test
