#include "engine/src/ops/length/jobs.h"

#include <bit>

#include "engine/src/runtime/pipeline/check_lines.h"
#include "engine/src/runtime/pipeline/geodesic_lengths.h"
#include "kernels/ellipsoid/queries.h"
#include "kernels/math/exact_sum.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// The exact product of the angle and the metres in a degree, so that totals add as their angles do.
Total exact_metres(FixedAngle angle, double radius_m) {
  constexpr int kPieceBits = 43;
  const Dd<double> per_degree = radians_per_degree() * widen(radius_m);
  ExactSum sum{};
  for (double unit = 0x1p-90; angle != 0; angle >>= kPieceBits, unit *= 0x1p43) {
    const double piece = static_cast<double>(static_cast<std::uint64_t>(angle) % (1ULL << kPieceBits)) * unit;
    for (const double factor : {per_degree.hi, per_degree.lo}) {
      sum.add(piece * factor);
      sum.add(fma(piece, factor, -(piece * factor)));
    }
  }
  return std::bit_cast<Total>(sum);
}

struct MeasureFeatures {
  LinesView lines;
  const FixedAngle* before;
  Sphere sphere;
  double *length_m, *azimuth1, *azimuth2;

  // A length under this, 2^-82 rad, is no gap.
  static constexpr std::uint64_t kNoLength = 1 << 14;

  // The arc in [first, end) on which the running length passes `length`.
  GEOARC_INLINE VertexIndex arc_passing(VertexIndex first, VertexIndex end, FixedAngle length) const {
    for (VertexIndex count = end - first; count > 1; count -= count / 2) {
      if (before[first + count / 2] <= length) first += count / 2;
    }
    return first;
  }

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, lines.feature_count);
    // A feature with no length gets one vertex twice, and so NaN.
    VertexIndex ends[2][2][kLanes] = {};
    for (int i = 0; i < group.count; ++i) {
      const auto feature = static_cast<std::uint32_t>(group.item(i));
      const VertexIndex first = lines.first_vertex_of(feature);
      const VertexIndex end = lines.first_vertex_of(feature + 1);
      length_m[feature] = metres(before[end] - before[first], sphere.radius_m);
      if (before[end] - before[first] <= kNoLength) continue;
      ends[0][0][i] = arc_passing(first, end, before[first] + kNoLength);
      ends[1][0][i] = arc_passing(first, end, before[end] - kNoLength);
      ends[0][1][i] = ends[0][0][i] + 1;
      ends[1][1][i] = ends[1][0][i] + 1;
    }
    for (int last = 0; last < 2; ++last) {
      const auto at = [&](int end) {
        return gather_positions<Lanes>([&](int i) { return lines.vertices + ends[last][end][i]; },
                                       lines.unit);
      };
      store_lanes(sphere.flattening == 0 ? azimuth_between(at(0), at(1), last == 1, sphere.unit)
                                         : geodesic_azimuth(sphere, at(0), at(1), last == 1),
                  group.count, (last == 1 ? azimuth2 : azimuth1) + group.first);
    }
  }
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Lengths run_length(Exec& exec, const Lines& lines, const Sphere& sphere, bool with_rows) {
  const LoadedLines layer(exec, lines, 0);
  require_usable(exec, layer, sphere.flattening != 0);
  const std::size_t rows = with_rows ? lines.feature_count() : 0;
  const auto column = [&](double value) {
    return lines.vertices.empty() ? filled(exec, rows, value) : exec.template allocate<double>(rows);
  };
  Lengths result{column(0), column(NAN), column(NAN), {}};
  if (!lines.vertices.empty()) {
    const Buffer<FixedAngle> before = sphere.flattening == 0
                                          ? lengths_before(exec, layer.view())
                                          : geodesic_lengths_before(exec, layer.view(), sphere.flattening);
    exec.for_each(lane_groups(rows),
                  MeasureFeatures{layer.view(), before.data(), sphere, result.length_m.data(),
                                  result.azimuth1.data(), result.azimuth2.data()},
                  kHeavyGrain);
    result.total_m = exact_metres(exec.download(slice(before, lines.vertices.size(), 1))[0], sphere.radius_m);
  }
  start_results(exec, result.length_m, result.azimuth1, result.azimuth2);
  exec.wait();
  exec.end_stage("measure");
  return result;
}

template Lengths run_length(Executor&, const Lines&, const Sphere&, bool);

}  // namespace geoarc
