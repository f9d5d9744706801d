#include "engine/src/runtime/pipeline/loaded_lines.h"

#include "engine/src/runtime/pipeline/running_lengths.h"
#include "engine/src/runtime/slice.h"
#include "geoarc/check.h"
#include "geoarc/error.h"
#include "kernels/sphere/separation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

Buffer<const std::int64_t> part_offsets_of(Executor& exec, const Lines& lines) {
  if (!lines.part_offsets.empty() || lines.vertices.empty())
    return exec.input<std::int64_t>(lines.part_offsets);
  const auto buffer = exec.allocate<std::int64_t>(lines.vertices.size() + 1);
  std::int64_t* const offsets = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t i) { offsets[i] = static_cast<std::int64_t>(i); },
      16 * Executor::kGrain);
  return {buffer.block(), buffer.size(), buffer.memory()};
}

struct ArcDegrees {
  GEOARC_INLINE Dd<Lanes> operator()(const Position<Lanes>& start, const Position<Lanes>& end) const {
    return degrees_between(start, end);
  }
};

}  // namespace

LoadedLines::LoadedLines(Executor& exec, const Lines& lines, int input)
    : lines_(lines),
      input_(input),
      part_offsets_(part_offsets_of(exec, lines)),
      feature_offsets_(exec.input<std::int64_t>(lines.feature_offsets)),
      vertices_(exec.input(lines.vertices)),
      view_{vertices_.data(),
            part_offsets_.data(),
            feature_offsets_.empty() ? nullptr : feature_offsets_.data(),
            static_cast<std::uint32_t>(vertices_.size()),
            static_cast<std::uint32_t>(std::max<std::size_t>(part_offsets_.size(), 1) - 1),
            static_cast<std::uint32_t>(Features(lines).all().end),
            lines.unit} {
  exec.end_stage("upload");
}

const FixedAngle* LoadedLines::kept_lengths_before(Executor& exec) const {
  if (lengths_before_->empty()) *lengths_before_ = lengths_before(exec, view_);
  return lengths_before_->data();
}

void LoadedLines::index_repeats(Executor& exec) {
  // The samples miss only repeats that are about as few as their stride.
  const std::size_t stride = std::min<std::size_t>(exec.longest_walk(), 1024);
  if (view_.vertex_count <= stride || view_.moving_blocks_before != nullptr) return;
  const Line all{view_.vertices, 0, view_.vertex_count - 1, view_.unit};
  const auto is_still = GEOARC_LAMBDA(std::size_t sample) {
    return std::uint64_t{all.moves_within(sample * stride, min(stride, std::size_t{kBlockArcs})) ? 0U : 1U};
  };
  if (exec.reduce(all.last / stride, std::uint64_t{0}, is_still) == 0) return;
  moving_blocks_before_ = exec.allocate<std::uint64_t>(all.last / kBlockArcs + 1);
  std::uint64_t* const moves = moving_blocks_before_.data();
  exec.for_each(
      moving_blocks_before_.size(), GEOARC_LAMBDA(std::size_t block) {
        moves[block] = all.moves_within(block * kBlockArcs, kBlockArcs) ? 1 : 0;
      });
  exec.exclusive_scan(moving_blocks_before_);
  view_.moving_blocks_before = moves;
}

void LoadedLines::refuse(Executor& exec, VertexIndex vertex) const {
  const auto arc =
      exec.download(slice(vertices_, vertex, std::min<std::size_t>(2, vertices_.size() - vertex)));
  if (lines_.part_offsets.empty())
    throw CoordinateError(input_, {.feature = vertex}, check_points(arc, lines_.unit).value().reason);
  throw CoordinateError(input_, Locator(lines_)(vertex), check_part(arc, lines_.unit).value().reason);
}

Buffer<FixedAngle> lengths_before(Executor& exec, const LinesView& lines) {
  return running_lengths(exec, lines, ArcDegrees());
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
