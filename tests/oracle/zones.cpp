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

bool fills_most_of_map(const Lines& rings, std::int64_t ring) {
  constexpr double kPi = std::numbers::pi;
  const double radians = rings.unit == AngleUnit::kDegrees ? kPi / 180 : 1;
  double area = 0;
  for (std::int64_t i = rings.part_offsets[ring]; i + 1 < rings.part_offsets[ring + 1]; ++i) {
    const double east = (rings.vertices[i + 1].lon - rings.vertices[i].lon) * radians;
    const double height =
        (std::sin(rings.vertices[i].lat * radians) + std::sin(rings.vertices[i + 1].lat * radians)) / 2;
    if (std::abs(east) > kPi && std::abs(height) < 1) return false;
    area += east * height;
  }
  return std::abs(area) > 2 * kPi;
}

}  // namespace

Zone::Zone(const Polygons& layer, std::int64_t feature) {
  const Lines& rings = layer.rings;
  for (std::int64_t ring = rings.feature_offsets[feature]; ring < rings.feature_offsets[feature + 1];
       ++ring) {
    rings_.push_back({std::ranges::upper_bound(layer.polygon_offsets, ring) - layer.polygon_offsets.begin(),
                      arcs_of(rings, ring), fills_most_of_map(rings, ring)});
  }
}

// Seen from p, the ring bounds an area that does not hold p. That is the larger side if p is in the smaller.
bool Zone::Ring::encloses(const Vector& p) const {
  double half_area = 0;
  for (const Arc& edge : edges) {
    const Vector from = edge.from - p;
    const Vector to = edge.to - p;
    half_area += std::atan2(dot(p, cross(from, to)).rounded(), dot(from, to).rounded());
  }
  return (std::abs(half_area) > std::numbers::pi) != is_ocean;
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
