#include "engine/src/table/geometry/edges.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "engine/src/table/geometry/long_way.h"
#include "engine/src/table/geometry/parallels.h"

namespace geoarc::io {
namespace {

constexpr double kMaxAddedVertices = 200e6;
// An edge is probed at three places, and may stray a little further between them.
constexpr double kProbeMargin = 0.9;

// Ends the halving where a projection is discontinuous.
constexpr int kMaxHalvings = 32;

struct Vector {
  double x, y, z;
};

Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
double norm(Vector a) { return std::sqrt(dot(a, a)); }
Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Vector to_vector(LonLat point) {
  const double lon = point.lon * kRadiansPerDegree;
  const double lat = point.lat * kRadiansPerDegree;
  return {std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat)};
}

double chord_angle_rad(Vector a, Vector b) { return 2 * std::asin(std::min(norm(a - b) / 2, 1.0)); }

LonLat middle(LonLat a, LonLat b) { return {(a.lon + b.lon) / 2, (a.lat + b.lat) / 2}; }

// A place on an edge.
struct Station {
  LonLat source;
  LonLat mapped;
  double fraction;
};

// A part of an edge that is straight in the source CRS.
struct EdgeSpan {
  std::size_t edge;
  Station from, to;
};

// Halves spans until their arcs are within the error. An edge gets the same vertices in either direction, so
// that neighbours keep their shared border. All are halved together, so that PROJ is asked for many points at
// a time.
class EdgeFollower {
 public:
  EdgeFollower(const Projection& project, double error_rad)
      : project_(project), error_rad_(error_rad * kProbeMargin) {}

  // Halving an edge quarters how far it strays.
  double estimate_pieces(std::span<const EdgeSpan> edges) const {
    double pieces = 0;
    probe(edges, [&](const EdgeSpan&, const Station&, double stray_rad) {
      pieces += std::sqrt(stray_rad / error_rad_);
    });
    return pieces;
  }

  // Appends the vertices in order. `check` is called before each halving.
  void follow(std::vector<EdgeSpan> spans, BigVector<AddedVertex>& added,
              const std::function<void()>& check) const {
    const auto first = static_cast<std::ptrdiff_t>(added.size());
    for (int halvings = 0; !spans.empty() && halvings < kMaxHalvings; ++halvings) {
      check();
      probe(std::exchange(spans, {}), [&](const EdgeSpan& whole, const Station& half, double) {
        added.push_back({whole.edge, half.fraction, half.mapped});
        spans.insert(spans.end(), {{whole.edge, whole.from, half}, {whole.edge, half, whole.to}});
      });
    }
    std::sort(added.begin() + first, added.end(), [](const AddedVertex& a, const AddedVertex& b) {
      return std::tie(a.edge, a.fraction) < std::tie(b.edge, b.fraction);
    });
  }

 private:
  // Without a projection, an edge's direction turns by at most twice its step in longitude.
  bool is_plainly_close(const EdgeSpan& span) const {
    const double lon_step = std::abs(span.to.source.lon - span.from.source.lon) * kRadiansPerDegree;
    const double length = lon_step + std::abs(span.to.source.lat - span.from.source.lat) * kRadiansPerDegree;
    return project_.is_identity() && length < 1 && length * lon_step / 2 < error_rad_;
  }

  // Calls halve(span, its middle, how far it strays) for those that must be halved.
  template <class Halve>
  void probe(std::span<const EdgeSpan> spans, const Halve& halve) const {
    std::vector<LonLat> probes;
    for (const EdgeSpan& span : spans) {
      const LonLat half = middle(span.from.source, span.to.source);
      probes.insert(probes.end(), {half, middle(span.from.source, half), middle(half, span.to.source)});
    }
    project_(probes);
    for (std::size_t index = 0; index < spans.size(); ++index) {
      if (is_plainly_close(spans[index])) continue;
      const auto& [edge, from, to] = spans[index];
      std::array<double, 3> strays{};
      for (std::size_t which = 0; which < 3; ++which)
        strays.at(which) = distance_to_arc_rad(probes[3 * index + which], from.mapped, to.mapped);
      if (std::isnan(strays[0] + strays[1] + strays[2]))
        continue;  // Off the map, where there is no edge to follow.
      const double stray_rad = std::ranges::max(strays);
      const bool may_be_half_a_circle = dot(to_vector(from.mapped), to_vector(to.mapped)) < -0.5;
      if (stray_rad > error_rad_ || may_be_half_a_circle)
        halve(spans[index],
              Station{middle(from.source, to.source), probes[3 * index], (from.fraction + to.fraction) / 2},
              stray_rad);
    }
  }

