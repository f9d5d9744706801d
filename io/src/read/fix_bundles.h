// Fixes on their way from the member that read them to the one that makes their track.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "read/buffer.h"
#include "read/track_roll.h"

namespace geoarc::io {

// One bundle for each run of tracks, with its fixes in the order of the blocks. `first_tracks` has the first
// of each run, and then the number of tracks.
std::vector<Buffer<char>> bundle_fixes(std::vector<FixBlock> blocks,
                                       std::span<const std::int64_t> first_tracks);

// The fixes of one run, from each member's bundle. `columns` is the input's layer of points, without any.
Piece unbundle_fixes(std::span<const std::string> bundles, const Layer& columns, const TrackRoll& roll,
                     const FeatureRange& tracks);

}  // namespace geoarc::io
