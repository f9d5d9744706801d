#include "oracle/areas.h"

#include <algorithm>
#include <functional>

#include "oracle/meetings.h"
#include "oracle/zones.h"

namespace geoarc::oracle {
namespace {

constexpr double kTiny = 0x1p-150;

Real radians(double degrees) { return to_radians(degrees, AngleUnit::kDegrees); }

Real wrapped(Real lon) {
  while (lon < -pi()) lon = lon + 2 * pi();
  while (lon >= pi()) lon = lon - 2 * pi();
  return lon;
}

void add_arcs(const Polygons& layer, std::int64_t feature, std::vector<Arc>& arcs) {
  const Lines& rings = layer.rings;
  for (std::int64_t ring = rings.feature_offsets[feature]; ring < rings.feature_offsets[feature + 1];
       ++ring) {
    for (std::int64_t i = rings.part_offsets[ring]; i + 1 < rings.part_offsets[ring + 1]; ++i) {
      const Arc arc(unit_vector(rings.vertices[i], rings.unit),
                    unit_vector(rings.vertices[i + 1], rings.unit));
      if (!arc.is_point) arcs.push_back(arc);
    }
  }
}

struct Meridian {
  explicit Meridian(const Real& at) : lon(at), outward{cos(at), sin(at), 0} {}

  // Of the arc's great circle, which must not pass the poles.
  Vector point_of(const Arc& arc) const {
    return normalized(outward + Vector{0, 0, -dot(arc.normal, outward) / arc.normal.z});
  }

