// Which way round the globe a ring's edge goes, where its written longitudes are 180 degrees or more apart.
// docs/geometry.md has the rules. `half_turn` is 180 degrees in the unit of the coordinates.
#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "geoarc/geometry.h"

namespace geoarc::io {

// Whether two latitudes are equal but for rounding noise, of up to 1e-9 degree.
inline bool is_level(const LonLat& from, const LonLat& to, double half_turn) {
  return std::abs(to.lat - from.lat) <= 1e-9 / 180 * half_turn;
}

// Whether the edge from this vertex goes as a flat map shows it, rather than the short way.
bool goes_as_on_map(std::span<const LonLat> ring, std::size_t edge, double half_turn);

// A box that may be meant either way round. Its sides are the written longitudes, so west is the lesser.
struct AmbiguousBox {
  double west, east;
};
std::optional<AmbiguousBox> find_ambiguous_box(std::span<const LonLat> ring, double half_turn);

}  // namespace geoarc::io
