// Makes the tracks of an input whose fixes a team has read, with one all-to-all. A block is a run of tracks,
// and the members hold the blocks in turn.
#pragma once

#include <optional>
#include <vector>

#include "engine/src/table/source/raw_layer.h"
#include "io/src/read/blocks/team.h"

namespace geoarc::io {

struct OwnTracks {
  RawLayer raw;                                              // With the fids that they have among all.
  std::vector<std::int64_t> first_fids{0}, bytes_before{0};  // For each block of the team, and for their end.
};

// Each member's fixes follow those of the one before. Nothing, for every member, if reading the whole input
// would refuse a long step.
std::optional<OwnTracks> exchange_tracks(const ReadJob& job, RawLayer fixes, const Crs& datum,
                                         const Team& team);

}  // namespace geoarc::io
