#include "geoarc/validate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/generators.h"

namespace geoarc::test {
namespace {

TEST_P(EveryBackEnd, ValidationPassesOnHardInputs) {
  Random random(7);
  auto [a, b] = grazing_arcs(random, 60);
  const Validation grazing = validate(engine(), a.lines(), b.lines());
  EXPECT_TRUE(grazing.passed());
  EXPECT_GT(grazing.complete.checked, 30U);
  EXPECT_EQ(grazing.searched_arcs, 60U);
  EXPECT_EQ(grazing.devices_agree.has_value(), on_gpu());
  const ValidateOptions radians{.query = {.sphere = {1737400, AngleUnit::kRadians}}};
  const Validation moon = validate(engine(), a.in_radians().lines(), b.in_radians().lines(), radians);
  EXPECT_TRUE(moon.passed());
  EXPECT_FALSE(moon.wgs84);
  for (const Lattice& lattice : kLattices) {
    const TestLayer first = lattice_lines(random, lattice, 6);
    const TestLayer second = lattice_lines(random, lattice, 6, first);
    EXPECT_TRUE(validate(engine(), first.lines(), second.lines()).passed()) << lattice.name;
    EXPECT_TRUE(validate(engine(), second.lines()).passed()) << lattice.name;
  }
}

TEST(Validate, FindsEveryCrossingByItself) {
  Engine engine({.device = Device::kCpu});
  Random random(8);
  TestLayer walks;
  add_walks(random, {.lines = 30, .arcs_each = 60, .centre = {180, 88}, .spread_rad = 0.01}, walks);
  const std::uint64_t crossings = count_contacts(engine, walks.lines()).cross;
  ASSERT_GT(crossings, 100U);
  ValidateOptions options{.result = std::span<const ContactRow>()};
  const Validation all = validate(engine, walks.lines(), options);
  EXPECT_EQ(all.complete.failed, crossings);
  EXPECT_EQ(all.complete.undecided, 0U);
  options.sample = 100;
  const Validation some = validate(engine, walks.lines(), options);
  EXPECT_EQ(some.searched_arcs, 100U);
  EXPECT_GT(some.complete.failed, 0U);
  EXPECT_LT(some.complete.failed, crossings / 2);
}

TEST(Validate, CatchesEachFault) {
  Engine engine({.device = Device::kCpu});
  const TestLayer a("0 0, 10 0; 0 1, 10 2");
  const TestLayer b("5 -5, 6 5; 7 0, 7 -3; 8 0, 9 0; 20 0, 20 1");
  const std::vector<ContactRow> right = contact_rows(intersect(engine, a.lines(), b.lines()));
  ASSERT_EQ(right.size(), 4U);
  // The failures of on_arcs, complete, dropped, invented and moved.
  using Failures = std::array<std::uint64_t, 5>;
  const auto failures_after = [&](const auto& change, double tolerance_m = 0) {
    std::vector<ContactRow> rows = right;
    change(rows);
    const Validation v = validate(engine, a.lines(), b.lines(), {.result = rows, .tolerance_m = tolerance_m});
    const Failures failures{v.on_arcs.failed, v.complete.failed, v.dropped.failed, v.invented.failed,
                            v.moved.failed};
    EXPECT_EQ(v.passed(), failures == Failures{});
    return failures;
  };
  EXPECT_EQ(failures_after([](auto& rows) { std::ranges::reverse(rows); }), Failures{});
  EXPECT_EQ(failures_after([](auto& rows) { rows[0].at.lat += 2e-13; }), (Failures{1, 0, 0, 0, 1}));
  EXPECT_EQ(failures_after([](auto& rows) { rows[0].at.lat += 2e-13; }, 1e-7), Failures{});
  EXPECT_EQ(failures_after([](auto& rows) { rows.pop_back(); }), (Failures{0, 1, 1, 0, 0}));
  EXPECT_EQ(failures_after([](auto& rows) { rows.erase(rows.begin() + 1); }), (Failures{0, 0, 1, 0, 0}));
  EXPECT_EQ(failures_after([](auto& rows) { rows.push_back(rows[0]); }), (Failures{0, 0, 0, 1, 0}));
  // On both great circles, but past the end of one arc.
  EXPECT_EQ(failures_after([](auto& rows) {
              rows.push_back({ContactKind::kTouch, 0, 6, {20, 0}});
            }),
            (Failures{1, 0, 0, 1, 0}));
  EXPECT_EQ(failures_after([](auto& rows) { rows[1].kind = ContactKind::kCross; }),
            (Failures{0, 0, 1, 1, 0}));
  EXPECT_EQ(failures_after([](auto& rows) { rows[2].length_m += 1e-6; }), (Failures{0, 0, 0, 0, 1}));
  EXPECT_EQ(failures_after([](auto& rows) { rows[2].end.lon = NAN; }), (Failures{0, 0, 0, 0, 1}));
  EXPECT_THROW(failures_after([](auto& rows) { rows[0].b_vertex = 8; }), InputError);
}

}  // namespace
}  // namespace geoarc::test
