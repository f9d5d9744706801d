#include "engine/src/ops/area/untangle.h"

#include <cmath>
#include <numbers>

#include "engine/src/ops/area/arrangement.h"
#include "engine/src/ops/rings/one_ring.h"
#include "kernels/executor/cpu_threads.h"

namespace geoarc {
namespace {

// As RingSums::fan, but in spheres. Only the nearest whole number of its difference from an area is used.
double rough_fan(std::span<const LonLat> ring) {
  const Vec3<double>& reference = reference_point().vector;
  const auto seen = [&](const LonLat& at) {
    return rough_vector(at.lon, at.lat, AngleUnit::kDegrees) - reference;
  };
  double half_area = 0;
  Vec3<double> from = seen(ring.front());
  for (const LonLat& vertex : ring.subspan(1)) {
    const Vec3<double> to = seen(vertex);
    half_area -= std::atan2(dot(reference, cross(from, to)), dot(from, to));
    from = to;
  }
  return half_area / (2 * std::numbers::pi);
}

UntangledFeature untangle_one(const Polygons& layer, const TangledFeature& tangled) {
  const Region region(layer, tangled.feature);
  const Region* const regions[] = {&region};
  ExactRings rings =
      common_boundary(regions, tangled.has_contacts ? RingContacts::kPossible : RingContacts::kNone);
  UntangledFeature result{{}, {}, std::move(rings.offsets), {0, region.holds_reference()}};
  result.vertices.reserve(rings.vertices.size());
  result.rests.reserve(rings.vertices.size());
  for (auto [lon, lat] : rings.vertices) {
    // The search for crossings would take an edge between equal coordinates to have no length.
    if (!result.vertices.empty() && result.vertices.back() == LonLat{lon.hi, lat.hi} &&
        (lon.lo != result.rests.back().lon || lat.lo != result.rests.back().lat)) {
      const double moved = std::nextafter(lat.hi, HUGE_VAL);
      lat = {moved, lat.lo - (moved - lat.hi)};
    }
    result.vertices.push_back({lon.hi, lat.hi});
    result.rests.push_back({lon.lo, lat.lo});
  }
  double spheres = result.side.holds_reference ? 1 : 0;
  for (std::size_t ring = 0; ring + 1 < result.offsets.size(); ++ring)
    spheres +=
        rough_fan(std::span(result.vertices).first(result.offsets[ring + 1]).subspan(result.offsets[ring]));
  result.side.signed_spheres = static_cast<float>(spheres);
  return result;
}

}  // namespace

std::vector<UntangledFeature> untangle(const Polygons& layer, std::span<const TangledFeature> features,
                                       int threads) {
  std::vector<UntangledFeature> results(features.size());
  run_jobs(threads, features.size(),
           [&](std::size_t i, int) { results[i] = untangle_one(layer, features[i]); });
  return results;
}

}  // namespace geoarc
