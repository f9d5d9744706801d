// Durations, and --while.
#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Not;

const std::string kShips = " ships.csv --track-id ship --time t --time-unit s";
const std::string kStorms = " --track-id id --time t --time-unit h";

class TimedTracks : public Cli {
 protected:
  void SetUp() override {
    folder.write("ships.csv",
                 "ship,t,lon,lat\nAda,0,-1,0\nAda,400,3,0\nBo,0,1.5,1.5\nBo,3600,1.5,1.5\n"
                 "Cy,0,7.5,0.5\nCy,60,7.5,0.5\n");
    write_wkt("port.csv", {"POLYGON ((0 -2,2 -2,2 2,0 2,0 -2))"});
    // Not in the order of time. Storm A has two strong spells and a lone strong fix, and B is never strong.
    folder.write("storms.csv",
                 "id,t,lon,lat,wind\nB,0,0,5,30\nB,1,1,5,70\nA,8,8,0,90\nA,7,7,0,80\nA,0,0,0,30\n"
                 "A,1,1,0,70\nA,2,2,0,100\nA,3,3,0,64\n"
                 "A,4,4,0,\nA,5,5,0,70\nA,6,6,0,9\nC,0,0,-1,99\nC,1,0,-2,99\n");
    folder.write(
        "walk.gpx",
        "<gpx version='1.1' creator='test'><trk><trkseg>"
        "<trkpt lon='0.5' lat='0'><ele>5</ele><time>2024-01-01T00:00:00Z</time></trkpt>"
        "<trkpt lon='1.5' lat='0'><ele>20</ele><time>2024-01-01T00:01:00Z</time></trkpt>"
        "<trkpt lon='2.5' lat='0'><ele>30</ele><time>2024-01-01T00:03:00Z</time></trkpt></trkseg></trk>"
        "<trk><trkseg><trkpt lon='9' lat='0'/><trkpt lon='9.5' lat='0'/></trkseg></trk></gpx>");
  }
};

TEST_F(TimedTracks, HaveDurationsBesideTheirLengths) {
  EXPECT_THAT(table("geoarc length" + kShips).numbers("duration"), ElementsAre(400, 3600, 60));
  EXPECT_THAT(table("geoarc length --total" + kShips).numbers("duration"), ElementsAre(4060));
  EXPECT_THAT(table("geoarc length --total --ellipsoid WGS84" + kShips).numbers("duration"),
              ElementsAre(4060));
  EXPECT_THAT(table("geoarc clip" + kShips + " port.csv").numbers("duration"), ElementsAre(200, 3600));
  EXPECT_THAT(table("geoarc clip" + kShips + " port.csv --total").numbers("duration"), ElementsAre(3800));
  EXPECT_THAT(table("geoarc clip" + kShips + " port.csv --outside").numbers("duration"),
              ElementsAre(100, 100, 60));
  EXPECT_THAT(table("geoarc clip" + kShips + " port.csv --outside --total").numbers("duration"),
              ElementsAre(260));
  EXPECT_THAT(table("geoarc length ships.csv --track-id ship").header, Not(testing::Contains("duration")));
}

TEST_F(TimedTracks, SpendTheirHoursInCells) {
  const Csv rows = table("geoarc bin --cell 1" + kShips);
  EXPECT_THAT(rows.header, ElementsAre("lon", "lat", "length", "duration"));
  EXPECT_THAT(rows.numbers("duration"), ElementsAre(100, 100, 100, 100, 60, 3600));
  EXPECT_EQ(rows.numbers("length")[5], 0);
  EXPECT_THAT(run("geoarc bin --cell 1 -o grid.tif" + kShips).err,
              HasSubstr("445 km and 1.13 hours in 6 cells"));
  EXPECT_THAT(folder.read("grid.tif"), HasSubstr("duration (s)"));
  EXPECT_EQ(run("geoarc bin --cell 1 -o hours.png --show duration" + kShips).status, 0);
  EXPECT_EQ(run("geoarc bin --cell 1 -o metres.png" + kShips).status, 0);
  EXPECT_NE(folder.read("hours.png"), folder.read("metres.png"));
}

TEST_F(TimedTracks, WithoutSomeTimesHaveNoDurationThere) {
  EXPECT_THAT(table("geoarc length walk.gpx").numbers("duration"), ElementsAre(180, IsNan()));
  for (const char* command :
       {"length walk.gpx --total", "bin walk.gpx --cell 90", "clip walk.gpx port.csv --total"})
    EXPECT_THAT(run(std::string("geoarc ") + command + " -q").err, HasSubstr("some fixes have no time"))
        << command;
  EXPECT_THAT(table("geoarc length walk.gpx --total").numbers("duration"), ElementsAre(180));
}