  Real lon;
  Vector outward;
};

std::vector<Real> cutting_longitudes(const std::vector<Arc>& arcs, const LonLatGrid& grid) {
  std::vector<Real> lons = {-pi(), -pi() / 2, 0, pi() / 2, pi()};
  const auto add = [&](const Vector& p) { lons.push_back(atan2(p.y, p.x)); };
  for (const double lon : grid.lon_edges) lons.push_back(wrapped(radians(lon)));
  for (const Arc& arc : arcs) {
    add(arc.from);
    for (const Arc& other : std::span(arcs.data(), &arc))
      std::ranges::for_each(shared_points(arc, other), add);
    const Vector top = Vector{0, 0, 1} - arc.normal.z * arc.normal;
    if (norm(top) < kTiny) continue;
    for (const double lat : grid.lat_edges) {
      const Real cosine = sin(radians(lat)) / norm(top);
      if (abs(cosine) > 1) continue;
      for (const double side : {-1.0, 1.0}) {
        const Vector p =
            cosine * normalized(top) + (side * sqrt(1 - cosine * cosine)) * arc.tangent(normalized(top));
        if (arc.holds(p)) add(p);
      }
    }
    // A trapezoid's middle must not be where its sides touch.
    if (!grid.lat_edges.empty()) lons.insert(lons.end(), {atan2(top.y, top.x), atan2(-top.y, -top.x)});
  }
  std::ranges::sort(lons, std::less());
  return lons;
}

// Calls visit(a point inside, the area) for each trapezoid.
void for_each_trapezoid(const std::vector<Arc>& arcs, const LonLatGrid& grid,
                        const std::function<void(const Vector&, const Real&)>& visit) {
  struct Curve {
    Real middle_z, area_to_north;
  };
  std::vector<Real> levels = {-1, 1};
  for (const double lat : grid.lat_edges) levels.push_back(sin(radians(lat)));
  const std::vector<Real> lons = cutting_longitudes(arcs, grid);
  for (std::size_t i = 0; i + 1 < lons.size(); ++i) {
    if (lons[i + 1] - lons[i] < 0x1p-110) continue;
    const Meridian west(lons[i]);
    const Meridian east(lons[i + 1]);
    const Meridian middle((west.lon + east.lon) / 2);
    std::vector<Curve> curves;
    for (const Real& z : levels) curves.push_back({z, (1 - z) * (east.lon - west.lon)});
    for (const Arc& arc : arcs) {
      if (abs(arc.normal.z) < kTiny || cross(arc.from, middle.outward).z * arc.normal.z <= 0 ||
          cross(middle.outward, arc.to).z * arc.normal.z <= 0)
        continue;
      const Vector from = west.point_of(arc);
      const Vector to = east.point_of(arc);
      const Real to_nearer_pole = 2 * atan2(cross(from, to).z, 1 + dot(from, to) + abs(from.z + to.z));
      curves.push_back({middle.point_of(arc).z,
                        from.z + to.z > 0 ? to_nearer_pole : 2 * (east.lon - west.lon) - to_nearer_pole});
    }
    std::ranges::sort(curves, std::less(), &Curve::middle_z);
    for (std::size_t k = 0; k + 1 < curves.size(); ++k) {
      const Real area = curves[k].area_to_north - curves[k + 1].area_to_north;
      const Real z = (curves[k].middle_z + curves[k + 1].middle_z) / 2;
      if (area > 0x1p-110) visit(sqrt(1 - z * z) * middle.outward + Vector{0, 0, z}, area);
    }
  }
}

// Which of the intervals between edges holds a value, or -1.
std::int64_t interval_of(std::span<const double> edges, const std::function<bool(double, double)>& holds) {
  for (std::int64_t i = 0; i + 1 < std::ssize(edges); ++i) {
    if (holds(std::min(edges[i], edges[i + 1]), std::max(edges[i], edges[i + 1]))) return i;
  }
  return -1;
}

}  // namespace

Real area_of(const Polygons& layer, std::int64_t feature) {
  std::vector<Arc> arcs;
  add_arcs(layer, feature, arcs);
  const Zone zone(layer, feature);
  Real total;
  for_each_trapezoid(
      arcs, {}, [&](const Vector& p, const Real& area) { total = zone.holds(p) ? total + area : total; });
  return total;
}

Real shared_area(const Polygons& a, std::int64_t a_feature, const Polygons& b, std::int64_t b_feature) {
  std::vector<Arc> arcs;
  add_arcs(a, a_feature, arcs);
  add_arcs(b, b_feature, arcs);
  const Zone one(a, a_feature);
  const Zone other(b, b_feature);
  Real total;
  for_each_trapezoid(arcs, {}, [&](const Vector& p, const Real& area) {
    total = one.holds(p) && other.holds(p) ? total + area : total;
  });
  return total;
}

std::map<std::int64_t, Real> areas_in_cells(const Polygons& layer, std::int64_t feature,
                                            const LonLatGrid& grid) {
  std::vector<Arc> arcs;
  add_arcs(layer, feature, arcs);
  const Zone zone(layer, feature);
  std::map<std::int64_t, Real> areas;
  for_each_trapezoid(arcs, grid, [&](const Vector& p, const Real& area) {
    const Real lon = atan2(p.y, p.x);
    const Real lat = atan2(p.z, sqrt(p.x * p.x + p.y * p.y));
    const std::int64_t column = interval_of(grid.lon_edges, [&](double west, double east) {
      return wrapped(lon - radians(west) - pi()) + pi() < radians(east) - radians(west);
    });
    const std::int64_t row = interval_of(grid.lat_edges, [&](double south, double north) {
      return lat > radians(south) && lat < radians(north);
    });
    if (column < 0 || row < 0 || !zone.holds(p)) return;
    Real& total = areas[row * static_cast<std::int64_t>(grid.columns()) + column];
    total = total + area;
  });
  return areas;
}

Real shared_area(const LonLatBox& a, const LonLatBox& b) {
  Real width;
  for (const double turn : {-720.0, -360.0, 0.0, 360.0, 720.0})
    width = width + std::max<Real>(
                        std::min<Real>(a[1], Real(b[1]) + turn) - std::max<Real>(a[0], Real(b[0]) + turn), 0);
  const Real height = sin(radians(std::min(a[3], b[3]))) - sin(radians(std::max(a[2], b[2])));
  return width * pi() / 180 * std::max<Real>(height, 0);
}

}  // namespace geoarc::oracle
