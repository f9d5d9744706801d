// What zones hold, by asking every edge about each point.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "geoarc/geometry.h"
#include "oracle/vector.h"

namespace geoarc::oracle {

struct Visit {
  std::int64_t part = 0;
  Real from_rad, to_rad;  // Along the feature.
  Vector entry, exit;
};

class Zone {
 public:
  Zone(const Polygons& layer, std::int64_t feature);

  bool holds(const Vector& p) const;

  // Cuts the feature wherever it meets an edge, and asks about the middle of each piece. Gaps and then visits
  // under `noise_rad` are removed.
  std::vector<Visit> visits(const Lines& lines, std::int64_t feature, double noise_rad) const;

 private:
  struct Ring {
    std::int64_t polygon = 0;
    std::vector<Arc> edges;
    std::optional<double> area_on_map;  // Signed. Nothing if a step is too long for the map.
    bool is_inverted = false;

    bool encloses(const Vector& p) const;
  };

  std::vector<Vector> cuts_of(const Arc& arc) const;

  std::vector<Ring> rings_;
};

}  // namespace geoarc::oracle
