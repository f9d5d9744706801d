// A first reading of an input, shared by a team, which keeps only what a range needs to know of the rest.
#pragma once

#include <optional>
#include <vector>

#include "geoarc/io/ranges.h"
#include "read/cuts.h"
#include "read/outline.h"

namespace geoarc::io {

// An input as blocks that can be read apart.
struct CutInput {
  Outline outline;
  std::vector<FileBlock> blocks;
  GeometryKind kind = GeometryKind::kLines;
  Variety variety{};
  bool has_census = false;                   // Or else it is shapefiles, whose headers tell all.
  bool has_tracks = false;                   // The features are fixes, with the id of their track.
  std::vector<std::optional<Piece>> kept{};  // For each block, the fixes if this member has read them.
};

// Those that a member counts.
FeatureRange own_blocks(const CutInput& input, const Team& team);

// What read_file() would give for the job of a block, if the census has kept that.
std::optional<Piece> take_kept(CutInput& input, std::size_t block);

// Given the jobs and blocks, it fills in the rest. False, for every member, if a block cannot be read alone
// or would not give what the whole does.
bool take_census(CutInput& input, const ReadContext& context, const Team& team);

}  // namespace geoarc::io
