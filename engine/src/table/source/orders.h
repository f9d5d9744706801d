// Settles the orders of cell_order.h for an input, once all its files have been read.
#pragma once

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// A file goes by its own clues or, without any, by `of_input`. Throws InputError if neither settles an order
// that it needs.
void settle_orders(const ReadJob& job, const Orders& of_input, RawLayer& raw);

// Turns round the dates and positions of a raw layer, or of a range of one, whose orders are settled.
void apply_orders(RawLayer& raw);

}  // namespace geoarc::io
