// The audits pass right results on both shapes, and each of their checks fails on a spoilt one.
#include "engine/src/ops/clip/jobs.h"
#include "engine/src/ops/near/jobs.h"
#include "inputs.h"

namespace geoarc::test {
namespace {

class Audits : public testing::TestWithParam<double> {
 protected:
  Engine engine{{.device = Device::kCpu}};
  const Sphere sphere{.radius_m = 6378137, .flattening = GetParam()};
  const Sphere other{.radius_m = 6378137, .flattening = kWgs84.flattening - GetParam()};
  const ValidateOptions options{.query = {.sphere = sphere}};
  const TestLayer lines{"0 40, 12 47, 20 44; 3 48, 9 39"};
  const ZoneLayer zones{
      "2 39, 11 42, 8 49, 1 45, 2 39 | 5 42.5, 7 43, 6 45, 5 42.5; 14 43, 18 44, 16 48, 14 43"};
};

INSTANTIATE_TEST_SUITE_P(, Audits, testing::Values(0.0, kWgs84.flattening));

template <class Rows>
Rows without_first_row(Rows rows) {
  const auto drop = []<class T>(Column<T>& column) {
    if (!column.empty())
      column = {std::shared_ptr<void>(column.block(), column.data() + 1), column.size() - 1};
  };
  std::apply([&](auto&... columns) { (drop(columns), ...); }, columns_of(rows));
  return rows;
}

template <class... Checks>
std::string failing(const Checks&... checks) {
  return {(checks.failed == 0 ? '-' : 'x')...};
}

TEST_P(Audits, OfContacts) {
  const auto outcome = [&](const std::vector<ContactRow>& rows) {
    const Validation found =
        validate(engine, lines.lines(), zones.rings.lines(), {.query = options.query, .result = rows});
    return failing(found.on_arcs, found.complete, found.moved);
  };
  std::vector<ContactRow> rows =
      contact_rows(intersect(engine, lines.lines(), zones.polygons(), options.query));
  EXPECT_EQ(outcome(rows), "---");
  rows[0].at.lat += 3e-11;
  EXPECT_EQ(outcome(rows), "x-x");
  rows.erase(rows.begin());
  EXPECT_EQ(outcome(rows), "-x-");
}

TEST_P(Audits, OfVisits) {
  const auto outcome = [&](const Visits& visits) {
    const VisitChecks found = validate_visits(engine, lines.lines(), zones.polygons(), visits, options);
    EXPECT_EQ(found.insides.undecided, 0U);
    return failing(found.ends, found.lengths, found.insides);
  };
  const auto right = [&] { return clip(engine, lines.lines(), zones.polygons(), sphere); };
  EXPECT_EQ(outcome(right()), "---");
  EXPECT_EQ(outcome(without_first_row(right())), "--x");
  EXPECT_EQ(outcome(clip(engine, lines.lines(), zones.polygons(), other)).substr(0, 2), "xx");
  Visits spoilt = right();
  spoilt.length_m[1] += 3e-6;
  EXPECT_EQ(outcome(spoilt), "-x-");
  (spoilt = right()).exit.lat[0] += 3e-11;
  EXPECT_EQ(outcome(spoilt)[0], 'x');
  (spoilt = right()).zone[0] = 1;
  EXPECT_EQ(outcome(spoilt), "x-x");
}

TEST_P(Audits, OfPasses) {
  constexpr double kWithinM = 3e4;
  const TestLayer others("5 40, 5.1 46; 15 46.3; 19 43, 21 43.9");
  const auto outcome = [&](const Passes& passes) {
    const PassChecks found =
        validate_passes(engine, lines.lines(), others.lines(), kWithinM, passes, options);
    return failing(found.distances, found.ends, found.lengths, found.complete);
  };
  const auto within = [&](double within_m) {
    return near(engine, lines.lines(), others.lines(),
                {.sphere = sphere, .within_m = within_m, .measures = true});
  };
  EXPECT_EQ(outcome(within(kWithinM)), "----");
  EXPECT_EQ(outcome(without_first_row(within(kWithinM))), "---x");
  EXPECT_EQ(outcome(within(kWithinM - 3e-6)), "-x--");
  Passes spoilt = within(kWithinM);
  spoilt.distance_m[1] += 3e-6;
  EXPECT_EQ(outcome(spoilt)[0], 'x');
  (spoilt = within(kWithinM)).length_m[0] += 3e-6;
  EXPECT_EQ(outcome(spoilt), "--x-");
}

TEST_P(Audits, OfAreas) {
  const Areas areas = area(engine, zones.polygons(), sphere);
  EXPECT_TRUE(passes(validate_areas(engine, zones.polygons(), areas, options), 2));
  areas.area_m2[1] += 0.5;
  EXPECT_EQ(validate_areas(engine, zones.polygons(), areas, options).failed, 1U);

  // A ring that crosses itself, and a polygon inside another.
  const ZoneLayer odd("0 0, 2 2, 2 0, 0 2, 0 0; 0 0, 9 1, 4 9, 0 0 + 3 3, 4 3.1, 4 4, 3 3");
  const Check found = validate_areas(engine, odd.polygons(), area(engine, odd.polygons(), sphere), options);
  EXPECT_TRUE(passes(found));
  EXPECT_EQ(found.undecided, 1U);
}

}  // namespace
}  // namespace geoarc::test
