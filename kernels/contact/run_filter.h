// From two runs whose bounds overlap to the few pairs of their arcs that may meet, in plain doubles.
#pragma once

#include "kernels/contact/records.h"
#include "kernels/executor/buffer.h"
#include "kernels/index/node_pairs.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Sets of pairs of arcs are 8 x 8 matrices of bits: bit 8j + i is arc i of A with arc j of B.
inline constexpr std::uint64_t kEveryRow = 0x0101010101010101;

GEOARC_INLINE std::uint64_t transposed(std::uint64_t matrix) {
  const auto exchange = [&](std::uint64_t mask, int distance) {
    const std::uint64_t differ = (matrix ^ matrix >> distance) & mask;
    matrix ^= differ ^ differ << distance;
  };
  exchange(0x00aa00aa00aa00aa, 7);
  exchange(0x0000cccc0000cccc, 14);
  exchange(0x00000000f0f0f0f0, 28);
  return matrix;
}

struct RoughArcs {
  RunPoints starts, chords, normals;
  unsigned used;  // Arcs with length, or the one of a line that is a point.

  GEOARC_INLINE RoughArcs(const LinesView& lines, const Run& run) {
    Octet<double> lon;
    Octet<double> lat;
    load_run(lines, run, lon, lat);
    used = run.vertices == 1 ? 1 : bits((lon != next_lanes(lon)) | (lat != next_lanes(lat)));
    starts = rough_vector(lon, lat, lines.unit);
    chords = next_lanes(starts) - starts;
    normals = cross(starts, chords);
  }
};

// The pairs where the arc of `other` is not surely beyond the same limit at both its ends, when measured
// along each of the eight axes. The true limits must enclose 0, since points inside an arc lie further out
// than its chord.
GEOARC_INLINE std::uint64_t reaching(const RunPoints& axes, const Octet<double>& low,
                                     const Octet<double>& high, const RunPoints& other) {
  std::uint64_t above = 0;
  std::uint64_t below = 0;
  GEOARC_UNROLL for (int j = 0; j < 8; ++j) {
    const Octet<double> at = rough_dot(axes, in_all_lanes(lane(other, j)));
    above |= std::uint64_t{bits(at > high)} << (8 * j);
    below |= std::uint64_t{bits(at < low)} << (8 * j);
  }
  return ~((above & above >> 8) | (below & below >> 8));
}

// Arcs whose successor surely does not turn straight back along them. Those two meet only where they join.
GEOARC_INLINE unsigned never_retraced(const RoughArcs& arcs, const RunPoints& next_normals,
                                      const RunPoints& next_chords, double tolerance) {
  return bits((rough_dot(arcs.normals, next_normals) > tolerance) |
              (abs(rough_dot(arcs.normals, next_chords)) > 2 * tolerance));
}

struct FilterRuns {
  LayerPair layers;
  const Run *a_runs, *b_runs;
  const NodePair* pairs;
  Pairs wanted;

  GEOARC_INLINE void operator()(std::size_t i, const Sink<ArcPair>& arc_pairs) const {
    const Run first = a_runs[pairs[i].a];
    const Run second = b_runs[pairs[i].b];
    const bool exchange = layers.one_layer && second.first < first.first;
    const Run a = exchange ? second : first;
    const Run b = exchange ? first : second;
    std::uint64_t found = is_wanted(a, b) ? candidates(a, b) : 0;
    ArcPair* out = arc_pairs.claim(count_bits(found));
    for (; out != nullptr && found != 0; found &= found - 1) {
      const auto bit = static_cast<VertexIndex>(lowest_bit(found));
      *out++ = {a.first + bit % 8, b.first + bit / 8, a.part, b.part};
    }
  }

 private:
  GEOARC_INLINE bool is_wanted(const Run& a, const Run& b) const {
    if (wanted == Pairs::kAll) return true;
    const bool within = a.part == b.part || layers.a.feature_of(a.part) == layers.a.feature_of(b.part);
    return within == (wanted == Pairs::kWithin);
  }

  GEOARC_INLINE std::uint64_t candidates(const Run& a, const Run& b) const {
    const bool same_run = layers.one_layer && a.first == b.first;
    const bool adjacent = layers.one_layer && a.part == b.part && a.first + a.vertices - 1 == b.first;
    if (same_run && a.vertices <= 2) return 0;
    if (a.vertices <= 2 && b.vertices <= 2 && !adjacent) return 1;  // Their slabs have said as much already.

    // Each measure below is a determinant or a product of differences of three vertices. Moving one vertex by
    // e changes it by at most 2 e times the largest distance among them, which the boxes' sizes bound.
    const double tolerance = (a.size + b.size) * (8 * kRoughError / kGridPerRadius);
    const RoughArcs of_a(layers.a, a);
    const RoughArcs of_b = same_run ? of_a : RoughArcs(layers.b, b);
    const std::uint64_t b_reaches_a = reaching(of_a.normals, -tolerance, tolerance, of_b.starts);
    std::uint64_t found = b_reaches_a & (of_a.used * kEveryRow) & transposed(of_b.used * kEveryRow);
    if (same_run) {
      constexpr std::uint64_t kLater = 0x7f3f1f0f07030100;
      constexpr std::uint64_t kNext = 0x4020100804020100;
      const unsigned apart =
          never_retraced(of_a, next_lanes(of_a.normals), next_lanes(of_a.chords), tolerance);
      found &= transposed(b_reaches_a) & kLater & ~(kNext & apart * kEveryRow);
    } else {
      found &= transposed(reaching(of_b.normals, -tolerance, tolerance, of_a.starts));
      if (adjacent) {
        const unsigned apart = never_retraced(of_a, in_all_lanes(lane(of_b.normals, 0)),
                                              in_all_lanes(lane(of_b.chords, 0)), tolerance);
        found &= ~std::uint64_t{apart & 1U << (a.vertices - 2)};
      }
    }
    if ((found & (found - 1)) == 0) return found;
    // Several are left, as when all lie on one great circle: compare their places along it.
    const Octet<double> at_start = rough_dot(of_a.chords, of_a.starts);
    const Octet<double> at_end = at_start + rough_dot(of_a.chords, of_a.chords);
    return found & reaching(of_a.chords, at_start - tolerance, at_end + tolerance, of_b.starts);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
