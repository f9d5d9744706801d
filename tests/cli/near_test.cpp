#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kDegreeM = 111195.0802335329;
constexpr const char* kOneDegree = " --within 111195.0802335329";
constexpr const char* kTracks = " --track-id id --time t --time-unit h --max-gap none";

auto is_about(double value) { return DoubleNear(value, 1e-5); }

class NearVerb : public Cli {
 protected:
  // The ferry goes along the equator and back, at a degree an hour. It passes the moored barge twice, and the
  // place of the yacht before that has come.
  void SetUp() override {
    folder.write("ships.csv",
                 "id,t,lon,lat,wind,leg\n"
                 "ferry,438288,0,0,10,out\nferry,438298,10,0,20,back\nferry,438308,0,0,30,in\n"
                 "barge,438288,4,0,0,moored\nbarge,438308,4,0,0,moored\n"
                 "yacht,438318,8,0,0,late\nyacht,438319,8,1,0,late\n");
    folder.write("ports.csv", "name,lon,lat\nnorth,2,0.5\naway,50,50\n");
    write_wkt("zone.csv", {"POLYGON ((3 -3,6 -3,6 3,3 3,3 -3))"});
  }

  Csv of_ships(const std::string& arguments) const {
    return table("geoarc near ships.csv " + arguments + kTracks + kOneDegree);
  }
};

TEST_F(NearVerb, FindsEachEncounterOfTracksOnce) {
  const Csv rows = of_ships("--values wind --fields leg --map map.png");
  EXPECT_THAT(rows.header, ElementsAre("a_fid", "b_fid", "distance", "a_lon", "a_lat", "b_lon", "b_lat",
                                       "pass", "length", "entry_lon", "entry_lat", "exit_lon", "exit_lat",
                                       "a_time", "b_time", "dt", "a_wind", "b_wind", "entry_time",
                                       "exit_time", "duration", "a_track", "a_leg", "b_track", "b_leg"));
  EXPECT_THAT(rows.texts("a_track"), ElementsAre("ferry", "ferry"));
  EXPECT_THAT(rows.texts("b_track"), Each("barge"));
  EXPECT_THAT(rows.numbers("pass"), ElementsAre(0, 1));
  EXPECT_THAT(rows.numbers("distance"), Each(0));
  EXPECT_THAT(rows.numbers("entry_lon"), ElementsAre(is_about(3), is_about(5)));
  EXPECT_THAT(rows.numbers("length"), Each(is_about(2 * kDegreeM)));
  EXPECT_THAT(rows.numbers("duration"), Each(is_about(7200)));
  EXPECT_THAT(rows.texts("a_time"),
              ElementsAre("2020-01-01T04:00:00.000000Z", "2020-01-01T16:00:00.000000Z"));
  EXPECT_EQ(rows.texts("b_time"), rows.texts("a_time"));
  EXPECT_THAT(rows.texts("dt"), Each("0"));
  EXPECT_THAT(rows.numbers("a_wind"), ElementsAre(is_about(14), is_about(26)));
  EXPECT_THAT(rows.texts("a_leg"), ElementsAre("out", "back"));
  EXPECT_EQ(run("head -c 4 map.png").out, "\x89PNG");
}

TEST_F(NearVerb, CountsOtherMomentsOnlyWithinMaxDt) {
  EXPECT_THAT(of_ships("--max-dt any").texts("b_track"), ElementsAre("barge", "yacht", "yacht", "barge"));
  const Csv rows = of_ships("--max-dt 18h");
  EXPECT_THAT(rows.texts("b_track"), ElementsAre("barge", "yacht", "barge"));
  EXPECT_THAT(rows.numbers("dt")[1], is_about(18 * 3600));
  EXPECT_THAT(of_ships("--max-dt 18h --count").rows, ElementsAre(ElementsAre("3")));
}

TEST_F(NearVerb, MeasuresToPointsAndIntoPolygons) {
  const Csv by_ports = of_ships("ports.csv --b-fields name");
  EXPECT_THAT(by_ports.texts("b_name"), ElementsAre("north", "north"));
  EXPECT_THAT(by_ports.numbers("distance"), Each(is_about(kDegreeM / 2)));
  const Csv by_zone = of_ships("zone.csv --by a_track");
  EXPECT_THAT(by_zone.header, ElementsAre("a_track", "count", "length", "duration", "distance"));
  EXPECT_THAT(by_zone.numbers("count"), ElementsAre(1, 2));
  EXPECT_THAT(by_zone.numbers("duration"), ElementsAre(20 * 3600, is_about(10 * 3600)));
  EXPECT_THAT(table("geoarc near zone.csv ports.csv --within 200km").header,
              ElementsAre("a_fid", "b_fid", "distance", "a_lon", "a_lat", "b_lon", "b_lat"));
}

