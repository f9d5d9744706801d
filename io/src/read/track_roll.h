// Numbers the tracks of an input whose fixes are spread over a team.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "geoarc/io/ranges.h"
#include "read/piece.h"

namespace geoarc::io {

// Fixes from one file, with the columns of the whole input.
struct FixBlock {
  std::size_t file = 0;
  Piece piece;
};

// All tracks, in the order of their first appearance.
struct TrackRoll {
  Texts ids;
  BigVector<std::int64_t> fixes;  // How many each has.
};

// All members call it, with blocks that follow those of the member before. Their track codes become places in
// the roll.
TrackRoll call_roll(std::span<FixBlock> blocks, const Team& team);

}  // namespace geoarc::io
