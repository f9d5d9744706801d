// GDAL's GeoJSON drivers write text that starts with a bracket as JSON, so "[1] see [2]" becomes [1], and
// before GDAL 3.8 no option stops that. Such text is given to them behind a mark, which is then taken out of
// the file.
#pragma once

#include <filesystem>
#include <string>

#include "geoarc/io/output.h"

namespace geoarc::io {

// Returns whether it needed the mark.
bool mark_json_text(std::string& text);

void remove_json_marks(const Output& output, const std::filesystem::path& file);

}  // namespace geoarc::io
