#include "engine/src/ops/nearest/pipeline/feet.h"

#include <atomic>

#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/pipeline/range_lengths.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Several threads may raise one flag.
GEOARC_INLINE void raise(std::uint8_t& flag) {
#ifdef __CUDA_ARCH__
  flag = 1;
#else
  std::atomic_ref(flag).store(1, std::memory_order_relaxed);
#endif
}

// One NaN on every device.
GEOARC_INLINE double missing() { return same_bits<double>(std::uint64_t{0x7ff8} << 48); }

// The columns, by pointer. Those that were not asked for are null.
struct FootColumns {
  LinesView lines;
  Sphere sphere;
  RangeLengthsView lengths;  // By feature.
  std::int64_t *point, *b_vertex, *b_feature;
  double *distance_m, *lon, *lat;
  std::int8_t* side;
  double *b_dist_m, *b_fraction;
  std::uint32_t* rank;
  std::int64_t* a_vertex;
  double *a_fraction, *a_lon, *a_lat;

  GEOARC_INLINE void write_foot(std::size_t row, std::int64_t vertex, std::int64_t feature, double distance,
                                const LonLat& at, double left) const {
    b_vertex[row] = vertex;
    b_feature[row] = feature;
    distance_m[row] = distance;
    lon[row] = at.lon;
    lat[row] = at.lat;
    side[row] = static_cast<std::int8_t>(left);
    if (b_dist_m != nullptr && vertex < 0) b_dist_m[row] = b_fraction[row] = missing();
  }

  GEOARC_INLINE void write_place_on_a(std::size_t row, std::int64_t vertex, double fraction,
                                      const LonLat& at) const {
    if (a_vertex == nullptr) return;
    a_vertex[row] = vertex;
    if (a_fraction != nullptr) a_fraction[row] = vertex < 0 ? missing() : fraction;
    a_lon[row] = at.lon;
    a_lat[row] = at.lat;
  }

  GEOARC_INLINE void write_nothing(std::size_t row) const {
    write_foot(row, kNothingInReach, kNothingInReach, missing(), {missing(), missing()}, 0);
    write_place_on_a(row, kNothingInReach, 0, {missing(), missing()});
  }

  // Requires that owner_of() is the same for the rows of one point or feature, and for no others.
  template <class OwnerOf>
  GEOARC_INLINE void write_rank(std::size_t row, const OwnerOf& owner_of) const {
    if (rank == nullptr) return;
    rank[row] = static_cast<std::uint32_t>(
        1 + row - group_start(row, [&](std::size_t other) { return owner_of(other) == owner_of(row); }));
  }
};

struct WriteFeet {
  FootColumns columns;
  PointsView points;
  std::int64_t first_point;
  const Hit* hits;
  std::size_t count;
  bool has_arcs;  // Else B is points.

