#include "engine/src/index/pipeline/long_arcs.h"

#include <algorithm>
#include <vector>

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct SampledArc {
  double start, duration;
};

struct SampleArcs {
  LinesView lines;
  const double* times;
  SampledArc* samples;

  GEOARC_INLINE void operator()(std::size_t i) const {
    // Steps of the golden ratio keep in step with no rhythm in the input.
    const std::uint64_t fraction = static_cast<std::uint32_t>(i * 0x9e3779b9);
    const auto arc = static_cast<VertexIndex>(fraction * lines.vertex_count >> 32);
    samples[i] = {times[arc], abs(times[lines.line(lines.part_of(arc)).end_of(arc)] - times[arc])};
  }
};

}  // namespace

double long_arc_duration(Executor& exec, const LinesView& lines, const Times& times) {
  const auto buffer = exec.allocate<SampledArc>(std::min(lines.vertex_count, 1024U));
  exec.for_each(buffer.size(), SampleArcs{lines, times.values, buffer.data()});
  const Column<SampledArc> samples = exec.download(buffer);
  std::vector<double> durations;
  for (const SampledArc& arc : samples) {
    if (arc.duration > 0) durations.push_back(arc.duration);
  }
  if (durations.empty()) return HUGE_VAL;
  std::ranges::sort(durations);
  const double limit = std::max(32 * durations[durations.size() / 2], 4 * times.max_dt);

  // Each brief run is compared with all the long arcs that are under way nearby. Where those are many, single
  // arcs repay their larger tree, since their moving bounds are far tighter than those of runs.
  double in_long_arcs = 0;
  double in_others = 0;
  for (const double duration : durations) (duration > limit ? in_long_arcs : in_others) += duration;
  const auto [first, last] = std::ranges::minmax(samples, {}, &SampledArc::start);
  const double under_way =
      in_long_arcs / (last.start - first.start) * lines.vertex_count / static_cast<double>(samples.size());
  return under_way > 32 && in_long_arcs > 4 * in_others ? -1 : limit;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
