#include "engine/src/runtime/pipeline/check_lines.h"

#include "engine/src/runtime/pipeline/first_index.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct IndexIfUnusable {
  LinesView lines;
  bool allows_antipodes;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    const LonLat here = lines.vertices[i];
    if (!in_range(here, lines.unit)) return i;
    if (allows_antipodes || i + 1 == lines.vertex_count) return kNoIndex;
    const LonLat next = lines.vertices[i + 1];
    // Loose enough for either unit. Ends near opposite poles may have any longitudes.
    const bool may_be_antipodal =
        abs(here.lat + next.lat) < 1e-5 && (abs(here.lon - next.lon) > 1 || abs(here.lat) > 1);
    return may_be_antipodal && starts_antipodal_arc(static_cast<VertexIndex>(i)) ? i
                                                                                 : std::uint64_t{kNoIndex};
  }

  GEOARC_OUTLINE bool starts_antipodal_arc(VertexIndex vertex) const {
    const Line line = lines.line(lines.part_of(vertex));
    return vertex < line.last && first_refused(lines.vertices + vertex, 2, lines.unit) == 0;
  }
};

}  // namespace

void require_usable(Executor& exec, const LoadedLines& layer, bool allows_antipodes) {
  const LinesView& lines = layer.view();
  const std::uint64_t first =
      first_index(exec, lines.vertex_count, IndexIfUnusable{lines, allows_antipodes}, 16 * Executor::kGrain);
  if (first != kNoIndex) layer.refuse(exec, static_cast<VertexIndex>(first));
  exec.end_stage("check");
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
