// What the edges and rings of a file mean by default.
#include <cmath>
#include <numbers>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Places = std::vector<std::string>;

constexpr double kDegreeM = 6371008.8 * std::numbers::pi / 180;

class Edges : public Cli {
 protected:
  // Each ring is closed here.
  void write_polygon(const std::vector<std::string>& rings, const std::string& name = "zone.csv") const {
    std::string text;
    for (const std::string& ring : rings)
      text += (text.empty() ? "(" : ",(") + ring + "," + ring.substr(0, ring.find(',')) + ")";
    write_wkt(name, {"POLYGON (" + text + ")"});
  }

  // Those of the places, such as "10,50", that clip finds in the zone.
  Places held(const Places& places, const std::string& zone = "zone.csv") const {
    std::string text = "lon,lat\n";
    for (const std::string& place : places) text += place + "\n";
    folder.write("points.csv", text);
    Places found;
    for (const double fid : table("geoarc clip points.csv " + zone).numbers("a_fid"))
      found.push_back(places.at(fid - 1));
    return found;
  }
};

TEST_F(Edges, ABoxFollowsItsParallels) {
  for (const char* box : {"-125 30,-95 30,-95 49,-125 49", "235 30,265 30,265 49,235 49",
                          "-125 30,-95 30.00000000000001,-95 48.99999999999999,-125 49"}) {
    write_polygon({box});
    EXPECT_THAT(held({"-110,30.00001", "-110,29.99999", "-110,48.99999", "-110,49.00001"}),
                ElementsAre("-110,30.00001", "-110,48.99999"))
        << box;
    const Places on_border = {"-111.37,30", "-111.37,49", "-96,30", "248.63,49"};
    EXPECT_EQ(held(on_border), on_border) << box;
  }
  EXPECT_THAT(held({"-110,30.5", "-110,49.5"}, "zone.csv --edges arc"), ElementsAre("-110,49.5"));
}

TEST_F(Edges, ParallelsHoldTheirPointsHoweverShortOrSouthern) {
  write_polygon({"10 -40.01,10.01 -40.01,10.01 -40,10 -40"});
  EXPECT_THAT(held({"10.003,-40", "10.003,-40.01", "10.02,-40"}), ElementsAre("10.003,-40", "10.003,-40.01"));
}

TEST_F(Edges, ParallelsAreFollowedInRadiansAndGrads) {
  write_polygon({"0 0.5,1 0.5,1 0.8,0 0.8"});
  EXPECT_THAT(held({"0.5,0.51", "0.5,0.81", "0.3,0.5"}, "zone.csv --radians"),
              ElementsAre("0.5,0.51", "0.3,0.5"));
  write_polygon({"0 40,40 40,40 50,0 50"});
  EXPECT_THAT(held({"20,36.1", "20,45.1"}, "zone.csv --b-crs EPSG:4807"), ElementsAre("20,36.1"));
}

TEST_F(Edges, AFollowedParallelHasItsLengthAndItsStoredArc) {
  write_polygon({"0 0,90 0,90 60,0 60"});
  EXPECT_THAT(table("geoarc length zone.csv").numbers("length"), ElementsAre(DoubleNear(255 * kDegreeM, 1)));
  write_wkt("line.csv", {"LINESTRING (45.01 50,45.01 70)"});
  const Csv rows = table("geoarc intersect line.csv zone.csv");
  EXPECT_THAT(rows.numbers("b_arc"), ElementsAre(2));
  EXPECT_THAT(rows.numbers("lat"), ElementsAre(DoubleNear(60, 1 / kDegreeM)));
}

TEST_F(Edges, NeighboursShareTheirBorderWhateverItsEnds) {
  write_polygon({"-125 30,-95 30,-95 49,-125 49"});
  write_polygon({"241.7 49,270 49,270 60,241.7 60"}, "north.csv");
  for (const char* options : {"", " --a-edge-error 50"}) {
    const Csv rows = table(std::string("geoarc intersect zone.csv north.csv") + options);
    EXPECT_THAT(rows.texts("kind"), ElementsAre("overlap"));
    EXPECT_THAT(rows.numbers("length"),
                ElementsAre(DoubleNear(23.3 * kDegreeM * std::cos(49 * std::numbers::pi / 180), 1)));
  }
  write_polygon({"170 10,-170 10,-170 20,170 20"});
  write_polygon({"179.99 20,-179.97 20,-179.97 20.5,179.99 20.5"}, "north.csv");
  EXPECT_THAT(table("geoarc intersect zone.csv north.csv").texts("kind"), ElementsAre("overlap"));
}

