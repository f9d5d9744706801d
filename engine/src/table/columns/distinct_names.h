// A result's column names must differ, also in formats that ignore letter case or cut names short.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/io/table.h"

namespace geoarc::io {

// The name itself, or else NAME_2 and so on.
std::string unused_name(const std::string& name, std::span<const std::string> taken);

// A name that is legal and fits is kept, even if another before it would be changed to the same.
std::vector<std::string> distinct_names(
    std::span<const Heading> headings,
    const std::function<std::string(const std::string&)>& legal = std::identity(),
    std::size_t max_bytes = std::string::npos);

}  // namespace geoarc::io
