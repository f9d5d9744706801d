#include "engine/src/pipelines/feet.h"

#include <atomic>

#include "engine/src/pipelines/layer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// What lengths_before() gives for a layer with the same parts as `lines`, some of which may have been
// emptied.
struct LengthsView {
  const FixedAngle* before = nullptr;
  const std::int64_t* part_offsets = nullptr;

  GEOARC_INLINE FixedAngle along_feature(const LinesView& lines, ArcRef arc) const {
    const std::int64_t first_part =
        lines.feature_offsets == nullptr ? arc.part : lines.feature_offsets[lines.feature_of(arc.part)];
    return before[part_offsets[arc.part] + (arc.vertex - lines.part_offsets[arc.part])] -
           before[part_offsets[first_part]];
  }
};

struct Lengths {
  Buffer<FixedAngle> before;
  Buffer<std::uint64_t> part_offsets;
  LengthsView view;
};

// Several threads may raise one flag.
GEOARC_INLINE void raise(std::uint8_t& flag) {
#ifdef __CUDA_ARCH__
  flag = 1;
#else
  std::atomic_ref(flag).store(1, std::memory_order_relaxed);
#endif
}

// Measures only the features that were hit, so that a few points cost little against a large layer.
Lengths lengths_for(Executor& exec, const LinesView& lines, const Buffer<Hit>& all_hits) {
  const auto flags = filled<std::uint8_t>(exec, lines.feature_count, 0);
  std::uint8_t* const is_hit = flags.data();
  const Hit* const hits = all_hits.data();
  exec.for_each(
      all_hits.size(), GEOARC_LAMBDA(std::size_t row) {
        if (hits[row].arc.vertex != kNoVertex) raise(is_hit[lines.feature_of(hits[row].arc.part)]);
      });
  const Ranges parts = make_ranges(
      exec, lines.part_count,
      GEOARC_LAMBDA(std::size_t part) {
        const auto size = static_cast<std::uint64_t>(lines.part_offsets[part + 1] - lines.part_offsets[part]);
        return size * is_hit[lines.feature_of(static_cast<std::uint32_t>(part))];
      },
      16 * Executor::kGrain);
  if (parts.items > lines.vertex_count / 4 * 3) {
    const auto before = lengths_before(exec, lines);
    return {before, {}, {before.data(), lines.part_offsets}};
  }
  const auto copies = exec.allocate<LonLat>(parts.items);
  LonLat* const vertices = copies.data();
  const RangeWalk walk(parts);
  exec.for_each(
      walk.size(),
      GEOARC_LAMBDA(std::size_t work_item) {
        walk.visit(work_item, [&](std::size_t part, std::size_t nth, std::size_t at) {
          vertices[at] = lines.vertices[lines.part_offsets[part] + nth];
        });
      },
      16 * RangeWalk::kGrain);
  LinesView chosen = lines;
  chosen.vertices = vertices;
  chosen.vertex_count = static_cast<std::uint32_t>(parts.items);
  chosen.part_offsets = reinterpret_cast<const std::int64_t*>(parts.offsets.data());
  const auto before = lengths_before(exec, chosen);
  return {before, parts.offsets, {before.data(), chosen.part_offsets}};
}

struct WriteFeet {
  PointsView points;
  LinesView lines;
  Sphere sphere;
  LengthsView lengths;
  const Hit* hits;
  std::size_t count;
  std::int64_t *point, *b_vertex;
  double *distance_m, *lon, *lat;
  std::int8_t* side;
  double *b_dist_m, *b_fraction;  // Null without measures.

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    FootInputs inputs;
    bool has_arcs = false;
    for (int i = 0; i < kLanes; ++i) {
      const Hit& hit = hits[group.item(i)];
      inputs.set(i, points.coordinates + hit.point, lines, hit.arc);
      has_arcs = has_arcs || hit.arc.vertex != kNoVertex;
    }
    if (has_arcs) write_feet(group, inputs);
    for (int i = 0; i < group.count; ++i) write_hit(group.item(i));
  }

 private:
  GEOARC_INLINE void write_feet(const LaneGroup& group, const FootInputs& inputs) const {
    const Position<Lanes> start = FootInputs::gather(inputs.starts, lines.unit);
    const Position<Lanes> end = FootInputs::gather(inputs.ends, lines.unit);
    const Foot<Lanes> foot(FootInputs::gather(inputs.points, points.unit), start, end);
    const Position<Lanes> position = foot.position();
    const Lanes sides = foot.side();
    for (int i = 0; i < group.count; ++i) {
      const LonLat at = coordinates_in(sphere.unit, lane(position, i));
      lon[group.item(i)] = at.lon;
      lat[group.item(i)] = at.lat;
      side[group.item(i)] = static_cast<std::int8_t>(lane(sides, i));
    }
    if (b_dist_m == nullptr) return;
    const Dd<Lanes> length = degrees_between(start, end);
    const Dd<Lanes> along = foot.degrees_along(length);
    const Lanes fraction = select(foot.at_start(), Lanes(0.0), min(along.hi / length.hi, Lanes(1.0)));
    for (int i = 0; i < group.count; ++i) {
      const std::size_t row = group.item(i);
      if (hits[row].arc.vertex == kNoVertex) continue;
      b_dist_m[row] =
          metres(lengths.along_feature(lines, hits[row].arc) + to_fixed(lane(along, i)), sphere.radius_m);
      b_fraction[row] = lane(fraction, i);
    }
  }

  GEOARC_INLINE void write_hit(std::size_t row) const {
    point[row] = hits[row].point;
    b_vertex[row] = hits[row].arc.vertex == kNoVertex ? kNothingInReach : hits[row].arc.vertex;
    distance_m[row] = hits[row].distance_m;
    if (hits[row].arc.vertex != kNoVertex) return;
    const auto missing = same_bits<double>(std::uint64_t{0x7ff8} << 48);  // The same NaN on every device.
    distance_m[row] = lon[row] = lat[row] = missing;
    side[row] = 0;
    if (b_dist_m != nullptr) b_dist_m[row] = b_fraction[row] = missing;
  }
};

}  // namespace

Feet feet_of(Executor& exec, const PointsView& points, const LinesView& lines, const Buffer<Hit>& hits,
             const NearestOptions& options) {
  const std::size_t count = hits.size();
  if (count == 0) return {};
  const auto column = [&] { return exec.allocate<double>(count); };
  Feet feet{exec.allocate<std::int64_t>(count),
            exec.allocate<std::int64_t>(count),
            column(),
            column(),
            column(),
            exec.allocate<std::int8_t>(count),
            {},
            {}};
  Lengths lengths;
  if (options.measures) {
    lengths = lengths_for(exec, lines, hits);
    feet.b_dist_m = column();
    feet.b_fraction = column();
    exec.end_stage("measure lines");
  }
  exec.for_each(lane_groups(count),
                WriteFeet{points, lines, options.sphere, lengths.view, hits.data(), count, feet.point.data(),
                          feet.b_vertex.data(), feet.distance_m.data(), feet.lon.data(), feet.lat.data(),
                          feet.side.data(), feet.b_dist_m.data(), feet.b_fraction.data()},
                kHeavyGrain);
  exec.end_stage("place feet");
  start_results(exec, feet.point, feet.b_vertex, feet.distance_m, feet.lon, feet.lat, feet.side);
  if (options.measures) start_results(exec, feet.b_dist_m, feet.b_fraction);
  exec.wait();
  exec.end_stage("download");
  return feet;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
