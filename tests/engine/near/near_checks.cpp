#include "engine/near/near_checks.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numbers>

#include "support/tolerance.h"

namespace geoarc::test {
namespace {

constexpr double kMicrometre = 1e-6;

LonLat position_of(const LayerPlaces& places, std::size_t row) { return {places.lon[row], places.lat[row]}; }

// An entry or exit is the oracle's or, where A grazes the range, is as good an answer.
void expect_end(const NearCase& given, const LayerPlaces& got, std::size_t row, long double want,
                std::int64_t b_feature) {
  const Lines lines = given.a.lines();
  EXPECT_LT(got.fraction[row], 1);
  EXPECT_LT(oracle::distance_m(lines, along(got, row), position_of(got, row)), kMicrometre / 10);
  ASSERT_NEAR(static_cast<double>(along(got, row) - want), 0, 1e-5);
  if (oracle::distance_m(lines, want, position_of(got, row)) < kMicrometre) return;
  EXPECT_NEAR(oracle::distance_at_m(given.problem(), along(got, row), b_feature), given.within_m,
              kMicrometre);
}

void expect_least(const NearCase& given, const Passes& got, std::size_t row, const oracle::Pass& want) {
  const NearLayer& b = given.b ? *given.b : given.a;
  const LonLat on_a = position_of(got.a, row);
  const LonLat on_b = position_of(got.b, row);
  EXPECT_NEAR(oracle::distance_m(on_a, on_b), got.distance_m[row], kMicrometre / 10);
  if (got.inside[row] != Inside::kBInA) {
    EXPECT_LT(oracle::distance_m(given.a.lines(), along(got.a, row), on_a), kMicrometre / 10);
  }
  if (got.inside[row] != Inside::kAInB) {
    EXPECT_LT(oracle::distance_m(b.lines(), along(got.b, row), on_b), kMicrometre / 10);
  }
  if (std::isinf(given.max_dt)) {
    EXPECT_PRED2(length_matches, got.distance_m[row], want.distance_m);
    EXPECT_EQ(got.inside[row] == Inside::kBInA, std::isinf(want.least_at));
    if (!std::isinf(want.least_at)) {
      EXPECT_NEAR(static_cast<double>(along(got.a, row) - want.least_at), 0, 1e-9);
    }
    return;
  }
  EXPECT_NEAR(got.distance_m[row], want.distance_m, kMicrometre);
  EXPECT_TRUE(along(got.entry, row) <= along(got.a, row) && along(got.a, row) <= along(got.exit, row));
  EXPECT_LE(std::abs(interpolate(given.a.times, got.a.vertex[row], got.a.fraction[row]) -
                     interpolate(b.times, got.b.vertex[row], got.b.fraction[row])),
            given.max_dt + 1e-6);
}

enum class Kind : std::uint8_t { kPoints, kLines, kPolygons, kMixed };
constexpr const char* kKindNames[] = {"points", "lines", "polygons", "mixed"};

// Where the features of a case lie, and how large they are.
struct Scene {
  const char* name;
  LonLat centre;
  double size_rad;

