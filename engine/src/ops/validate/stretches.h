// The rows of clip() and of near(): stretches of A's lines that each belong to a feature of B.
#pragma once

#include "engine/src/ops/validate/audit.h"

namespace geoarc::audit {

struct LinePlace {
  std::int64_t vertex;
  double past_m;  // From that vertex.
  LonLat at;      // In degrees.

  bool operator<(const LinePlace& other) const {
    return std::pair(vertex, past_m) < std::pair(other.vertex, other.past_m);
  }
};

struct Stretch {
  std::int64_t feature;
  LinePlace entry, exit;
  double length_m;
  std::size_t row;
};

// Throws InputError for a vertex that the lines lack, or a position that is out of range.
LinePlace place_on(const Audit& audit, const Lines& lines, std::int64_t vertex, const LonLat& result);

// At a fraction of the arc from a vertex of A.
LinePlace place_at(const Audit& audit, std::int64_t vertex, double fraction);

class Stretches {
 public:
  Stretches(const Audit& audit, std::vector<Stretch> all);

  const std::vector<Stretch>& all() const { return all_; }

  // The feature's stretch that has the place, or null.
  const Stretch* holding(std::int64_t feature, const LinePlace& place) const;

  // Halfway along the first of its arcs on which it has some length.
  LinePlace place_inside(const Stretch& stretch) const;

  Check check_lengths(double tolerance_m) const;

  // Each entry and exit must lie on its arc. Unless its line starts or stops there, miss_m(stretch, place)
  // must be as small too.
  Check check_ends(double tolerance_m,
                   const std::function<double(const Stretch&, const LonLat&)>& miss_m) const;

  Finding about(const Stretch& stretch, std::int64_t a_vertex, double error_m = 0) const;

 private:
  const Audit& audit_;
  std::vector<Stretch> all_;  // By feature, and then along the lines.
  std::vector<long double> before_m_;
};

}  // namespace geoarc::audit
