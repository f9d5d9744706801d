#include "read/edges.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "read/buffer.h"

namespace geoarc::io {
namespace {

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

class EdgeFollower {
 public:
  EdgeFollower(const Projection& project, double error_rad)
      : project_(project), error_rad_(error_rad * kProbeMargin) {}

  // Halving an edge quarters how far it strays.
  double estimate_pieces(const Station& from, const Station& to) const {
    const double stray = probe(from, to).stray_rad;
    return stray > error_rad_ ? std::sqrt(stray / error_rad_) : 0;
  }

  // Calls `add` for each station between the two. An edge gives the same ones in either direction, so that
  // neighbours keep their shared border.
  template <class Add>
  void follow(const Station& from, const Station& to, const Add& add, int halvings = 0) const {
    const Probe found = probe(from, to);
    const bool must_halve = found.stray_rad > error_rad_ || found.is_long;
    if (!must_halve || halvings == kMaxHalvings) return;
    follow(from, found.middle, add, halvings + 1);
    add(found.middle);
    follow(found.middle, to, add, halvings + 1);
  }

 private:
  struct Probe {
    double stray_rad = 0;
    bool is_long = false;  // Over a third of a circle, and so perhaps half of one.
    Station middle{};
  };

  Probe probe(const Station& from, const Station& to) const {
    if (project_.is_identity()) {  // Then the direction turns by at most twice the step in longitude.
      const double lon_step = std::abs(to.source.lon - from.source.lon) * kRadiansPerDegree;
      const double length = lon_step + std::abs(to.source.lat - from.source.lat) * kRadiansPerDegree;
      if (length < 1 && length * lon_step / 2 < error_rad_) return {};
    }
    const LonLat half = middle(from.source, to.source);
    std::array<LonLat, 3> probes = {half, middle(from.source, half), middle(half, to.source)};
    project_(probes);
    Probe found{0,
                dot(to_vector(from.mapped), to_vector(to.mapped)) < -0.5,
                {half, probes[0], (from.fraction + to.fraction) / 2}};
    for (const LonLat point : probes) {
      const double stray = distance_to_arc_rad(point, from.mapped, to.mapped);
      if (std::isnan(stray)) return {};  // Off the map, where there is no edge to follow.
      found.stray_rad = std::max(found.stray_rad, stray);
    }
    return found;
  }

  const Projection& project_;
  double error_rad_;
};

template <class Visit>
void for_each_edge(const Layer& layer, const Visit& visit) {
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    for (std::size_t vertex = first_vertex(layer, part); vertex + 1 < first_vertex(layer, part + 1); ++vertex)
      visit(vertex);
  }
}

// A transformation wraps longitudes at 180. But a ring may hold more than a hemisphere only if it lies on the
// map in one piece, so a wide one is made continuous. Others keep their bits, as does one around a pole.
void unwrap_wide_ring(std::span<LonLat> ring) {
  const auto turns_between = [](double from, double to) { return std::round((from - to) / 360); };
  double turns = 0;
  double west = ring[0].lon;
  double east = west;
  for (std::size_t index = 1; index < ring.size(); ++index) {
    turns += turns_between(ring[index - 1].lon, ring[index].lon);
    west = std::min(west, ring[index].lon + 360 * turns);
    east = std::max(east, ring[index].lon + 360 * turns);
  }
  if (turns != 0 || east - west <= 180) return;
  if (east > 360) turns = -1;
  if (west < -360) turns = 1;
  if (east + 360 * turns > 360 || west + 360 * turns < -360) return;
  double previous = ring[0].lon;
  for (LonLat& vertex : ring) {
    turns += turns_between(std::exchange(previous, vertex.lon), vertex.lon);
    vertex.lon += 360 * turns;
  }
}

void unwrap_wide_rings(Layer& layer) {
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    if (!is_ring(layer.part_roles[part])) continue;
    unwrap_wide_ring({layer.vertices.data() + first_vertex(layer, part), part_vertices(layer, part).size()});
  }
}

