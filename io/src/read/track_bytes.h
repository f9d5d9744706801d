// Tracks and attributes as bytes, for a process that knows their columns.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "geoarc/io/bytes.h"
#include "geoarc/io/layer.h"

namespace geoarc::io {

void put_attributes(std::string& bytes, const std::vector<Field>& fields, std::size_t row);
void append_attributes(ByteReader& bytes, std::vector<Field>& fields);

std::string tracks_to_bytes(const Layer& tracks);

// `columns` is the layer without features.
Layer tracks_from_bytes(std::string_view bytes, Layer columns);

}  // namespace geoarc::io
