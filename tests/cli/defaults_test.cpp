// Tracks, distances and summaries as their users mean them.
#include <algorithm>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Defaults : public Cli {
 protected:
  void SetUp() override { write_wkt("zone.csv", {"POLYGON ((2.5 -1,9 -1,9 1,2.5 1,2.5 -1))"}); }

  void write_survey() const {
    std::string fixes = "lon,lat\n";
    for (int i = 0; i < 200; ++i) fixes.append(std::to_string(i * 0.001)).append(",0\n");
    folder.write("survey.csv", fixes + "9,0\n");
    write_wkt("cables.csv", {"LINESTRING (0.0505 -1,0.0505 1)", "LINESTRING (3 -1,3 1)"});
  }
};

TEST_F(Defaults, ATrackHasTheAttributesOfTheFixThatStartsTheArc) {
  folder.write("storm.csv",
               "id,t,status,lon,lat\nk,3,TS2,3,0\nk,0,TD,0,0\nj,0,X,0,5\nk,2,HU,2,0\nk,1,TS,1,0\n");
  folder.write("buoy.csv", "lon,lat\n1.5,0.1\n");
  const std::string options = " --track-id id --time t --time-unit h --fields status";
  EXPECT_THAT(table("geoarc clip storm.csv zone.csv" + options).texts("a_status"), ElementsAre("HU"));
  EXPECT_THAT(table("geoarc intersect zone.csv storm.csv --b-edges linear" + options).texts("b_status"),
              ElementsAre("HU"));
  EXPECT_THAT(table("geoarc nearest buoy.csv storm.csv" + options).texts("b_status"), ElementsAre("TS"));
  EXPECT_THAT(table("geoarc length storm.csv" + options).texts("a_status"), ElementsAre("TD", "X"));
}

TEST_F(Defaults, AMooredVesselVisitsItsZone) {
  folder.write("ships.csv", "ship,t,lon,lat\nmoored,0,3,0\nmoored,60,3,0\nglimpsed,0,4,0\nglimpsed,0,4,0\n");
  const Csv visits = table("geoarc clip ships.csv zone.csv --track-id ship --time t --time-unit min");
  EXPECT_THAT(visits.texts("a_track"), ElementsAre("moored"));
  EXPECT_THAT(visits.texts("length"), ElementsAre("0"));
  EXPECT_THAT(visits.texts("exit_time"), ElementsAre("1970-01-01T01:00:00.000000Z"));
}

TEST_F(Defaults, AJumpInATrackIsRefusedWithBothFixes) {
  write_survey();
  const std::string command = "geoarc intersect cables.csv survey.csv --single-track";
  for (const char* edges : {"", " --edges linear"}) {
    const Outcome outcome = run(command + edges);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("vertex 199: the step from this fix is far longer than usual"));
    EXPECT_THAT(outcome.err,
                HasSubstr("there, give --b-max-gap 500km. To join every fix, give --b-max-gap none"));
  }
  EXPECT_THAT(table(command + " --b-max-gap 500km").numbers("a_fid"), ElementsAre(1));
  EXPECT_THAT(table(command + " --b-max-gap none").numbers("a_fid"), ElementsAre(1, 2));
}

TEST_F(Defaults, AdviceOnGapsTellsWhatElseItWouldBreak) {
  std::string fixes = "id,lon,lat\nplane,0,9\nplane,1,9\nplane,2,9\n";
  for (int i = 0; i < 50; ++i) fixes += "ship," + std::to_string(i * 0.001) + ",0\n";
  folder.write("mixed.csv", fixes + "ship,0.3,0\n");
  EXPECT_THAT(run("geoarc length mixed.csv --track-id id").err,
              HasSubstr("and also at 2 usual steps, give --max-gap 20km"));
}

TEST_F(Defaults, AJumpUnderTenKilometresIsJoined) {
  folder.write("walk.csv", "lon,lat\n0,0\n0.0001,0\n0.0002,0\n0.0003,0\n0.0004,0\n0.08,0\n");
  EXPECT_THAT(run("geoarc length walk.csv --single-track").err, HasSubstr("8.9 km in all"));
}

TEST_F(Defaults, ACleanRunHasThreeLinesOfSummary) {
  write_survey();
  for (const char* verb : {"length survey.csv --single-track --max-gap none", "nearest survey.csv survey.csv",
                           "bin survey.csv --cell 1", "clip survey.csv zone.csv --b-crs EPSG:4326",
                           "intersect cables.csv --crs EPSG:4326", "densify survey.csv"}) {
    const Outcome outcome = run(std::string("geoarc ") + verb);
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 3) << outcome.err;
  }
  folder.write("xy.csv", "x,y\n1,1\n");
  EXPECT_THAT(run("geoarc densify xy.csv").err, HasSubstr("has no CRS"));
}

TEST_F(Defaults, ASummaryCountsOnlyWhatWasSought) {
  write_wkt("lines.csv", {"LINESTRING (0 0,5 0)", "LINESTRING (1 -1,1 1)", "LINESTRING (2 0,3 0)"});
  EXPECT_THAT(run("geoarc intersect lines.csv").err, HasSubstr("2 contacts: 1 cross, 0 touch, 1 overlap\n"));
  EXPECT_THAT(run("geoarc intersect lines.csv --geometry line").err,
              HasSubstr("1 contact: 1 overlap (other kinds were left out)"));
  EXPECT_THAT(run("geoarc clip zone.csv zone.csv").err, HasSubstr("Following the polygons' rings"));
}

TEST_F(Defaults, OneNoticeNamesTheZonesThatCrossThemselvesButForSeams) {
  folder.write("zones.csv",
               "name,WKT\n"
               "Bow,\"POLYGON ((-1 -1,1 1,1 -1,-1 1,-1 -1))\"\n"
               "Cap,\"POLYGON ((-180 -70,-60 -71,60 -71,180.00000000000006 -70,179.99999999999994 -89,0 "
               "-89.5,-180 -89,-180 -70))\"\n"
               "Tie,\"POLYGON ((179 9,-179 11,-179 9,179 11,179 9))\"\n");
  folder.write("point.csv", "lon,lat\n0,0\n");
  const Outcome outcome = run("geoarc clip point.csv zones.csv");
  EXPECT_THAT(outcome.err, HasSubstr("a ring crosses itself in 2 polygons: Bow, Tie."));
  EXPECT_THAT(outcome.out, Not(HasSubstr("Bow")));
}

}  // namespace
}  // namespace geoarc::test