  // The feature whose lengths a row needs.
  GEOARC_INLINE std::uint32_t measured_feature(std::size_t row) const {
    return hits[row].arc.vertex != kNoVertex ? hits[row].feature : kNoVertex;
  }

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    bool needs_feet = false;
    for (int i = 0; i < group.count; ++i) needs_feet = !write_plain(group.item(i)) || needs_feet;
    if (needs_feet) write_feet(group);
  }

 private:
  GEOARC_INLINE LonLat point_of(const Hit& hit) const {
    return coordinates_in(columns.sphere.unit, position(points.coordinates[hit.point], points.unit));
  }

  // Returns whether that is the whole row.
  GEOARC_INLINE bool write_plain(std::size_t row) const {
    const Hit hit = hits[row];
    const LinesView& lines = columns.lines;
    columns.point[row] = first_point + hit.point;
    columns.write_rank(row, [&](std::size_t other) { return hits[other].point; });
    if (columns.a_vertex != nullptr) columns.write_place_on_a(row, first_point + hit.point, 0, point_of(hit));
    if (hit.arc.vertex == kNoVertex) {
      if (hit.arc.part != kInsidePart) columns.write_nothing(row);
      if (hit.arc.part == kInsidePart)
        columns.write_foot(row, kInsidePolygon, hit.feature, 0, point_of(hit), 0);
      return true;
    }
    if (has_arcs) return false;
    if (const VertexIndex later = hits[min(row + 24, count - 1)].arc.vertex; later != kNoVertex)
      prefetch(lines.vertices + later);
    columns.write_foot(
        row, hit.arc.vertex, hit.feature, hit.distance_m,
        coordinates_in(columns.sphere.unit, position(lines.vertices[hit.arc.vertex], lines.unit)), 0);
    if (columns.b_dist_m != nullptr) columns.b_dist_m[row] = columns.b_fraction[row] = 0;
    return true;
  }

  GEOARC_INLINE void write_feet(const LaneGroup& group) const {
    const auto hit = [&](int i) -> const Hit& { return hits[group.item(i)]; };
    const ArcEnds<Lanes> arcs = gather_ends(columns.lines, [&](int i) { return hit(i).arc; });
    const Foot<Lanes> foot(
        gather_positions<Lanes>([&](int i) { return points.coordinates + hit(i).point; }, points.unit),
        arcs.start, arcs.end);
    const Position<Lanes> position = foot.position();
    const Lanes sides = foot.side();
    for (int i = 0; i < group.count; ++i) {
      if (hit(i).arc.vertex == kNoVertex) continue;
      columns.write_foot(group.item(i), hit(i).arc.vertex, hit(i).feature, hit(i).distance_m,
                         coordinates_in(columns.sphere.unit, lane(position, i)), lane(sides, i));
    }
    if (columns.b_dist_m == nullptr) return;
    const Dd<Lanes> length = degrees_between(arcs.start, arcs.end);
    const Dd<Lanes> along = foot.degrees_along(length);
    const Lanes fraction = select(foot.at_start(), Lanes(0.0), min(along.hi / length.hi, Lanes(1.0)));
    for (int i = 0; i < group.count; ++i) {
      if (hit(i).arc.vertex == kNoVertex) continue;
      columns.b_dist_m[group.item(i)] =
          metres(columns.lengths.to(hit(i).feature, hit(i).arc.vertex) + to_fixed(lane(along, i)),
                 columns.sphere.radius_m);
      columns.b_fraction[group.item(i)] = lane(fraction, i);
    }
  }
};

struct WriteApproaches {
  FootColumns columns;
  std::int64_t first_feature, first_vertex;  // Of A, in the whole input.
  const Approach* approaches;
  const ChosenApproach* rows;

  GEOARC_INLINE std::uint32_t measured_feature(std::size_t row) const {
    return rows[row].approach != kNoApproach ? columns.lines.feature_of(approaches[rows[row].approach].b.part)
                                             : kNoVertex;
  }

  GEOARC_INLINE void operator()(std::size_t row) const {
    columns.point[row] = first_feature + rows[row].feature;
    columns.write_rank(row, [&](std::size_t other) { return rows[other].feature; });
    if (rows[row].approach == kNoApproach) return columns.write_nothing(row);
    const Approach& found = approaches[rows[row].approach];
    const std::uint32_t feature = measured_feature(row);
    const bool has_arc = found.inside != Inside::kAInB;
    columns.write_foot(row, has_arc ? std::int64_t{found.b.arc} : kInsidePolygon, feature, found.distance_m,
                       found.b.at, found.side);
    columns.write_place_on_a(row, found.inside != Inside::kBInA ? first_vertex + found.a.arc : kInsidePolygon,
                             found.a.fraction, found.a.at);
    if (columns.b_dist_m == nullptr || !has_arc) return;
    columns.b_dist_m[row] =
        metres(columns.lengths.to(feature, found.b.arc, found.b.fraction), columns.sphere.radius_m);
    columns.b_fraction[row] = found.b.fraction;
  }
};

template <class Writer>
struct FlagMeasured {
  Writer writer;
  std::uint8_t* is_hit;

  GEOARC_INLINE void operator()(std::size_t row) const {
    if (const std::uint32_t feature = writer.measured_feature(row); feature != kNoVertex)
      raise(is_hit[feature]);
  }
};

// Measures only the features that were hit.
RangeLengths lengths_of(Executor& exec, const LinesView& lines, const std::uint8_t* is_hit) {
  const auto buffer = exec.allocate<VertexRange>(lines.feature_count);
  VertexRange* const ranges = buffer.data();
  exec.for_each(
      buffer.size(),
      GEOARC_LAMBDA(std::size_t i) {
        const auto feature = static_cast<std::uint32_t>(i);
        const VertexIndex first = lines.first_vertex_of(feature);
        ranges[i] = {first, is_hit[i] != 0 ? lines.first_vertex_of(feature + 1) - 1 - first : 0};
      },
      16 * Executor::kGrain);
  return {exec, lines, buffer};
}

