// What an output's path stands for on disk.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/text.h"
#include "geoarc/io/output.h"

namespace geoarc::io {

// The path as messages give it.
std::string target_name(const Output& output);

// Throws the OutputError that names the target and the cause.
[[noreturn]] void fail_to_write(const Output& output, std::string_view cause);
[[noreturn]] void fail_to_write(const Output& output, int error_number);

// Standard output, a pipe or a device: written to as it is, and never replaced.
bool writes_to_stream(const Output& output);

// The absolute path with links followed, so that replacing the file keeps a link to it.
std::filesystem::path resolve_target(const Output& output);

// The existing files that make one dataset with `file`, itself first: a shapefile's set, in any case.
std::vector<std::filesystem::path> existing_set(const std::filesystem::path& file);

// Throws if something stands at the target that may not be replaced.
void refuse_existing(const Output& output);

}  // namespace geoarc::io
