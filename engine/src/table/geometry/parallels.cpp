#include "engine/src/table/geometry/parallels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "engine/src/table/angles.h"
#include "engine/src/table/tasks.h"

namespace geoarc::io {
namespace {

// The greatest power of two, in the unit of the coordinates, over which an arc strays by at most the error.
// An arc over a step s strays from latitude p by s^2 sin(2 p) / 16, and by under 1% more up to the longest
// step.
double lattice_step(double lat, double half_turn, double error_rad) {
  constexpr double kMargin = 0.9;
  constexpr double kLongestRad = 0.15;  // It gives 8 degrees, which divides 360.
  const double radians = std::numbers::pi / half_turn;
  const double step_rad = std::sqrt(16 * kMargin * error_rad / std::abs(std::sin(2 * lat * radians)));
  return std::exp2(std::ilogb(std::min(step_rad, kLongestRad) / radians));
}

// An edge along the equator is an arc already, and one along a pole has no length.
bool is_curved(double lat, double half_turn) {
  return lat != 0 && std::abs(lat) < half_turn / 2 * (1 - 1e-8);
}

double half_turn_of(const Layer& layer) { return in_unit(180, AngleUnit::kDegrees, layer.unit); }

// Calls visit(ring, edge) for each arc that stands for a stretch of a parallel. After a projection, a long
// arc may also have ends of equal latitude, and is none.
template <class Visit>
void for_each_parallel_edge(const Layer& layer, const Visit& visit) {
  if (layer.parallel_error_m == 0) return;
  const double half_turn = half_turn_of(layer);
  const double error_rad = layer.parallel_error_m / layer.radius_m;
  const double shortest_step = lattice_step(half_turn / 4, half_turn, error_rad);
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    if (!is_ring(layer.part_roles[part])) continue;
    for (std::size_t edge = first_vertex(layer, part); edge + 1 < first_vertex(layer, part + 1); ++edge) {
      const LonLat& from = layer.vertices[edge];
      const LonLat& to = layer.vertices[edge + 1];
      if (from.lat != to.lat || !is_curved(from.lat, half_turn)) continue;
      const double span = std::abs(std::remainder(to.lon - from.lon, 2 * half_turn));
      if (span > 0 && (span <= shortest_step || span <= lattice_step(from.lat, half_turn, error_rad)))
        visit(part, edge);
    }
  }
}

bool is_south_west_of(const LonLat& a, const LonLat& b) {
  return std::tie(a.lat, a.lon) < std::tie(b.lat, b.lon);
}

// Appends those of the sorted vertices that lie inside the edge, in its direction.
void add_those_on_edge(const Layer& layer, std::size_t edge, std::span<const LonLat> sorted, bool may_jump,
                       BigVector<AddedVertex>& added) {
  const double turn = 2 * half_turn_of(layer);
  const LonLat from = layer.vertices[edge];
  const double start = std::remainder(from.lon, turn);
  const double end = std::remainder(layer.vertices[edge + 1].lon, turn);
  const double step = std::remainder(end - start, turn);
  const std::size_t first = added.size();
  const auto add_between = [&](double west, double east) {
    const auto last = std::ranges::lower_bound(sorted, LonLat{east, from.lat}, is_south_west_of);
    for (auto on = std::ranges::upper_bound(sorted, LonLat{west, from.lat}, is_south_west_of); on < last;
         ++on) {
      // A longitude is written near the edge's own, unless that would round it.
      const double turns = std::round((from.lon - on->lon) / turn) * turn;
      const bool is_exact = on->lon + turns - turns == on->lon;
      added.push_back({edge,
                       std::remainder(on->lon - start, turn) / step,
                       {is_exact || !may_jump ? on->lon + turns : on->lon, from.lat}});
    }
  };
  const auto [west, east] = step > 0 ? std::pair(start, end) : std::pair(end, start);
  if (west < east) {
    add_between(west, east);
  } else {
    add_between(west, turn / 2);
    add_between(-turn / 2, east);
  }
  if (step < 0) std::reverse(added.begin() + static_cast<std::ptrdiff_t>(first), added.end());
}

}  // namespace

// The latitudes of a layer's edges along parallels, behind a Bloom filter of those and of cells of longitude.
class ParallelEdges {
 public:
  explicit ParallelEdges(const Layer& layer) : cells_per_unit_(kCells / 2.0 / half_turn_of(layer)) {
    for_each_parallel_edge(
        layer, [&](std::size_t, std::size_t edge) { latitudes_.push_back(layer.vertices[edge].lat); });
    words_.resize(std::bit_ceil(latitudes_.size() / 2 + 64));
    latitudes_.erase(std::unique(latitudes_.begin(), latitudes_.end()), latitudes_.end());
    std::ranges::sort(latitudes_);
    for_each_parallel_edge(layer, [&](std::size_t, std::size_t edge) {
      const LonLat from = layer.vertices[edge];
      const double to =
          from.lon + std::remainder(layer.vertices[edge + 1].lon - from.lon, 2 * half_turn_of(layer));
      for (std::int64_t cell = cell_of(std::min(from.lon, to)); cell <= cell_of(std::max(from.lon, to));
           ++cell) {
        const std::uint64_t hash = hash_of(from.lat, cell);
        words_[hash >> 6U & (words_.size() - 1)] |= std::uint64_t{1} << (hash & 63U);
      }
    });
  }

