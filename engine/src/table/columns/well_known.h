// Shapes in the OGC's well-known text and binary.
#pragma once

#include <string>

#include "geoarc/io/table.h"

namespace geoarc::io {

// Each replaces the contents of `out`. The shape has at least one part.
void encode_wkt(const Shape& shape, ShapeType type, std::string& out);
void encode_wkb(const Shape& shape, ShapeType type, std::string& out);

}  // namespace geoarc::io
