// The sphere's hard inputs on ellipsoids: poles, seams, spikes, repeats, points, radians and empty layers.
#include <cmath>
#include <numeric>

#include "geoarc/bin.h"
#include "geoarc/densify.h"
#include "geoarc/error.h"
#include "geoarc/length.h"
#include "geoarc/nearest.h"
#include "geoarc/overlay.h"
#include "geoarc/split.h"
#include "inputs.h"

namespace geoarc::test {
namespace {

// Nothing on it is a micrometre from where it is on the sphere.
constexpr Ellipsoid kAlmostRound{kEarthRadiusM, 1e-14};

int rounds() {
  const char* const given = std::getenv("GEOARC_SAMPLES");  // NOLINT(concurrency-mt-unsafe)
  return given != nullptr ? std::stoi(given) : 1;
}

template <class T>
void expect_near(const Column<T>& got, const Column<T>& wanted, double tolerance, const char* name,
                 double period = HUGE_VAL) {
  ASSERT_EQ(got.size(), wanted.size()) << name;
  for (std::size_t row = 0; row < got.size(); ++row) {
    const auto [own, theirs] = std::pair(static_cast<double>(got[row]), static_cast<double>(wanted[row]));
    if (std::isnan(own) && std::isnan(theirs)) continue;
    ASSERT_NEAR(std::remainder(own - theirs, period), 0, tolerance)
        << name << " of row " << row << ": " << own << " for " << theirs;
  }
}

template <class T>
double sum_of(const Column<T>& column) {
  return std::accumulate(column.begin(), column.end(), 0.0);
}

TEST_P(EveryBackEnd, AnAlmostRoundEllipsoidGivesWhatTheSphereDoes) {
  Random random(31);
  for (int round = 0; round < rounds() * std::ssize(kLattices); ++round) {
    const Lattice& lattice = kLattices[round % std::ssize(kLattices)];
    SCOPED_TRACE(lattice.name + (" in round " + std::to_string(round)));
    const TestLayer a = lattice_lines(random, lattice, 4);
    const TestLayer b = lattice_lines(random, lattice, 4, a);
    const Contacts got =
        intersect(engine(), a.lines(), b.lines(), {.sphere = kAlmostRound, .measures = true});
    const Contacts wanted = intersect(engine(), a.lines(), b.lines(), {.measures = true});
    ASSERT_EQ(got.size(), wanted.size());
    expect_near(got.measures.a_dist_m, wanted.measures.a_dist_m, 1e-4, "a_dist");
    // Rows at one place may come in another order.
    for (const auto column : {&Measures::b_dist_m, &Measures::a_fraction, &Measures::b_fraction})
      EXPECT_NEAR(sum_of(got.measures.*column), sum_of(wanted.measures.*column), 1e-3);
    EXPECT_NEAR(sum_of(got.overlaps.length_m), sum_of(wanted.overlaps.length_m), 1e-4);
    expect_near(split(engine(), a.lines(), b.lines(), {.sphere = kAlmostRound}).length_m,
                split(engine(), a.lines(), b.lines()).length_m, 1e-4, "piece");

    const Lengths lengths = length(engine(), a.lines(), {.sphere = kAlmostRound});
    expect_near(lengths.azimuth1, length(engine(), a.lines()).azimuth1, 1e-9, "azimuth1", 360);
    expect_near(lengths.azimuth2, length(engine(), a.lines()).azimuth2, 1e-9, "azimuth2", 360);
    expect_near(bin(engine(), a.lines(), Grid(7), kAlmostRound).length_m,
                bin(engine(), a.lines(), Grid(7)).length_m, 1e-4, "cell");
    expect_near(nearest_features(engine(), a.lines(), b.lines(), {.sphere = kAlmostRound, .k = 3}).distance_m,
                nearest_features(engine(), a.lines(), b.lines(), {.k = 3}).distance_m, kMicrometre,
                "nearest");
    const Passes passing =
        near(engine(), a.lines(), b.lines(), {.sphere = kAlmostRound, .within_m = 3e4, .measures = true});
    const Passes on_sphere = near(engine(), a.lines(), b.lines(), {.within_m = 3e4, .measures = true});
    EXPECT_EQ(passing.size(), on_sphere.size());
    EXPECT_NEAR(sum_of(passing.length_m), sum_of(on_sphere.length_m), 1e-4);
    EXPECT_NEAR(sum_of(passing.distance_m), sum_of(on_sphere.distance_m), kMicrometre);

    const ZoneLayer zones = awkward_zones(random, 4);
    expect_near(clip(engine(), a.lines(), zones.polygons(), kAlmostRound).totals.length_m,
                clip(engine(), a.lines(), zones.polygons()).totals.length_m, 1e-4, "zone");
    expect_near(area(engine(), zones.polygons(), kAlmostRound).area_m2,
                area(engine(), zones.polygons()).area_m2, 20, "area");
  }
}

TEST_P(EveryBackEnd, HardInputsOnWgs84) {
  Random random(32);
  for (int round = 0; round < rounds() * std::ssize(kLattices); ++round) {
    const Lattice& lattice = kLattices[round % std::ssize(kLattices)];
    SCOPED_TRACE(lattice.name + (" in round " + std::to_string(round)));
    TestLayer a = lattice_lines(random, lattice, 2);
    const TestLayer b = lattice_lines(random, lattice, 2, a);
    const bool in_radians = round % 3 == 2;
    if (in_radians) a = a.in_radians();
    const Sphere sphere = kWgs84.in(round % 2 == 0 ? a.unit : AngleUnit::kDegrees);
    const ValidateOptions options{.query = {.sphere = sphere}, .sample = 20};
    const Validation contacts = validate(engine(), a.lines(), b.lines(), options);
    for (const Check& check : {contacts.on_arcs, contacts.complete, contacts.lengths})
      EXPECT_TRUE(passes(check, 0));

    const Passes found =
        near(engine(), a.lines(), b.lines(), {.sphere = sphere, .within_m = 5e3, .measures = true});
    const PassChecks of_passes = validate_passes(engine(), a.lines(), b.lines(), 5e3, found, options);
    for (const Check& check : {of_passes.distances, of_passes.ends, of_passes.lengths, of_passes.complete})
      EXPECT_TRUE(passes(check, 0));

    const double length_m = total_length(engine(), a.lines(), {.sphere = sphere}).value();
    EXPECT_NEAR(sum_of(bin(engine(), a.lines(), Grid(1), sphere).length_m), length_m, kMicrometre);

    const ZoneLayer zones = awkward_zones(random, 2);
    const Visits visits = clip(engine(), a.lines(), zones.polygons(), sphere);
    const VisitChecks of_visits = validate_visits(engine(), a.lines(), zones.polygons(), visits, options);
    for (const Check& check : {of_visits.ends, of_visits.lengths, of_visits.insides})
      EXPECT_TRUE(passes(check, 0));
  }
}

TEST_P(EveryBackEnd, GrazingArcsOnWgs84) {
  Random random(33);
  for (int round = 0; round < rounds(); ++round) {
    const auto [a, b] = grazing_arcs(random, 20);
    const Validation found = validate(engine(), a.lines(), b.lines(), {.query = {.sphere = kWgs84}});
    EXPECT_TRUE(passes(found.on_arcs)) << round;
    EXPECT_TRUE(passes(found.complete)) << round;
  }
}

TEST_P(EveryBackEnd, EmptyLayersOnWgs84) {
  const TestLayer lines("0 10, 30 40");
  const ZoneLayer zones("0 0, 30 5, 10 40, 0 0");
  const TestLayer no_lines;
  const ZoneLayer no_zones;
  for (const auto& [a, b] : {std::pair(&lines, &no_zones), std::pair(&no_lines, &zones)}) {
    EXPECT_EQ(intersect(engine(), a->lines(), b->polygons(), {.sphere = kWgs84, .measures = true}).size(),
              0U);
    EXPECT_EQ(split(engine(), a->lines(), b->polygons(), {.sphere = kWgs84}).size(), a->lines().part_count());
    EXPECT_EQ(clip_outside(engine(), a->lines(), b->polygons(), kWgs84).size(), a->lines().part_count());
    EXPECT_EQ(
        near(engine(), a->lines(), b->polygons(), {.sphere = kWgs84, .within_m = 1, .measures = true}).size(),
        0U);
    EXPECT_EQ(nearest(engine(), a->points(), b->polygons(), {.sphere = kWgs84, .measures = true}).size(),
              a->vertices.size());
  }
  EXPECT_EQ(overlay(engine(), no_zones.polygons(), zones.polygons(), kWgs84).size(), 0U);
  EXPECT_EQ(overlay(engine(), zones.polygons(), no_zones.polygons(), kWgs84).size(), 0U);
  EXPECT_EQ(bin(engine(), no_lines.lines(), Grid(1), kWgs84).size(), 0U);
  EXPECT_TRUE(densify(engine(), no_zones.polygons(), {.sphere = kWgs84}).vertices.empty());
}

}  // namespace
}  // namespace geoarc::test
