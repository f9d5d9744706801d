// Where each convention keeps a mesh's cells. All throw InputError, and name the variable and the fix.
#pragma once

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/mesh/mesh.h"
#include "engine/src/table/mesh/variables.h"

namespace geoarc::io {

// SCRIP, MPAS, UGRID or CF, whichever the variables follow.
Mesh read_cells(const VariableReader& reader);

// The parts of that which the conventions share.
Mesh read_cf_cells(const VariableReader& reader);

bool is_coordinate(const Variable& variable, Axis axis);

// From a value for each corner of each cell.
void add_corner_rings(std::span<const double> lons, std::span<const double> lats, std::size_t corners,
                      Mesh& mesh);

}  // namespace geoarc::io
