#include "engine/overlay/overlay_checks.h"

#include <gtest/gtest.h>

#include <cmath>

#include "oracle/vector.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

using oracle::Real;

double square_metres(const Real& area_sr) { return (area_sr * kEarthRadiusM * kEarthRadiusM).rounded(); }

std::vector<Real> areas_of(const Polygons& layer) {
  std::vector<Real> areas;
  for (std::size_t i = 0; i < layer.rings.feature_count(); ++i)
    areas.push_back(oracle::area_of(layer, static_cast<std::int64_t>(i)));
  return areas;
}

oracle::LonLatBox box_of(const LonLatGrid& grid, std::size_t cell) {
  const auto [west, east] =
      std::minmax(grid.lon_edges[cell % grid.columns()], grid.lon_edges[cell % grid.columns() + 1]);
  const auto [south, north] =
      std::minmax(grid.lat_edges[cell / grid.columns()], grid.lat_edges[cell / grid.columns() + 1]);
  return {west, east, south, north};
}

std::vector<Real> areas_of(const LonLatGrid& grid) {
  std::vector<Real> areas;
  for (std::size_t cell = 0; cell < grid.size(); ++cell)
    areas.push_back(oracle::shared_area(box_of(grid, cell), box_of(grid, cell)));
  return areas;
}

void check_one_way(Engine& engine, const AreaLayer& a, const AreaLayer& b, const ExpectedOverlay& want) {
  const Areas areas = std::holds_alternative<Operand>(a) ? area(engine, *std::get<Operand>(a).polygons())
                                                         : area(engine, std::get<LonLatGrid>(a));
  ASSERT_EQ(areas.size(), want.of_a.size());
  for (std::size_t i = 0; i < areas.size(); ++i)
    EXPECT_TRUE(area_matches(areas.area_m2[i], want.of_a[i]))
        << "feature " << i << ": " << areas.area_m2[i] << " for " << square_metres(want.of_a[i]);

  const Overlay got = overlay(engine, a, b);
  auto missing = want.shared;
  for (std::size_t row = 0; row < got.size(); ++row) {
    const std::pair<std::int64_t, std::int64_t> pair(got.a[row], got.b[row]);
    SCOPED_TRACE(testing::PrintToString(pair));
    EXPECT_TRUE(row == 0 || decltype(pair)(got.a[row - 1], got.b[row - 1]) < pair);
    const Real shared = missing[pair];
    missing.erase(pair);
    EXPECT_GT(shared.rounded(), 0) << "a row for a mere border";
    EXPECT_TRUE(area_matches(got.area_m2[row], shared))
        << got.area_m2[row] << " is off by " << got.area_m2[row] - square_metres(shared);
    for (const auto& [share, own] : {std::pair(got.a_share[row], want.of_a[pair.first]),
                                     std::pair(got.b_share[row], want.of_b[pair.second])})
      EXPECT_NEAR(share, (shared / own).rounded(), ulp(share) + 1e-12 / square_metres(own));
  }
  for (const auto& [pair, shared] : missing)
    EXPECT_LE(square_metres(shared), 1e-12) << "no row for " << testing::PrintToString(pair);
  Engine reference = reference_engine();
  expect_same_bits(got, overlay(reference, a, b));
}

}  // namespace

bool area_matches(double got_m2, const Real& want_sr) {
  const double want_m2 = square_metres(want_sr);
  return std::abs(got_m2 - want_m2) <= std::max(ulp(want_m2), 1e-12);
}

ExpectedOverlay ExpectedOverlay::exchanged() const {
  ExpectedOverlay other{{}, of_b, of_a};
  for (const auto& [pair, area] : shared) other.shared[{pair.second, pair.first}] = area;
  return other;
}

ExpectedOverlay expected_overlay(const Polygons& a, const Polygons& b) {
  ExpectedOverlay want{{}, areas_of(a), areas_of(b)};
  for (std::int64_t i = 0; i < std::ssize(want.of_a); ++i) {
    for (std::int64_t j = 0; j < std::ssize(want.of_b); ++j)
      want.shared[{i, j}] = oracle::shared_area(a, i, b, j);
  }
  return want;
}

ExpectedOverlay expected_overlay(const Polygons& a, const LonLatGrid& b) {
  ExpectedOverlay want{{}, areas_of(a), areas_of(b)};
  for (std::int64_t i = 0; i < std::ssize(want.of_a); ++i) {
    for (const auto& [cell, area] : oracle::areas_in_cells(a, i, b)) want.shared[{i, cell}] = area;
  }
  return want;
}

