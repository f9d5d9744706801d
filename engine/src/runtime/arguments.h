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

// Times from which durations are taken: none, or one for each vertex that is NaN or within kMaxTimeS of 0.
void require_vertex_times(std::span<const double> times_s, const Lines& lines);

// What polygons add to their rings: offsets and flags. Requires rings whose offsets were checked.
void require_polygons(const Polygons& polygons);
void require_only_rings(const Polygons& polygons);

// Throws the CoordinateError for a ring that ends at this vertex, away from its start.
[[noreturn]] void refuse_open_ring(int input, const Lines& rings, std::int64_t last_vertex);

}  // namespace geoarc
