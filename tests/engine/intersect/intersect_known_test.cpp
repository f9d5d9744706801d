// Cases with known answers, which test the oracle as much as the engine.
#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "engine/intersect/intersect_checks.h"
#include "support/back_ends.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

using enum ContactKind;

struct Known {
  ContactKind kind = kTouch;
  std::optional<LonLat> first{};  // An overlap's ends are in no order. A whole ring has none.
  std::optional<LonLat> second{};
  double length_m = 0;
};

constexpr Known cross(double lon, double lat) { return {kCross, LonLat{lon, lat}}; }
constexpr Known touch(double lon, double lat) { return {kTouch, LonLat{lon, lat}}; }
constexpr Known overlap(LonLat first, LonLat second, double length_m) {
  return {kOverlap, first, second, length_m};
}
constexpr Known whole_ring(double length_m) { return {kOverlap, {}, {}, length_m}; }

struct HardCase {
  const char* name;
  const char* a;
  const char* b;  // Null for one input.
  std::vector<Known> want;
};

std::vector<HardCase> hard_cases() {
  return {
      {"crosses at own vertex", "-5 0, 5 0", "1 -3, 2 0, 1 3", {cross(2, 0)}},
      {"bounces off at own vertex", "-5 0, 5 0", "1 3, 2 0, 3 3", {touch(2, 0)}},
      {"cross at shared vertex", "10 40, 12 41, 15 40", "12 38, 12 41, 13 44", {cross(12, 41)}},
      {"kiss at shared vertex", "10 40, 12 41, 15 40", "10 44, 12 41, 13 44", {touch(12, 41)}},
      {"crosses ring at its closing vertex", "0 0, 4 1, 1 4, 0 0", "-1 -1, 0 0, 1 1", {cross(0, 0)}},
      {"overlap across many vertices",
       "30 0, 30 2, 30 5, 30 9, 33 9",
       "27 8, 30 8, 30 4, 30 1, 25 1",
       {overlap({30, 1}, {30, 8}, 778365.5616347303)}},
      {"overlap through pole",
       "20 80, -160 80",
       "20 85, 0 90, -160 70",
       {overlap({20, 85}, {-160, 80}, 1667926.2035029936)}},
      {"plus and minus 180 are one meridian", "170 10, 180 12", "-180 12, -170 15", {touch(180, 12)}},
      {"longitudes 0 to 360",
       "350 -4, 10 6",
       "-3 7, 4 -8",
       {cross(-0.17085351710239027, 0.9371101935431516)}},
      {"repeated vertex at crossing", "-5 0, 5 0", "2 -3, 2 0, 2 0, 2 0, 2 3", {cross(2, 0)}},
      {"one ulp short of meridian", "25 10, 25 20", "20 15, 24.999999999999996 15", {}},
      {"one ulp past meridian", "25 10, 25 20", "20 15, 25.000000000000004 15", {cross(25, 15)}},
      {"nanodegree crossing angle",
       "10 50, 11 50.5",
       "10 50.00000000002, 11 50.49999999999",
       {cross(10.662070177626067, 50.333164881349035)}},
      {"line retraces itself", "5 5, 9 7, 5 5, 4 8", nullptr, {overlap({5, 5}, {9, 7}, 495079.7864991349)}},
      {"overlap ends where one line turns back",
       "0 0, 10 0",
       "2 0, 6 0, 4 0",
       {overlap({2, 0}, {6, 0}, 444780.3209341316), overlap({6, 0}, {4, 0}, 222390.1604670658)}},
      {"whole ring shared in reverse",
       "0 0, 5 0, 2 3, 0 0",
       "5 0, 0 0, 2 3, 5 0",
       {whole_ring(1428491.5193092797)}},
      {"closed ring has no self contact", "5 5, 9 7, 4 8, 5 5", nullptr, {}},
      {"almost antipodal arc",
       "0 10, 179.999 -9.999",
       "60 -80, 70 80",
       {cross(65.89215321344997, 45.37496166344848)}},
      {"single point line on arc", "-1 -1, 1 1", "0 0, 0 0", {touch(0, 0)}},
      {"tiny arc crosses longer arc",
       "10.40012269074711 63.42843206062311, 10.4029932904841 63.42811616062505",
       "10.40063675549998 63.42837490942328, 10.40063813682225 63.42837538908047",
       {cross(10.400638034390752, 63.428375353511655)}},
      {"equator crosses prime meridian", "-45 0, 45 0", "0 -10, 0 10", {cross(0, 0)}},
      {"collinear overlap on equator", "0 0, 5 0", "1 0, 6 0", {overlap({5, 0}, {1, 0}, 444780.3209341316)}},
      {"nearly parallel opposed arcs",
       "109.97765856266103 30.90174439429663, 109.99221445294349 30.834370219066155",
       "109.99221445197468 30.83437021906627, 109.9776585755893 30.9017443942969",
       {cross(109.99119971961835, 30.839070192237198)}},
      {"both ends touch meridian edges",
       "0 2, 0 0, 4 0, 4 4, 3 4, 3 1, 1 1, 1 2, 0 2",
       "3 2, 4 2",
       {touch(4, 2), touch(3, 2)}},
      {"meridians meet at south pole",
       "18.28125000000003 -77.6966041375563, -161.71875 -85",
       "180 89, 180 -90",
       {cross(180, -90)}},
      {"arcs start on same meridian",
       "0.2545 51.8853, 0.28172 51.87888",
       "0.2545 51.8763, 0.27821 51.88675",
       {cross(0.267801583604843, 51.88216375555997)}},
      {"ring with inner loop", "0 0, 3 0, 3 2, 1 1, 2 1, 0 2, 0 0", nullptr, {cross(1.5, 1.250242762759671)}},
      {"bowtie through closing edge", "0 0, 0 1, 1 0, 1 1, 0 0", nullptr, {cross(0.5, 0.5000571197534015)}},
  };
}

