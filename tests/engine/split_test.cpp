#include "geoarc/split.h"

#include <cmath>
#include <map>
#include <numeric>

#include "geoarc/arc.h"
#include "geoarc/error.h"
#include "geoarc/length.h"
#include "oracle/contacts.h"
#include "support/back_ends.h"
#include "support/generators.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

// Where each piece starts, with `|` before a part's first.
std::string text_of(const Pieces& pieces) {
  std::string text;
  for (std::size_t row = 0; row < pieces.size(); ++row)
    text += (row == 0                  ? ""
             : pieces.number[row] == 0 ? " | "
                                       : ", ") +
            to_text(LonLat{pieces.lon[row], pieces.lat[row]});
  return text;
}

void expect_same_bits(const Pieces& got, const Pieces& want) {
  EXPECT_TRUE(same_bits(got.number, want.number) && same_bits(got.vertex, want.vertex));
  for (const auto column : {&Pieces::length_m, &Pieces::duration_s, &Pieces::fraction, &Pieces::lon,
                            &Pieces::lat, &Pieces::start_dist_m})
    EXPECT_TRUE(same_bits(got.*column, want.*column));
}

TEST_P(EveryBackEnd, SplitCutsAtEachKindOfContact) {
  const struct {
    const char *name, *a, *b, *want;
    SplitOptions options{};
  } cases[] = {
      {"no contact", "0 0, 9 0", "0 1, 9 1", "0 0"},
      {"nothing to cut with", "0 0, 9 0", "", "0 0"},
      {"nothing to cut", "", "0 0, 9 0", ""},
      {"crossings, in order along A", "9 0, 0 0", "2 -1, 2 1; 5 -1, 5 1", "9 0, 5 0, 2 0"},
      {"a touch", "0 0, 9 0", "4 1, 5 0, 6 1", "0 0, 5 0"},
      {"a point", "0 0, 9 0", "3 0", "0 0, 3 0"},
      {"at a vertex", "0 0, 4 0, 9 0", "4 -1, 4 1", "0 0, 4 0"},
      {"at the ends", "0 0, 9 0", "0 -1, 0 1; 9 -1, 9 1", "0 0"},
      {"an overlap", "0 0, 4 0, 9 0", "2 1, 2 0, 3 0, 6 0, 6 -1", "0 0, 2 0, 6 0"},
      {"an overlap against A", "0 0, 9 0", "6 0, 2 0", "0 0, 2 0, 6 0"},
      {"an overlap to the end", "0 0, 9 0", "5 0, 12 0", "0 0, 5 0"},
      {"a shared border", "0 0, 9 0", "3 -1, 3 2; 3 2, 3 -1", "0 0, 3 0"},
      {"a border with noise", "0 0, 9 0", "3 -1, 3 2; 3.000000000001 2, 3.000000000001 -1", "0 0, 3 0"},
      {"borders 11 micrometres apart", "0 0, 9 0", "3 -1, 3 2; 3.0000000001 2, 3.0000000001 -1",
       "0 0, 3 0, 3.0000000001 0"},
      {"noise at the ends", "0 0, 9 0", "1e-12 -1, 1e-12 1; 8.999999999999 -1, 8.999999999999 1", "0 0"},
      {"parts, empty and not", "0 0, 2 0 | | 5 5 | 4 0, 6 0", "1 -1, 1 1; 5 -1, 5 9",
       "0 0, 1 0 | 5 5 | 4 0, 5 0"},
      {"over the antimeridian", "170 0, 190 0", "185 -1, 185 1", "170 0, -175 0"},
      {"an overlap through a ring's close", "0 0, 4 0, 4 4, -4 0, 0 0", "-1 0, 2 0", "0 0, 2 0, -1 0"},
      {"a whole ring", "0 0, 4 0, 4 4, 0 0", "4 0, 4 4, 0 0, 4 0", "0 0"},
      {"only crossings",
       "0 0, 9 0",
       "1 -1, 1 1; 2 0, 2 1; 3 0, 4 0",
       "0 0, 1 0",
       {.touch = false, .overlap = false}},
      {"no crossings", "0 0, 9 0", "1 -1, 1 1; 2 0, 2 1; 3 0, 4 0", "0 0, 2 0, 3 0, 4 0", {.cross = false}},
      {"each other", "0 0, 9 0; 3 -1, 3 1; 5 0, 5 1", nullptr, "0 0, 3 0, 5 0 | 3 -1, 3 0 | 5 0"},
      {"each other's overlap", "0 0, 6 0; 9 0, 2 0", nullptr, "0 0, 2 0 | 9 0, 6 0"},
      {"two whole rings", "0 0, 4 0, 4 4, 0 0; 4 0, 4 4, 0 0, 4 0", nullptr, "0 0 | 4 0"},
      {"a loop", "0 0, 4 0, 2 2, 2 -2; 1 -1, 1 1", nullptr, "0 0, 1 0, 2 0, 2 0 | 1 -1, 1 0"},
      {"between",
       "0 0, 4 0, 2 2, 2 -2; 1 -1, 1 1",
       nullptr,
       "0 0, 1 0 | 1 -1, 1 0",
       {.pairs = Pairs::kBetween}},
      {"within",
       "0 0, 4 0, 2 2, 2 -2; 1 -1, 1 1",
       nullptr,
       "0 0, 2 0, 2 0 | 1 -1",
       {.pairs = Pairs::kWithin}},
  };
  for (const auto& [name, a, b, want, options] : cases) {
    const TestLayer lines(a);
    EXPECT_EQ(text_of(b == nullptr ? split(engine(), lines.lines(), options)
                                   : split(engine(), lines.lines(), TestLayer(b).lines(), options)),
              want)
        << name;
  }
}

