// Regridding weights as a netCDF file, in ESMF's layout or in CDO's.
#pragma once

#include <optional>

#include "engine/src/table/mesh/weights.h"
#include "geoarc/engine.h"
#include "geoarc/io/output.h"

namespace geoarc::io {

// Whether it is a .nc file, or has the format netCDF.
bool is_netcdf(const Output& output);

// check_target(), and that its options are known. Throws UsageError or OutputError.
void check_weights_target(const Output& output, std::span<const std::string> input_paths);

// Throws UsageError unless the layer is one mesh.
void require_mesh(const Layer& layer);

// By default they are normalized as the layout's own tool does. Returns how many there are.
std::size_t write_weights(Engine& engine, std::vector<WeightRows> rows, const Layer& source,
                          const Layer& target, std::optional<Normalization> normalization,
                          const Output& output);

}  // namespace geoarc::io
