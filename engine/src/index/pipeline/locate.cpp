// Points in zones. One pass settles each point and counts rows, and a second writes them.
#include "engine/src/index/pipeline/zones.h"
#include "kernels/sphere/validity.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct LocateQuery {
  ZoneGridView zones;
  PointsView points;
  Holders wanted;
  std::uint32_t* answers;  // For each point. kAskEntries stands for several polygons.
  std::uint64_t* rows;     // For each lane group: first how many, then where they start.

  GEOARC_INLINE PointsInCells in_cells(const LaneGroup& group) const {
    return {zones.grid, points.coordinates, points.unit, group};
  }
};

// Returns 1 if a point is out of range.
struct CountHolders {
  LocateQuery query;

  GEOARC_INLINE std::uint64_t operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, query.points.count);
    const PointsInCells points = query.in_cells(group);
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
      points.find_holders(query.zones, i, query.wanted, [&](std::uint32_t polygon, bool) {
        answers[i] = answers[i] == kNoPolygon ? polygon : kAskEntries;
        ++rows;
      });
    }
    query.rows[group_index] = rows;
    return 0;
  }
};

struct WriteHolders {
  LocateQuery query;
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
    holder[row] = query.wanted == Holders::kZones ? query.zones.edges.owners[polygon].zone : polygon;
  }

  GEOARC_KERNEL void write_several(const LaneGroup& group, std::uint64_t row) const {
    const PointsInCells points = query.in_cells(group);
    for (int i = 0; i < group.count; ++i) {
      const auto found = [&](std::uint32_t polygon, bool) { write(row++, group.first + i, polygon); };
      const std::uint32_t answer = query.answers[group.first + i];
      if (answer == kAskEntries) points.find_holders(query.zones, i, query.wanted, found);
      if (answer < kAskEntries) found(answer, false);
    }
  }
};

}  // namespace

std::optional<PointsInZones> locate(Executor& exec, IndexedZones& zones, const PointsView& points,
                                    Holders wanted) {
  constexpr std::size_t kGrain = 8 * kHeavyGrain;
  const ZoneGridView grid = grid_for(exec, zones, points.count);
  const std::size_t groups = lane_groups(points.count);
  const auto answers = exec.allocate<std::uint32_t>(points.count);
  const auto rows = exec.allocate<std::uint64_t>(groups + 1);
  const LocateQuery query{grid, points, wanted, answers.data(), rows.data()};
  exec.for_each(1, Fill<std::uint64_t>{rows.data() + groups, 0});
  if (exec.reduce(groups, std::uint64_t{0}, CountHolders{query}, Plus(), kGrain) != 0) return std::nullopt;
  exec.end_stage("locate points");
  exec.exclusive_scan(rows);
  const std::size_t count = exec.download(slice(rows, groups, 1))[0];
  PointsInZones result{exec.allocate<std::int64_t>(count), exec.allocate<std::uint32_t>(count)};
  exec.for_each(groups, WriteHolders{query, result.point.data(), result.zone.data()}, kGrain);
  exec.end_stage("list holders");
  return result;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
