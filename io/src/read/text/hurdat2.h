// HURDAT2, the National Hurricane Center's best tracks: a line for each storm, followed by one for each of
// its fixes.
#pragma once

#include <string_view>

#include "engine/src/table/buffer.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

inline constexpr std::size_t kHurdat2IdColumn = 0;
inline constexpr std::size_t kHurdat2TimeColumn = 2;

bool is_hurdat2(std::string_view text);

// The same as a table with a header, in which each fix stays on its line. Throws InputError if it is damaged.
Buffer<char> hurdat2_as_table(const ReadJob& job, std::string_view text);

}  // namespace geoarc::io