TEST_F(Edges, LinesStayGreatCircles) {
  write_wkt("line.csv", {"LINESTRING (0 60,180 60)"});
  EXPECT_THAT(table("geoarc length line.csv").numbers("length"),
              ElementsAre(DoubleNear(60 * kDegreeM, 1e-6)));
}

TEST_F(Edges, LongStepsGoAsTheMapShowsOnlyWhereTheyMust) {
  const struct {
    const char* name;
    std::vector<std::string> rings;
    Places inside, outside;
  } cases[] = {
      {"band", {"-180 40,180 40,180 50,-180 50"}, {"0,45", "100,45", "33.3,40"}, {"0,60", "0,0"}},
      {"band from 0 to 360", {"0 -60,360 -60,360 60,0 60"}, {"0,0", "-100,59"}, {"0,61", "9,-61"}},
      {"band with noise", {"-180 40,180.0000001 40,180 50,-180 50"}, {"0,45"}, {"0,60"}},
      {"band with one straight side", {"-180 40,-60 30,60 30,180 40,180 50,-180 50"}, {"0,45"}, {"0,60"}},
      {"slanting band", {"-180 0,180 40,180 60,-180 20"}, {"0,21", "0,39"}, {"0,19", "0,41"}},
      {"world with a hole",
       {"-180 -90,180 -90,180 90,-180 90", "-5 -5,-5 5,5 5,5 -5"},
       {"20,20", "180,0", "0,90"},
       {"0,0"}},
      {"hemisphere", {"-180 0,180 0,180 90,-180 90"}, {"0,1", "170,0"}, {"0,-1"}},
      {"half way round", {"0.1 0,180.1 0,180.1 1,0.1 1"}, {"90,0.5"}, {"90,45", "-90,0.5"}},
      {"cap closed over the seam", {"-180 80,-90 80,0 80,90 80,180 80"}, {"0,90", "45,80.1"}, {"45,79.9"}},
      {"box that names 180 twice",
       {"170 0,180 0,-180 0,-170 0,-170 10,-180 10,180 10,170 10"},
       {"180,5"},
       {"0,5"}},
      {"small box across 180",
       {"170 -10,-170 -10,-170 10,170 10"},
       {"180,0", "175,9.99", "-175.3,10"},
       {"0,0", "180,10.05"}},
      {"from pole to pole", {"10 -90,20 -90,20 90,10 90"}, {"15,0", "10,33"}, {"25,0"}},
  };
  for (const auto& [name, rings, inside, outside] : cases) {
    write_polygon(rings);
    Places all = inside;
    all.insert(all.end(), outside.begin(), outside.end());
    EXPECT_EQ(held(all), inside) << name;
  }
}

TEST_F(Edges, ABoxThatCouldGoEitherWayIsRefusedWithBothFixes) {
  folder.write("points.csv", "lon,lat\n0,0\n");
  for (const char* box : {"-179.9 -30,179.9 -30,179.9 30,-179.9 30", "-170 -50,170 -50,170 50,-170 50",
                          "-49 5,165 5,165 0,165 -5,-49 -5"}) {
    write_polygon({box});
    const Outcome outcome = run("geoarc clip points.csv zone.csv");
    EXPECT_EQ(outcome.status, 1) << box;
    EXPECT_THAT(outcome.err, HasSubstr("give --b-edges linear")) << box;
  }
  EXPECT_THAT(run("geoarc length zone.csv").err,
              HasSubstr("write -49 as 311. For the way that a flat map shows, give --edges linear"));
  EXPECT_THAT(held({"0,0", "180,0"}, "zone.csv --b-edges linear"), ElementsAre("0,0"));
  write_polygon({"311 5,165 5,165 -5,311 -5"});
  EXPECT_THAT(held({"0,0", "180,0"}), ElementsAre("180,0"));
}

