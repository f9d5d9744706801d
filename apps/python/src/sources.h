// Python's inputs, as the table layer reads them.
#pragma once

#include "apps/python/src/arrays.h"
#include "engine/src/table/source/memory_source.h"

namespace geoarc::python {

// Its functions call these objects.
struct Source : io::MemorySource {
  nb::object heights, column_at, read_variable;
};

// PROJ, through pyproj.
const io::CrsLibrary& crs_library();

// As (kind, values, extra): see _core.pyi.
nb::tuple to_python(io::Field field);

void bind_sources(nb::module_& module);

}  // namespace geoarc::python
