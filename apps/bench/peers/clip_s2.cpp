#include <s2/mutable_s2shape_index.h>
#include <s2/s2contains_point_query.h>
#include <s2/s2crossing_edge_query.h>
#include <s2/s2latlng.h>
#include <s2/s2polygon.h>
#include <s2/s2polyline.h>

#include <algorithm>
#include <memory>

#include "clip.h"

namespace geoarc::bench {
namespace {

S2Point to_point(LonLat position) {
  return S2LatLng::FromDegrees(position.lat, std::clamp(position.lon, -180.0, 180.0)).ToPoint();
}

// S2 allows no repeated vertex.
std::vector<S2Point> distinct_points(const Lines& lines, std::size_t part) {
  std::vector<S2Point> points;
  for (std::int64_t i = lines.part_offsets[part]; i < lines.part_offsets[part + 1]; ++i) {
    const S2Point point = to_point(lines.vertices[i]);
    if (points.empty() || (point - points.back()).Norm2() > 1e-30) points.push_back(point);
  }
  return points;
}

struct S2Zones {
  S2Zones(const Lines& rings, int threads) : polygons(rings.part_count()) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (std::size_t ring = 0; ring < polygons.size(); ++ring) {
      std::vector<S2Point> points = distinct_points(rings, ring);
      points.pop_back();
      auto loop = std::make_unique<S2Loop>(points, S2Debug::DISABLE);
      // Normalize() would turn some rings that cross themselves inside out.
      if (loop->Contains(-points[0])) loop->Invert();
      polygons[ring] = std::make_unique<S2Polygon>(std::move(loop), S2Debug::DISABLE);
    }
    for (const auto& polygon : polygons) index.Add(std::make_unique<S2Polygon::Shape>(polygon.get()));
    index.ForceBuild();
  }

  std::vector<std::unique_ptr<S2Polygon>> polygons;
  MutableS2ShapeIndex index;
};

std::vector<int> zones_crossed(S2CrossingEdgeQuery& query, const std::vector<S2Point>& line) {
  std::vector<int> zones;
  for (std::size_t i = 0; i + 1 < line.size(); ++i) {
    for (const auto& edge : query.GetCrossingEdges(line[i], line[i + 1], s2shapeutil::CrossingType::ALL)) {
      zones.push_back(edge.id().shape_id);
    }
  }
  std::ranges::sort(zones);
  zones.erase(std::unique(zones.begin(), zones.end()), zones.end());
  return zones;
}

}  // namespace

Outcome clip_lines_with_s2(Trial& trial) {
  const Lines& lines = trial.inputs[0];
  return trial.time([&] {
    const S2Zones zones(trial.inputs[1], trial.threads);
    std::uint64_t rows = 0;
    double total_rad = 0;
#pragma omp parallel num_threads(trial.threads) reduction(+ : rows, total_rad)
    {
      S2CrossingEdgeQuery crossings(&zones.index);
      auto holders = MakeS2ContainsPointQuery(&zones.index);
#pragma omp for schedule(dynamic, 16)
      for (std::size_t part = 0; part < lines.part_count(); ++part) {
        const std::vector<S2Point> points = distinct_points(lines, part);
        const S2Polyline line(points, S2Debug::DISABLE);
        const std::vector<int> crossed = zones_crossed(crossings, points);
        for (const int zone : crossed) {
          for (const auto& piece : zones.polygons[zone]->IntersectWithPolyline(line)) {
            ++rows;
            total_rad += piece->GetLength().radians();
          }
        }
        for (const S2Shape* zone : holders.GetContainingShapes(points[0])) {
          if (std::ranges::binary_search(crossed, zone->id())) continue;
          ++rows;
          total_rad += line.GetLength().radians();
        }
      }
    }
    return Outcome{rows, {}, total_rad * kEarthRadiusM};
  });
}

Outcome clip_points_with_s2(Trial& trial) {
  const std::span<const LonLat> points = trial.inputs[0].vertices;
  return trial.time([&] {
    const S2Zones zones(trial.inputs[1], trial.threads);
    std::uint64_t count = 0;
#pragma omp parallel num_threads(trial.threads) reduction(+ : count)
    {
      auto query = MakeS2ContainsPointQuery(&zones.index);
      std::vector<std::pair<std::uint32_t, int>> rows;
#pragma omp for
      for (std::size_t i = 0; i < points.size(); ++i) {
        query.VisitContainingShapes(to_point(points[i]), [&](const S2Shape* zone) {
          rows.emplace_back(i, zone->id());
          return true;
        });
      }
      count += rows.size();
    }
    return Outcome{count, {}, static_cast<double>(count)};
  });
}

}  // namespace geoarc::bench
