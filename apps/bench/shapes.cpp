// Synthetic inputs that are hard for a spatial index, the same in every run.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "layers.h"
#include "noise.h"

namespace geoarc::bench {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
constexpr double kDegreesPerMetre = 1 / (kEarthRadiusM * kRadiansPerDegree);

// Where a point goes when the sphere is turned to carry 0 0 north to `origin`'s latitude, then east.
LonLat moved(LonLat point, LonLat origin) {
  const double lon = point.lon * kRadiansPerDegree;
  const double lat = point.lat * kRadiansPerDegree;
  const double tilt = origin.lat * kRadiansPerDegree;
  const double outward = std::cos(lat) * std::cos(lon);
  const double x = outward * std::cos(tilt) - std::sin(lat) * std::sin(tilt);
  const double y = std::cos(lat) * std::sin(lon);
  const double z = outward * std::sin(tilt) + std::sin(lat) * std::cos(tilt);
  return {std::remainder(origin.lon + std::atan2(y, x) / kRadiansPerDegree, 360),
          std::atan2(z, std::hypot(x, y)) / kRadiansPerDegree};
}

// Lines that wander in a square, and turn about at its edge.
BenchLayer wanderers(int lines, int arcs, LonLat centre, double width_m, double step_m) {
  Noise noise(1);
  BenchLayer layer;
  for (int line = 0; line < lines; ++line) {
    double east_m = noise(width_m / 2);
    double north_m = noise(width_m / 2);
    double heading_rad = noise(std::numbers::pi);
    for (int vertex = 0; vertex <= arcs; ++vertex) {
      layer.vertices.push_back(moved({east_m * kDegreesPerMetre, north_m * kDegreesPerMetre}, centre));
      const bool outside = std::abs(east_m) > width_m / 2 || std::abs(north_m) > width_m / 2;
      heading_rad = noise(0.2) + (outside ? std::atan2(-east_m, -north_m) : heading_rad);
      east_m += step_m * std::sin(heading_rad);
      north_m += step_m * std::cos(heading_rad);
    }
    layer.end_line();
  }
  return layer;
}

// Arcs of 6,700 km side by side in a band of 10 degrees, aslant to every axis. They are meridians of a
// turned sphere, so they never meet unless `jitter`, in spacings, moves their ends past each other's.
BenchLayer bundle(int arcs, double shift, double jitter, std::uint64_t seed) {
  constexpr LonLat kTurn{-70, 40};
  const double spacing_deg = 10.0 / arcs;
  Noise noise(seed);
  BenchLayer layer;
  for (int arc = 0; arc < arcs; ++arc) {
    for (const double lat : {-30.0, 30.0}) {
      layer.vertices.push_back(moved({60 + spacing_deg * (arc + shift + noise(jitter)), lat}, kTurn));
    }
    layer.end_line();
  }
  return layer;
}

// Arcs of some 15 km all over the globe, in no order.
BenchLayer scattered_arcs(int arcs) {
  Noise noise(2);
  BenchLayer layer;
  for (int arc = 0; arc < arcs; ++arc) {
    const LonLat start{noise(180), std::asin(noise(1)) / kRadiansPerDegree};
    layer.vertices.insert(layer.vertices.end(), {start, moved({noise(0.2), noise(0.2)}, start)});
    layer.end_line();
  }
  return layer;
}

// One line that winds from pole to pole, in turns 0.32 degree apart. It crosses them if it sways enough.
BenchLayer long_spiral(int arcs, double sway_deg) {
  BenchLayer layer;
  for (int vertex = 0; vertex <= arcs; ++vertex) {
    const double along = static_cast<double>(vertex) / arcs;
    layer.vertices.push_back(
        {std::remainder(360 * 500 * along, 360), 160 * along - 80 + sway_deg * std::sin(vertex / 41.0)});
  }
  layer.end_line();
  return layer;
}

// A grid of rings with ragged sides, each shared vertex for vertex with a neighbour.
BenchLayer mosaic(int cells, int arcs_per_side) {
  constexpr int kSides[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  const double step_deg = 0.3 / arcs_per_side;
  const auto vertex = [&](int x, int y) {
    return LonLat{step_deg * (x + 0.3 * std::sin(1.7 * x + 2.9 * y)),
                  20 + step_deg * (y + 0.3 * std::sin(2.3 * x + 1.3 * y))};
  };
  BenchLayer layer;
  for (int cell = 0; cell < cells * cells; ++cell) {
    int x = cell % cells * arcs_per_side;
    int y = cell / cells * arcs_per_side;
    layer.vertices.push_back(vertex(x, y));
    for (const auto& [east, north] : kSides) {
      for (int arc = 0; arc < arcs_per_side; ++arc) layer.vertices.push_back(vertex(x += east, y += north));
    }
    layer.end_line();
  }
  return layer;
}

// Copies of one winding line, of which every `reversed_every`th runs backwards. With `own_ends`, each starts
// and ends at a place of its own.
BenchLayer copies(int count, int reversed_every, bool own_ends = false) {
  constexpr int kArcs = 10'000;
  BenchLayer layer;
  for (int copy = 1; copy <= count; ++copy) {
    for (int nth = 0; nth <= kArcs; ++nth) {
      const int vertex = copy % reversed_every == 0 ? kArcs - nth : nth;
      const double aside = own_ends && vertex % kArcs == 0 ? 1e-4 * copy : 0;
      layer.vertices.push_back({1e-3 * vertex, 40 + 0.01 * std::sin(vertex / 7.0) + aside});
    }
    layer.end_line();
  }
  return layer;
}

// Routes of two legs, with a stop at the same airport.
BenchLayer hub(int routes) {
  constexpr LonLat kAirport{8.57, 50.03};
  Noise noise(3);
  BenchLayer layer;
  for (int route = 0; route < routes; ++route) {
    layer.vertices.insert(layer.vertices.end(), {moved({noise(40), noise(40)}, kAirport), kAirport,
                                                 moved({noise(40), noise(40)}, kAirport)});
    layer.end_line();
  }
  return layer;
}

// Five berths, at each of which a vessel lies still for a tenth of the fixes. Ferries pass exactly through
// them, and moored boats jitter among five positions, for `jitters` fixes each.
BenchLayer berths(int fixes, int jitters) {
  Noise noise(4);
  BenchLayer layer;
  const auto near = [&](LonLat at) { return LonLat{at.lon + noise(1e-4), at.lat + noise(1e-4)}; };
  for (int berth = 0; berth < 5; ++berth) {
    const LonLat at{4.1 + 0.01 * berth, 51.95};
    layer.vertices.push_back(near(at));
    layer.vertices.insert(layer.vertices.end(), fixes / 10, at);
    layer.vertices.push_back(near(at));
    layer.end_line();
    for (int ferry = 0; ferry < fixes / 2000; ++ferry) {
      layer.vertices.insert(layer.vertices.end(), {near(at), at, near(at)});
      layer.end_line();
    }
  }
  for (int boat = 0; boat < fixes / 2 / jitters; ++boat) {
    const auto [row, column] = std::div(boat, 100);
    const LonLat at{4.1 + 3e-4 * column, 51.96 + 3e-4 * row};
    const LonLat spots[] = {near(at), near(at), near(at), near(at), near(at)};
    for (int fix = 0; fix < jitters; ++fix)
      layer.vertices.push_back(spots[static_cast<int>(2.5 + noise(2.5))]);
    layer.end_line();
  }
  return layer;
}

// The name ends in the size.
std::optional<BenchLayer> make_skewed_shape(const std::string& name) {
  const std::string kind = name.substr(0, name.rfind('-'));
  const auto size = [&] { return std::stoi(name.substr(kind.size() + 1)); };
  if (kind == "copies") return copies(size(), size() + 1);
  if (kind == "two-way-copies") return copies(size(), 2);
  if (kind == "shared-lane") return copies(size(), 2, true);
  if (kind == "airport") return hub(size());
  if (kind == "coil") return long_spiral(size(), 1e-3);
  if (kind == "berths") return berths(size(), 20);
  if (kind == "moorings") return berths(size(), size() / 10);
  return std::nullopt;
}

// Evenly over those parts of the globe where is_wanted(point) holds.
BenchLayer strewn_points(std::size_t count, bool (*is_wanted)(LonLat), std::uint64_t seed = 0) {
  Noise noise(count + seed);
  BenchLayer layer;
  while (layer.vertices.size() < count) {
    const LonLat point{noise(180), std::asin(noise(1)) / kRadiansPerDegree};
    if (is_wanted(point)) layer.vertices.push_back(point);
  }
  layer.end_line();
  return layer;
}

// Points in no order, up to `reach` from the centre, as one part.
BenchLayer points_in_box(std::size_t points, LonLat centre, LonLat reach) {
  Noise noise(3);
  BenchLayer layer;
  layer.vertices.resize(points);
  for (LonLat& point : layer.vertices) point = {centre.lon + noise(reach.lon), centre.lat + noise(reach.lat)};
  layer.end_line();
  return layer;
}

bool is_anywhere(LonLat /*point*/) { return true; }

// Mostly over 1,000 km from land: in the South and North Pacific, the Indian Ocean and the North Atlantic.
bool is_far_at_sea(LonLat point) {
  constexpr LonLat kCorners[][2] = {
      {{-160, -62}, {-90, -38}}, {{-170, 33}, {-138, 45}}, {{87, -45}, {103, -22}}, {{-52, 18}, {-36, 34}}};
  return std::ranges::any_of(kCorners, [&](const auto& box) {
    return point.lon > box[0].lon && point.lat > box[0].lat && point.lon < box[1].lon &&
           point.lat < box[1].lat;
  });
}

// Half orbits of a near-polar satellite, a vertex a second, each further west than the last.
BenchLayer orbits(std::size_t arcs) {
  constexpr std::size_t kArcsEach = 3000;
  constexpr double kTiltRad = 98.5 * kRadiansPerDegree;
  std::vector<LonLat> first;
  for (std::size_t second = 0; second <= kArcsEach; ++second) {
    const double along_rad = std::numbers::pi * (static_cast<double>(second) / kArcsEach - 0.5);
    first.push_back(
        {std::atan2(std::cos(kTiltRad) * std::sin(along_rad), std::cos(along_rad)) / kRadiansPerDegree -
             static_cast<double>(second) / 240,
         std::asin(std::sin(kTiltRad) * std::sin(along_rad)) / kRadiansPerDegree});
  }
  BenchLayer layer;
  layer.vertices.reserve(arcs + arcs / kArcsEach + first.size());
  for (std::size_t done = 0; done < arcs; done += kArcsEach) {
    const double shift_deg = std::remainder(-0.00833385 * static_cast<double>(done), 360);
    for (const LonLat& vertex : first) layer.vertices.push_back({vertex.lon + shift_deg, vertex.lat});
    layer.end_line();
  }
  return layer;
}

}  // namespace

BenchLayer points_near(const BenchLayer& lines) {
  constexpr double kOffsetDeg = 3500 * kDegreesPerMetre;
  Noise noise(1);
  BenchLayer layer;
  for (int i = 0; i < 1'000'000; ++i) {
    const auto vertex =
        static_cast<std::size_t>((noise(0.5) + 0.5) * static_cast<double>(lines.vertices.size()));
    layer.vertices.push_back(moved({noise(kOffsetDeg), noise(kOffsetDeg)}, lines.vertices.at(vertex)));
  }
  layer.end_line();
  return layer;
}

std::optional<BenchLayer> make_shape(const std::string& name) {
  if (name == "1-globe-point") return strewn_points(1, is_anywhere);
  if (name == "1k-globe-points") return strewn_points(1000, is_anywhere);
  if (name == "globe-points") return strewn_points(1'000'000, is_anywhere);
  if (name == "other-globe-points") return strewn_points(1'000'000, is_anywhere, 1);
  if (name == "sea-points") return strewn_points(1'000'000, is_far_at_sea);
  if (name.starts_with("points-"))
    return strewn_points(std::stoul(name.substr(name.find('-') + 1)), is_anywhere);
  if (name.starts_with("orbits-")) return orbits(std::stoul(name.substr(name.find('-') + 1)));
  if (name == "harbour") return wanderers(1000, 1000, {4.1, 51.95}, 4000, 2);
  if (name == "jitter") return points_in_box(300'000, {4.1, 51.95}, {4e-7, 2.5e-7});
  if (name == "even-points") return strewn_points(10'000'000, is_anywhere);
  if (name == "polar") return wanderers(2000, 1000, {0, 90}, 400e3, 100);
  if (name == "ten-arcs") return wanderers(2, 5, {23.5, 37.8}, 20e3, 10e3);
  if (name == "parallel") return bundle(100'000, 0, 0, 1);
  if (name == "weft") return bundle(50'000, 0, 0.3, 1);
  if (name == "warp") return bundle(50'000, 0.5, 0.3, 2);
  if (name == "scattered") return scattered_arcs(1'000'000);
  if (name == "spiral") return long_spiral(5'000'000, 0.4);
  if (name == "mosaic") return mosaic(100, 50);
  constexpr std::pair<const char*, std::size_t> kSizes[] = {
      {"5k", 5'000}, {"100k", 100'000}, {"1M", 1'000'000}, {"24M", 24'000'000}, {"200M", 200'000'000}};
  for (const auto& [size, points] : kSizes) {
    if (name == std::string("uniform-") + size) return points_in_box(points, {0, 0}, {180, 90});
    if (name == std::string("one-cell-") + size)
      return points_in_box(points, {4.105, 51.955}, {0.004, 0.004});
  }
  return make_skewed_shape(name);
}

}  // namespace geoarc::bench