// The inputs as given and exchanged.
std::vector<Problem> both_orders(const std::string& name, const char* a, const char* b) {
  if (b == nullptr) return {Inputs{name, TestLayer(a)}};
  return {Inputs{name, TestLayer(a), TestLayer(b)}, Inputs{name + ", exchanged", TestLayer(b), TestLayer(a)}};
}

bool is_known(const oracle::Contact& row, const Known& known) {
  if (row.kind != known.kind || !length_matches(row.length_m, known.length_m)) return false;
  if (!known.first) return row.whole_ring;
  if (!known.second) return position_matches(row.start.at, *known.first);
  return (position_matches(row.start.at, *known.first) && position_matches(row.end.at, *known.second)) ||
         (position_matches(row.start.at, *known.second) && position_matches(row.end.at, *known.first));
}

void expect_known(const Rows& rows, const std::vector<Known>& want) {
  EXPECT_EQ(rows.size(), want.size());
  for (const Known& known : want) {
    EXPECT_EQ(std::ranges::count_if(rows, [&](const oracle::Contact& row) { return is_known(row, known); }),
              1);
  }
}

TEST_P(EveryBackEnd, IntersectAnswersHardCases) {
  for (const HardCase& hard : hard_cases()) {
    for (const Problem& problem : both_orders(hard.name, hard.a, hard.b)) {
      SCOPED_TRACE(problem.name);
      expect_known(problem.want, hard.want);
      expect_known(rows_of(problem.intersect(engine())), hard.want);
      EXPECT_EQ(first_fault(engine(), problem), "");
    }
  }
}

// The coordinates and answers of Boost.Geometry's segment_intersection_sph test (Boost Software License 1.0).
struct BoostCase {
  const char* a;
  const char* b;
  std::optional<ContactKind> kind{};
  LonLat first{};
  LonLat second{};
};

