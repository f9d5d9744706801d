// Which polygons hold a point. The grid lists those that hold its cell's corner, and each edge between the
// corner and the point toggles its polygon between holding it and not.
#pragma once

#include "kernels/contact/meeting.h"
#include "kernels/zone/cube_grid.h"
#include "kernels/zone/perturbation.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

enum class CrossingTest : std::uint8_t { kMisses, kCrosses, kUnsure };

// Whether the path between two rough vectors crosses the edge from edge[0] to edge[1]. It is unsure whenever
// an end of one is on the other.
GEOARC_INLINE CrossingTest rough_crossing_test(const Vec3<double>& from, const Vec3<double>& to,
                                               const Vec3<double>* edge) {
  const Vec3<double> way = to - from;
  const Vec3<double> start = edge[0] - from;
  const Vec3<double> end = edge[1] - from;
  // Moving one vertex by e changes a determinant by at most e times the distance between the other two.
  const double tolerance =
      8 * kRoughError * (manhattan_norm(way) + manhattan_norm(start) + manhattan_norm(end) + kRoughError);
  const Vec3<double> normal = cross(from, way);
  const double start_left = rough_dot(normal, start);
  const double end_left = rough_dot(normal, end);
  const double from_left = rough_dot(from, cross(start, end));
  const double to_left = rough_dot(to, cross(start - way, end - way));
  // They cross if these four have one sign: start_left, -end_left, -from_left and to_left.
  const double least = min(min(start_left, -end_left), min(-from_left, to_left));
  const double most = max(max(start_left, -end_left), max(-from_left, to_left));
  if (least < -tolerance && most > tolerance) return CrossingTest::kMisses;
  return least > tolerance || most < -tolerance ? CrossingTest::kCrosses : CrossingTest::kUnsure;
}

// The same question for a path from a cell's corner, answered exactly.
GEOARC_OUTLINE bool path_crosses(const Vec3<double>& corner, const Vec3<Dd<double>>& to, const Ends& edge) {
  if (same_point(edge.start, edge.end)) return false;
  const Vec3<Dd<double>> from = widen_vector(corner);
  const Vec3<Dd<double>> normal = cross(from, to - from);
  return crosses_once_perturbed({from, to, normal, norm(normal)}, exact_arc(edge));
}

enum class Holders : std::uint8_t {
  kZones,              // Each zone that holds the point, on its boundary too.
  kPolygonOfEachZone,  // The first such polygon of each of those zones.
  kPerturbedPolygons   // Every polygon that holds the point once it is perturbed, and so on no boundary.
};

// For a path that ends at an input point. It stays unsure for a point on the edge, if the boundary is wanted.
GEOARC_INLINE CrossingTest exact_crossing_test(const Vec3<double>& corner, const Position<double>& point,
                                               const Ends& edge, Holders wanted) {
  Site site = Site::kStart;
  if (wanted != Holders::kPerturbedPolygons && find_site(point, edge, site)) return CrossingTest::kUnsure;
  return path_crosses(corner, exact_arc({point, point}).start, edge) ? CrossingTest::kCrosses
                                                                     : CrossingTest::kMisses;
}

// A polygon goes by the number of its first ring. These two numbers are no polygon's.
inline constexpr std::uint32_t kNoPolygon = 0xffffffff;
inline constexpr std::uint32_t kAskEntries = 0xfffffffe;

struct RingOwner {
  std::uint32_t polygon;  // kNoPolygon for a part that is a line.
  std::uint32_t zone;
};

struct ZoneEdges {
  LinesView rings;
  const Vec3<double>* rough;  // One for each vertex.
  const RingOwner* owners;    // One for each ring.

  GEOARC_INLINE Ends ends(VertexIndex edge) const {
    return {position(rings.vertices[edge], rings.unit), position(rings.vertices[edge + 1], rings.unit)};
  }
};

// An edge that may touch a cell, or kNoVertex for a polygon that holds the cell's corner.
struct alignas(8) CellEntry {
  std::uint32_t polygon;
  VertexIndex edge;
};

struct ZoneGridView {
  ZoneEdges edges;
  CubeGrid grid;
  // For each cell, the one polygon that holds all of it; kNoPolygon if none meets it; else kAskEntries.
  const std::uint32_t* answers;
  const std::uint64_t* first_entries;
  const CellEntry* entries;  // By cell, then by polygon.

  // Calls found(polygon, whether the point is on its boundary), in rising order of polygons.
  template <class Found>
  GEOARC_INLINE void find_holders(const Position<double>& point, const Vec3<double>& rough,
                                  std::uint32_t cell, Holders wanted, const Found& found) const {
    const Vec3<double> corner = grid.corner(cell);
    const CellEntry* const end = entries + first_entries[cell + 1];
    std::uint32_t last_zone = kNoPolygon;
    for (const CellEntry* entry = entries + first_entries[cell]; entry != end;) {
      const std::uint32_t polygon = entry->polygon;
      bool inside = false;
      bool on_boundary = false;
      for (; entry != end && entry->polygon == polygon; ++entry) {
        CrossingTest test = entry->edge == kNoVertex
                                ? CrossingTest::kCrosses
                                : rough_crossing_test(corner, rough, edges.rough + entry->edge);
        if (test == CrossingTest::kUnsure && !on_boundary)
          test = test_exactly(entry->edge, corner, point, wanted);
        inside ^= test == CrossingTest::kCrosses;
        on_boundary |= test == CrossingTest::kUnsure;
      }
      if (!inside && !on_boundary) continue;
      const std::uint32_t zone = edges.owners[polygon].zone;
      if (wanted == Holders::kPerturbedPolygons || zone != last_zone) found(polygon, on_boundary);
      last_zone = zone;
    }
  }

 private:
  // Keeps the loading of the edge's ends out of the loop above, which seldom needs them.
  GEOARC_OUTLINE CrossingTest test_exactly(VertexIndex edge, const Vec3<double>& corner,
                                           const Position<double>& point, Holders wanted) const {
    return exact_crossing_test(corner, point, edges.ends(edge), wanted);
  }
};

// A lane group of points, each with its cell. One that is out of range gets some cell.
struct PointsInCells {
  Lanes lon, lat;
  Vec3<Lanes> rough;
  std::uint32_t cells[kLanes];
  AngleUnit unit;

  GEOARC_INLINE PointsInCells(const CubeGrid& grid, const LonLat* points, AngleUnit points_unit,
                              const LaneGroup& group)
      : unit(points_unit) {
    gather_pairs([&](int i) { return &points[group.item(i)].lon; }, lon, lat);
    rough = rough_vector(lon, lat, unit);
    grid.find_cells(face_point(rough), cells);
  }

  template <class Found>
  GEOARC_INLINE void find_holders(const ZoneGridView& zones, int i, Holders wanted,
                                  const Found& found) const {
    zones.find_holders(position(lane(lon, i), lane(lat, i), unit), lane(rough, i), cells[i], wanted, found);
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