TEST_F(TimedTracks, KeepTheArcsWhoseFixesMeetACondition) {
  ASSERT_EQ(run("geoarc densify storms.csv -o storms.gpkg").status, 0);
  for (const std::string input : {"storms.csv", "storms.gpkg"}) {
    const Csv rows = table("geoarc length " + input + kStorms + " --while 'wind >= 64' --fields wind");
    EXPECT_THAT(rows.texts("track"), ElementsAre("A", "C"));
    EXPECT_THAT(rows.numbers("fid"), ElementsAre(1, 2));
    EXPECT_THAT(rows.numbers("duration"), ElementsAre(3 * 3600, 3600));
    EXPECT_THAT(rows.numbers("a_wind"), ElementsAre(70, 99));
    // Fixes that --where drops are passed by, and break nothing.
    EXPECT_THAT(table("geoarc length " + input + kStorms + " --while 'wind >= 64' --where 'wind IS NOT NULL'")
                    .numbers("duration"),
                ElementsAre(5 * 3600, 3600));
  }
  EXPECT_THAT(table("geoarc length walk.gpx --while 'ele > 10'").numbers("duration"), ElementsAre(120));
  EXPECT_THAT(table("geoarc length storms.csv --while 'wind > 200'" + kStorms).rows, IsEmpty());
}

TEST_F(TimedTracks, NumberKeptArcsAsInTheWholeTrack) {
  write_wkt("gates.csv",
            {"LINESTRING (2.5 -1,2.5 1)", "LINESTRING (4.5 -1,4.5 1)", "LINESTRING (7.5 -1,7.5 1)"});
  const std::string job = " storms.csv gates.csv --while 'wind >= 64'" + kStorms;
  const Csv rows = table("geoarc intersect" + job);
  EXPECT_THAT(rows.numbers("a_part"), ElementsAre(0, 1));
  EXPECT_THAT(rows.numbers("a_arc"), ElementsAre(2, 7));
  EXPECT_EQ(
      run("geoarc intersect" + job + " -o rows.csv && geoarc validate" + job + " --result rows.csv").status,
      0);
}

TEST_F(TimedTracks, MeetAConditionAlikeInAllFilesOfAList) {
  folder.write("day1.csv", "id,t,lon,lat,wind\nA,0,0,0,70\nA,1,1,0,70\n");
  folder.write("day2.csv", "id,t,lon,lat\nA,2,2,0\nA,5,3,0\n");
  EXPECT_THAT(table("geoarc length 'day*.csv' --while 'wind > 64'" + kStorms).numbers("duration"),
              ElementsAre(3600));
  EXPECT_THAT(table("geoarc length 'day*.csv' --while 'wind IS NULL'" + kStorms).numbers("duration"),
              ElementsAre(3 * 3600));
  EXPECT_THAT(run("geoarc length 'day*.csv' --while 'wind > gust'" + kStorms).err,
              HasSubstr("cannot apply --while 'wind > gust': no file"));
}

TEST_F(TimedTracks, AreSearchedForGapsBeforeTheCondition) {
  std::string fixes = "id,t,lon,lat,wind\n";
  for (int fix = 0; fix < 30; ++fix)
    fixes += "A," + std::to_string(fix) + "," + std::to_string(0.01 * fix + (fix > 20 ? 5 : 0)) + ",0," +
             (fix < 9 ? "70\n" : "9\n");
  folder.write("gap.csv", fixes);
  EXPECT_THAT(run("geoarc length gap.csv --while 'wind > 64'" + kStorms).err, HasSubstr("may be a gap"));
  EXPECT_THAT(table("geoarc length gap.csv --while 'wind < 64' --max-gap 50km" + kStorms).numbers("duration"),
              ElementsAre(19 * 3600));
}

TEST_F(TimedTracks, RefuseAConditionThatNothingUses) {
  EXPECT_THAT(run("geoarc length storms.csv --while 'gust > 1'" + kStorms).err,
              HasSubstr("--while 'gust > 1' names no column"));
  EXPECT_THAT(run("geoarc length storms.csv --while 'wind >'" + kStorms).err,
              HasSubstr("cannot apply --while"));
  EXPECT_THAT(run("geoarc bin storms.csv --cell 1 --while 'wind > 1'").err, HasSubstr("no input has any"));
  EXPECT_THAT(run("geoarc length walk.gpx --while 'wind > 1'").err, HasSubstr("names no column"));
  EXPECT_EQ(run("geoarc clip storms.csv port.csv -q --while 'wind > 1'" + kStorms).err, "");
}

}  // namespace
}  // namespace geoarc::test
