// A line's share of a zone is a union of intervals: those between a polygon's parity toggles, and the
// overlaps with its edges. Each interval is a step up at its start and a step down at its end. The line is in
// the zone wherever the running sum of the steps is above 0.
#include "engine/src/ops/clip/pipeline/visits.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Steps sort by zone, then by rank.
GEOARC_INLINE std::uint64_t step_at(std::uint32_t zone, std::uint32_t rank, bool up) {
  return packed(zone, 2 * rank + (up ? 1 : 0));
}
GEOARC_INLINE std::uint32_t rank_of(std::uint64_t step) { return low_half(step) / 2; }
GEOARC_INLINE bool is_up(std::uint64_t step) { return step % 2 != 0; }

// Sorts packed(polygon, rank) of the toggles. The other events come last, with the number of rings as their
// polygon.
Buffer<std::uint64_t> sort_by_polygon(Executor& exec, const ClipEvents& events) {
  const EventsView view = events.view;
  const std::uint32_t rings = view.rings.lines.part_count;
  const auto buffer = exec.allocate<std::uint64_t>(events.sorted.size());
  std::uint64_t* const keys = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t rank) {
        const ClipEvent& event = view.events[rank];
        keys[rank] = packed(event.kind == EventKind::kToggle ? view.owners[event.ring].polygon : rings,
                            static_cast<std::uint32_t>(rank));
      });
  return sorted_packed(exec, buffer, rings, buffer.size());
}

// Along one part, a polygon's first, third, fifth toggle and so on each start an interval. The next toggle
// ends it, or else the part's end. Each end of an overlap is one step.
Buffer<std::uint64_t> list_steps(Executor& exec, const EventsView& view,
                                 const Buffer<std::uint64_t>& sorted) {
  const std::uint64_t* const keys = sorted.data();
  const std::size_t count = sorted.size();
  const std::uint32_t rings = view.rings.lines.part_count;
  const Ranges ranges = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        const std::uint32_t polygon = high_half(keys[i]);
        if (polygon == rings) {
          const EventKind kind = view.events[low_half(keys[i])].kind;
          return kind == EventKind::kOverlapStart || kind == EventKind::kOverlapEnd ? 1 : 0;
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
          const ClipEvent& event = view.events[rank];
          out[0] = step_at(view.owners[event.ring].zone, rank, event.kind == EventKind::kOverlapStart);
          return;
        }
        // The events of the parts' ends sort last, so a toggle has a successor.
        const std::uint32_t end = low_half(min(keys[i + 1], packed(polygon, view.part_of(rank).end)));
        out[0] = step_at(view.owners[polygon].zone, rank, true);
        out[1] = step_at(view.owners[polygon].zone, end, false);
      });
  return sorted_packed(exec, buffer, view.rings.lines.feature_count, 2 * count);
}

// The steps at which the running sum leaves 0 or returns to it, so ups and downs alternate. A gap of under a
// micrometre is closed by dropping the steps on both sides of it.
Buffer<std::uint64_t> outer_steps(Executor& exec, const EventsView& view,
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

// From steps that go up and down by turns.
Buffer<Visit> pair_steps(Executor& exec, const EventsView& view, const Buffer<std::uint64_t>& outer,
                         Kept kept) {
  const std::uint64_t* const steps = outer.data();
  const Ranges ranges = make_ranges(
      exec, outer.size() / 2, GEOARC_LAMBDA(std::size_t i)->std::uint64_t {
        return view.is_stretch(rank_of(steps[2 * i]), rank_of(steps[2 * i + 1]), kept) ? 1 : 0;
      });
  const std::uint64_t* const offsets = ranges.offsets.data();
  const auto buffer = exec.allocate<Visit>(ranges.items);
  Visit* const visits = buffer.data();
  exec.for_each(
      ranges.owners(), GEOARC_LAMBDA(std::size_t i) {
        if (offsets[i + 1] == offsets[i]) return;
        visits[offsets[i]] = {high_half(steps[2 * i]), rank_of(steps[2 * i]), rank_of(steps[2 * i + 1])};
      });
  exec.end_stage("join intervals");
  return buffer;
}

}  // namespace

Buffer<Visit> find_visits(Executor& exec, const ClipEvents& events) {
  const EventsView view = events.view;
  return pair_steps(exec, view,
                    outer_steps(exec, view, list_steps(exec, view, sort_by_polygon(exec, events))),
                    Kept::kInside);
}

Buffer<std::uint64_t> count_visits(Executor& exec, const ClipEvents& events, const Buffer<Visit>& all) {
  const auto buffer = filled(exec, events.sorted.size(), std::uint64_t{0});
  std::uint64_t* const counts = buffer.data();
  const EventsView view = events.view;
  const Visit* const visits = all.data();
  exec.for_each(
      all.size(), GEOARC_LAMBDA(std::size_t i) {
        counts[visits[i].entry] = packed(0, 1);
        if (visits[i].exit != view.part_of(visits[i].exit).end) counts[visits[i].exit] = packed(1, 0);
      });
  exec.exclusive_scan(buffer);
  return buffer;
}

Buffer<Visit> find_outside(Executor& exec, const ClipEvents& events, VisitCounts counts) {
  const EventsView view = events.view;
  const Ranges ranges = make_ranges(
      exec, events.sorted.size(), GEOARC_LAMBDA(std::size_t rank)->std::uint64_t {
        const PartEvents part = view.part_of(rank);
        const bool was_outside = rank != part.start && counts.zones_before(rank, part) == 0;
        const bool is_outside = rank != part.end && counts.zones_before(rank + 1, part) == 0;
        return was_outside != is_outside ? 1 : 0;
      });
  const std::uint64_t* const offsets = ranges.offsets.data();
  const auto buffer = exec.allocate<std::uint64_t>(ranges.items);
  std::uint64_t* const steps = buffer.data();
  exec.for_each(
      ranges.owners(), GEOARC_LAMBDA(std::size_t rank) {
        const std::uint64_t step = offsets[rank];
        if (offsets[rank + 1] != step)
          steps[step] = step_at(0, static_cast<std::uint32_t>(rank), step % 2 == 0);
      });
  return pair_steps(exec, view, buffer, Kept::kOutside);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