TEST_F(Edges, ALineThatOnlySpansTheMapIsRefusedWithBothFixes) {
  write_wkt("tropic.csv", {"LINESTRING (-180 60,180 60)"});
  EXPECT_THAT(run("geoarc length tropic.csv").err,
              HasSubstr("give --edges linear. If they are arcs, give --edges arc"));
  EXPECT_THAT(table("geoarc length tropic.csv --edges linear").numbers("length"),
              ElementsAre(DoubleNear(180 * kDegreeM, 10)));
  EXPECT_THAT(table("geoarc length tropic.csv --edges arc").numbers("length"), ElementsAre(0));
}

TEST_F(Edges, AnEdgeFromPoleToPoleKeepsToItsMeridian) {
  write_wkt("equator.csv", {"LINESTRING (0 0,20 0)"});
  write_wkt("line.csv", {"LINESTRING (10 90,10 -90)"});
  const Csv rows = table("geoarc intersect line.csv equator.csv");
  EXPECT_THAT(rows.texts("kind"), ElementsAre("cross"));
  EXPECT_THAT(rows.numbers("lon"), ElementsAre(10));
  EXPECT_THAT(rows.numbers("a_arc"), ElementsAre(0));
  write_wkt("line.csv", {"LINESTRING (10 90,20 -90)"});
  EXPECT_THAT(run("geoarc length line.csv").err, HasSubstr("antipodal"));
}

TEST_F(Edges, AProjectedRingEnclosesItsInteriorInThatPlane) {
  write_polygon({"0 6000000,3000000 8000000,0 8000000"});
  EXPECT_THAT(held({"13.4747,53.2", "13.4747,53"}, "zone.csv --b-crs EPSG:3857"),
              ElementsAre("13.4747,53.2"));
  write_polygon({"-20037508.34 -2e7,20037508.34 -2e7,20037508.34 2e7,-20037508.34 2e7"});
  EXPECT_THAT(held({"0,0", "170,-70", "0,88"}, "zone.csv --b-crs EPSG:3857"), ElementsAre("0,0", "170,-70"));
  // This square about the north pole is larger than a hemisphere.
  write_polygon({"-8.9e6 -8.9e6,8.9e6 -8.9e6,8.9e6 8.9e6,-8.9e6 8.9e6"});
  EXPECT_THAT(held({"0,90", "45,-50", "0,-10"}, "zone.csv --b-crs EPSG:6931 --edge-error 100"),
              ElementsAre("0,90", "45,-50"));
}

TEST_F(Edges, ARingKeepsItsSideThroughADatumShift) {
  write_polygon({"-180 -60,180 -60,180 60,-180 60"});
  EXPECT_THAT(held({"0,0", "0,70"}, "zone.csv --b-crs EPSG:4301"), ElementsAre("0,0"));
}

TEST_F(Edges, AdviceNamesOneInputAndHarmsNoOtherLine) {
  write_wkt("route.csv", {"LINESTRING (-118 34,151 -34)"});
  write_wkt("border.csv", {"LINESTRING (-123 49,-95 49)"});
  EXPECT_THAT(run("geoarc intersect route.csv border.csv").err, HasSubstr("give --b-edges linear"));
  EXPECT_THAT(run("geoarc intersect route.csv border.csv --b-edges linear").err, Not(HasSubstr("--")));
  EXPECT_THAT(run("geoarc length border.csv --edges arc").err, Not(HasSubstr("--")));
  write_wkt("both.csv", {"LINESTRING (-118 34,151 -34)", "LINESTRING (-123 49,-95 49)"});
  EXPECT_THAT(run("geoarc length both.csv").err, Not(HasSubstr("linear")));
  write_polygon({"-120 80,0 80,120 80"});
  EXPECT_THAT(run("geoarc length zone.csv").err, Not(HasSubstr("linear")));
}

}  // namespace
}  // namespace geoarc::test