ExpectedOverlay expected_overlay(const LonLatGrid& a, const LonLatGrid& b) {
  ExpectedOverlay want{{}, areas_of(a), areas_of(b)};
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j)
      want.shared[{i, j}] = oracle::shared_area(box_of(a, i), box_of(b, j));
  }
  return want;
}

void check_overlay(Engine& engine, const AreaLayer& a, const AreaLayer& b, const ExpectedOverlay& want) {
  check_one_way(engine, a, b, want);
  SCOPED_TRACE("exchanged");
  check_one_way(engine, b, a, want.exchanged());
}

void expect_same_bits(const Overlay& got, const Overlay& want) {
  EXPECT_TRUE(same_bits(got.a, want.a) && same_bits(got.b, want.b))
      << got.size() << " rows for " << want.size();
  EXPECT_TRUE(same_bits(got.area_m2, want.area_m2));
  EXPECT_TRUE(same_bits(got.a_share, want.a_share) && same_bits(got.b_share, want.b_share));
}

OverlayPieces pieces_of(const Polygons& a, const Polygons& b, const Overlay& rows) {
  return overlay_pieces(PreparedPolygons(a), rows.a, PreparedPolygons(b),
                        std::vector<std::int64_t>(rows.b.begin(), rows.b.end()));
}

double worst_cover(const Overlay& rows, std::size_t count) {
  std::vector<Real> sums(count, -1);
  for (std::size_t row = 0; row < rows.size(); ++row)
    sums[rows.a[row]] = sums[rows.a[row]] + rows.a_share[row];
  double worst = 0;
  for (const Real& sum : sums) worst = std::max(worst, std::abs(sum.rounded()));
  return worst;
}

ZoneLayer lattice_polygons(Random& random, const Lattice& lattice, int count) {
  using Starts = ZoneLayer::Starts;
  const auto node = [&] {
    return LonLat{lattice.south_west.lon + lattice.step.lon * random.integer(0, lattice.columns - 1),
                  lattice.south_west.lat + lattice.step.lat * random.integer(0, lattice.rows - 1)};
  };
  const auto are_opposite = [](const LonLat& one, const LonLat& other) {
    return one.lat == -other.lat &&
           (std::abs(one.lat) == 90 || std::abs(std::remainder(one.lon - other.lon, 360)) == 180);
  };
  ZoneLayer layer;
  for (int feature = 0; feature < count; ++feature) {
    for (Starts what = Starts::kZone; what == Starts::kZone || random.chance(0.35);
         what = random.chance(0.5) ? Starts::kHole : Starts::kPolygon) {
      std::vector<LonLat> ring{node()};
      for (const std::size_t size = random.integer(3, 6); ring.size() < size;) {
        const LonLat next = node();
        if (!are_opposite(next, ring.back()) && !are_opposite(next, ring.front())) ring.push_back(next);
      }
      ring.push_back(ring.front());
      layer.add(what, ring);
    }
  }
  return layer;
}

ZoneLayer nearly_equal_polygons(Random& random, int count) {
  constexpr LonLat kAwkward[] = {{0, 0}, {180, 0}, {10, 90}, {0, -90}, {-66, -17}, {180, 71}};
  const LonLat centre = random.chance(0.5) ? kAwkward[random.integer(0, 5)] : random.position();
  const double size_rad = random.log_uniform(1e-10, 0.8);
  std::vector<LonLat> first;
  const bool is_tangled = random.chance(0.3);
  for (int i = 0, sides = random.integer(3, 7); i < sides; ++i)
    first.push_back(travel(centre,
                           is_tangled ? random.uniform(0, 6.3) : 6.28 * (i + random.uniform(0, 0.9)) / sides,
                           size_rad * random.uniform(0.3, 1)));
  ZoneLayer layer;
  for (int feature = 0; feature < count; ++feature) {
    std::vector<LonLat> ring;
    for (std::size_t i = 0; i < first.size(); ++i) {
      LonLat at = first[i];
      if (random.chance(0.3)) at.lon = std::nextafter(at.lon, random.uniform(-400, 400));
      if (random.chance(0.1)) at = travel(centre, random.uniform(0, 6.3), size_rad * random.uniform(0, 1));
      ring.push_back(at);
      const oracle::Vector beside =
          oracle::unit_vector(first[i]) +
          random.uniform(0.1, 3) * oracle::unit_vector(first[(i + 1) % first.size()]);
      if (random.chance(0.3)) ring.push_back(oracle::lon_lat(beside));
    }
    ring.push_back(ring.front());
    layer.add(feature % 3 == 2 ? ZoneLayer::Starts::kPolygon : ZoneLayer::Starts::kZone, ring);
  }
  return layer;
}

}  // namespace geoarc::test
