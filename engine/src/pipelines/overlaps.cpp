#include "engine/src/pipelines/overlaps.h"

#include "engine/src/pipelines/chains.h"
#include "geoarc/error.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// An overlap's arcs have length, so their ends need no look at the parts.
GEOARC_INLINE Ends ends_of(const LinesView& lines, VertexIndex arc) {
  return {position(lines.vertices[arc], lines.unit), position(lines.vertices[arc + 1], lines.unit)};
}

GEOARC_INLINE Position<double> position_at(const LayerPair& layers, const OverlapPoint& point) {
  return position_at(point.spot, ends_of(layers.a, point.a), ends_of(layers.b, point.b));
}

// A vertex belongs to the arc that starts there. That also picks among repeats, which can differ at a pole.
GEOARC_INLINE void move_to_owner(const LinesView& lines, VertexIndex& arc, Site& site) {
  const VertexIndex next = site == Site::kEnd ? lines.line(lines.part_of(arc)).arc_after(arc) : kNoVertex;
  if (next == kNoVertex) return;
  arc = next;
  site = Site::kStart;
}

GEOARC_OUTLINE OverlapPoint on_owners(const LayerPair& layers, OverlapPoint point) {
  move_to_owner(layers.a, point.a, point.spot.on_a);
  move_to_owner(layers.b, point.b, point.spot.on_b);
  return point;
}

inline constexpr std::size_t kArcsPerSum = std::size_t{8} * kLanes;

struct CountSums {
  const Leg* legs;

  GEOARC_INLINE std::uint64_t operator()(std::size_t leg) const {
    return ceil_div(legs[leg].to.a - legs[leg].from.a + 1, kArcsPerSum);
  }
};

// A leg is A's arcs, with the first and last cut short at its own ends.
struct SumLegs {
  LayerPair layers;
  const Leg* legs;
  const std::uint64_t* first_sums;
  std::size_t leg_count;
  FixedAngle* sums;

  GEOARC_INLINE void operator()(std::size_t at) const {
    sums[at] = 0;
    if (at == first_sums[leg_count]) return;
    const std::size_t leg_index = range_holding(first_sums, leg_count, at);
    const Leg& leg = legs[leg_index];
    const std::size_t first = leg.from.a + (at - first_sums[leg_index]) * kArcsPerSum;
    const std::size_t count = min<std::size_t>(kArcsPerSum, leg.to.a + 1 - first);
    for (std::size_t group_index = 0; group_index < lane_groups(count); ++group_index) {
      const LaneGroup group(group_index, count);
      const auto arc = [&](int i) { return first + group.item(i); };
      const auto starts = vertices_or(leg.from, arc, 0);
      const Dd<Lanes> degrees = degrees_between(starts, vertices_or(leg.to, arc, 1));
      for (int i = 0; i < group.count; ++i) sums[at] += to_fixed(lane(degrees, i));
    }
  }

 private:
  template <class ArcOf>
  GEOARC_INLINE Position<Lanes> vertices_or(const OverlapPoint& end, const ArcOf& arc_of,
                                            std::size_t step) const {
    const Position<double> point = position_at(layers, end);
    return select(
        from_lanes<Lanes>([&](int i) { return arc_of(i) == end.a ? 1.0 : 0.0; }) > 0.0,
        Position<Lanes>{broadcast<Lanes>(point.lon), broadcast<Lanes>(point.lat)},
        gather_positions<Lanes>([&](int i) { return layers.a.vertices + arc_of(i) + step; }, layers.a.unit));
  }
};

struct FinishOverlaps {
  LayerPair layers;
  const Chain* chains;
  const std::uint64_t* first_sums;
  const FixedAngle* lengths_before;
  Contact* contacts;
  OverlapEnd* ends;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const Chain& chain = chains[i];
    const OverlapPoint start = on_owners(layers, chain.start);
    Contact contact = contact_at_vertex(start.a, start.b, start.spot, ends_of(layers.a, start.a),
                                        ends_of(layers.b, start.b), layers.result_unit);
    contact.overlap = static_cast<std::uint32_t>(i);
    contact.kind = ContactKind::kOverlap;
    contact.direction = chain.way;
    contacts[i] = contact;
    ends[i] = {coordinates_in(layers.result_unit, position_at(layers, on_owners(layers, chain.end))),
               lengths_before[first_sums[chain.end_leg]] - lengths_before[first_sums[chain.first_leg]],
               chain.end.a, chain.whole_ring};
  }
};

}  // namespace

JoinedOverlaps join_overlaps(Executor& exec, const LayerPair& layers,
                             std::span<const Buffer<Stretch>> stretches) {
  std::vector<Column<Stretch>> on_host;
  for (const Buffer<Stretch>& piece : stretches) on_host.push_back(exec.download(piece));
  const Chains joined = join_stretches(on_host, layers.one_layer);
  const std::size_t count = joined.chains.size();
  if (count == 0) return {};
  if (count > UINT32_MAX) throw InputError("there are more than 4 billion overlaps");

  const auto chains = exec.input<Chain>(joined.chains);
  const auto legs = exec.input<Leg>(joined.legs);
  const Ranges ranges = make_ranges(exec, legs.size(), CountSums{legs.data()});
  const auto sums = exec.allocate<FixedAngle>(ranges.items + 1);
  exec.for_each(sums.size(), SumLegs{layers, legs.data(), ranges.offsets.data(), legs.size(), sums.data()},
                kHeavyGrain);
  exec.exclusive_scan(sums);
  const JoinedOverlaps result{exec.allocate<Contact>(count), exec.allocate<OverlapEnd>(count)};
  exec.for_each(count,
                FinishOverlaps{layers, chains.data(), ranges.offsets.data(), sums.data(),
                               result.contacts.data(), result.ends.data()},
                kHeavyGrain);
  return result;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
