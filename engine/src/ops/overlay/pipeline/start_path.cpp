#include "engine/src/ops/overlay/pipeline/indexed_boundaries.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "kernels/index/curve_key.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// The path takes the faces of a cube in an order in which none follows its opposite, and enters each at its
// centre. So no step is over 135 degrees.
struct PathStop {
  std::uint64_t key;  // The face's turn, then 0 for its centre, or an odd number that rises along the curve.
  std::uint32_t ring;

  static constexpr int kCurveBits = 45;

  static GEOARC_INLINE PathStop at_centre(std::uint64_t turn) { return {turn << kCurveBits, kNoRing}; }

  static GEOARC_INLINE PathStop at_start(const Vec3<double>& point, std::uint32_t ring) {
    constexpr int kFaceShift = kCurveKeyBits - 3;
    const std::uint64_t place = curve_key(convert<std::int32_t>(point * double{kGridPerRadius}));
    const std::uint64_t face = place >> kFaceShift;
    return {(face / 2 + face % 2 * 3) << kCurveBits |
                (place - (face << kFaceShift)) >> (kFaceShift - kCurveBits) | 1U,
            ring};
  }

  GEOARC_INLINE LonLat centre() const {
    const std::uint64_t turn = key >> kCurveBits;
    if (turn % 3 == 2) return {0, turn == 2 ? 90.0 : -90.0};
    const std::uint64_t quarters = turn - turn / 3;
    return {90.0 * static_cast<double>(quarters), 0};
  }
};

struct ListStops {
  BoundariesView boundaries;
  PathStop* stops;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const LinesView& rings = boundaries.rings;
    if (i >= rings.part_count || rings.part_offsets[i + 1] == rings.part_offsets[i]) {
      stops[i] = PathStop::at_centre(i >= rings.part_count ? i - rings.part_count : 0);
    } else {
      stops[i] = PathStop::at_start(rounded(boundaries.points[rings.part_offsets[i]]),
                                    static_cast<std::uint32_t>(i));
    }
  }
};

struct StopKey {
  GEOARC_INLINE SortKey operator()(const PathStop& stop) const { return {stop.key, 0}; }
};

struct WritePath {
  BoundariesView boundaries;
  ReferencePoint reference;
  const PathStop* stops;
  LonLat* vertices;
  Vec3<Dd<double>>* points;
  std::uint32_t* rings;

  GEOARC_INLINE void operator()(std::size_t i) const {
    rings[i] = i == 0 ? kNoRing : stops[i - 1].ring;
    LonLat at;
    if (rings[i] == kNoRing) {
      at = write_waypoint(i);
    } else {
      const std::int64_t vertex = boundaries.rings.part_offsets[rings[i]];
      at = boundaries.rings.vertices[vertex];
      points[i] = boundaries.points[vertex];
    }
    // The search would take a step between equal coordinates to have no length, though its points may differ.
    const auto pattern = same_bits<std::uint64_t>(at.lat == 0 ? 0x1p-100 : at.lat);
    vertices[i] = {at.lon, same_bits<double>((pattern & ~std::uint64_t{1}) | (i & 1U))};
  }

  GEOARC_OUTLINE LonLat write_waypoint(std::size_t i) const {
    const Position<double> at = i == 0 ? position_of(widen_vector(reference.vector))
                                       : position(stops[i - 1].centre(), AngleUnit::kDegrees);
    points[i] = i == 0 ? widen_vector(reference.vector) : unit_vector(at);
    return coordinates_in(boundaries.rings.unit, at);
  }
};

}  // namespace

StartPath::StartPath(Executor& exec, const BoundariesView& boundaries) {
  const auto unsorted = exec.allocate<PathStop>(std::size_t{boundaries.rings.part_count} + kFaces);
  const auto stops = exec.allocate<PathStop>(unsorted.size());
  exec.for_each(unsorted.size(), ListStops{boundaries, unsorted.data()});
  exec.sort(std::span(&unsorted, 1), StopKey(), {.major = PathStop::kCurveBits + 3, .minor = 0},
            StoreAtRank<PathStop>{stops.data()});
  const std::size_t count = stops.size() + 1;
  storage = std::make_shared<const OwnedLines>(OwnedLines{
      exec.allocate<LonLat>(count), {0, static_cast<std::int64_t>(count)}, {}, boundaries.rings.unit});
  points = exec.allocate<Vec3<Dd<double>>>(count);
  rings = exec.allocate<std::uint32_t>(count);
  exec.for_each(
      count, WritePath{boundaries, {}, stops.data(), storage->vertices.data(), points.data(), rings.data()});
  exec.end_stage("join ring starts");
  line.layer = LoadedLines(exec, storage->lines(), 0);
  line.tree = Tree(exec, line.layer);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
