#include "engine/src/ops/rings/one_ring.h"

#include "engine/src/runtime/arguments.h"
#include "geoarc/check.h"
#include "geoarc/error.h"
#include "geoarc/rings.h"
#include "kernels/zone/locate.h"

namespace geoarc {

const ReferencePoint& reference_point() {
  static const ReferencePoint kPoint;
  return kPoint;
}

RingSums sums_of(const Line& ring) {
  RingSums sums{.flat = flat_counts({ring[ring.last], ring[ring.first]}, reference_point())};
  for (VertexIndex edge = ring.first; edge < ring.last; ++edge)
    sums.flat.both += flat_counts(ends_of(ring, edge), reference_point()).both;
  for (VertexIndex edge = ring.first; edge < ring.last && sums.flat.has_long_step(); ++edge)
    sums.fan += to_signed_fixed(reference_fan_area(ring[edge], ring[edge + 1], reference_point()));
  return sums;
}

void require_usable_ring(const Lines& rings, std::int64_t part) {
  const std::int64_t first = rings.part_offsets[part];
  const std::span<const LonLat> ring = rings.vertices.subspan(first, rings.part_offsets[part + 1] - first);
  if (const std::optional<Fault> fault = check_part(ring, rings.unit))
    throw CoordinateError(0, Locator(rings)(first + static_cast<std::int64_t>(fault->vertex)), fault->reason);
  if (!ring.empty() && !same_point(position(ring.front(), rings.unit), position(ring.back(), rings.unit)))
    refuse_open_ring(0, rings, rings.part_offsets[part + 1] - 1);
}

bool ring_holds(std::span<const LonLat> ring, LonLat point, AngleUnit unit) {
  if (ring.empty()) return false;
  const Line line{ring.data(), 0, static_cast<VertexIndex>(ring.size() - 1), unit};
  const auto rough = [&](const LonLat& at) { return rough_vector(at.lon, at.lat, unit); };
  const Vec3<double> from = reference_point().vector;
  const Vec3<double> to = rough(point);
  bool inside = sums_of(line).encloses_reference();
  Vec3<double> ends[2] = {{}, rough(ring.front())};
  for (VertexIndex edge = 0; edge < line.last; ++edge) {
    ends[0] = std::exchange(ends[1], rough(ring[edge + 1]));
    CrossingTest test = rough_crossing_test(from, to, ends);
    if (test == CrossingTest::kUnsure)
      test = exact_crossing_test(from, position(point, unit), ends_of(line, edge), Holders::kZones);
    if (test == CrossingTest::kUnsure) return true;
    inside ^= test == CrossingTest::kCrosses;
  }
  return inside;
}

bool ring_encloses(std::span<const LonLat> ring, LonLat point, AngleUnit unit) {
  const std::int64_t offsets[] = {0, std::ssize(ring)};
  const Lines rings{ring, offsets, {}, unit};
  require_valid(rings);
  require_usable_ring(rings, 0);
  if (const std::optional<Fault> fault = check_points({&point, 1}, unit))
    throw CoordinateError(1, {}, fault->reason);
  return ring_holds(ring, point, unit);
}

}  // namespace geoarc
