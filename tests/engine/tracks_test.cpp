#include "geoarc/tracks.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "geoarc/error.h"

namespace geoarc {
namespace {

using Offsets = BigVector<std::int64_t>;
using Order = BigVector<VertexIndex>;

TEST(Tracks, GroupByFirstAppearanceAndKeepTheOrderOfEqualTimes) {
  const std::vector<LonLat> fixes(6);
  const Offsets ids = {9, -4, 9, 9, -4, 7};
  const Tracks tracks = build_tracks({fixes}, ids, std::vector<double>{5, 2, 1, 1, 3, 0});
  EXPECT_EQ(tracks.order, (Order{2, 3, 0, 1, 4, 5}));
  EXPECT_EQ(tracks.part_offsets, (Offsets{0, 3, 5, 6}));
  EXPECT_EQ(tracks.feature_offsets, (Offsets{0, 1, 2, 3}));
  EXPECT_EQ(build_tracks({fixes}, ids, {}).order, (Order{0, 2, 3, 1, 4, 5}));
  EXPECT_EQ(build_tracks({fixes}, {}, {}).part_offsets, (Offsets{0, 6}));
  EXPECT_EQ(build_tracks({}, {}, {}).feature_offsets, (Offsets{0}));
}

TEST(Tracks, BreakOnlyAtStepsOverTheLimit) {
  const double degree_m = kEarthRadiusM * std::numbers::pi / 180;
  const std::vector<LonLat> fixes = {{179.5, 0}, {-179.5, 0}, {-179.5, 0.5}};
  EXPECT_EQ(build_tracks({fixes}, {}, {}, {.max_gap_m = degree_m + 1e-6}).part_offsets, (Offsets{0, 3}));
  EXPECT_EQ(build_tracks({fixes}, {}, {}, {.max_gap_m = degree_m - 1e-6}).part_offsets, (Offsets{0, 1, 3}));
  EXPECT_EQ(build_tracks({fixes}, {}, std::vector<double>{0, 10, 21}, {.max_gap_time = 10}).part_offsets,
            (Offsets{0, 2, 3}));

  // Near a pole, the arc is centimetres shorter than the way along the parallel.
  const std::vector<LonLat> polar = {{0, 85}, {0.9, 85}};
  const double arc_m =
      2 * kEarthRadiusM *
      std::asin(std::cos(85 * std::numbers::pi / 180) * std::sin(0.45 * std::numbers::pi / 180));
  EXPECT_EQ(build_tracks({polar}, {}, {}, {.max_gap_m = arc_m + 1e-6}).part_offsets, (Offsets{0, 2}));
}

TEST(Tracks, RefuseArraysThatDoNotFit) {
  const std::vector<LonLat> fixes(2);
  EXPECT_THROW(build_tracks({fixes}, Offsets{1}, {}), UsageError);
  const std::vector<LonLat> past_pole = {{0, 0}, {0, 91}};
  EXPECT_THROW(build_tracks({past_pole}, {}, {}, {.max_gap_m = 1}), InputError);
  EXPECT_THROW(build_tracks({fixes}, {}, {}, {.max_gap_time = 1}), UsageError);
  EXPECT_THROW(build_tracks({fixes}, {}, std::vector<double>{0, std::nan("")}), InputError);
}

TEST(Tracks, AStepIsLongOnlyForItsOwnTrack) {
  std::vector<LonLat> vertices;
  vertices.reserve(23);
  for (int fix = 0; fix < 20; ++fix) vertices.push_back({fix * 0.001 + (fix > 9 ? 0.5 : 0), 0});
  for (int fix = 0; fix < 3; ++fix) vertices.push_back({fix * 1.0, 50});
  const Offsets offsets = {0, 20, 23};
  const LongSteps found = find_long_steps({vertices, offsets});
  EXPECT_EQ(found.arcs, (std::vector<VertexIndex>{9}));
  EXPECT_EQ(found.suggested_max_gap_m, 50e3);
}

TEST(Tracks, AStepIsLongOnlyAmongThoseOfAllTracks) {
  const std::vector<LonLat> slow = {{0, 0}, {0.001, 0}, {0.002, 0}, {0.003, 0}, {0.004, 0}, {0.5, 0}};
  const std::vector<LonLat> fast = {{0, 1}, {0.1, 1}, {0.2, 1}, {0.3, 1}, {0.4, 1}, {0.5, 1}};
  const Offsets offsets = {0, 6};
  StepCounts all;
  all += count_steps({slow, offsets});
  EXPECT_EQ(find_long_steps_among(all, {slow, offsets}).arcs, (std::vector<VertexIndex>{4}));
  all += count_steps({fast, offsets});
  EXPECT_TRUE(find_long_steps_among(all, {slow, offsets}).arcs.empty());
}

}  // namespace
}  // namespace geoarc
