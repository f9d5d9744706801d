// Checks a raw layer's coordinates, and refuses or drops the features that fail.
#pragma once

#include <cstddef>
#include <span>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// Adds a part, whose first vertex has the index `first`, to a scan.
void scan_part(std::span<const LonLat> vertices, PartRole role, std::size_t first, AngleUnit unit,
               VertexScan& scan);

VertexScan merge_scans(std::span<const VertexScan> scans);

// Makes the raw layer's scan, unless it has one.
const VertexScan& scan_vertices(RawLayer& raw, int threads);

// Whether every vertex could be a longitude and latitude.
bool fits_lonlat(RawLayer& raw, int threads);

enum class CheckedAs : std::uint8_t {
  kVertices,  // For edges that are not arcs yet.
  kArcs,
  kProjected,  // Arcs whose vertices were transformed, which gives infinity where it fails.
};

// Throws InputError for the first refused feature or, under skip_invalid, drops and lists them.
void check_coordinates(const ReadJob& job, CheckedAs checked_as, RawLayer& raw);

// The same for vertices that are off the map of their CRS, before they are transformed.
void refuse_off_map(const ReadJob& job, const Crs& crs, RawLayer& raw);

// The same for parts that could be meant either way round the globe. `half_turn` is 180 degrees.
void refuse_ambiguous(const ReadJob& job, double half_turn, RawLayer& raw);

}  // namespace geoarc::io
