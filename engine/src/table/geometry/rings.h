// What the rings of a file enclose: their sides through a transformation, and which of them are holes.
#pragma once

#include <vector>

#include "engine/src/table/geometry/datum.h"
#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

// The engine takes a ring's side from its written longitudes, which a transformation changes. So each large
// ring gets a point whose side is known from the source CRS.
class RingProbes {
 public:
  RingProbes(const Layer& source, const Crs& crs, Edges edges, const Projection& project);

  // Marks the rings of the transformed layer that would take the wrong side.
  void keep_sides(Layer& mapped) const;

 private:
  struct Probe {
    std::size_t ring;
    LonLat mapped;
    bool is_inside;
  };

  std::vector<Probe> probes_;
};

// Finds the holes among each feature's rings, on the sphere, and puts each after its shell.
void group_rings(const ReadJob& job, double radius_m, Layer& layer);

}  // namespace geoarc::io
