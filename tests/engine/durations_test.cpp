// Durations in length, bin and clip, and the stretches outside zones. Parts must add up to their wholes.
#include <cmath>

#include "engine/bin_checks.h"
#include "geoarc/clip.h"
#include "geoarc/error.h"
#include "geoarc/length.h"
#include "support/back_ends.h"
#include "support/zone_layer.h"

namespace geoarc::test {
namespace {

using Numbers = std::vector<double>;

Numbers all_of(const Column<double>& column) { return {column.begin(), column.end()}; }

Cells bin_tracks(Engine& engine, const TestLayer& tracks, const Numbers& times, const Grid& grid) {
  Bins bins(engine, grid, Binned::kLengthsAndDurations);
  bins.add(tracks.lines(), times);
  return bins.cells();
}

// Each stretch as "entry-exit from duration", by the vertices at or before its ends.
std::string text_of(const Visits& visits) {
  std::string text;
  for (std::size_t row = 0; row < visits.size(); ++row) {
    text += (row > 0 ? ", " : "") + std::to_string(visits.entry.vertex[row]) + "-" +
            std::to_string(visits.exit.vertex[row]) +
            (visits.entry_from[row] == EntryFrom::kStart ? " start " : " zone ") +
            to_text(visits.duration_s[row]);
  }
  return text;
}

TEST_P(EveryBackEnd, DurationOfATrackLeavesOutItsGaps) {
  const TestLayer tracks("0 0, 1 0, 2 0 | | 5 5, 5 5; 7 7; 0 0, 1 1, 2 2; 0 0, 1 1; 3 3, 4 4");
  const Numbers times = {1.7e9, 1.7e9 + 1, 1.7e9 + 60.25, 1.8e9, 1.8e9 + 5, 0, -10, NAN, 30, 5, NAN, 9, 7};
  const Lengths got = length(engine(), tracks.lines(), {.times_s = times});
  EXPECT_TRUE(same_bits(all_of(got.duration_s), Numbers{65.25, 0, 40, NAN, -2}));
  EXPECT_EQ(got.total_s.value(), 103.25);
  EXPECT_TRUE(length(engine(), tracks.lines()).duration_s.empty());
  EXPECT_THROW(length(engine(), tracks.lines(), {.times_s = Numbers{1}}), UsageError);
  EXPECT_THROW(length(engine(), TestLayer("0 0, 1 1").lines(), {.times_s = Numbers{0, 1.7e18}}), UsageError);
}

TEST_P(EveryBackEnd, DurationOfAStayCountsInItsCell) {
  const TestLayer tracks(
      "0.5 0, 2.5 0, 2.5 0; 7 1, 367 1 | 9 1; 30 30, 30 30; 5 0, 5.5 0; 8 0, 8 0; 0 90, 40 90");
  const Numbers times = {0, 100, 1100, 0, 7, 99, 0, 50, 0, NAN, 3, 3, 0, 9};
  const Grid grid(1, {0, -1, 10, 2});
  const Cells got = bin_tracks(engine(), tracks, times, grid);
  std::vector<LonLat> centres;
  for (const CellId cell : got.id) centres.push_back(grid.centre(cell));
  EXPECT_EQ(centres, (std::vector<LonLat>{{0.5, 0.5}, {1.5, 0.5}, {2.5, 0.5}, {5.5, 0.5}, {7.5, 1.5}}));
  EXPECT_EQ(all_of(got.duration_s), (Numbers{25, 50, 1025, 0, 7}));
  EXPECT_EQ(got.length_m[4], 0);
  EXPECT_EQ(total(engine(), bin_tracks(engine(), tracks, times, Grid(1)).duration_s).value(), 1166);
  EXPECT_THROW(bin_tracks(engine(), tracks, {}, grid), UsageError);
}

TEST_P(EveryBackEnd, OutsideIsWhatTheVisitsLeave) {
  const ZoneLayer zones(
      "0 -5, 10 -5, 10 5, 0 5, 0 -5; 10.000000000001 -5, 20 -5, 20 5, 10.000000000001 5, 10.000000000001 -5");
  const struct {
    const char *name, *track;
    Numbers times;
    const char* want;
  } cases[] = {
      {"through both, whose border has noise", "-10 0, 30 0", {0, 400}, "0-0 start 100, 0-1 zone 100"},
      {"never in", "-3 0, -3 0, -5 0, -5 0", {0, 1, 2, 4}, "0-3 start 4"},
      {"never out", "3 0, 5 0", {0, 1}, ""},
      {"along the border", "0 -1, 0 1", {0, 1}, ""},
      {"moored outside", "-3 0, -3 0", {0, 7}, "0-1 start 7"},
      {"moored on the border", "0 0, 0 0", {0, 7}, ""},
      {"one fix", "-3 0", {0}, ""},
      {"a touch", "-3 1, 0 0, -3 -1", {0, 1, 3}, "0-2 start 3"},
      {"a wait at the border", "-3 1, 0 0, 0 0, -3 -1", {0, 1, 9, 11}, "0-1 start 1, 2-3 zone 2"},
      {"a wait before leaving", "0 0, 0 0, -3 0", {0, 5, 6}, "1-2 zone 1"},
      {"parts do not join", "-3 0, -2 0 | -2 0, -1 0", {0, 1, 5, 7}, "0-1 start 1, 2-3 start 2"},
      {"no time known", "-3 0, 3 0", {0, NAN}, "0-0 start nan"},
  };
  for (const auto& [name, track, times, want] : cases)
    EXPECT_EQ(text_of(clip_outside(engine(), TestLayer(track).lines(), zones.polygons(), {}, times)), want)
        << name;
  EXPECT_EQ(clip_outside(engine(), TestLayer("0 0, 1 0").lines(), ZoneLayer().polygons()).size(), 1);
}

struct Fleet {
  TestLayer tracks;
  Numbers times{};

