// Lines as S2 indexes them.
#pragma once

#include <s2/mutable_s2shape_index.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::bench {

std::vector<S2Point> to_points(const Lines& lines, int threads);

// Calls visit(first, last) with the vertices of each line's arcs that start in [begin, end).
template <class Visit>
void for_each_stretch(const Lines& lines, std::int64_t begin, std::int64_t end, Visit visit) {
  const auto& offsets = lines.part_offsets;
  for (auto part = std::ranges::upper_bound(offsets, begin) - 1; *part < end; ++part) {
    const std::int64_t first = std::max(part[0], begin);
    const std::int64_t last = std::min(part[1] - 1, end);
    if (first < last) visit(first, last);
  }
}

// An index of the arcs that start before `end`, and after the previous share's.
struct Share {
  MutableS2ShapeIndex index;
  std::vector<std::int64_t> shape_starts;
  std::int64_t end = 0;
};

struct Indexed {
  Indexed(const Lines& lines, int threads, int share_count);

  std::vector<S2Point> points;
  std::vector<Share> shares;
};

}  // namespace geoarc::bench