  bool empty() const { return latitudes_.empty(); }

  bool may_hold(const LonLat& point) const {
    const std::uint64_t hash = hash_of(point.lat, cell_of(point.lon));
    return (words_[hash >> 6U & (words_.size() - 1)] >> (hash & 63U) & 1U) != 0 &&
           std::ranges::binary_search(latitudes_, point.lat);
  }

 private:
  static constexpr std::int64_t kCells = 512;

  // Longitudes are within two turns of 0, unless they are about to be refused.
  std::int64_t cell_of(double lon) const {
    return std::abs(lon) < 1e3 ? static_cast<std::int64_t>(lon * cells_per_unit_ + 4 * kCells) : 0;
  }

  static std::uint64_t hash_of(double lat, std::int64_t cell) {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const std::uint64_t bits = std::bit_cast<std::uint64_t>(lat) + static_cast<std::uint64_t>(cell % kCells);
    return (bits ^ bits >> 32U) * kGoldenRatio >> 24U;
  }

  double cells_per_unit_;
  BigVector<double> latitudes_;
  BigVector<std::uint64_t> words_;
};

double count_on_parallel(double lat, double step, double half_turn, double error_rad) {
  const bool is_followed = is_curved(lat, half_turn) || (lat == 0 && std::abs(step) > half_turn * (1 - 1e-8));
  return is_followed ? std::abs(step) / lattice_step(lat, half_turn, error_rad) : 0;
}

void follow_parallel(const Layer& layer, std::size_t edge, double step, double half_turn, double error_rad,
                     BigVector<AddedVertex>& added) {
  const LonLat from = layer.vertices[edge];
  double lat = from.lat;
  if (const double other = layer.vertices[edge + 1].lat; other != lat)
    lat = std::round((lat + other) * 0.5e9) / 1e9;
  if (count_on_parallel(lat, step, half_turn, error_rad) == 0) return;
  const double spacing = std::copysign(lattice_step(lat, half_turn, error_rad), step);
  const double end = layer.vertices[edge + 1].lon;
  const double turns = std::round((from.lon + step - end) / (2 * half_turn)) * 2 * half_turn;
  for (double lon = (std::floor(from.lon / spacing) + 1) * spacing; (end - (lon - turns)) * spacing > 0;
       lon += spacing)
    added.push_back({edge, (lon - from.lon) / step, {lon + 0.0, lat}});
}

void add_own_to_parallels(Layer& layer, int threads) {
  if (!layer.has_rings()) return;
  layer.parallel_edges = std::make_shared<const ParallelEdges>(layer);
  if (layer.parallel_edges->empty()) layer.parallel_edges = nullptr;
  add_to_parallels(vertices_near_parallels(layer, layer, threads), layer);
}

BigVector<LonLat> vertices_near_parallels(const Layer& layer, const Layer& other, int threads) {
  constexpr std::size_t kVerticesPerTask = std::size_t{1} << 18;
  if (!layer.parallel_edges || other.unit != layer.unit) return {};
  std::vector<BigVector<LonLat>> found(other.vertices.size() / kVerticesPerTask + 1);
  run_ranges(other.vertices.size(), kVerticesPerTask, threads, [&](std::size_t begin, std::size_t end) {
    std::ranges::copy_if(std::span(other.vertices).subspan(begin, end - begin),
                         std::back_inserter(found[begin / kVerticesPerTask]),
                         [&](const LonLat& vertex) { return layer.parallel_edges->may_hold(vertex); });
  });
  for (const BigVector<LonLat>& more : std::span(found).subspan(1))
    found[0].insert(found[0].end(), more.begin(), more.end());
  return std::move(found[0]);
}

void add_to_parallels(BigVector<LonLat> vertices, Layer& layer) {
  if (vertices.empty()) return;
  const double half_turn = half_turn_of(layer);
  for (LonLat& vertex : vertices) vertex.lon = std::remainder(vertex.lon, 2 * half_turn);
  std::ranges::sort(vertices, is_south_west_of);
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());

  BigVector<AddedVertex> added;
  std::size_t last_ring = SIZE_MAX;
  bool may_jump = false;
  for_each_parallel_edge(layer, [&](std::size_t ring, std::size_t edge) {
    if (std::exchange(last_ring, ring) != ring) {
      // A jump in longitude makes a ring enclose its smaller side, as a narrow one does anyway.
      const auto [west, east] = std::ranges::minmax(part_vertices(layer, ring), {}, &LonLat::lon);
      may_jump = east.lon - west.lon < half_turn;
    }
    add_those_on_edge(layer, edge, vertices, may_jump, added);
  });
  add_vertices(added, layer);
}

}  // namespace geoarc::io