  const Projection& project_;
  double error_rad_;
};

// Calls visit(part, edge) for the parts whose role `is_wanted`.
template <class IsWanted, class Visit>
void for_each_edge(const Layer& layer, const IsWanted& is_wanted, const Visit& visit) {
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    if (!is_wanted(layer.part_roles[part])) continue;
    for (std::size_t vertex = first_vertex(layer, part); vertex + 1 < first_vertex(layer, part + 1); ++vertex)
      visit(part, vertex);
  }
}

// In projected units. A shorter edge would have to curve like a circle of 1/80 of the body's radius to stray
// by the error.
double longest_safe_edge(double error_m, double radius_m, double metres_per_unit) {
  return metres_per_unit > 0 ? std::sqrt(error_m * radius_m / 10) / metres_per_unit : 0;
}

bool is_shorter(const LonLat& from, const LonLat& to, double length) {
  return std::abs(to.lon - from.lon) + std::abs(to.lat - from.lat) < length;
}

void check_added_count(const ReadJob& job, double count) {
  if (count <= kMaxAddedVertices) return;
  job.fail(fmt::format(
      "following its edges to within {} m would add over {:.0f} vertices, which is the limit. Raise "
      "--edge-error.",
      job.options.edge_error_m, kMaxAddedVertices));
}

}  // namespace

double distance_to_arc_rad(LonLat point, LonLat from, LonLat to) {
  if (std::tie(to.lon, to.lat) < std::tie(from.lon, from.lat))
    std::swap(from, to);  // The same bits either way.
  const Vector p = to_vector(point);
  const Vector a = to_vector(from);
  const Vector b = to_vector(to);
  const Vector normal = cross(a, b - a);
  const bool is_abreast = dot(cross(a, p - a), normal) > 0 && dot(cross(p, b - p), normal) > 0;
  if (is_abreast) return std::asin(std::min(std::abs(dot(p - a, normal)) / norm(normal), 1.0));
  return std::isnan(normal.x) ? normal.x : std::min(chord_angle_rad(p, a), chord_angle_rad(p, b));
}

void follow_ring_edges(const ReadJob& job, double half_turn, double radius_m, Layer& layer) {
  const double error_rad = job.options.edge_error_m / radius_m;
  const double to_degrees = 180 / half_turn;
  const Projection identity;
  const EdgeFollower follower(identity, error_rad);
  BigVector<AddedVertex> added;
  const auto follow_on_map = [&](std::size_t edge) {
    const auto station = [&](std::size_t end) {
      const LonLat at{layer.vertices[edge + end].lon * to_degrees,
                      layer.vertices[edge + end].lat * to_degrees};
      return Station{at, at, static_cast<double>(end)};
    };
    const std::size_t first = added.size();
    follower.follow({{edge, station(0), station(1)}}, added,
                    [&] { check_added_count(job, static_cast<double>(added.size())); });
    for (AddedVertex& on : std::span(added).subspan(first))
      on.at = {on.at.lon / to_degrees, on.at.lat / to_degrees};
  };

  BigVector<std::pair<std::size_t, double>> edges;  // With the step in longitude.
  double estimate = 0;
  for_each_edge(layer, is_ring, [&](std::size_t ring, std::size_t edge) {
    const LonLat& from = layer.vertices[edge];
    const LonLat& to = layer.vertices[edge + 1];
    const double step = to.lon - from.lon;
    const bool as_on_map =
        std::abs(step) > half_turn / 2 &&
        goes_as_on_map(part_vertices(layer, ring), edge - first_vertex(layer, ring), half_turn);
    if (!as_on_map && !is_level(from, to, half_turn)) return;
    edges.emplace_back(edge, as_on_map ? step : std::remainder(step, 2 * half_turn));
    estimate += count_on_parallel(from.lat, edges.back().second, half_turn, error_rad);
  });
  check_added_count(job, estimate);
  for (const auto& [edge, step] : edges) {
    if (is_level(layer.vertices[edge], layer.vertices[edge + 1], half_turn)) {
      follow_parallel(layer, edge, step, half_turn, error_rad, added);
    } else {
      follow_on_map(edge);
    }
  }
  add_vertices(added, layer);
}