constexpr BoostCase kBoostCases[] = {
    {"-45 -45, 45 45", "-45 45, 45 -45", kCross, {0, 0}},
    {"-45 -45, 45 45", "45 -45, -45 45", kCross, {0, 0}},
    {"45 45, -45 -45", "-45 45, 45 -45", kCross, {0, 0}},
    {"45 45, -45 -45", "45 -45, -45 45", kCross, {0, 0}},
    {"-1 -1, 1 1", "-1 1, 1 -1", kCross, {0, 0}},
    {"-1 -1, 1 1", "1 -1, -1 1", kCross, {0, 0}},
    {"1 1, -1 -1", "-1 1, 1 -1", kCross, {0, 0}},
    {"1 1, -1 -1", "1 -1, -1 1", kCross, {0, 0}},
    {"-45 -45, 45 45", "-45 -45, 45 45", kOverlap, {-45, -45}, {45, 45}},
    {"-45 -45, 45 45", "45 45, -45 -45", kOverlap, {-45, -45}, {45, 45}},
    {"-1 -1, 1 1", "-2 -2, -1 -1", kTouch, {-1, -1}},
    {"-1 -1, 1 1", "-2 -2, 0 0", kTouch, {0, 0}},
    {"-1 -1, 1 1", "-2 -2, 1 1", kTouch, {1, 1}},
    {"-1 -1, 1 1", "-2 -2, 2 2", kCross, {0, 0}},
    {"-1 0, 1 0", "-2 0, -1 0", kTouch, {-1, 0}},
    {"-1 0, 1 0", "-2 0, 0 0", kOverlap, {-1, 0}, {0, 0}},
    {"-1 0, 1 0", "-2 0, 1 0", kOverlap, {-1, 0}, {1, 0}},
    {"-1 0, 1 0", "-2 0, 2 0", kOverlap, {-1, 0}, {1, 0}},
    {"-1 -1, 1 1", "-1 -1, 0 0", kOverlap, {-1, -1}, {0, 0}},
    {"-1 -1, 1 1", "-1 -1, 1 1", kOverlap, {-1, -1}, {1, 1}},
    {"-1 -1, 1 1", "-1 -1, 2 2", kTouch, {-1, -1}},
    {"-1 0, 1 0", "-1 0, 0 0", kOverlap, {-1, 0}, {0, 0}},
    {"-1 0, 1 0", "-1 0, 1 0", kOverlap, {-1, 0}, {1, 0}},
    {"-1 0, 1 0", "-1 0, 2 0", kOverlap, {-1, 0}, {1, 0}},
    {"-1 -1, 1 1", "0 0, 1 1", kOverlap, {0, 0}, {1, 1}},
    {"-1 -1, 1 1", "0 0, 2 2", kTouch, {0, 0}},
    {"-1 0, 1 0", "0 0, 1 0", kOverlap, {0, 0}, {1, 0}},
    {"-1 0, 1 0", "0 0, 2 0", kOverlap, {0, 0}, {1, 0}},
    {"-1 -1, 1 1", "1 1, 2 2", kTouch, {1, 1}},
    {"-1 0, 1 0", "1 0, 2 0", kTouch, {1, 0}},
    {"-1 -1, 1 1", "-3 -3, -2 -2"},
    {"-1 -1, 1 1", "2 2, 3 3"},
    {"-1 0, 1 0", "-3 0, -2 0"},
    {"-1 0, 1 0", "2 0, 3 0"},
    {"-1 -1, 1 1", "-2 -2, -2 -2"},
    {"-1 -1, 1 1", "-1 -1, -1 -1", kTouch, {-1, -1}},
    {"-1 -1, 1 1", "0 0, 0 0", kTouch, {0, 0}},
    {"-1 -1, 1 1", "1 1, 1 1", kTouch, {1, 1}},
    {"-1 -1, 1 1", "2 2, 2 2"},
    {"-1 0, 1 0", "-2 0, -2 0"},
    {"-1 0, 1 0", "-1 0, -1 0", kTouch, {-1, 0}},
    {"-1 0, 1 0", "0 0, 0 0", kTouch, {0, 0}},
    {"-1 0, 1 0", "1 0, 1 0", kTouch, {1, 0}},
    {"-1 0, 1 0", "2 0, 2 0"},
    {"-1 50, 1 50", "-3 50, -2 50"},
    {"-1 50, 1 50", "-2 50, -1 50", kTouch, {-1, 50}},
    {"-1 50, 1 50", "-2 50, 0 50", kCross, {-0.5, 50.0032229484023}},
    {"-1 50, 1 50", "-2 50, 1 50", kTouch, {1, 50}},
    {"-1 50, 1 50", "-2 50, 2 50"},
    {"-1 50, 1 50", "-1 50, 0 50", kTouch, {-1, 50}},
    {"-1 50, 1 50", "-1 50, 1 50", kOverlap, {-1, 50}, {1, 50}},
    {"-1 50, 1 50", "-1 50, 2 50", kTouch, {-1, 50}},
    {"-1 50, 1 50", "0 50, 1 50", kTouch, {1, 50}},
    {"-1 50, 1 50", "0 50, 2 50", kCross, {0.5, 50.0032229484023}},
    {"-1 50, 1 50", "1 50, 2 50", kTouch, {1, 50}},
    {"-1 50, 1 50", "2 50, 3 50"},
    {"0 0, 1 0", "1 0, 1 1", kTouch, {1, 0}},
    {"1 0, 1 1", "0 0, 1 0", kTouch, {1, 0}},
    {"10 -1, 20 1", "12.5 -1, 12.5 1", kCross, {12.5, -0.50051443471392}},
    {"10 -1, 20 1", "17.5 -1, 17.5 1", kCross, {17.5, 0.50051443471392}},
};