void check_added_count(const FileJob& job, double count) {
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

void follow_edges(const FileJob& job, const Projection& project, double radius_m, Layer& layer) {
  const Column<LonLat> mapped = to_column<LonLat>(layer.vertices);
  project(mapped);
  const EdgeFollower follower(project, job.options.edge_error_m / radius_m);
  // A track was drawn on no map, so its steps go the short way.
  const bool takes_short_way = layer.has_tracks && job.options.wanted != Wanted::kPolygons;
  const auto wraps = [&](std::size_t vertex) {
    return takes_short_way && std::abs(layer.vertices[vertex + 1].lon - layer.vertices[vertex].lon) > 180;
  };
  const auto start = [&](std::size_t vertex) { return Station{layer.vertices[vertex], mapped[vertex], 0}; };
  const auto finish = [&](std::size_t vertex) {
    LonLat to = layer.vertices[vertex + 1];
    if (wraps(vertex)) to.lon -= 360 * std::round((to.lon - layer.vertices[vertex].lon) / 360);
    return Station{to, mapped[vertex + 1], 1};
  };
  double estimate = 0;
  for_each_edge(layer, [&](std::size_t vertex) {
    estimate += follower.estimate_pieces(start(vertex), finish(vertex));
  });
  check_added_count(job, estimate);

  Buffer<LonLat> vertices;
  Buffer<VertexIndex> stored;
  Buffer<std::int64_t> part_offsets;
  part_offsets.push_back(0);
  std::vector<std::pair<Column<double>*, Buffer<double>>> columns;
  for_each_vertex_column(layer,
                         [&](Column<double>& column) { columns.emplace_back(&column, Buffer<double>()); });
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    const std::size_t end = first_vertex(layer, part + 1);
    for (std::size_t vertex = first_vertex(layer, part); vertex < end; ++vertex) {
      const auto add = [&](const Station& added) {
        LonLat place = added.mapped;
        if (added.fraction > 0 && wraps(vertex)) place.lon = std::remainder(place.lon, 360);
        vertices.push_back(place);
        stored.push_back(static_cast<VertexIndex>(vertex - first_vertex(layer, part)));
        for (auto& [column, values] : columns) values.push_back(interpolate(*column, vertex, added.fraction));
      };
      add(start(vertex));
      if (vertex + 1 < end) follower.follow(start(vertex), finish(vertex), add);
      check_added_count(job, static_cast<double>(vertices.size() - vertex));
    }
    part_offsets.push_back(static_cast<std::int64_t>(vertices.size()));
    job.advance(0);
  }
  if (vertices.size() > mapped.size()) layer.stored_vertex = stored.release();
  layer.vertices = vertices.release();
  layer.part_offsets = part_offsets.release();
  for (auto& [column, values] : columns) *column = values.release();
  if (!project.is_identity()) unwrap_wide_rings(layer);
}

Stray measure_stray(const Layer& layer, const Crs& crs, const Projection& project, double edge_error_m) {
  // A shorter edge would have to curve like a circle of 1/80 of the body's radius to stray by the error.
  const double long_edge = std::sqrt(edge_error_m * crs.radius_m / 10) / crs.metres_per_unit;
  Stray worst;
  for_each_edge(layer, [&](std::size_t vertex) {
    const LonLat from = layer.vertices[vertex];
    const LonLat to = layer.vertices[vertex + 1];
    if (std::abs(to.lon - from.lon) + std::abs(to.lat - from.lat) < long_edge) return;
    std::array<LonLat, 3> points = {middle(from, to), from, to};
    project(points);
    const double distance_m = crs.radius_m * distance_to_arc_rad(points[0], points[1], points[2]);
    if (distance_m > worst.distance_m) worst = {distance_m, vertex};
  });
  return worst;
}

}  // namespace geoarc::io
