// Numbers in messages and legends.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace geoarc::io {

// "12,572"
std::string grouped(std::uint64_t number);

// "1 row" or "12,572 rows"
std::string counted(std::uint64_t number, std::string_view noun);

}  // namespace geoarc::io
