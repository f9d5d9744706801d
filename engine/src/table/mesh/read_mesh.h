// A mesh as a layer of polygons, whose attributes are its variables. docs/areas.md has the rules.
#pragma once

#include "engine/src/table/mesh/variables.h"
#include "engine/src/table/source/condition.h"

namespace geoarc::io {

// Whether it is such as "grid:0.25".
bool names_grid(std::string_view name);

RawLayer read_grid(const ReadJob& job, const std::string& name, const SelectRows& select);
RawLayer read_mesh(const ReadJob& job, const Dataset& dataset, const SelectRows& select);

}  // namespace geoarc::io
