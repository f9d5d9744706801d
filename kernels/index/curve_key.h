// Positions along a space-filling curve: sorting by them puts neighbours together.
#pragma once

#include "kernels/index/bounds.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

// Hilbert's curve, four levels at a time. A square's state says whether its axes are exchanged (bit 0) and
// reversed (bit 1). Indexed by state, x and y; each entry has the position and then the next state.
struct HilbertSteps {
  std::uint16_t step[4 * 16 * 16];
};

constexpr HilbertSteps make_hilbert_steps() {
  HilbertSteps table{};
  for (unsigned entry = 0; entry < 4 * 16 * 16; ++entry) {
    unsigned state = entry >> 8;
    unsigned position = 0;
    for (int level = 3; level >= 0; --level) {
      const unsigned x = (entry >> (4 + level) ^ state >> 1) & 1U;
      const unsigned y = (entry >> level ^ state >> 1) & 1U;
      const unsigned quadrant = (state & 1U) != 0 ? 3 * y ^ x : 3 * x ^ y;
      position = 4 * position + quadrant;
      state ^= quadrant == 0 ? 1U : (quadrant == 3 ? 3U : 0U);
    }
    table.step[entry] = static_cast<std::uint16_t>(position << 2 | state);
  }
  return table;
}

GEOARC_TABLE(kHilbertSteps, make_hilbert_steps());

inline constexpr int kCurveKeyBits = 59;

// One of a cube's six faces, and 28 bits for each axis on it: cells of 5 cm, fine enough for any cluster.
GEOARC_INLINE std::uint64_t curve_key(const Vec3<std::int32_t>& point) {
  // By masks and not by branches, since points in no order would have each branch mispredicted.
  const unsigned off_x = bits(abs(point.x) < max(abs(point.y), abs(point.z)));
  const unsigned on_z = off_x & bits(abs(point.z) > abs(point.y));
  const auto either = [](unsigned second, std::int32_t one, std::int32_t other) {
    return static_cast<std::uint32_t>(one) ^ (static_cast<std::uint32_t>(one ^ other) & (0U - second));
  };
  const std::uint32_t height =
      either(off_x, point.x, static_cast<std::int32_t>(either(on_z, point.y, point.z)));
  const std::uint32_t across = (either(off_x, point.y, point.x) + (1U << 30)) >> 3;
  const std::uint32_t up = (either(on_z, point.z, point.y) + (1U << 30)) >> 3;
  std::uint64_t key = 2 * (off_x + on_z) + (height >> 31);
  unsigned state = 0;
  GEOARC_UNROLL for (int shift = 24; shift >= 0; shift -= 4) {
    const unsigned step = GEOARC_READ_TABLE(kHilbertSteps)
                              .step[state << 8 | (across >> shift & 15U) << 4 | (up >> shift & 15U)];
    key = key << 8 | step >> 2;
    state = step & 3U;
  }
  return key;
}

GEOARC_INLINE std::uint64_t curve_key(const IndexBox& box) {
  const Vec3<std::int32_t> sum = box.low + box.high;
  return curve_key(Vec3<std::int32_t>{sum.x / 2, sum.y / 2, sum.z / 2});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
