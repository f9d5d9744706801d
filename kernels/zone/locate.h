// Which polygons hold a point: those that hold its cell's gate, but for the edges crossed on the way from
// there.
#pragma once

#include "engine/src/clip_jobs.h"
#include "kernels/contact/meeting.h"
#include "kernels/zone/cube_grid.h"
#include "kernels/zone/nudge.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

enum class Verdict : std::uint8_t { kMisses, kCrosses, kUnsure };

// For rough vectors. It is sure only if no end of one arc is on the other.
GEOARC_INLINE Verdict rough_verdict(const Vec3<double>& from, const Vec3<double>& to,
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
  if (least < -tolerance && most > tolerance) return Verdict::kMisses;
  return least > tolerance || most < -tolerance ? Verdict::kCrosses : Verdict::kUnsure;
}

GEOARC_INLINE Vec3<Dd<double>> widen_vector(const Vec3<double>& point) {
  return {widen(point.x), widen(point.y), widen(point.z)};
}

struct Borders {
  LinesView rings;
  const Vec3<double>* rough;  // One for each vertex.
  const RingOwner* owners;

  GEOARC_INLINE Ends ends(VertexIndex edge) const {
    return {position(rings.vertices[edge], rings.unit), position(rings.vertices[edge + 1], rings.unit)};
  }

  GEOARC_OUTLINE bool is_crossed(VertexIndex edge, const Vec3<double>& gate,
                                 const Vec3<Dd<double>>& to) const {
    const Ends edge_ends = ends(edge);
    if (same_point(edge_ends.start, edge_ends.end)) return false;
    const Vec3<Dd<double>> from = widen_vector(gate);
    const Vec3<Dd<double>> normal = cross(from, to - from);
    return crosses_once_nudged({from, to, normal, norm(normal)}, exact_arc(edge_ends));
  }
};

// An edge that may touch a cell, or kNoVertex for a polygon that holds the cell's gate.
struct alignas(8) CellEntry {
  std::uint32_t polygon;
  VertexIndex edge;
};

// Beside a polygon, these say what holds a point.
inline constexpr std::uint32_t kNoPolygon = 0xffffffff;
inline constexpr std::uint32_t kAskEntries = 0xfffffffe;

enum class Holders : std::uint8_t {
  kZones,          // One polygon of each zone that holds the point, on its boundary too.
  kNudgedPolygons  // Every polygon that holds the point once it is nudged.
};

struct ZoneGridView {
  Borders borders;
  CubeGrid grid;
  const std::uint32_t* answers;  // For each cell, what holds all its points.
  const std::uint64_t* first_entries;
  const CellEntry* entries;  // By cell, then by polygon.

  // Calls found(polygon) in rising order.
  template <class Found>
  GEOARC_INLINE void find_holders(const Position<double>& point, const Vec3<double>& rough,
                                  std::uint32_t cell, Holders wanted, const Found& found) const {
    const Vec3<double> gate = grid.gate(cell);
    const CellEntry* const end = entries + first_entries[cell + 1];
    std::uint32_t last_zone = kNoPolygon;
    for (const CellEntry* entry = entries + first_entries[cell]; entry != end;) {
      const std::uint32_t polygon = entry->polygon;
      bool inside = false;
      bool on_boundary = false;
      for (; entry != end && entry->polygon == polygon; ++entry) {
        Verdict verdict = entry->edge == kNoVertex ? Verdict::kCrosses
                                                   : rough_verdict(gate, rough, borders.rough + entry->edge);
        if (verdict == Verdict::kUnsure && !on_boundary)
          verdict = exact_verdict(entry->edge, gate, point, wanted);
        inside ^= verdict == Verdict::kCrosses;
        on_boundary |= verdict == Verdict::kUnsure;
      }
      if (!inside && !on_boundary) continue;
      const std::uint32_t zone = borders.owners[polygon].zone;
      if (wanted == Holders::kNudgedPolygons || zone != last_zone) found(polygon);
      last_zone = zone;
    }
  }

 private:
  // Stays unsure for a point on the edge, where that counts.
  GEOARC_OUTLINE Verdict exact_verdict(VertexIndex edge, const Vec3<double>& gate,
                                       const Position<double>& point, Holders wanted) const {
    Site site = Site::kStart;
    if (wanted == Holders::kZones && find_site(point, borders.ends(edge), site)) return Verdict::kUnsure;
    return borders.is_crossed(edge, gate, exact_arc({point, point}).start) ? Verdict::kCrosses
                                                                           : Verdict::kMisses;
  }
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
