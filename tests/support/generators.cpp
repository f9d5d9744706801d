#include "support/generators.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace geoarc::test {
namespace {

constexpr double kPi = std::numbers::pi;
constexpr long double kRadiansPerDegree = std::numbers::pi_v<long double> / 180;

LonLat awkward_position(Random& random) {
  const LonLat anywhere = random.position();
  const double near_deg = std::copysign(random.log_uniform(1e-7, 1), anywhere.lon);
  switch (random.integer(0, 7)) {
    case 0: return {anywhere.lon, std::copysign(90 - std::abs(near_deg), anywhere.lat)};
    case 1: return {180 + near_deg, anywhere.lat};
    case 2: return {near_deg, near_deg * anywhere.lat / 90};
    default: return anywhere;
  }
}

std::vector<LonLat> arc_through(Random& random, LonLat point, long double azimuth_rad, double length_rad) {
  const double before_rad = length_rad * random.uniform(0, 1);
  std::vector<LonLat> arc{travel(point, azimuth_rad, -before_rad),
                          travel(point, azimuth_rad, length_rad - before_rad)};
  if (random.chance(0.5)) std::swap(arc[0], arc[1]);
  return arc;
}

double grazing_length_rad(Random& random) {
  if (random.chance(0.1)) return kPi - random.log_uniform(1e-5, 1);
  return random.log_uniform(1e-3 / kEarthRadiusM, 3);
}

bool antipodal(LonLat p, LonLat q) {
  return p.lat == -q.lat && (std::abs(p.lat) == 90 || std::abs(std::remainder(p.lon - q.lon, 360)) == 180);
}

// A step from `from`, mostly along its meridian, where arcs overlap.
LonLat lattice_vertex(Random& random, const Lattice& lattice, const LonLat* from) {
  LonLat vertex{lattice.south_west.lon + lattice.step.lon * random.integer(0, lattice.columns - 1),
                lattice.south_west.lat + lattice.step.lat * random.integer(0, lattice.rows - 1)};
  if (from != nullptr && lattice.rows > 1 && random.chance(0.4)) vertex.lon = from->lon;
  if (random.chance(0.15)) vertex.lon += vertex.lon > 0 ? -360 : 360;
  return vertex;
}

std::vector<LonLat> borrowed_stretch(Random& random, const TestLayer& layer) {
  if (layer.part_offsets.size() < 2) return {};
  const int part = random.integer(0, static_cast<int>(layer.part_offsets.size()) - 2);
  auto begin = layer.vertices.begin() + layer.part_offsets[part];
  auto end = layer.vertices.begin() + layer.part_offsets[part + 1];
  if (random.chance(0.5)) begin += random.integer(0, static_cast<int>(end - begin) / 2);
  if (random.chance(0.3)) end -= random.integer(0, static_cast<int>(end - begin) / 2);
  std::vector<LonLat> stretch(begin, end);
  if (random.chance(0.5)) std::ranges::reverse(stretch);
  return stretch;
}

std::vector<LonLat> lattice_part(Random& random, const Lattice& lattice, const TestLayer& follow) {
  std::vector<LonLat> part = random.chance(0.3) ? borrowed_stretch(random, follow) : std::vector<LonLat>();
  const auto append = [&](LonLat vertex) {
    if (part.empty() || !antipodal(part.back(), vertex)) part.push_back(vertex);
  };
  for (int more = random.integer(0, part.empty() ? 6 : 1); more > 0; --more) {
    append(lattice_vertex(random, lattice, part.empty() ? nullptr : &part.back()));
    if (random.chance(0.12)) append(part.back());
    if (part.size() > 1 && random.chance(0.1)) append(part[part.size() - 2]);
  }
  if (!part.empty() && random.chance(0.3)) append(part.front());
  if (!part.empty() && random.chance(0.1)) append(part.back());
  return part;
}

}  // namespace

double Random::uniform(double low, double high) {
  std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return low + (high - low) * (static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53);
}

double Random::log_uniform(double low, double high) {
  return std::exp(uniform(std::log(low), std::log(high)));
}

int Random::integer(int low, int high) { return low + static_cast<int>(uniform(0, high - low + 1)); }

LonLat Random::position() { return {uniform(-180, 180), std::asin(uniform(-1, 1)) * 180 / kPi}; }

LonLat travel(LonLat from, long double azimuth_rad, long double distance_rad) {
  const long double lat = from.lat * kRadiansPerDegree;
  const long double up = std::cos(distance_rad);
  const long double north = std::sin(distance_rad) * std::cos(azimuth_rad);
  const long double east = std::sin(distance_rad) * std::sin(azimuth_rad);
  const long double outward = up * std::cos(lat) - north * std::sin(lat);
  const long double height = up * std::sin(lat) + north * std::cos(lat);
  return {
      static_cast<double>(std::remainder(from.lon + std::atan2(east, outward) / kRadiansPerDegree, 360.0L)),
      static_cast<double>(std::atan2(height, std::hypot(east, outward)) / kRadiansPerDegree)};
}

std::pair<TestLayer, TestLayer> grazing_arcs(Random& random, int count) {
  std::pair<TestLayer, TestLayer> layers;
  for (int i = 0; i < count; ++i) {
    const LonLat point = awkward_position(random);
    const long double azimuth_rad = random.uniform(0, 2 * kPi);
    const double angle_rad = random.log_uniform(1e-11, 1);
    const double a_rad = grazing_length_rad(random);
    const double b_rad = random.chance(0.5) ? a_rad : grazing_length_rad(random);
    layers.first.add_feature(arc_through(random, point, azimuth_rad, a_rad));
    layers.second.add_feature(arc_through(random, point, azimuth_rad + angle_rad, b_rad));
  }
  return layers;
}

TestLayer lattice_lines(Random& random, const Lattice& lattice, int features, const TestLayer& follow) {
  TestLayer layer;
  const auto part = [&] { return lattice_part(random, lattice, follow.vertices.empty() ? layer : follow); };
  for (int feature = 0; feature < features; ++feature) {
    layer.add_feature(part());
    while (random.chance(0.2)) layer.add_part(part());
  }
  return layer;
}

void add_walks(Random& random, const Walks& walks, TestLayer& layer) {
  for (std::size_t line = 0; line < walks.lines; ++line) {
    double azimuth_rad = random.uniform(0, 2 * kPi);
    std::vector<LonLat> part{travel(walks.centre, azimuth_rad, walks.spread_rad * random.uniform(0, 1))};
    while (part.size() <= walks.arcs_each) {
      azimuth_rad += part.size() == 1 ? random.uniform(-kPi, kPi) : random.uniform(-1, 1);
      part.push_back(travel(part.back(), azimuth_rad, walks.step_rad * random.uniform(0.5, 1.5)));
    }
    layer.add_feature(part);
  }
}

TestLayer walks(std::uint64_t seed, std::size_t lines, std::size_t arcs_each, double step_rad) {
  Random random(seed);
  TestLayer layer;
  add_walks(random, {.lines = lines, .arcs_each = arcs_each, .step_rad = step_rad}, layer);
  return layer;
}

}  // namespace geoarc::test
