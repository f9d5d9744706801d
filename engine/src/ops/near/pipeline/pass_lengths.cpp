#include "engine/src/ops/near/pipeline/pass_lengths.h"

#include "engine/src/runtime/pipeline/range_lengths.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

Buffer<double> pass_lengths_m(Executor& exec, const NearView& view, const Buffer<PassSpan>& passes) {
  const auto range_buffer = exec.allocate<VertexRange>(passes.size());
  VertexRange* const ranges = range_buffer.data();
  const PassSpan* const spans = passes.data();
  exec.for_each(
      passes.size(), GEOARC_LAMBDA(std::size_t i) {
        const PassSpan& span = spans[i];
        const VertexIndex last = span.exit.vertex + (span.exit.fraction > 0 ? 1 : 0);
        ranges[i] = {span.entry.vertex, span.entry < span.exit ? last - span.entry.vertex : 0};
      });
  const RangeLengths measured(exec, view.a, range_buffer);
  const RangeLengthsView along = measured.view();
  auto buffer = exec.allocate<double>(passes.size());
  double* const lengths_m = buffer.data();
  const double radius_m = view.sphere.radius_m;
  exec.for_each(
      passes.size(), GEOARC_LAMBDA(std::size_t i) {
        const PassSpan& span = spans[i];
        lengths_m[i] = 0;
        if (!(span.entry < span.exit)) return;
        const double length_m = metres(along.to(i, span.exit.vertex, span.exit.fraction) -
                                           along.to(i, span.entry.vertex, span.entry.fraction),
                                       radius_m);
        lengths_m[i] = length_m > kSteadyNoise * radius_m ? length_m : 0;
      });
  exec.end_stage("measure passes");
  return buffer;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
