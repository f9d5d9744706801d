// How geodesics are cut into chords. These types are the same on all back ends, so host code can hold them.
#pragma once

#include <cstdint>

#include "geoarc/geometry.h"

namespace geoarc {

// In radians: 0.45 mm on the Earth, so that two lines together are off by under a millimetre.
inline constexpr double kChordStray = 7e-11;

enum class ChordUse : std::uint8_t {
  kContacts,   // Each strays little sideways. A meridian and the equator stay whole, and so exact.
  kFractions,  // They are short and equal, so a fraction of one is nearly that fraction of its geodesic.
  kMotions,    // The same, but each vertex is exactly where its rounded time says.
  kAreas       // They lie on the sphere of equal areas, and enclose as much as their geodesic does.
};

struct ChordRule {
  double flattening = 0;
  ChordUse use = ChordUse::kContacts;
  double stray_rad = kChordStray;
  double parallel_error_rad =
      0;  // For areas, as in Polygons. An edge that stands for a parallel stays whole.

  friend bool operator==(const ChordRule&, const ChordRule&) = default;
};

// An arc that may need more than one chord. Chords have vertex numbers of their own.
struct LongArc {
  VertexIndex vertex, first_chord;
  std::uint32_t chords;
  double way[8];  // The ShortestWay of its GeodesicArc.
};

inline constexpr VertexIndex kChordsInBlock = 32;

}  // namespace geoarc