void split_meridians(double half_turn, Layer& layer) {
  BigVector<AddedVertex> added;
  for_each_edge(
      layer, [](PartRole) { return true; },
      [&](std::size_t, std::size_t edge) {
        constexpr double kNoise = 1e-11;  // Takes in all that the engine refuses as antipodal.
        const LonLat& from = layer.vertices[edge];
        const LonLat& to = layer.vertices[edge + 1];
        if (std::abs(to.lat - from.lat) >= half_turn * (1 - kNoise) &&
            std::abs(std::remainder(to.lon - from.lon, 2 * half_turn)) <= half_turn * kNoise)
          added.push_back({edge, 0.5, {from.lon, 0}});
      });
  add_vertices(added, layer);
}

void follow_straight_edges(const ReadJob& job, const Projection& project, Straight parts,
                           double metres_per_unit, double radius_m, Column<LonLat> mapped, Layer& layer) {
  const EdgeFollower follower(project, job.options.edge_error_m / radius_m);
  const double safe_length = longest_safe_edge(job.options.edge_error_m, radius_m, metres_per_unit);
  // A track was drawn on no map, so its steps go the short way.
  const bool takes_short_way = layer.has_tracks && job.options.wanted != Wanted::kPolygons;
  const auto wraps = [&](std::size_t edge) {
    return takes_short_way && std::abs(layer.vertices[edge + 1].lon - layer.vertices[edge].lon) > 180;
  };
  // Calls visit(edges) for the long ones, a few at a time, since each may be halved many times over.
  const auto for_long_edges = [&](const auto& visit) {
    constexpr std::size_t kEdgesAtATime = 512;
    std::vector<EdgeSpan> edges;
    const auto is_straight = [&](PartRole role) { return parts == Straight::kAll || is_ring(role); };
    for_each_edge(layer, is_straight, [&](std::size_t, std::size_t edge) {
      const LonLat from = layer.vertices[edge];
      LonLat to = layer.vertices[edge + 1];
      if (is_shorter(from, to, safe_length)) return;
      if (wraps(edge)) to.lon -= 360 * std::round((to.lon - from.lon) / 360);
      edges.push_back({edge, {from, mapped[edge], 0}, {to, mapped[edge + 1], 1}});
      if (edges.size() < kEdgesAtATime) return;
      visit(std::exchange(edges, {}));
      job.advance(0);
    });
    visit(std::move(edges));
  };

  BigVector<AddedVertex> added;
  if (parts != Straight::kNone) {
    double estimate = 0;
    for_long_edges([&](const std::vector<EdgeSpan>& edges) { estimate += follower.estimate_pieces(edges); });
    check_added_count(job, estimate);
    for_long_edges([&](std::vector<EdgeSpan> edges) {
      follower.follow(std::move(edges), added,
                      [&] { check_added_count(job, static_cast<double>(added.size())); });
    });
  }
  for (AddedVertex& on : added) on.at.lon = wraps(on.edge) ? std::remainder(on.at.lon, 360) : on.at.lon;
  layer.vertices = std::move(mapped);
  add_vertices(added, layer);
}

Stray measure_stray(const Layer& layer, const Crs& crs, const Projection& project, double edge_error_m) {
  const double safe_length = longest_safe_edge(edge_error_m, crs.radius_m, crs.metres_per_unit);
  BigVector<std::size_t> edges;
  BigVector<LonLat> points;
  for_each_edge(layer, std::not_fn(is_ring), [&](std::size_t, std::size_t edge) {
    const LonLat from = layer.vertices[edge];
    const LonLat to = layer.vertices[edge + 1];
    if (is_shorter(from, to, safe_length)) return;
    edges.push_back(edge);
    points.insert(points.end(), {middle(from, to), from, to});
  });
  project(points);
  Stray worst;
  for (std::size_t index = 0; index < edges.size(); ++index) {
    const LonLat* const mapped = &points[3 * index];
    const double stray_rad = distance_to_arc_rad(mapped[0], mapped[1], mapped[2]);
    const bool leaves_map = stray_rad > chord_angle_rad(to_vector(mapped[1]), to_vector(mapped[2])) / 2;
    worst += {crs.radius_m * stray_rad, edges[index], leaves_map};
  }
  return worst;
}

}  // namespace geoarc::io
