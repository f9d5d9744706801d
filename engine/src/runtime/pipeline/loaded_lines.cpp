#include "engine/src/runtime/pipeline/loaded_lines.h"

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
  const std::size_t count = lines.vertex_count;
  const auto buffer = exec.allocate<FixedAngle>(count + 1);
  FixedAngle* const lengths = buffer.data();
  exec.for_each(
      lane_groups(count),
      GEOARC_LAMBDA(std::size_t group_index) {
        const LaneGroup group(group_index, count);
        const auto start = [&](int i) { return lines.vertices + group.item(i); };
        const auto end = [&](int i) { return lines.vertices + min(group.item(i) + 1, count - 1); };
        const Dd<Lanes> degrees = degrees_between(gather_positions<Lanes>(start, lines.unit),
                                                  gather_positions<Lanes>(end, lines.unit));
        for (int i = 0; i < group.count; ++i) lengths[group.item(i)] = to_fixed(lane(degrees, i));
      },
      kHeavyGrain);
  add_up_arcs(exec, lines, buffer);
  return buffer;
}

// The step from one part to the next is no arc.
void add_up_arcs(Executor& exec, const LinesView& lines, const Buffer<FixedAngle>& steps) {
  const std::size_t count = lines.vertex_count;
  FixedAngle* const lengths = steps.data();
  exec.for_each(
      std::size_t{lines.part_count} + 1, GEOARC_LAMBDA(std::size_t part) {
        if (part == lines.part_count) {
          lengths[count] = 0;
        } else if (lines.part_offsets[part + 1] > lines.part_offsets[part]) {
          lengths[lines.part_offsets[part + 1] - 1] = 0;
        }
      });
  exec.exclusive_scan(steps);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
