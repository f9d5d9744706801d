// A zone's share of a line is a union of stretches: those between a polygon's switches, and those along
// edges. Each stretch is a step up and a step down, and the line is in the zone wherever their sum is above
// 0.
#include "engine/src/pipelines/visits.h"

#include "engine/src/pipelines/groups.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Steps sort by zone, then by rank.
GEOARC_INLINE std::uint64_t step_at(std::uint32_t zone, std::uint32_t rank, bool up) {
  return packed(zone, 2 * rank + (up ? 1 : 0));
}
GEOARC_INLINE std::uint32_t rank_of(std::uint64_t step) { return low_half(step) / 2; }
GEOARC_INLINE bool is_up(std::uint64_t step) { return step % 2 != 0; }

// Each mark's rank, under its polygon if it is a switch, else under the number of rings.
Buffer<std::uint64_t> sort_by_polygon(Executor& exec, const Marks& marks) {
  const MarksView view = marks.view;
  const std::uint32_t rings = view.rings.lines.part_count;
  const auto buffer = exec.allocate<std::uint64_t>(marks.sorted.size());
  std::uint64_t* const keys = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t rank) {
        const Mark& mark = view.marks[rank];
        keys[rank] = packed(mark.role == Role::kSwitch ? view.owners[mark.ring].polygon : rings,
                            static_cast<std::uint32_t>(rank));
      });
  return sorted_packed(exec, buffer, rings, buffer.size());
}

// A part's first, third and further odd switches of a polygon lead in, until the next or the part's end.
Buffer<std::uint64_t> list_steps(Executor& exec, const MarksView& view, const Buffer<std::uint64_t>& sorted) {
  const std::uint64_t* const keys = sorted.data();
  const std::size_t count = sorted.size();
  const std::uint32_t rings = view.rings.lines.part_count;
  const Ranges ranges = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        const std::uint32_t polygon = high_half(keys[i]);
        if (polygon == rings) {
          const Role role = view.marks[low_half(keys[i])].role;
          return role == Role::kJoin || role == Role::kLeave ? 1 : 0;
        }
        const std::uint64_t part_start = packed(polygon, view.part_of(low_half(keys[i])).start);
        return (i - group_start(i, [&](std::size_t other) { return keys[other] > part_start; })) % 2 == 0 ? 2
                                                                                                          : 0;
      });
  const std::uint64_t* const offsets = ranges.offsets.data();
  const auto buffer = exec.allocate<std::uint64_t>(ranges.items);
  std::uint64_t* const steps = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        if (offsets[i + 1] == offsets[i]) return;
        const std::uint32_t polygon = high_half(keys[i]);
        const std::uint32_t rank = low_half(keys[i]);
        std::uint64_t* const out = steps + offsets[i];
        if (polygon == rings) {
          const Mark& mark = view.marks[rank];
          out[0] = step_at(view.owners[mark.ring].zone, rank, mark.role == Role::kJoin);
          return;
        }
        // The marks of the parts' ends sort last, so a switch has a successor.
        const std::uint32_t end = low_half(min(keys[i + 1], packed(polygon, view.part_of(rank).end)));
        out[0] = step_at(view.owners[polygon].zone, rank, true);
        out[1] = step_at(view.owners[polygon].zone, end, false);
      });
  return sorted_packed(exec, buffer, view.rings.lines.feature_count, 2 * count);
}

// The steps from and to 0, but for those on either side of a gap that is noise. Ups and downs alternate.
Buffer<std::uint64_t> outer_steps(Executor& exec, const MarksView& view,
                                  const Buffer<std::uint64_t>& sorted) {
  const std::uint64_t* const steps = sorted.data();
  const std::size_t count = sorted.size();
  const auto heights = exec.allocate<std::uint64_t>(count);
  std::uint64_t* const before = heights.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) { before[i] = is_up(steps[i]) ? 1 : ~std::uint64_t{0}; });
  exec.exclusive_scan(heights);
  const Ranges ranges = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        const bool up = is_up(steps[i]);
        if (before[i] != (up ? 0 : 1)) return 0;
        const std::size_t gap_end = up ? i : i + 1;
        if (gap_end == 0 || gap_end == count || high_half(steps[gap_end - 1] ^ steps[gap_end]) != 0) return 1;
        return view.are_close(rank_of(steps[gap_end - 1]), rank_of(steps[gap_end])) ? 0 : 1;
      });
  const std::uint64_t* const offsets = ranges.offsets.data();
  const auto buffer = exec.allocate<std::uint64_t>(ranges.items);
  std::uint64_t* const outer = buffer.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        if (offsets[i + 1] != offsets[i]) outer[offsets[i]] = steps[i];
      });
  return buffer;
}

}  // namespace

Buffer<Visit> find_visits(Executor& exec, const Marks& marks) {
  const MarksView view = marks.view;
  const auto outer = outer_steps(exec, view, list_steps(exec, view, sort_by_polygon(exec, marks)));
  const std::uint64_t* const steps = outer.data();
  const Ranges kept = make_ranges(
      exec, outer.size() / 2, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        return view.are_close(rank_of(steps[2 * i]), rank_of(steps[2 * i + 1])) ? 0 : 1;
      });
  const std::uint64_t* const offsets = kept.offsets.data();
  const auto buffer = exec.allocate<Visit>(kept.items);
  Visit* const visits = buffer.data();
  exec.for_each(
      kept.owners(), GEOARC_LAMBDA(std::size_t i) {
        if (offsets[i + 1] == offsets[i]) return;
        visits[offsets[i]] = {high_half(steps[2 * i]), rank_of(steps[2 * i]), rank_of(steps[2 * i + 1])};
      });
  exec.end_stage("join stretches");
  return buffer;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
