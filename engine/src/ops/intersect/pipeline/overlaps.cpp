#include "engine/src/ops/intersect/pipeline/overlaps.h"

#include "engine/src/ops/intersect/pipeline/chains.h"
#include "engine/src/ops/intersect/pipeline/splice.h"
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
  bool one_each;

  GEOARC_INLINE std::uint64_t operator()(std::size_t leg) const {
    return one_each ? 1 : ceil_div(legs[leg].to.a - legs[leg].from.a + 1, kArcsPerSum);
  }
};

// A leg is A's arcs, with the first and last cut short at its own ends.
struct SumLegs {
  LayerPair layers;
  const Leg* legs;
  const std::uint64_t* first_sums;
  std::size_t leg_count;
  const FixedAngle* lengths_before;  // If not null, it gives all but the first and last arcs.
  FixedAngle* sums;

  GEOARC_INLINE void operator()(std::size_t at) const {
    sums[at] = 0;
    if (at == first_sums[leg_count]) return;
    const std::size_t leg_index = range_holding(first_sums, leg_count, at);
    const Leg& leg = legs[leg_index];
    const std::size_t first = leg.from.a + (at - first_sums[leg_index]) * kArcsPerSum;
    std::size_t count = min<std::size_t>(kArcsPerSum, leg.to.a + 1 - first);
    std::size_t stride = 1;
    if (lengths_before != nullptr && count > 2) {
      sums[at] = lengths_before[leg.to.a] - lengths_before[first + 1];
      count = 2;
      stride = leg.to.a - first;
    }
    for (std::size_t group_index = 0; group_index < lane_groups(count); ++group_index) {
      const LaneGroup group(group_index, count);
      const auto arc = [&](int i) { return first + stride * group.item(i); };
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
  const Leg* legs;  // Those that are whole overlaps, and then the chains'.
  std::size_t whole_legs;
  const Chain* chains;
  const std::uint64_t* first_sums;
  const FixedAngle* lengths_before;
  Contact* contacts;
  OverlapEnd* ends;  // Null if they are not wanted.

  GEOARC_INLINE void operator()(std::size_t i) const {
    const Chain chain =
        i < whole_legs ? Chain{legs[i].from, legs[i].to, 0, 1, legs[i].way, false} : chains[i - whole_legs];
    const OverlapPoint start = on_owners(layers, chain.start);
    Contact contact = contact_at_vertex(start.a, start.b, start.spot, ends_of(layers.a, start.a),
                                        ends_of(layers.b, start.b), layers.result_unit);
    contact.overlap = static_cast<std::uint32_t>(i);
    contact.kind = ContactKind::kOverlap;
    contact.direction = chain.way;
    contacts[i] = contact;
    if (ends == nullptr) return;
    const std::uint64_t* const sums = first_sums + min(i, whole_legs);
    const OverlapPoint end = on_owners(layers, chain.end);
    ends[i] = {coordinates_in(layers.result_unit, position_at(layers, end)),
               lengths_before[sums[chain.end_leg]] - lengths_before[sums[chain.first_leg]],
               chain.end.a,
               end.a,
               end.b,
               end.spot,
               chain.whole_ring};
  }
};

struct LegLengths {
  Ranges ranges;              // Of each leg's sums.
  Buffer<FixedAngle> before;  // Each sum.
};

LegLengths measure_legs(Executor& exec, const ContactQuery& query, const Queue<Leg>& legs) {
  const LayerPair layers = query.layers();
  Ranges ranges = make_ranges(exec, legs.size, CountSums{legs.data(), false});
  // Where many legs cover the same arcs, each arc is measured only once.
  const FixedAngle* table = nullptr;
  if ((ranges.items - legs.size) * kArcsPerSum > layers.a.vertex_count) {
    table = query.a.layer.kept_lengths_before(exec);
    ranges = make_ranges(exec, legs.size, CountSums{legs.data(), true});
  }
  const auto sums = exec.allocate<FixedAngle>(ranges.items + 1);
  exec.for_each(sums.size(),
                SumLegs{layers, legs.data(), ranges.offsets.data(), legs.size, table, sums.data()},
                kHeavyGrain);
  exec.exclusive_scan(sums);
  return {ranges, sums};
}

void append(Executor& exec, const Leg* more, std::size_t count, Queue<Leg>& legs) {
  if (count == 0) return;
  legs.make_room(exec, count);
  exec.copy(more, count, legs.storage.data() + legs.size);
  legs.size += count;
}

}  // namespace

JoinedOverlaps join_overlaps(Executor& exec, const ContactQuery& query, const LayerPair& layers,
                             Positions positions, std::span<const FoundSections> found) {
  Queue<Leg> legs;
  std::vector<Buffer<OverlapSection>> cut;
  for (const FoundSections& piece : found) {
    append(exec, piece.whole.data(), piece.whole.size(), legs);
    if (!piece.cut.empty()) cut.push_back(piece.cut);
  }
  if (legs.size == 0 && cut.empty()) return {};
  if (!query.a_times.empty() && !cut.empty()) cut.push_back(missing_sections(exec, layers, cut));
  const Column<OverlapSection> closing = exec.download(splice_sections(exec, cut, legs));
  const Chains joined = join_sections({closing.data(), closing.size()}, layers.one_layer);
  const auto chains = exec.input<Chain>(joined.chains);
  const std::size_t whole_legs = legs.size;
  append(exec, exec.input<Leg>(joined.legs).data(), joined.legs.size(), legs);

  const std::size_t count = whole_legs + chains.size();
  const bool wants_ends = positions != Positions::kUnused;
  if (wants_ends && count > UINT32_MAX) throw InputError("there are more than 4 billion overlaps");
  const LegLengths lengths = wants_ends ? measure_legs(exec, query, legs) : LegLengths();
  JoinedOverlaps result{exec.allocate<Contact>(count),
                        wants_ends ? exec.allocate<OverlapEnd>(count) : Buffer<OverlapEnd>()};
  exec.for_each(count,
                FinishOverlaps{layers, legs.data(), whole_legs, chains.data(), lengths.ranges.offsets.data(),
                               lengths.before.data(), result.contacts.data(), result.ends.data()},
                kHeavyGrain);
  return result;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
