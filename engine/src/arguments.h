// Checks of a call's arguments that need no look at coordinates. Each throws UsageError or InputError.
#pragma once

#include <cstdint>
#include <span>

#include "geoarc/geometry.h"

namespace geoarc {

// Offsets must start at 0, never decrease, and end at `total`. `name` is for the message.
void require_offsets(std::span<const std::int64_t> offsets, std::size_t total, const char* name);

void require_valid(const Points& points);
void require_offsets(const Lines& lines);
void require_valid(const Lines& lines);  // Also that they are few enough for one batch.
void require_valid(const Sphere& sphere);

}  // namespace geoarc
