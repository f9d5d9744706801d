// Points in zones. One pass settles each point and counts rows, and a second writes them.
#include "engine/src/pipelines/zone_grid.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct PointGroup {
  Lanes lon, lat;
  Vec3<Lanes> rough;
  std::uint32_t cells[kLanes];

  GEOARC_INLINE PointGroup(const CubeGrid& grid, const PointsView& points, const LaneGroup& group) {
    gather_pairs([&](int i) { return &points.coordinates[group.item(i)].lon; }, lon, lat);
    rough = rough_vector(lon, lat, points.unit);
    grid.find_cells(face_point(rough), cells);
  }
};

struct Query {
  ZoneGridView zones;
  PointsView points;
  Holders wanted;
  std::uint32_t* answers;  // For each point. kAskEntries stands for several polygons.
  std::uint64_t* rows;     // For each lane group: first how many, then where they start.

  template <class Found>
  GEOARC_INLINE void find_holders(const PointGroup& group, int i, const Found& found) const {
    zones.find_holders(position(lane(group.lon, i), lane(group.lat, i), points.unit), lane(group.rough, i),
                       group.cells[i], wanted, found);
  }
};

// Returns 1 if a point is out of range.
struct Answer {
  Query query;

  GEOARC_INLINE std::uint64_t operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, query.points.count);
    const PointGroup points(query.zones.grid, query.points, group);
    if ((~bits(in_range(points.lon, points.lat, query.points.unit)) & group.used()) != 0) return 1;
    std::uint32_t* const answers = query.answers + group.first;
    std::uint64_t rows = 0;
    unsigned to_ask = 0;
    for (int i = 0; i < group.count; ++i) {
      answers[i] = query.zones.answers[points.cells[i]];
      rows += answers[i] < kAskEntries ? 1 : 0;
      to_ask |= (answers[i] == kAskEntries ? 1U : 0U) << i;
    }
    for (; to_ask != 0; to_ask &= to_ask - 1) {
      const int i = lowest_bit(to_ask);
      answers[i] = kNoPolygon;
      query.find_holders(points, i, [&](std::uint32_t polygon) {
        answers[i] = answers[i] == kNoPolygon ? polygon : kAskEntries;
        ++rows;
      });
    }
    query.rows[group_index] = rows;
    return 0;
  }
};

struct WriteRows {
  Query query;
  std::int64_t* point;
  std::uint32_t* holder;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, query.points.count);
    const std::uint32_t* const answers = query.answers + group.first;
    unsigned held = 0;
    bool has_several = false;
    for (int i = 0; i < group.count; ++i) {
      held |= (answers[i] != kNoPolygon ? 1U : 0U) << i;
      has_several |= answers[i] == kAskEntries;
    }
    if (has_several) return write_several(group, query.rows[group_index]);
    for (std::uint64_t row = query.rows[group_index]; held != 0; held &= held - 1) {
      write(row++, group.first + lowest_bit(held), answers[lowest_bit(held)]);
    }
  }

 private:
  GEOARC_INLINE void write(std::uint64_t row, std::size_t index, std::uint32_t polygon) const {
    point[row] = static_cast<std::uint32_t>(index);
    holder[row] = query.wanted == Holders::kZones ? query.zones.borders.owners[polygon].zone : polygon;
  }

  GEOARC_KERNEL void write_several(const LaneGroup& group, std::uint64_t row) const {
    const PointGroup points(query.zones.grid, query.points, group);
    for (int i = 0; i < group.count; ++i) {
      const auto found = [&](std::uint32_t polygon) { write(row++, group.first + i, polygon); };
      const std::uint32_t answer = query.answers[group.first + i];
      if (answer == kAskEntries) query.find_holders(points, i, found);
      if (answer < kAskEntries) found(answer);
    }
  }
};

}  // namespace

std::optional<PointsInZones> locate(Executor& exec, const Zones& zones, const PointsView& points,
                                    Holders wanted) {
  constexpr std::size_t kGrain = 8 * kHeavyGrain;
  const ZoneGrid grid(exec, zones, points.count);
  const std::size_t groups = lane_groups(points.count);
  const auto answers = exec.allocate<std::uint32_t>(points.count);
  const auto rows = exec.allocate<std::uint64_t>(groups + 1);
  const Query query{grid.view, points, wanted, answers.data(), rows.data()};
  exec.for_each(1, Fill<std::uint64_t>{rows.data() + groups, 0});
  if (exec.reduce(groups, std::uint64_t{0}, Answer{query}, Plus(), kGrain) != 0) return std::nullopt;
  exec.end_stage("locate points");
  exec.exclusive_scan(rows);
  const std::size_t count = exec.download(slice(rows, groups, 1))[0];
  PointsInZones result{exec.allocate<std::int64_t>(count), exec.allocate<std::uint32_t>(count)};
  exec.for_each(groups, WriteRows{query, result.point.data(), result.zone.data()}, kGrain);
  exec.end_stage("list holders");
  return result;
}

}  // namespace GEOARC_TARGET

template <class Exec>
PointsInZones run_clip_points(Exec& exec, const Points& points, const ZoneRings& zones) {
  const PointLayer layer(exec, points, 0);
  std::optional<PointsInZones> found = locate(exec, Zones(exec, zones), layer.view(), Holders::kZones);
  if (!found) layer.check(exec);
  PointsInZones& rows = found.value();
  start_results(exec, rows.point, rows.zone);
  exec.wait();
  exec.end_stage("download");
  return rows;
}

template PointsInZones run_clip_points(Executor&, const Points&, const ZoneRings&);

}  // namespace geoarc
