// The block of whole cells that a raster shows.
#pragma once

#include <cstdint>
#include <optional>

#include "geoarc/io/raster.h"

namespace geoarc::io {

struct Window {
  double cell_deg = 1;
  std::int64_t first_column = 0;
  std::int64_t first_row = 0;
  std::int64_t columns = 0;  // They may run on past 180.
  std::int64_t rows = 0;
  std::int64_t globe_columns = 0;

  // Counted from the window's south-west corner. Nothing for a cell outside it.
  std::optional<CellPlace> place(CellPlace cell) const;
  Box extent() const;
};

// Both throw if the window would be too large.
Window window_of(double cell_deg, const Box& extent);
Window window_of(const Raster& raster);

void write_geotiff(const Raster& raster, const Window& window, const Output& output);
void write_picture(const Raster& raster, const Window& window, const Output& output);

}  // namespace geoarc::io
