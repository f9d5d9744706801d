#include "engine/src/ops/overlay/pipeline/rows.h"

#include "kernels/executor/by_key.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct AreaAt {
  const FixedArea* areas;

  GEOARC_INLINE FixedArea operator()(std::size_t term) const { return areas[term]; }
  GEOARC_INLINE void look_ahead(std::size_t term) const { prefetch(areas + term); }
};

struct SummedPairs {
  const std::uint64_t* keys;
  const FixedArea* sums;
  FeatureAreas a, b;

  struct Pair {
    std::uint32_t a, b;
    Dd<double> area, of_a, of_b;
  };

  // The area is at least what the two have over one sphere, and at most the smaller's. That leaves one choice
  // of whole spheres.
  GEOARC_INLINE Pair operator[](std::size_t i) const {
    const auto in_a = static_cast<std::uint32_t>(keys[i] / b.count);
    const auto in_b = static_cast<std::uint32_t>(keys[i] - in_a * b.count);
    Pair pair{in_a, in_b, less_whole_spheres(sums[i]), a[in_a], b[in_b]};
    const Dd<double> most = is_below(pair.of_a, pair.of_b) ? pair.of_a : pair.of_b;
    if (most.hi + max(pair.of_a.hi + pair.of_b.hi - 1, 0.0) - 2 * pair.area.hi > 1)
      pair.area = pair.area + widen(1.0);
    if (is_below(most, pair.area)) pair.area = most;
    return pair;
  }

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    // Most sums are plainly positive, and then so are the features' own areas.
    const auto leading = static_cast<std::int64_t>(sums[i] >> 50);
    return leading > 0 || (*this)[i].area.hi >= kNoArea ? 1 : 0;
  }
};

struct WriteRows {
  SummedPairs pairs;
  const std::uint64_t* rows_before;
  Dd<double> sphere_m2;
  std::int64_t* a;
  std::uint32_t* b;
  double *area_m2, *a_share, *b_share;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const std::uint64_t row = rows_before[i];
    if (rows_before[i + 1] == row) return;
    const SummedPairs::Pair pair = pairs[i];
    a[row] = pair.a;
    b[row] = pair.b;
    area_m2[row] = rounded(pair.area * sphere_m2);
    a_share[row] = rounded(pair.area / pair.of_a);
    b_share[row] = rounded(pair.area / pair.of_b);
  }
};

}  // namespace

void require_few_enough(std::size_t terms) {
  if (terms <= INT32_MAX) return;
  if constexpr (Executor::kDevice == Device::kGpu)
    throw GpuFull("an overlay's batch has over 2 billion parts");
  throw InputError(
      "the layers overlap in over 2 billion parts at once. Give the engine less memory, or use a coarser "
      "grid");
}

AreaTerms::AreaTerms(Executor& exec, std::size_t count)
    : keys(exec.allocate<std::uint64_t>(count)), areas(exec.allocate<FixedArea>(count)) {
  require_few_enough(count);
}

Overlay rows_of(Executor& exec, AreaTerms terms, const FeatureAreas& a, const FeatureAreas& b,
                double radius_m) {
  const KeyTotals<FixedArea> sums =
      a.count * b.count == 0
          ? KeyTotals<FixedArea>()
          : total_by_key<FixedArea>(exec, terms.keys, a.count * b.count, AreaAt{terms.areas.data()});
  terms.keys = {};
  terms.areas = {};
  exec.end_stage("sum by pair");
  const SummedPairs pairs{sums.keys.data(), sums.totals.data(), a, b};
  const Ranges kept = make_ranges(exec, sums.size(), pairs);
  Overlay rows{exec.allocate<std::int64_t>(kept.items), exec.allocate<std::uint32_t>(kept.items),
               exec.allocate<double>(kept.items), exec.allocate<double>(kept.items),
               exec.allocate<double>(kept.items)};
  exec.for_each(sums.size(),
                WriteRows{pairs, kept.offsets.data(), sphere_area_m2(radius_m), rows.a.data(), rows.b.data(),
                          rows.area_m2.data(), rows.a_share.data(), rows.b_share.data()});
  exec.end_stage("write rows");
  start_results(exec, rows.a, rows.b, rows.area_m2, rows.a_share, rows.b_share);
  exec.wait();
  exec.end_stage("download");
  return rows;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
