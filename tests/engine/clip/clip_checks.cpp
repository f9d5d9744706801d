#include "engine/clip/clip_checks.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>

#include "oracle/zones.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

constexpr double kNoiseRad = 1e-6 / kEarthRadiusM;

double to_m(const oracle::Real& angle_rad) { return (angle_rad * kEarthRadiusM).rounded(); }

oracle::Real part_start_rad(const TestLayer& lines, std::int64_t feature, std::int64_t part) {
  oracle::Real sum;
  for (std::int64_t before = lines.feature_offsets[feature]; before < part; ++before) {
    for (std::int64_t i = lines.part_offsets[before]; i + 1 < lines.part_offsets[before + 1]; ++i) {
      sum = sum + angle_rad(oracle::unit_vector(lines.vertices[i], lines.unit),
                            oracle::unit_vector(lines.vertices[i + 1], lines.unit));
    }
  }
  return sum;
}

EntryFrom origin_of(const oracle::Visit& visit, const oracle::Real& start_rad,
                    const std::vector<std::vector<oracle::Visit>>& by_zone) {
  const oracle::Real just_before = visit.from_rad - kNoiseRad;
  if (just_before < start_rad) return EntryFrom::kStart;
  for (const std::vector<oracle::Visit>& others : by_zone) {
    for (const oracle::Visit& other : others) {
      if (other.from_rad <= just_before && just_before < other.to_rad) return EntryFrom::kZone;
    }
  }
  return EntryFrom::kOutside;
}

// Every longitude is the same at a pole.
bool is_at(const VisitEnds& ends, std::size_t row, LonLat want) {
  return position_matches({std::abs(want.lat) == 90 ? want.lon : ends.lon[row], ends.lat[row]}, want);
}

void check_row(const Visits& got, std::size_t row, const ExpectedVisit& want, const TestLayer& lines) {
  SCOPED_TRACE("row " + std::to_string(row) + " of line " + lines.text(want.feature));
  EXPECT_EQ(Locator(lines.lines())(got.entry.vertex[row]).feature, want.feature);
  EXPECT_EQ(got.zone[row], want.zone);
  EXPECT_EQ(got.number[row], want.number);
  EXPECT_PRED2(length_matches, got.length_m[row], want.length_m);
  EXPECT_PRED2(length_matches, got.entry_dist_m[row], want.entry_dist_m);
  EXPECT_TRUE(is_at(got.entry, row, want.entry)) << "enters at " << to_text(want.entry);
  EXPECT_TRUE(is_at(got.exit, row, want.exit)) << "exits at " << to_text(want.exit);
  EXPECT_EQ(got.entry_from[row], want.entry_from);
}

}  // namespace

ClipCase::ClipCase(TestLayer of_lines, ZoneLayer of_zones)
    : lines(std::move(of_lines)), zones(std::move(of_zones)) {
  std::vector<oracle::Zone> exact;
  for (std::size_t zone = 0; zone < zones.rings.lines().feature_count(); ++zone) {
    exact.emplace_back(zones.polygons(), zone);
  }
  for (std::uint32_t vertex = 0; vertex < lines.vertices.size(); ++vertex) {
    const oracle::Vector p = oracle::unit_vector(lines.vertices[vertex], lines.unit);
    for (std::uint32_t zone = 0; zone < exact.size(); ++zone) {
      if (!exact[zone].holds(p)) continue;
      held_vertices.push_back(vertex);
      holders.push_back(zone);
    }
  }
  std::vector<oracle::Real> totals_rad(exact.size());
  for (std::int64_t feature = 0; feature + 1 < std::ssize(lines.feature_offsets); ++feature) {
    std::vector<std::vector<oracle::Visit>> by_zone(exact.size());
    for (std::size_t zone = 0; zone < exact.size(); ++zone) {
      by_zone[zone] = exact[zone].visits(lines.lines(), feature, kNoiseRad);
    }
    for (std::uint32_t zone = 0; zone < exact.size(); ++zone) {
      std::uint32_t number = 0;
      for (const oracle::Visit& visit : by_zone[zone]) {
        const oracle::Real length_rad = visit.to_rad - visit.from_rad;
        totals_rad[zone] = totals_rad[zone] + length_rad;
        visits.push_back({feature, visit.part, zone, number++, to_m(length_rad), to_m(visit.from_rad),
                          lon_lat(visit.entry), lon_lat(visit.exit),
                          origin_of(visit, part_start_rad(lines, feature, visit.part), by_zone)});
      }
    }
  }
  for (const oracle::Real& total : totals_rad) totals_m.push_back(to_m(total));
}

void ClipCase::check(Engine& engine) const {
  const PointsInZones held = clip(engine, lines.points(), zones.polygons());
  EXPECT_EQ(std::vector(held.point.begin(), held.point.end()), held_vertices);
  EXPECT_EQ(std::vector(held.zone.begin(), held.zone.end()), holders);

  const Visits got = clip(engine, lines.lines(), zones.polygons());
  ASSERT_EQ(got.size(), visits.size());
  Locator locate(lines.lines());
  std::pair<std::int64_t, double> previous{0, 0};
  for (std::size_t row = 0; row < got.size(); ++row) {
    const std::pair place{locate(got.entry.vertex[row]).feature, got.entry_dist_m[row]};
    EXPECT_LE(previous, place) << "rows are out of order";
    previous = place;
    const auto want =
        std::ranges::find(visits, std::tuple(place.first, got.zone[row], got.number[row]),
                          [](const ExpectedVisit& v) { return std::tuple(v.feature, v.zone, v.number); });
    ASSERT_NE(want, visits.end()) << "row " << row;
    check_row(got, row, *want, lines);
  }
  for (std::uint32_t zone = 0; zone < totals_m.size(); ++zone) {
    EXPECT_PRED2(length_matches, got.totals.length_m[zone], totals_m[zone]);
    EXPECT_EQ(got.totals.visits[zone], std::ranges::count(visits, zone, &ExpectedVisit::zone));
  }
}

}  // namespace geoarc::test
