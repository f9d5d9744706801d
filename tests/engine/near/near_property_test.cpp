#include <algorithm>
#include <cmath>
#include <map>

#include "engine/near/near_checks.h"
#include "geoarc/nearest.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

// The rows of one thread, which are compared with the oracle once. Every back end must give their bits.
const std::vector<Passes>& reference_rows() {
  static const std::vector<Passes> rows = [] {
    Engine engine = reference_engine();
    std::vector<Passes> all;
    for (const NearCase& given : seeded_cases()) all.push_back(given.near(engine));
    return all;
  }();
  return rows;
}

TEST(Near, AgreesWithTheOracle) {
  std::size_t rows = 0;
  std::size_t second_passes = 0;
  std::size_t insides = 0;
  for (std::size_t i = 0; i < seeded_cases().size() && !HasFailure(); ++i) {
    const NearCase& given = seeded_cases()[i];
    SCOPED_TRACE(given.name);
    const Passes& got = reference_rows()[i];
    expect_passes(given, got, oracle::passes(given.problem()));
    rows += got.size();
    second_passes += std::ranges::count(got.number, 1);
    insides += got.size() - std::ranges::count(got.inside, Inside::kNeither);
  }
  EXPECT_GT(rows, 1500);
  EXPECT_GT(second_passes, 100);
  EXPECT_GT(insides, 40);
}

TEST_P(EveryBackEnd, NearGivesTheSameBits) {
  for (std::size_t i = 0; i < seeded_cases().size(); ++i) {
    const NearCase& given = seeded_cases()[i];
    SCOPED_TRACE(given.name);
    const Passes& want = reference_rows()[i];
    EXPECT_TRUE(same_rows(given.near(engine()), want));
    EXPECT_EQ(given.count(engine()), want.size());
    const Index a = given.a.index(engine());
    EXPECT_TRUE(same_rows(given.b ? near(engine(), a, given.b->index(engine()), given.options())
                                  : near(engine(), a, given.options()),
                          want));
  }
}

// Shares come in any order, and each gives the rows of its own features.
TEST_P(EveryBackEnd, NearStreamsShares) {
  for (std::size_t i = 0; i < seeded_cases().size(); i += 3) {
    const NearCase& given = seeded_cases()[i];
    SCOPED_TRACE(given.name);
    const Passes& want = reference_rows()[i];
    auto next = static_cast<std::int64_t>(given.a.lines().feature_count());
    const Shares backwards = [&] {
      return next == 0 ? std::nullopt : std::optional(FeatureRange{next - 1, next--});
    };
    std::size_t end = want.size();
    const Stream<Passes> stream{[&](const Passes& got, const FeatureRange& features) {
                                  ASSERT_LE(got.size(), end);
                                  end -= got.size();
                                  for (std::size_t row = 0; row < got.size(); ++row) {
                                    EXPECT_EQ(Locator(given.a.lines())(got.a.vertex[row]).feature,
                                              features.first);
                                    EXPECT_EQ(along(got.exit, row), along(want.exit, end + row));
                                    EXPECT_EQ(along(got.b, row), along(want.b, end + row));
                                    EXPECT_EQ(got.distance_m[row], want.distance_m[end + row]);
                                  }
                                },
                                backwards};
    given.b ? near(engine(), given.a.operand(), given.b->operand(), given.options(), stream)
            : near(engine(), given.a.operand(), given.options(), stream);
    EXPECT_EQ(end, 0);
  }
}

Feet nearest_of(Engine& engine, const NearCase& given, std::size_t k, double within_m) {
  const NearOptions near = given.options();
  const NearestOptions options{.within_m = within_m,
                               .measures = true,
                               .k = k,
                               .max_dt = given.max_dt,
                               .a_times = near.a_times,
                               .b_times = near.b_times};
  return given.b ? nearest_features(engine, given.a.operand(), given.b->operand(), options)
                 : nearest_features(engine, given.a.operand(), options);
}

bool same_rows(const Feet& one, const Feet& other) {
  return same_bits(one.point, other.point) && same_bits(one.b_vertex, other.b_vertex) &&
         same_bits(one.b_feature, other.b_feature) && same_bits(one.distance_m, other.distance_m) &&
         same_bits(one.lon, other.lon) && same_bits(one.lat, other.lat) && same_bits(one.side, other.side) &&
         same_bits(one.b_dist_m, other.b_dist_m) && same_bits(one.b_fraction, other.b_fraction) &&
         same_bits(one.rank, other.rank) && same_bits(one.a.vertex, other.a.vertex) &&
         same_bits(one.a.fraction, other.a.fraction) && same_bits(one.a.lon, other.a.lon) &&
         same_bits(one.a.lat, other.a.lat);
}

