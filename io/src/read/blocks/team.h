// The processes that read one input together.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace geoarc::io {

// By default, one process alone. All members must make the same calls.
struct Team {
  int member = 0, size = 1;

  // Each gives bytes for every member, and gets what every member gave for it.
  std::function<std::vector<std::string>(std::vector<std::string>)> all_to_all = std::identity();

  // The same, where each gives the same to all.
  std::vector<std::string> exchange(const std::string& own) const {
    return all_to_all(std::vector(size, own));
  }
};

}  // namespace geoarc::io
