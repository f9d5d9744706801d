// A result as an Arrow stream, for other libraries.
#pragma once

#include <vector>

#include "engine/src/table/arrow/c_interface.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

// Fills an empty stream with one record batch, made when it is asked for. The geometry is a column of
// well-known binary, whose GeoArrow metadata is `geometry_json`. The stream holds `owner` until it is
// released.
void export_arrow(Table table, std::string geometry_json, std::shared_ptr<const void> owner, int threads,
                  ArrowArrayStream& stream);

}  // namespace geoarc::io
