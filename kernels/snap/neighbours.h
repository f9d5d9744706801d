// Vertices within a fixed distance of each other, through a hash table of cubes in space.
#pragma once

#include "kernels/sphere/line.h"
#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// SplitMix64's finaliser, cut to its upper half.
GEOARC_INLINE std::uint32_t scrambled(std::uint64_t word) {
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return static_cast<std::uint32_t>(word >> 32);
}

struct alignas(8) SnapSpot {
  VertexIndex vertex;
  std::uint32_t cube;  // A hash.
};

// The cubes and chords are only filters: whether two vertices are neighbours is decided by their distance.
struct Vicinity {
  const LonLat* vertices;
  const Vec3<double>* vectors;  // Of the vertices, rounded.
  AngleUnit unit;
  double distance_m, radius_m;
  double sure_chord, outer_chord;  // Between vectors: a shorter one is within the distance, a longer one not.
  double cubes_per_radius;

  GEOARC_INLINE std::int64_t slice_of(double coordinate) const {
    return static_cast<std::int64_t>(round_even(coordinate * cubes_per_radius));
  }
  static GEOARC_INLINE std::uint32_t cube_at(std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    return scrambled(x * 0x9e3779b97f4a7c15 + y * 0xc2b2ae3d27d4eb4f + z * 0x165667b19e3779f9);
  }
  GEOARC_INLINE SnapSpot spot(const Vec3<double>& at, VertexIndex vertex) const {
    return {vertex, cube_at(slice_of(at.x), slice_of(at.y), slice_of(at.z))};
  }

  // Calls f(cube) for each that the vicinity of `centre` reaches. Its own comes first: a crowd would be
  // there.
  template <class F>
  GEOARC_INLINE void for_cubes_near(const SnapSpot& centre, const F& f) const {
    // Cubes are wider than the vicinity, so it reaches at most one more along each axis.
    const auto step = [&](double at) {
      return slice_of(at - outer_chord) + slice_of(at + outer_chord) - 2 * slice_of(at);
    };
    const Vec3<double> middle = vectors[centre.vertex];
    const Vec3<std::int64_t> home{slice_of(middle.x), slice_of(middle.y), slice_of(middle.z)};
    const Vec3<std::int64_t> steps{step(middle.x), step(middle.y), step(middle.z)};
    const unsigned axes = bits(steps.x != 0) | bits(steps.y != 0) << 1 | bits(steps.z != 0) << 2;
    f(centre.cube);
    for (unsigned taken = -axes & axes; taken != 0; taken = (taken - axes) & axes) {  // Each other subset.
      f(cube_at(home.x + steps.x * (taken & 1U), home.y + steps.y * (taken >> 1 & 1U),
                home.z + steps.z * (taken >> 2)));
    }
  }

  GEOARC_INLINE bool are_neighbours(const SnapSpot& a, const SnapSpot& b) const {
    const Vec3<double> chord = vectors[a.vertex] - vectors[b.vertex];
    const double square = rough_dot(chord, chord);
    if (square > outer_chord * outer_chord) return false;
    return square < sure_chord * sure_chord || metres_between(a.vertex, b.vertex) <= distance_m;
  }

  GEOARC_OUTLINE double metres_between(VertexIndex a, VertexIndex b) const {
    return metres(degrees_between(position(vertices[a], unit), position(vertices[b], unit)), radius_m);
  }
};

// Spots sorted by bucket, which is the upper bits of their cube's hash.
struct SpotTable {
  const SnapSpot* spots;
  const std::uint32_t* bucket_starts;  // kNoVertex for an empty one.
  std::uint32_t count;
  int shift;

  GEOARC_INLINE std::uint32_t bucket_of(std::uint32_t cube) const { return cube >> shift; }

  enum class Scan : std::uint8_t { kEnded, kStopped, kCutShort };

  // Calls stops_at(spot) for the spots in the cubes that the vicinity of `centre` reaches, but only for those
  // in places `first` to `end` - 1 of their buckets.
  template <class F>
  GEOARC_INLINE Scan scan_near(const Vicinity& vicinity, const SnapSpot& centre, std::size_t first,
                               std::size_t end, const F& stops_at) const {
    Scan scan = Scan::kEnded;
    vicinity.for_cubes_near(centre, [&](std::uint32_t cube) {
      const std::uint32_t bucket = bucket_of(cube);
      const std::size_t start = bucket_starts[bucket];
      for (std::size_t i = start + first;
           scan != Scan::kStopped && i < count && bucket_of(spots[i].cube) == bucket; ++i) {
        if (i == start + end) return void(scan = Scan::kCutShort);
        if (spots[i].cube == cube && stops_at(spots[i])) scan = Scan::kStopped;
      }
    });
    return scan;
  }

  // For the CPU, before it scans near centres[i]: what scans of later ones will read.
  GEOARC_INLINE void look_ahead(const Vicinity& vicinity, const SnapSpot* centres, std::size_t i,
                                std::size_t centre_count) const {
    const auto later = [&](std::size_t ahead) { return centres[min(i + ahead, centre_count - 1)]; };
    prefetch(vicinity.vectors + later(24).vertex);
    prefetch(&vicinity.vectors[later(24).vertex].z);
    vicinity.for_cubes_near(later(12),
                            [&](std::uint32_t cube) { prefetch(bucket_starts + bucket_of(cube)); });
    vicinity.for_cubes_near(
        later(6), [&](std::uint32_t cube) { prefetch(spots + min(bucket_starts[bucket_of(cube)], count)); });
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
