#include "oracle/zones.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "oracle/meetings.h"

namespace geoarc::oracle {
namespace {

std::vector<Arc> arcs_of(const Lines& lines, std::int64_t part) {
  std::vector<Arc> arcs;
  for (std::int64_t i = lines.part_offsets[part]; i + 1 < lines.part_offsets[part + 1]; ++i) {
    arcs.emplace_back(unit_vector(lines.vertices[i], lines.unit),
                      unit_vector(lines.vertices[i + 1], lines.unit));
  }
  return arcs;
}

constexpr double kPi = std::numbers::pi;

// The sum of the areas between each arc and the equator. A step at a pole runs along the map's edge.
std::optional<double> area_on_map(const Lines& rings, std::int64_t ring) {
  const double degrees = rings.unit == AngleUnit::kDegrees ? 1 : 180 / kPi;
  const std::int64_t first = rings.part_offsets[ring];
  const std::int64_t end = rings.part_offsets[ring + 1];
  double area = 0;
  for (std::int64_t i = first; i < end; ++i) {
    const LonLat from = rings.vertices[i];
    const LonLat to = rings.vertices[i + 1 < end ? i + 1 : first];
    const double step_deg = (to.lon - from.lon) * degrees;
    const double step = step_deg * kPi / 180;
    const double highest_deg = (std::abs(from.lat) > std::abs(to.lat) ? from.lat : to.lat) * degrees;
    if (std::abs(highest_deg) > 90 - 1e-6) {
      area -= highest_deg > 0 ? step : -step;
      continue;
    }
    if (std::abs(step_deg) > 180) return std::nullopt;
    const double one = std::tan(from.lat * degrees * kPi / 360);
    const double other = std::tan(to.lat * degrees * kPi / 360);
    area -= 2 * std::atan2(std::sin(step / 2) * (one + other), std::cos(step / 2) * (1 + one * other));
  }
  return area;
}

}  // namespace

Zone::Zone(const Polygons& layer, std::int64_t feature) {
  const Lines& rings = layer.rings;
  for (std::int64_t ring = rings.feature_offsets[feature]; ring < rings.feature_offsets[feature + 1];
       ++ring) {
    rings_.push_back({std::ranges::upper_bound(layer.polygon_offsets, ring) - layer.polygon_offsets.begin(),
                      arcs_of(rings, ring), area_on_map(rings, ring),
                      !layer.inverted.empty() && layer.inverted[ring] != 0});
  }
}

// Seen from p, the ring bounds an area that does not hold p. It differs from the enclosed area by one sphere
// for each time that the ring winds round p. Off the map, the enclosed area is the one nearest to 0.
bool Zone::Ring::encloses(const Vector& p) const {
  double half_area = 0;
  for (const Arc& edge : edges) {
    const Vector from = edge.from - p;
    const Vector to = edge.to - p;
    half_area += std::atan2(dot(p, cross(from, to)).rounded(), dot(from, to).rounded());
  }
  return (std::lround((area_on_map.value_or(0) + 2 * half_area) / (4 * kPi)) % 2 != 0) != is_inverted;
}

bool Zone::holds(const Vector& p) const {
  std::map<std::int64_t, bool> is_in_polygon;
  for (const Ring& ring : rings_) {
    if (std::ranges::any_of(ring.edges, [&](const Arc& edge) { return edge.holds(p); })) return true;
    is_in_polygon[ring.polygon] ^= ring.encloses(p);
  }
  return std::ranges::any_of(is_in_polygon, [](const auto& entry) { return entry.second; });
}

std::vector<Vector> Zone::cuts_of(const Arc& arc) const {
  std::vector<Vector> cuts = {arc.from, arc.to};
  for (const Ring& ring : rings_) {
    for (const Arc& edge : ring.edges) {
      for (const Vector& p : shared_points(arc, edge)) cuts.push_back(p);
    }
  }
  std::ranges::sort(cuts, {}, [&](const Vector& p) { return dot(p - arc.from, arc.to - arc.from); });
  cuts.erase(std::unique(cuts.begin(), cuts.end(), coincide), cuts.end());
  return cuts;
}

std::vector<Visit> Zone::visits(const Lines& lines, std::int64_t feature, double noise_rad) const {
  std::vector<Visit> found;
  Real before;
  for (std::int64_t part = lines.feature_offsets[feature]; part < lines.feature_offsets[feature + 1];
       ++part) {
    for (const Arc& arc : arcs_of(lines, part)) {
      if (arc.is_point) continue;
      const std::vector<Vector> cuts = cuts_of(arc);
      for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
        if (!holds(normalized(cuts[i] + cuts[i + 1]))) continue;
        const Visit piece{part, before + angle_rad(arc.from, cuts[i]),
                          before + angle_rad(arc.from, cuts[i + 1]), cuts[i], cuts[i + 1]};
        if (found.empty() || found.back().part != part || piece.from_rad - found.back().to_rad >= noise_rad) {
          found.push_back(piece);
        }
        found.back().to_rad = piece.to_rad;
        found.back().exit = piece.exit;
      }
      before = before + arc.length_rad;
    }
  }
  std::erase_if(found, [&](const Visit& visit) { return visit.to_rad - visit.from_rad < noise_rad; });
  return found;
}

}  // namespace geoarc::oracle
