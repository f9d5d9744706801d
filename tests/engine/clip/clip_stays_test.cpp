#include <cmath>
#include <numeric>
#include <tuple>

#include "geoarc/clip.h"
#include "geoarc/error.h"
#include "oracle/zones.h"
#include "support/back_ends.h"
#include "support/tolerance.h"
#include "support/zone_layer.h"

namespace geoarc::test {
namespace {

// Each visit as "zone.number entry-exit from", by its vertices.
std::string text_of(const Visits& visits) {
  std::string text;
  for (std::size_t row = 0; row < visits.size(); ++row) {
    constexpr const char* kFrom[] = {"start", "outside", "zone"};
    text += (row > 0 ? ", " : "") + std::to_string(visits.zone[row]) + "." +
            std::to_string(visits.number[row]) + " " + std::to_string(visits.entry.vertex[row]) + "-" +
            std::to_string(visits.exit.vertex[row]) + " " + kFrom[static_cast<int>(visits.entry_from[row])];
  }
  return text;
}

TEST_P(EveryBackEnd, StaysThatTakeTimeAreVisits) {
  const ZoneLayer zones("0 -5, 10 -5, 10 5, 0 5, 0 -5; 10 -5, 20 -5, 20 5, 10 5, 10 -5");
  const struct {
    const char *name, *track;
    std::vector<double> times;
    const char* want;
  } cases[] = {
      {"moored", "3 0, 3 0, 363 0", {0, 1, 2}, "0.0 0-2 start"},
      {"moored outside", "-3 0, -3 0", {0, 1}, ""},
      {"moored on a border", "10 1, 10 1", {0, 1}, "0.0 0-1 start, 1.0 0-1 start"},
      {"moored, with noise", "3 0, 3.0000000000001 0", {0, 1}, "0.0 0-1 start"},
      {"one fix", "3 0", {0}, ""},
      {"one fix twice", "3 0, 3 0", {4, 4}, ""},
      {"no time known", "3 0, 3 0", {4, NAN}, ""},
      {"parts do not join", "3 0 | 3 0", {0, 1}, ""},
      {"a touch", "-3 1, 0 0, -3 -1", {0, 1, 2}, ""},
      {"a wait at the west edge", "-3 1, 0 0, 0 0, 0 0, -3 -1", {0, 1, 1, 2, 3}, "0.0 1-3 outside"},
      {"a wait at the east edge", "23 1, 20 0, 20 0, 23 -1", {0, 1, 2, 3}, "1.0 1-2 outside"},
      {"a wait at a corner, and at the end",
       "-3 9, 0 5, 0 5, -3 0, 0 0, 0 0",
       {0, 1, 2, 3, 4, 5},
       "0.0 1-2 outside, 0.1 4-5 outside"},
      {"a wait before going in", "-3 0, 0 0, 0 0, 3 0", {0, 1, 2, 3}, "0.0 1-3 outside"},
      {"a wait at the neighbour's border",
       "5 0, 10 0, 10 0, 5 1",
       {0, 1, 2, 3},
       "0.0 0-3 start, 1.0 1-2 zone"},
      {"a wait on the way", "3 0, 4 0, 4 0, 5 0", {0, 1, 2, 3}, "0.0 0-3 start"},
  };
  for (const auto& [name, track, times, want] : cases)
    EXPECT_EQ(text_of(clip(engine(), TestLayer(track).lines(), zones.polygons(), {}, times)), want) << name;
  const std::vector<double> too_few{0};
  EXPECT_THROW(clip(engine(), TestLayer("3 0, 3 0").lines(), zones.polygons(), {}, too_few), UsageError);
}

// The first and last vertices, the zone and the length of each visit.
using Row = std::tuple<std::int64_t, std::int64_t, std::uint32_t, double>;

std::vector<Row> sorted_rows(const Visits& visits) {
  std::vector<Row> rows;
  for (std::size_t row = 0; row < visits.size(); ++row)
    rows.emplace_back(visits.entry.vertex[row], visits.exit.vertex[row], visits.zone[row],
                      visits.length_m[row]);
  std::ranges::sort(rows);
  return rows;
}

// Adds a visit for each stay that the oracle finds in a zone, unless a visit spans it already.
void add_stays(const TestLayer& tracks, const ZoneLayer& zones, std::vector<Row>& rows) {
  const auto at = [&](std::int64_t vertex) { return oracle::unit_vector(tracks.vertices[vertex]); };
  for (std::uint32_t zone = 0; zone < zones.rings.lines().feature_count(); ++zone) {
    const oracle::Zone exact(zones.polygons(), zone);
    for (std::int64_t first = 0, last = 0; first < std::ssize(tracks.vertices); first = ++last) {
      while (!std::ranges::binary_search(tracks.part_offsets, last + 1) && coincide(at(first), at(last + 1)))
        ++last;
      const auto spans_it = [&](const Row& row) {
        return std::get<2>(row) == zone && std::get<0>(row) <= first && last <= std::get<1>(row);
      };
      if (last > first && std::ranges::none_of(rows, spans_it) && exact.holds(at(first)))
        rows.emplace_back(first, last, zone, 0);
    }
  }
  std::ranges::sort(rows);
}

TEST_P(EveryBackEnd, TimesAddOnlyTheStaysThatTheOracleFinds) {
  static Random random(1);
  static const ZoneLayer kZones = awkward_zones(random, 12);
  static const TestLayer kTracks = lattice_lines(random, kLattices[6], 150);
  std::vector<double> times(kTracks.vertices.size());
  std::iota(times.begin(), times.end(), 0);
  const Visits untimed = clip(engine(), kTracks.lines(), kZones.polygons());
  static const std::vector<Row> kWant = [&] {
    std::vector<Row> rows = sorted_rows(untimed);
    add_stays(kTracks, kZones, rows);
    return rows;
  }();
  const Visits got = clip(engine(), kTracks.lines(), kZones.polygons(), {}, times);
  EXPECT_GT(got.size(), untimed.size() + 50);
  EXPECT_EQ(sorted_rows(got), kWant);
  EXPECT_TRUE(same_bits(got.totals.length_m, untimed.totals.length_m));
  EXPECT_EQ(got.totals.in_none_m.value(), untimed.totals.in_none_m.value());
  EXPECT_EQ(got.totals.in_several_m.value(), untimed.totals.in_several_m.value());
  for (std::uint32_t zone = 0; zone < got.totals.visits.size(); ++zone)
    EXPECT_EQ(got.totals.visits[zone], std::ranges::count(got.zone, zone));
}

}  // namespace
}  // namespace geoarc::test