// Boost gives 15 digits.
bool near(LonLat got, LonLat want) { return std::hypot(got.lon - want.lon, got.lat - want.lat) < 1e-13; }

bool agrees(const Rows& rows, const BoostCase& boost) {
  if (!boost.kind) return rows.empty();
  if (rows.size() != 1 || rows[0].kind != boost.kind) return false;
  const LonLat start = rows[0].start.at;
  const LonLat end = rows[0].end.at;
  if (boost.kind != kOverlap) return near(start, boost.first);
  return (near(start, boost.first) && near(end, boost.second)) ||
         (near(start, boost.second) && near(end, boost.first));
}

TEST_P(EveryBackEnd, IntersectAgreesWithBoostGeometry) {
  for (const BoostCase& boost : kBoostCases) {
    for (const Problem& problem : both_orders(std::string(boost.a) + " with " + boost.b, boost.a, boost.b)) {
      EXPECT_TRUE(agrees(problem.want, boost)) << problem.name;
      EXPECT_TRUE(agrees(rows_of(problem.intersect(engine())), boost)) << problem.name;
      EXPECT_EQ(first_fault(engine(), problem), "");
    }
  }
}

// Each row as "kind a_vertex b_vertex", with a crossing's direction, and an overlap's start and last arc.
std::string summary(const Rows& rows) {
  std::string text;
  for (const oracle::Contact& row : rows) {
    if (!text.empty()) text += "; ";
    const std::string arcs = std::to_string(row.a.vertex) + " " + std::to_string(row.b.vertex);
    if (row.kind == kCross) text += "cross " + arcs + (row.direction > 0 ? " leftward" : " rightward");
    if (row.kind == kTouch) text += "touch " + arcs;
    if (row.kind == kOverlap) {
      text += (row.whole_ring ? "ring " : "overlap ") + arcs + " from " + to_text(row.start.at) + " to arc " +
              std::to_string(row.a_last);
    }
  }
  return text;
}