TEST_P(EveryBackEnd, SplitGivesAStayToThePieceBeforeTheCut) {
  const TestLayer track("0 0, 0 0, 4 0, 4 0, 8 0, 8 0; 5 5, 5 5");
  const std::vector<double> times = {0, 10, 50, 150, 190, 1190, 7, 9};
  const Pieces pieces =
      split(engine(), track.lines(), TestLayer("0 -1, 0 1; 1 -1, 1 1; 4 -1, 4 1; 8 -1, 8 1").lines(),
            {.times_s = times});
  EXPECT_EQ(text_of(pieces), "0 0, 1 0, 4 0 | 5 5");
  EXPECT_EQ(std::vector(pieces.vertex.begin(), pieces.vertex.end()), (std::vector<std::int64_t>{0, 1, 3, 6}));
  EXPECT_EQ(std::vector(pieces.duration_s.begin(), pieces.duration_s.end()),
            (std::vector<double>{20, 130, 1040, 2}));
}

TEST_P(EveryBackEnd, SplitRefusesBadArguments) {
  const TestLayer good("0 0, 1 1; 2 2, 3 3");
  EXPECT_THROW(split(engine(), good.lines(), {.times_s = std::vector<double>{1}}), UsageError);
  EXPECT_THROW(split(engine(), good.lines(), good.lines(), {.pairs = Pairs::kWithin}), UsageError);
  try {
    split(engine(), TestLayer("0 0, 1 1; 2 2, 3 3; 4 4, 5 95").lines());
    ADD_FAILURE() << "latitude 95 was taken";
  } catch (const CoordinateError& error) {
    EXPECT_EQ(error.place(), (Place{2, 0, 1}));
  }
}

// For each part with vertices, how far along its feature each of its pieces starts.
using Starts = std::map<std::size_t, std::vector<double>>;

std::size_t part_of(const TestLayer& lines, std::int64_t vertex) {
  return std::ranges::upper_bound(lines.part_offsets, vertex) - lines.part_offsets.begin() - 1;
}

Starts starts_by_oracle(const TestLayer& a, const TestLayer* b) {
  std::map<std::size_t, std::pair<double, double>> spans_m;
  for (std::size_t feature = 0; feature < a.lines().feature_count(); ++feature) {
    long double along_m = 0;
    for (std::int64_t part = a.feature_offsets[feature]; part < a.feature_offsets[feature + 1]; ++part) {
      const double start_m = along_m;
      for (std::int64_t vertex = a.part_offsets[part] + 1; vertex < a.part_offsets[part + 1]; ++vertex)
        along_m += distance(a.vertices[vertex - 1], a.vertices[vertex]);
      if (a.part_offsets[part] < a.part_offsets[part + 1]) spans_m[part] = {start_m, along_m};
    }
  }
  Starts cuts;
  const auto add = [&](const oracle::Contact& contact, const oracle::Pass& pass, double overlap_m) {
    const std::size_t part = part_of(a, pass.vertex);
    const auto [from_m, to_m] = spans_m[part];
    cuts[part].push_back(pass.dist_m);
    if (contact.kind != ContactKind::kOverlap) return;
    // It may go round a ring's close.
    const double end_m = pass.dist_m + overlap_m;
    cuts[part].push_back(end_m - std::floor((end_m - from_m) / (to_m - from_m)) * (to_m - from_m));
  };
  for (const oracle::Contact& contact :
       b != nullptr ? oracle::contacts(a.lines(), b->lines()) : oracle::contacts(a.lines())) {
    if (contact.whole_ring) continue;
    add(contact, contact.a, contact.length_m);
    if (b == nullptr) add(contact, contact.b, contact.b_runs_back ? -contact.length_m : contact.length_m);
  }
  Starts starts;
  for (const auto& [part, span_m] : spans_m) {
    starts[part] = {span_m.first};
    std::ranges::sort(cuts[part]);
    for (const double cut_m : cuts[part]) {
      if (cut_m > starts[part].back() + 1e-6 && cut_m < span_m.second - 1e-6) starts[part].push_back(cut_m);
    }
  }
  return starts;
}