// From chords to their geodesics, along which b_dist_m is measured anew.
void move_to_sources(Executor& exec, const NearJob& job, const Feet& feet) {
  LoadedGeodesics& b = LoadedGeodesics::of(exec, *job.b_chords);
  move_to_source(exec, LoadedGeodesics::of(exec, *job.a_chords).view(), feet.a.vertex, feet.a.fraction);
  move_to_source(exec, b.view(), feet.b_vertex, feet.b_fraction);
  if (feet.b_dist_m.empty()) return;
  const LinesView lines = b.layer.view();
  const FixedAngle* const before = b.lengths_before(exec);
  const std::int64_t* const vertex = feet.b_vertex.data();
  const std::int64_t* const feature = feet.b_feature.data();
  const double* const fraction = feet.b_fraction.data();
  double* const dist_m = feet.b_dist_m.data();
  const double radius_m = job.options.sphere.radius_m;
  exec.for_each(
      feet.size(), GEOARC_LAMBDA(std::size_t row) {
        if (vertex[row] < 0) return;
        const VertexIndex first = lines.first_vertex_of(static_cast<std::uint32_t>(feature[row]));
        dist_m[row] = metres(length_before(before, vertex[row], fraction[row]) - before[first], radius_m);
      });
}

template <class Writer>
Feet write_rows(Executor& exec, const LinesView& lines, const NearestJob& job, std::size_t count,
                std::size_t work_items, bool needs_lengths, Writer writer) {
  if (count == 0) return {};
  const NearOptions& options = job.search.options;
  Feet feet;
  const auto column = [&]<class T>(Column<T>& made, bool is_wanted = true) -> T* {
    return is_wanted ? (made = exec.allocate<T>(count)).data() : nullptr;
  };
  const bool on_a = job.has_places_on_a;
  writer.columns = {lines,
                    options.sphere,
                    {},
                    column(feet.point),
                    column(feet.b_vertex),
                    column(feet.b_feature),
                    column(feet.distance_m),
                    column(feet.lon),
                    column(feet.lat),
                    column(feet.side),
                    column(feet.b_dist_m, options.measures),
                    column(feet.b_fraction, options.measures),
                    column(feet.rank, job.has_ranks),
                    column(feet.a.vertex, on_a),
                    column(feet.a.fraction, on_a && options.measures),
                    column(feet.a.lon, on_a),
                    column(feet.a.lat, on_a)};
  RangeLengths lengths;
  if (options.measures && needs_lengths) {
    const auto flags = filled<std::uint8_t>(exec, lines.feature_count, 0);
    exec.for_each(count, FlagMeasured<Writer>{writer, flags.data()});
    lengths = lengths_of(exec, lines, flags.data());
    writer.columns.lengths = lengths.view();
    exec.end_stage("measure lines");
  }
  exec.for_each(work_items, writer, kHeavyGrain);
  if (job.search.a_chords != nullptr) move_to_sources(exec, job.search, feet);
  exec.end_stage("place feet");
  std::apply([&](auto&... columns) { start_results(exec, columns...); }, columns_of(feet));
  exec.wait();
  exec.end_stage("download");
  return feet;
}

}  // namespace

Feet feet_of(Executor& exec, const PointsView& points, std::int64_t first_point, const LinesView& lines,
             const Buffer<Hit>& hits, const NearestJob& job) {
  const bool has_arcs = !has_only_points(job.search.searched());
  return write_rows(exec, lines, job, hits.size(), lane_groups(hits.size()), has_arcs,
                    WriteFeet{{}, points, first_point, hits.data(), hits.size(), has_arcs});
}

Feet feet_of(Executor& exec, const LinesView& lines, const ChosenApproaches& chosen, const NearestJob& job) {
  const std::size_t count = chosen.rows.size();
  return write_rows(
      exec, lines, job, count, count, true,
      WriteApproaches{
          {}, job.search.a_first_feature, job.search.a_base, chosen.approaches.data(), chosen.rows.data()});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