TEST_P(EveryBackEnd, IntersectGivesAzimuthZeroAlongAMeridian) {
  TestLayer meridians;
  for (int i = 0; i < 200; ++i) meridians.add_feature({{-70 + i * 0.37, -33.1}, {-70 + i * 0.37, 57.9}});
  const Contacts got =
      intersect(engine(), meridians.lines(), TestLayer("-80 5, 40 17").lines(), {.measures = true});
  EXPECT_EQ(std::ranges::count(got.measures.a_azimuth, 0.0), 200);
}

TEST_P(EveryBackEnd, IntersectNamesAndOrdersArcsByTheRules) {
  const struct {
    const char *name, *a, *b, *want;
  } cases[] = {
      {"northward over an eastward line", "0 -1, 0 1", "-1 0, 1 0", "cross 0 0 leftward"},
      {"southward over an eastward line", "0 1, 0 -1", "-1 0, 1 0", "cross 0 0 rightward"},
      {"a vertex starts its arc", "0 -1, 0 0, 0 1", "-1 0, 0 0, 1 0", "cross 1 1 leftward"},
      {"repeats have no arc", "0 -1, 0 0, 0 0, 0 0, 0 1", "0 0, 0 0, 1 0", "touch 3 1"},
      {"an end has the last real arc", "0 -2, 0 -1, 0 0, 0 0", "-1 0, 1 0", "touch 1 0"},
      {"a point has its first vertex", "0 0, 0 0, 0 0", "5 5; 0 0", "touch 0 1"},
      {"a ring's close starts its first arc", "0 0, 1 1, -1 1, 0 0", "-1 0, 1 0", "touch 0 0"},
      {"a spike crosses twice", "0 -1, 0 1, 0 -1", "-1 0, 1 0", "cross 0 0 leftward; cross 1 0 rightward"},
      {"a spike's tip touches", "0 -1, 0 0, 0 -1", "-1 0, 1 0", "touch 1 0"},
      {"rows follow A", "9 0, 0 0", "1 0; 5 0; 3 0", "touch 0 1; touch 0 2; touch 0 0"},
      {"then B", "0 0, 9 0", "5 0, 5 1; 5 -1, 5 0", "touch 0 0; touch 0 2"},
      {"parts do not join", "0 -1, 0 0 | 0 0, 0 1", "-1 0, 1 0", "touch 0 0; touch 2 0"},
      {"B runs the other way", "0 0, 4 0, 9 0", "6 0, 2 0, 2 5", "overlap 0 1 from 2 0 to arc 1"},
      {"through a ring's close", "0 0, 4 0, 0 4, -4 0, 0 0", "-2 0, 2 0", "overlap 3 0 from -2 0 to arc 0"},
      {"a whole ring", "0 0, 5 0, 2 3, 0 0", "5 0, 0 0, 2 3, 5 0", "ring 0 1 from 0 0 to arc 2"},
      {"both turn back", "0 0, 5 0, 1 0", "4 0, 5 0, 3 0, 3 3",
       "overlap 0 2 from 3 0 to arc 1; overlap 0 0 from 4 0 to arc 1"},
      {"the earlier place is A", "0 -1, 0 1, 1 0, -1 0", nullptr, "cross 0 2 rightward"},
      {"retracing starts at the earlier end", "0 0, 5 0, 2 0", nullptr, "overlap 0 1 from 2 0 to arc 0"},
      {"opposed features", "0 0, 5 0; 7 0, 3 0", nullptr, "overlap 0 2 from 3 0 to arc 0"},
  };
  for (const auto& [name, a, b, want] : cases) {
    const Problem problem = both_orders(name, a, b).front();
    EXPECT_EQ(summary(problem.want), want) << name;
    EXPECT_EQ(summary(rows_of(problem.intersect(engine(), {.measures = true}))), want) << name;
  }
}

}  // namespace
}  // namespace geoarc::test