// For each feature of A, its least distance to each of B's, nearest first.
using Neighbours = std::vector<std::vector<std::pair<double, std::int64_t>>>;

Neighbours neighbours_of(const NearCase& given) {
  oracle::NearProblem problem = given.problem();
  problem.within_m = 3e7;
  problem.both_ways = true;
  std::map<std::pair<std::int64_t, std::int64_t>, double> least;
  for (const oracle::Pass& pass : oracle::passes(problem)) {
    double& own = least.try_emplace({pass.a_feature, pass.b_feature}, HUGE_VAL).first->second;
    own = std::min(own, pass.distance_m);
  }
  Neighbours all(given.a.lines().feature_count());
  for (const auto& [features, distance_m] : least)
    all[features.first].emplace_back(distance_m, features.second);
  for (auto& own : all) std::ranges::sort(own);
  return all;
}

void expect_row(const NearCase& given, const Feet& got, std::size_t row,
                const std::vector<std::pair<double, std::int64_t>>& all, std::size_t nth) {
  const LonLat on_a{got.a.lon[row], got.a.lat[row]};
  const LonLat on_b{got.lon[row], got.lat[row]};
  EXPECT_NEAR(oracle::distance_m(on_a, on_b), got.distance_m[row], 1e-7);
  if (got.a.vertex[row] >= 0) {
    EXPECT_LT(oracle::distance_m(given.a.lines(), along(got.a, row), on_a), 1e-7);
  }
  if (got.b_vertex[row] >= 0) {
    EXPECT_LT(oracle::distance_m((given.b ? *given.b : given.a).lines(),
                                 got.b_vertex[row] + 1.0L * got.b_fraction[row], on_b),
              1e-7);
  }
  if (std::isinf(given.max_dt)) {
    EXPECT_EQ(got.b_feature[row], all[nth].second);
    EXPECT_PRED2(length_matches, got.distance_m[row], all[nth].first);
    return;
  }
  // With times, features that are equally near to a micrometre may come in either order.
  const auto own = std::ranges::find(all, got.b_feature[row], &std::pair<double, std::int64_t>::second);
  ASSERT_NE(own, all.end());
  EXPECT_NEAR(got.distance_m[row], own->first, 1e-6);
  EXPECT_NEAR(got.distance_m[row], all[nth].first, 1e-6);
}

TEST(NearestFeatures, AgreesWithTheOracle) {
  Engine engine = reference_engine();
  for (std::size_t i = 0; i < seeded_cases().size(); i += 3) {
    const NearCase& given = seeded_cases()[i];
    SCOPED_TRACE(given.name);
    const Neighbours want = neighbours_of(given);
    for (const auto& [k, within_m] : {std::pair(1, HUGE_VAL), {3, HUGE_VAL}, {100, given.within_m}}) {
      const Feet got = nearest_of(engine, given, k, within_m);
      std::size_t row = 0;
      for (std::size_t feature = 0; feature < want.size(); ++feature) {
        const auto in_reach = std::ranges::count_if(
            want[feature], [limit = within_m](auto other) { return other.first <= limit; });
        for (int nth = 0; nth < std::clamp<int>(in_reach, 1, k); ++nth, ++row) {
          ASSERT_LT(row, got.size());
          ASSERT_EQ(got.point[row], feature);
          ASSERT_EQ(k == 1 ? 1 + got.rank.size() : got.rank[row], nth + 1);
          ASSERT_EQ(got.b_feature[row] == kNothingInReach, in_reach == 0);
          if (in_reach != 0) expect_row(given, got, row, want[feature], nth);
        }
      }
      ASSERT_EQ(got.size(), row);
      ASSERT_FALSE(HasFailure());
    }
  }
}

TEST_P(EveryBackEnd, NearestFeaturesGivesTheSameBits) {
  Engine reference = reference_engine();
  for (const NearCase& given : seeded_cases()) {
    SCOPED_TRACE(given.name);
    for (const std::size_t k : {1, 3})
      EXPECT_TRUE(
          same_rows(nearest_of(engine(), given, k, HUGE_VAL), nearest_of(reference, given, k, HUGE_VAL)));
  }
}

}  // namespace
}  // namespace geoarc::test
