#include "engine/src/table/columns/distinct_names.h"

#include <fmt/core.h>

#include <unordered_set>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// `taken` is in lower case, and gains the name.
std::string take_name(const std::string& name, std::size_t max_bytes,
                      std::unordered_set<std::string>& taken) {
  for (int number = 1;; ++number) {
    const std::string suffix = number == 1 ? "" : fmt::format("_{}", number);
    std::string candidate = cut_at_character(name, max_bytes - suffix.size()) + suffix;
    if (taken.insert(lower_case(candidate)).second) return candidate;
  }
}

}  // namespace

std::string unused_name(const std::string& name, std::span<const std::string> taken) {
  std::unordered_set<std::string> lower;
  for (const std::string& other : taken) lower.insert(lower_case(other));
  return take_name(name, std::string::npos, lower);
}

std::vector<std::string> distinct_names(std::span<const Heading> headings,
                                        const std::function<std::string(const std::string&)>& legal,
                                        std::size_t max_bytes) {
  std::vector<std::string> names(headings.size());
  std::unordered_set<std::string> taken;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::string& name = headings[column].name;
    if (name.size() <= max_bytes && legal(name) == name && taken.insert(lower_case(name)).second)
      names[column] = name;
  }
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (names[column].empty()) names[column] = take_name(legal(headings[column].name), max_bytes, taken);
  }
  return names;
}

}  // namespace geoarc::io