  explicit Fleet(Random random) : tracks(lattice_lines(random, kLattices[6], 60)) {
    add_walks(random, {.lines = 30, .arcs_each = 20, .step_rad = 0.1, .spread_rad = 3}, tracks);
    double time_s = 1.7e9;
    while (times.size() < tracks.vertices.size())
      times.push_back(time_s += random.chance(0.1) ? 0 : random.log_uniform(0.01, 1e5));
  }
};

// What is left of `whole` after the parts, over what their roundings could add up to.
double misfit(std::initializer_list<Column<double>> parts, Total whole) {
  double bound = 0;
  for (const Column<double>& column : parts) {
    for (const double part : column) {
      whole += -part;
      bound += ulp(part) / 2;
    }
  }
  return std::abs(whole.value()) / bound;
}

TEST_P(EveryBackEnd, DurationsOfCellsAddUp) {
  static const Fleet kFleet(Random(1));
  const auto& [tracks, times] = kFleet;
  const Lengths whole = length(engine(), tracks.lines(), {.times_s = times});
  Engine reference = reference_engine();
  EXPECT_TRUE(same_bits(whole.duration_s, length(reference, tracks.lines(), {.times_s = times}).duration_s));
  for (const double cell_deg : {180.0, 15.0, 7.0}) {
    const Cells got = bin_tracks(engine(), tracks, times, Grid(cell_deg));
    EXPECT_LE(misfit({got.duration_s}, whole.total_s), 1) << cell_deg;
    EXPECT_TRUE(same_cells(got, bin_tracks(reference, tracks, times, Grid(cell_deg))));
    Numbers lengths_m = all_of(got.length_m);
    std::erase(lengths_m, 0);
    EXPECT_EQ(lengths_m, all_of(bin(engine(), tracks.lines(), Grid(cell_deg)).length_m));

    Bins twice(engine(), Grid(cell_deg), Binned::kLengthsAndDurations);
    twice.add(tracks.lines(), times);
    twice.merge(twice.to_bytes());
    EXPECT_EQ(twice.cells().duration_s[0], 2 * got.duration_s[0]);
  }
}

void expect_same_bits(const Visits& got, const Visits& want) {
  EXPECT_TRUE(same_bits(got.number, want.number) && same_bits(got.length_m, want.length_m) &&
              same_bits(got.duration_s, want.duration_s));
  EXPECT_TRUE(same_bits(got.entry.vertex, want.entry.vertex) && same_bits(got.exit.vertex, want.exit.vertex));
  EXPECT_TRUE(same_bits(got.entry.lon, want.entry.lon) && same_bits(got.exit.lat, want.exit.lat));
  EXPECT_TRUE(same_bits(got.totals.visits, want.totals.visits) &&
              same_bits(got.totals.duration_s, want.totals.duration_s));
}

TEST_P(EveryBackEnd, InsideAndOutsideAddUp) {
  static const Fleet kFleet(Random(2));
  const auto& [tracks, times] = kFleet;
  const Lengths whole = length(engine(), tracks.lines(), {.times_s = times});
  Engine reference = reference_engine();
  Random random(4);
  std::size_t fewest_rows = 0;
  for (int round = 0; round < 6; ++round) {
    // As one zone, the polygons unite, so that no stretch has two visits.
    const ZoneLayer several = awkward_zones(random, 2);
    ZoneLayer united = several;
    united.rings.feature_offsets = {0, several.rings.feature_offsets.back()};
    const Visits inside = clip(engine(), tracks.lines(), united.polygons(), {}, times);
    const Visits outside = clip_outside(engine(), tracks.lines(), several.polygons(), {}, times);
    fewest_rows += std::min(inside.size(), outside.size());
    EXPECT_LE(misfit({inside.duration_s, outside.duration_s}, whole.total_s), 1);
    EXPECT_LE(misfit({inside.length_m, outside.length_m}, whole.total_m), 2);  // A length is right to 1 ulp.
    EXPECT_LE(misfit({inside.totals.duration_s, outside.totals.duration_s}, whole.total_s), 1);
    EXPECT_EQ(outside.totals.visits[0], outside.size());
    expect_same_bits(inside, clip(reference, tracks.lines(), united.polygons(), {}, times));
    expect_same_bits(outside, clip_outside(reference, tracks.lines(), several.polygons(), {}, times));
    for (std::size_t row = 0; row < outside.size(); ++row) {
      const double from_s = interpolate(times, outside.entry.vertex[row], outside.entry.fraction[row]);
      const double to_s = interpolate(times, outside.exit.vertex[row], outside.exit.fraction[row]);
      EXPECT_NEAR(outside.duration_s[row], to_s - from_s, 2 * ulp(to_s));
    }
  }
  EXPECT_GT(fewest_rows, 100);
}

}  // namespace
}  // namespace geoarc::test
