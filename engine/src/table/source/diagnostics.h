// Notices about a file that its ranges each know only a part of.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "geoarc/io/layer.h"

namespace geoarc::io {

// In the order in which they are told.
enum class Topic : std::uint8_t {
  kCollections,
  kCurves,
  kUnclosedRings,
  kDeletedRecords,
  kTitles,
  kComments,
  kShortRows,
  kWarning,
  kNoDatumShift,  // From here on, after the file's other notices.
  kStray,
};

struct Diagnostic {
  Topic topic = Topic::kWarning;
  std::string text;   // Empty for a count.
  double amount = 0;  // The count, or how far an arc strays in metres.
};

// Adds a file's diagnostics, given in the order of its ranges, to its notices. Counts add up, the furthest
// stray stands for all, and no text is repeated.
void word_diagnostics(const std::vector<Diagnostic>& diagnostics, Layer& layer);

}  // namespace geoarc::io
