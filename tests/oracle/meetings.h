// What each arc of one layer shares with each arc of another.
#pragma once

#include <cstddef>
#include <vector>

#include "oracle/paths.h"

namespace geoarc::oracle {

// Nothing, one point, or the two ends of a stretch in the order that `a` reaches them.
std::vector<Vector> shared_points(const Arc& a, const Arc& b);

struct Meeting {
  std::size_t a_edge = 0;
  std::size_t b_edge = 0;
  std::vector<Vector> points;
};

// Tries every pair. Given the same object twice, it finds each pair of different edges in both orders.
std::vector<Meeting> all_meetings(const Paths& a, const Paths& b);

}  // namespace geoarc::oracle