  LonLat anywhere(Random& random, double share = 1) const {
    return travel(centre, random.uniform(0, 7), size_rad * share * std::sqrt(random.uniform(0, 1)));
  }
};

// With repeated vertices, and steps of very different lengths.
std::vector<LonLat> wandering_line(Random& random, const Scene& scene, int most_arcs) {
  std::vector<LonLat> line{scene.anywhere(random)};
  double heading = random.uniform(0, 7);
  for (int arcs = random.integer(0, most_arcs); arcs > 0; --arcs) {
    const double step_rad = scene.size_rad * random.log_uniform(0.01, 1);
    line.push_back(random.chance(0.15) ? line.back()
                                       : travel(line.back(), heading += random.uniform(-2, 2), step_rad));
  }
  return line;
}

std::vector<LonLat> star(Random& random, LonLat centre, double radius_rad) {
  std::vector<LonLat> ring;
  const int corners = random.integer(4, 6);
  for (int corner = 0; corner < corners; ++corner)
    ring.push_back(
        travel(centre, 2 * std::numbers::pi * corner / corners, radius_rad * random.uniform(0.6, 1)));
  ring.push_back(ring.front());
  return ring;
}

NearLayer shapes_in(Random& random, const Scene& scene, Kind kind) {
  ZoneLayer layer;
  for (int part = 0; part < (kind == Kind::kPoints ? 12 : 5); ++part) {
    const auto starts =
        part == 0 || random.chance(0.8) ? ZoneLayer::Starts::kZone : ZoneLayer::Starts::kPolygon;
    const Kind own = kind == Kind::kMixed ? static_cast<Kind>(random.integer(0, 2)) : kind;
    if (own != Kind::kPolygons) {
      layer.add(starts, wandering_line(random, scene, own == Kind::kLines ? 12 : 0));
      layer.is_line.push_back(1);
      continue;
    }
    const LonLat centre = scene.anywhere(random);
    const double radius_rad = std::min(scene.size_rad * random.log_uniform(0.1, 1.2), 0.6);
    layer.add(starts, star(random, centre, radius_rad));
    if (random.chance(0.4)) layer.add(ZoneLayer::Starts::kHole, star(random, centre, radius_rad / 3));
    layer.is_line.resize(layer.rings.part_offsets.size() - 1, 0);
  }
  if (kind == Kind::kPoints || kind == Kind::kLines) return layer.rings;
  return layer;
}

// Whole seconds, so that many are equal: arcs of no duration, of a second and of an hour, and gaps between
// parts.
void add_times(Random& random, NearLayer& layer) {
  const std::vector<std::int64_t>& offsets = layer.shapes.rings.part_offsets;
  for (std::size_t part = 0; part + 1 < offsets.size(); ++part) {
    double time = 1.7e9 + 10 * random.integer(0, 6);
    for (std::int64_t vertex = offsets[part]; vertex < offsets[part + 1]; ++vertex) {
      layer.times.push_back(time);
      time +=
          random.chance(0.7) ? 10 * random.integer(1, 4) : (random.chance(0.2) ? 3600 : random.integer(0, 1));
    }
  }
}

void add_cases(Random& random, const Scene& scene, std::vector<NearCase>& cases) {
  const double size_m = scene.size_rad * kEarthRadiusM;
  for (int a = 0; a < 4; ++a) {
    for (int b = -1; b < 4; ++b) {
      NearCase next{
          std::string(scene.name) + ": " + kKindNames[a] + " by " + (b < 0 ? "themselves" : kKindNames[b]),
          shapes_in(random, scene, static_cast<Kind>(a)), std::nullopt,
          size_m * random.log_uniform(0.05, 1.5)};
      if (b >= 0) next.b = shapes_in(random, scene, static_cast<Kind>(b));
      cases.push_back(next);
      if (a > 1) continue;
      add_times(random, next.a);
      if (b >= 0 && b <= 1) add_times(random, *next.b);
      for (const double max_dt : {HUGE_VAL, 0.0, 4.0, 50.0}) {
        if (b > 1 && max_dt != HUGE_VAL) continue;
        cases.push_back(
            {next.name + ", within " + to_text(max_dt) + " s", next.a, next.b, next.within_m, max_dt});
      }
    }
  }
}

}  // namespace

NearLayer::NearLayer(TestLayer lines, std::vector<double> vertex_times) : times(std::move(vertex_times)) {
  shapes.rings = std::move(lines);
}

NearOptions NearCase::options() const {
  return {.within_m = within_m,
          .measures = true,
          .max_dt = max_dt,
          .a_times = a.times,
          .b_times = (b ? *b : a).times};
}

oracle::NearProblem NearCase::problem() const {
  return {a.input(), b ? std::optional(b->input()) : std::nullopt, within_m, max_dt};
}

Passes NearCase::near(Engine& engine) const {
  return b ? geoarc::near(engine, a.operand(), b->operand(), options())
           : geoarc::near(engine, a.operand(), options());
}

std::uint64_t NearCase::count(Engine& engine) const {
  return b ? count_passes(engine, a.operand(), b->operand(), options())
           : count_passes(engine, a.operand(), options());
}

long double along(const LayerPlaces& places, std::size_t row) {
  return static_cast<long double>(places.vertex[row]) + places.fraction[row];
}

void expect_passes(const NearCase& given, const Passes& got, std::vector<oracle::Pass> want) {
  ASSERT_EQ(got.size(), want.size());
  Locator in_a(given.a.lines());
  Locator in_b((given.b ? *given.b : given.a).lines());
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> numbers;
  for (std::size_t row = 0; row < got.size() && !testing::Test::HasFailure(); ++row) {
    SCOPED_TRACE("row " + std::to_string(row));
    // Entries that are equal by symmetry may round either way. Those that round alike go by B.
    for (std::size_t next = row + 1; next < want.size() && want[next].entry < want[row].entry + 1e-12;
         ++next) {
      if (want[next].b_feature == in_b(got.b.vertex[row]).feature && want[next].entry != want[next].exit)
        std::swap(want[row], want[next]);
    }
    if (row > 0 && along(got.entry, row) == along(got.entry, row - 1)) {
      EXPECT_LT(got.b.vertex[row - 1], got.b.vertex[row]);
    }
    const oracle::Pass& pass = want[row];
    ASSERT_EQ(in_a(got.a.vertex[row]).feature, pass.a_feature);
    ASSERT_EQ(in_b(got.b.vertex[row]).feature, pass.b_feature);
    EXPECT_EQ(got.number[row], numbers[std::pair(pass.a_feature, pass.b_feature)]++);
    expect_least(given, got, row, pass);
    if (given.a.has_polygons && given.a.shapes.is_line[pass.a_part] == 0) {
      EXPECT_EQ(got.length_m[row], 0);
      continue;
    }
    expect_end(given, got.entry, row, pass.entry, pass.b_feature);
    expect_end(given, got.exit, row, pass.exit, pass.b_feature);
    const double ends_m = oracle::distance_m(given.a.lines(), pass.entry, position_of(got.entry, row)) +
                          oracle::distance_m(given.a.lines(), pass.exit, position_of(got.exit, row));
    EXPECT_NEAR(got.length_m[row], pass.length_m, ends_m + kMicrometre / 10);
  }
}

bool same_rows(const Passes& one, const Passes& other) {
  const auto same = [&](LayerPlaces Passes::*places) {
    const LayerPlaces& p = one.*places;
    const LayerPlaces& q = other.*places;
    return same_bits(p.vertex, q.vertex) && same_bits(p.fraction, q.fraction) && same_bits(p.lon, q.lon) &&
           same_bits(p.lat, q.lat);
  };
  return same(&Passes::a) && same(&Passes::b) && same(&Passes::entry) && same(&Passes::exit) &&
         same_bits(one.distance_m, other.distance_m) && same_bits(one.inside, other.inside) &&
         same_bits(one.length_m, other.length_m) && same_bits(one.number, other.number);
}

const std::vector<NearCase>& seeded_cases() {
  static const std::vector<NearCase> cases = [] {
    constexpr Scene kScenes[] = {{"a harbour", {-74, 40.6}, 1e-4},
                                 {"a few metres on 180", {180, -17}, 1e-6},
                                 {"round a pole", {30, 89.5}, 0.03},
                                 {"the globe", {100, 10}, 1.4}};
    std::vector<NearCase> all;
    Random random(1);
    for (const Scene& scene : kScenes) add_cases(random, scene, all);
    for (const Lattice& lattice : kLattices) {
      const TestLayer a = lattice_lines(random, lattice, 4);
      all.push_back({lattice.name, a, lattice_lines(random, lattice, 4, a), 7e4 * lattice.step.lat});
    }
    return all;
  }();
  return cases;
}

}  // namespace geoarc::test