void expect_starts(const Pieces& got, const TestLayer& lines, const Starts& want) {
  std::size_t row = 0;
  for (const auto& [part, starts_m] : want) {
    for (std::size_t number = 0; number < starts_m.size(); ++number, ++row) {
      ASSERT_LT(row, got.size());
      ASSERT_EQ(part_of(lines, got.vertex[row]), part);
      ASSERT_EQ(got.number[row], number);
      ASSERT_NEAR(got.start_dist_m[row], starts_m[number], 2e-7);  // The sums above are of rounded lengths.
    }
  }
  EXPECT_EQ(row, got.size());
}

// Each piece is rounded by at most half an ulp, and so is the whole.
void expect_adds_up(const Pieces& pieces, const Column<double>& parts, const TestLayer& lines,
                    const Column<double>& wholes) {
  std::vector<Total> rests(wholes.size());
  std::vector<double> bounds(wholes.size());
  Locator locate(lines.lines());
  for (std::size_t row = 0; row < pieces.size(); ++row) {
    rests[locate(pieces.vertex[row]).feature] += parts[row];
    bounds[locate(pieces.vertex[row]).feature] += ulp(parts[row]) / 2;
  }
  for (std::size_t feature = 0; feature < wholes.size(); ++feature)
    EXPECT_LE(std::abs((rests[feature] += -wholes[feature]).value()),
              bounds[feature] + ulp(wholes[feature]) / 2)
        << lines.text(feature);
}

std::vector<double> uneven_times(std::size_t count) {
  Random random(7);
  std::vector<double> times(count);
  double time_s = 1.7e9;
  for (double& each : times) each = time_s += random.chance(0.1) ? 0 : random.log_uniform(0.01, 1e5);
  return times;
}

void check_case(Engine& engine, const TestLayer& a, const TestLayer* b, const Starts& want) {
  const std::vector<double> times = uneven_times(a.vertices.size());
  const auto split_on = [&](Engine& on) {
    return b != nullptr ? split(on, a.lines(), b->lines(), {.times_s = times})
                        : split(on, a.lines(), {.times_s = times});
  };
  const Pieces got = split_on(engine);
  EXPECT_GT(got.size(), want.size() + 10);
  expect_starts(got, a, want);
  const Lengths wholes = length(engine, a.lines(), {.times_s = times});
  expect_adds_up(got, got.length_m, a, wholes.length_m);
  expect_adds_up(got, got.duration_s, a, wholes.duration_s);
  Engine reference = reference_engine();
  expect_same_bits(got, split_on(reference));
}

TEST_P(EveryBackEnd, SplitAgreesWithTheOracleOnLattices) {
  static std::map<std::string, std::pair<Starts, Starts>> wanted;
  Random random(3);
  for (const Lattice& lattice : kLattices) {
    SCOPED_TRACE(lattice.name);
    const TestLayer a = lattice_lines(random, lattice, 14);
    const TestLayer b = lattice_lines(random, lattice, 10, a);
    if (!wanted.contains(lattice.name))
      wanted[lattice.name] = {starts_by_oracle(a, &b), starts_by_oracle(a, nullptr)};
    check_case(engine(), a, &b, wanted[lattice.name].first);
    check_case(engine(), a, nullptr, wanted[lattice.name].second);
  }
}

