#include "oracle/feet.h"

#include <optional>

namespace geoarc::oracle {
namespace {

struct PlacedArc {
  Arc arc;
  VertexIndex vertex;
  Real before_rad;  // Along its feature.
};

// A part without length is one arc, from its first vertex to itself.
std::vector<PlacedArc> arcs_of(const Lines& lines, std::size_t feature) {
  std::vector<PlacedArc> arcs;
  Real before_rad = 0;
  const auto vector = [&](std::int64_t vertex) { return unit_vector(lines.vertices[vertex], lines.unit); };
  for (auto part = lines.feature_offsets[feature]; part < lines.feature_offsets[feature + 1]; ++part) {
    const std::int64_t first = lines.part_offsets[part];
    const std::int64_t end = lines.part_offsets[part + 1];
    const std::size_t count_before = arcs.size();
    for (std::int64_t vertex = first; vertex + 1 < end; ++vertex) {
      const Arc arc(vector(vertex), vector(vertex + 1));
      if (arc.is_point) continue;
      arcs.push_back({arc, static_cast<VertexIndex>(vertex), before_rad});
      before_rad = before_rad + arc.length_rad;
    }
    if (first < end && arcs.size() == count_before) {
      arcs.push_back({Arc(vector(first), vector(first)), static_cast<VertexIndex>(first), before_rad});
    }
  }
  return arcs;
}

Foot foot_on(const std::vector<PlacedArc>& arcs, std::uint32_t index, const Vector& point,
             const Sphere& sphere) {
  std::optional<Foot> best;
  for (const auto& [arc, vertex, before_rad] : arcs) {
    const Vector foot = arc.foot(point);
    const double distance_m =
        coincide(point, foot) ? 0 : (angle_rad(point, foot) * sphere.radius_m).rounded();
    if (best && distance_m >= best->distance_m) continue;
    const Real along_rad = coincide(arc.from, foot) ? Real(0) : angle_rad(arc.from, foot);
    best = {index,
            vertex,
            distance_m,
            lon_lat(foot, sphere.unit),
            arc.side(point),
            ((before_rad + along_rad) * sphere.radius_m).rounded(),
            arc.is_point ? 0 : (along_rad / arc.length_rad).rounded()};
  }
  return best.value();
}

}  // namespace

std::vector<std::vector<Foot>> feet_on_features(const Points& points, const Lines& lines,
                                                const Sphere& sphere) {
  std::vector<Vector> vectors;
  for (const LonLat& point : points.coordinates) vectors.push_back(unit_vector(point, points.unit));
  std::vector<std::vector<Foot>> feet(points.size());
  for (std::size_t feature = 0; feature < lines.feature_count(); ++feature) {
    const std::vector<PlacedArc> arcs = arcs_of(lines, feature);
    if (arcs.empty()) continue;
    for (std::uint32_t i = 0; i < points.size(); ++i) feet[i].push_back(foot_on(arcs, i, vectors[i], sphere));
  }
  return feet;
}

}  // namespace geoarc::oracle