TEST_F(NearVerb, TakesPolygonsAsRingsWhenAsked) {
  const Csv rows = of_ships("zone.csv --boundary --a-where \"id = 'ferry'\"");
  EXPECT_THAT(rows.numbers("entry_lon"), ElementsAre(is_about(2), is_about(5), is_about(7), is_about(4)));
  EXPECT_THAT(table("geoarc near zone.csv ports.csv --within 200km --boundary").numbers("entry_lon"),
              ElementsAre(is_about(3)));
}

TEST_F(NearVerb, WritesTheLinkOrTheStretch) {
  write_wkt("bend.csv", {"LINESTRING (0 0,2 0,2 -5)"});
  const std::string command = "geoarc near bend.csv ports.csv --within 1000km --edge-error 1km";
  EXPECT_THAT(table(command + " --wkt").texts("WKT"), ElementsAre("MULTILINESTRING ((2 0,2 0.5))"));
  EXPECT_THAT(table(command + " --geometry line").texts("WKT"),
              ElementsAre("MULTILINESTRING ((0 0,2 0,2 -5))"));
  folder.write("antipodes.csv", "lon,lat\n10,20\n-170,-20\n");
  EXPECT_THAT(table("geoarc near antipodes.csv --within 30000km --wkt").texts("WKT"),
              ElementsAre(HasSubstr("((10 20,")));
}

TEST_F(NearVerb, PairsOnlyDifferentFeatures) {
  write_wkt("groups.csv", {"MULTIPOINT (0 0,0 0.1)", "POINT EMPTY", "POINT (0 0.5)"});
  const Csv rows = table(std::string("geoarc near groups.csv") + kOneDegree);
  EXPECT_THAT(rows.numbers("a_fid"), ElementsAre(1, 1));
  EXPECT_THAT(rows.numbers("b_fid"), ElementsAre(3, 3));
  write_wkt("points.csv", {"POINT EMPTY", "POINT (0 0)", "POINT (0 0.5)"});
  EXPECT_THAT(table(std::string("geoarc near points.csv --annotate") + kOneDegree).texts("b_fid"),
              ElementsAre("", "3", ""));
}

TEST_F(NearVerb, MatchesAReportWithThePassInTimeNotTheNearest) {
  folder.write("report.csv", "t,lon,lat\n438305,2.5,0.1\n");
  for (const std::string job : {"near --within", "nearest --within", "on-arc --tolerance"}) {
    const Csv rows = table("geoarc " + job + " 200km report.csv ships.csv --max-dt 30min" + kTracks);
    EXPECT_THAT(rows.numbers("dt")[0], is_about(1800)) << job;
    EXPECT_THAT(rows.numbers("distance")[0], is_about(kDegreeM / 10)) << job;
  }
}

TEST_F(NearVerb, RefusesWhatItCannotMean) {
  folder.write(
      "gaps.gpx",
      "<gpx version='1.1'><trk><trkseg><trkpt lon='0' lat='0'><time>2020-01-01T00:00:00Z</time></trkpt>"
      "<trkpt lon='1' lat='0'/></trkseg></trk></gpx>");
  const struct {
    const char* arguments;
    int status;
    const char* message;
  } cases[] = {
      {"ports.csv", 2, "--within"},
      {"ports.csv --within -5", 2, "--within"},
      {"ports.csv zone.csv --within 5 --max-dt 1h", 2, "--max-dt needs times, and ports.csv has none"},
      {"ships.csv --within 5 --time t --time-unit h", 2, "--max-dt any"},
      {"ports.csv --within 5 --geometry line", 2, "ports.csv has none"},
      {"zone.csv --within 5 --geometry line --count", 2, "keeps no rows"},
      {"gaps.gpx --within 5", 1, "vertex 1: it has no time"},
  };
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = run(std::string("geoarc near ") + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
    EXPECT_THAT(outcome.out, Not(HasSubstr("a_fid"))) << arguments;
  }
}

}  // namespace
}  // namespace geoarc::test