TEST_P(EveryBackEnd, SplitPlacesCrossingsToTheLastBit) {
  static const TestLayer kLines = walks(5, 12, 12, 0.03);
  static const std::vector<oracle::Contact> kContacts = oracle::contacts(kLines.lines());
  std::map<std::pair<std::int64_t, double>, LonLat> cuts;
  for (const oracle::Contact& contact : kContacts) {
    for (const oracle::Pass& pass : {contact.a, contact.b})
      cuts[{pass.vertex, pass.dist_m}] = contact.start.at;
  }
  const Pieces got = split(engine(), kLines.lines());
  ASSERT_GT(cuts.size(), 50);
  ASSERT_EQ(got.size(), cuts.size() + kLines.lines().part_count());
  auto want = cuts.begin();
  for (std::size_t row = 0; row < got.size(); ++row) {
    if (got.number[row] == 0) continue;
    EXPECT_EQ(got.vertex[row], want->first.first);
    EXPECT_PRED2(length_matches, got.start_dist_m[row], want->first.second);
    EXPECT_TRUE(position_matches({got.lon[row], got.lat[row]}, want++->second));
  }
}

// Enough crossings for a table of arcs, and long copies that run both ways and overlap another line in part.
TestLayer crowded_lines() {
  TestLayer lines = walks(9, 90, 3, 0.3);
  const std::vector<LonLat> path = walks(10, 1, 300, 0.001).vertices;
  lines.add_feature({path.begin() + 20, path.begin() + 90});
  for (int copy = 0; copy < 24; ++copy)
    lines.add_feature(copy % 3 == 0 ? std::vector(path.rbegin() + 7, path.rend())
                                    : std::vector(path.begin() + 50, path.end()));
  return lines;
}

TEST_P(EveryBackEnd, SplitGivesTheSameRowsInSharesAndWithAnIndex) {
  static const TestLayer kLines = crowded_lines();
  static const TestLayer kOthers = walks(11, 30, 40, 0.01);
  const std::vector<double> times = uneven_times(kLines.vertices.size());
  Engine reference = reference_engine();
  const Index index(engine(), kLines.lines());
  for (const Pairs pairs : {Pairs::kAll, Pairs::kBetween, Pairs::kWithin}) {
    for (const bool has_b : {false, true}) {
      if (has_b && pairs != Pairs::kAll) continue;
      const SplitOptions options{.pairs = pairs, .times_s = times};
      const Pieces want = has_b ? split(reference, kLines.lines(), kOthers.lines(), options)
                                : split(reference, kLines.lines(), options);
      expect_same_bits(
          has_b ? split(engine(), index, kOthers.lines(), options) : split(engine(), index, options), want);
      std::size_t rows = 0;
      const auto take = [&](const Pieces& got, const FeatureRange&) {
        ASSERT_LE(rows + got.size(), want.size());
        const auto part = [&]<class T>(const Column<T>& all) {
          return Column<T>({all.block(), all.data() + rows}, got.size());
        };
        expect_same_bits(got,
                         {part(want.number), part(want.length_m), part(want.duration_s), part(want.vertex),
                          part(want.fraction), part(want.lon), part(want.lat), part(want.start_dist_m)});
        rows += got.size();
      };
      std::vector<FeatureRange> ranges = {{104, 115}, {95, 104}, {40, 95}, {40, 40}, {0, 40}};
      const Shares shares = [&]() -> std::optional<FeatureRange> {
        if (ranges.empty()) return std::nullopt;
        const FeatureRange next = ranges.back();
        ranges.pop_back();
        return next;
      };
      has_b ? split(engine(), kLines.lines(), kOthers.lines(), options, {take, shares})
            : split(engine(), kLines.lines(), options, {take, shares});
      EXPECT_EQ(rows, want.size());
    }
  }
}

TEST_P(EveryBackEnd, SplitCutsEachCopyWhereItsOverlapsEnd) {
  const std::vector<LonLat> path = walks(10, 1, 600, 1e-5).vertices;
  TestLayer lines;
  for (int copy = 0; copy < 40; ++copy)
    lines.add_feature(copy % 2 == 0 ? std::vector(path.begin(), path.begin() + 400)
                                    : std::vector(path.rbegin(), path.rend() - 100));
  const Pieces got = split(engine(), lines.lines(), {.cross = false});
  ASSERT_EQ(got.size(), 80);
  for (std::size_t copy = 0; copy < 40; ++copy)
    EXPECT_EQ((LonLat{got.lon[2 * copy + 1], got.lat[2 * copy + 1]}), path[copy % 2 == 0 ? 100 : 399]);
}

}  // namespace
}  // namespace geoarc::test
