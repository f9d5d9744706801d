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
  bool has_census = false;  // Or else it is shapefiles, whose headers tell all.
};

// Given the jobs and blocks, it fills in the rest. False, for every member, if a block cannot be read alone
// or would not give what the whole does.
bool take_census(CutInput& input, const ReadContext& context, const Team& team);

}  // namespace geoarc::io
