// A first reading of an input, shared by a team, which keeps only what a range needs to know of the rest.
#pragma once

#include <optional>
#include <vector>

#include "io/src/read/blocks/cuts.h"
#include "io/src/read/blocks/outline.h"
#include "io/src/read/blocks/team.h"

namespace geoarc::io {

// An input as blocks that can be read apart.
struct CutInput {
  Outline outline;
  std::vector<FileBlock> blocks;
  GeometryKind kind = GeometryKind::kLines;
  Variety variety{};
  bool is_scanned = false;                      // Or else it is shapefiles, whose headers tell all.
  bool has_tracks = false;                      // The features are fixes, with the id of their track.
  std::vector<std::optional<RawLayer>> kept{};  // For each block, the fixes if this member has read them.

  bool has_rings() const { return kind == GeometryKind::kPolygons || variety.rings; }
};

// Those that a member counts.
FeatureRange own_blocks(const CutInput& input, const Team& team);

// What read_file() would give for the job of a block, if the schema scan has kept that.
std::optional<RawLayer> take_kept(CutInput& input, std::size_t block);

// Given the jobs and blocks, it fills in the rest. False, for every member, if a block cannot be read alone
// or would not give what the whole does.
bool scan_schema(CutInput& input, const ReadContext& context, const Team& team);

}  // namespace geoarc::io
