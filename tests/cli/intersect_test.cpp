#include <numbers>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleEq;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr double kDegreeM = 6371008.8 * std::numbers::pi / 180;

class IntersectVerb : public Cli {
 protected:
  void SetUp() override {
    folder.write("a.csv", "name,WKT\n=equator,\"LINESTRING Z (0 0 100,10 0 200,20 0 400)\"\n");
    folder.write("b.csv",
                 "name,WKT\n"
                 "across,\"MULTILINESTRING ((50 50,51 51),(5 -2,5 -1,5 1))\"\n"
                 "ends,\"LINESTRING (7 3,7 0)\"\n"
                 "along,\"LINESTRING (8 0,15 0)\"\n");
  }
};

TEST_F(IntersectVerb, GivesOneRowForEachContact) {
  const Csv rows = table("geoarc intersect a.csv b.csv");
  EXPECT_THAT(rows.header, ElementsAre("kind", "a_fid", "a_part", "a_arc", "b_fid", "b_part", "b_arc", "lon",
                                       "lat", "end_lon", "end_lat", "length"));
  ASSERT_EQ(rows.rows.size(), 3U);
  EXPECT_THAT(rows.rows[0], ElementsAre("cross", "1", "0", "0", "1", "1", "1", "5", "0", "", "", ""));
  EXPECT_THAT(rows.rows[1], ElementsAre("touch", "1", "0", "0", "2", "0", "0", "7", "0", "", "", ""));
  EXPECT_THAT(rows.rows[2],
              ElementsAre("overlap", "1", "0", "0", "3", "0", "0", "8", "0", "15", "0", testing::_));
  EXPECT_DOUBLE_EQ(rows.numbers("length")[2], 7 * kDegreeM);
}

TEST_F(IntersectVerb, FiltersAndCounts) {
  EXPECT_THAT(table("geoarc intersect a.csv b.csv --kind touch,overlap").texts("kind"),
              ElementsAre("touch", "overlap"));
  EXPECT_THAT(table("geoarc intersect a.csv b.csv --min-angle=45").texts("kind"),
              ElementsAre("cross", "touch"));
  EXPECT_THAT(table("geoarc intersect a.csv b.csv --b-where \"name = 'ends'\"").texts("b_fid"),
              ElementsAre("2"));
  EXPECT_EQ(run("geoarc intersect a.csv b.csv --count --kind cross").out,
            "kind,count\ncross,1\ntouch,0\noverlap,0\n");
  write_wkt("self.csv", {"LINESTRING (0 0,2 2,2 0,0 2)", "LINESTRING (1.5 -1,1.5 1)"});
  EXPECT_THAT(table("geoarc intersect self.csv --pairs within").texts("b_fid"), ElementsAre("1"));
  EXPECT_THAT(table("geoarc intersect self.csv --pairs between").texts("b_fid"), ElementsAre("2"));
}

TEST_F(IntersectVerb, AddsMeasuresAndFields) {
  const Csv rows = table("geoarc intersect a.csv b.csv --measures --fields name --radius 1km");
  EXPECT_DOUBLE_EQ(rows.numbers("a_dist")[0], 5000 * std::numbers::pi / 180);
  EXPECT_THAT(rows.numbers("angle"), ElementsAre(90, 90, 0));
  EXPECT_THAT(rows.texts("direction"), ElementsAre("-1", "", ""));
  EXPECT_THAT(rows.numbers("a_z"), ElementsAre(DoubleEq(150), DoubleEq(170), DoubleEq(180)));
  EXPECT_EQ(rows.texts("a_name")[0], "'=equator");
  EXPECT_THAT(rows.texts("b_name"), ElementsAre("across", "ends", "along"));
  EXPECT_THAT(rows.header, testing::Not(testing::Contains("b_z")));
}

TEST_F(IntersectVerb, WritesOverlapsAsLines) {
  const struct {
    const char *a, *b, *want;
  } cases[] = {
      {"LINESTRING (0 0,10 0,20 0)", "LINESTRING (15 0,8 0)", "MULTILINESTRING ((8 0,10 0,15 0))"},
      {"LINESTRING (170 0,-170 0)", "LINESTRING (175 0,-175 0)",
       "MULTILINESTRING ((175 0,180 0),(-180 0,-175 0))"},
      {"POLYGON ((0 0,9 0,0 9,0 0))", "LINESTRING (0 2,0 0,3 0)", "MULTILINESTRING ((0 2,0 0,3 0))"},
      {"POLYGON ((0 0,0.001 0,0 0.001,0 0))", "POLYGON ((0 0,0.001 0,0 0.001,0 0))",
       "MULTILINESTRING ((0 0,0.001 0,0 0.001,0 0))"},
      {"POLYGON ((0 0,0.01 0,0 0.01,0 0))", "LINESTRING (0.006 0,0.01 0,0 0.01,0 0,0.002 0)",
       "MULTILINESTRING ((0.006 0,0.01 0,0 0.01,0 0,0.002 0))"},
  };
  for (const auto& [a, b, want] : cases) {
    write_wkt("a.csv", {a});
    write_wkt("b.csv", {b});
    EXPECT_THAT(table("geoarc intersect a.csv b.csv --geometry line").texts("WKT"), ElementsAre(want));
  }
}

TEST_F(IntersectVerb, AnOverlapsLineFollowsItsArcOnAFlatMap) {
  write_wkt("route.csv", {"LINESTRING (-45 45,45 45)"});
  // Its middle is at latitude atan(sqrt(2)).
  EXPECT_THAT(table("geoarc intersect route.csv route.csv --geometry line --edge-error 10km").texts("WKT"),
              ElementsAre(HasSubstr(" 54.73561031724")));
}

TEST_F(IntersectVerb, InterpolatesAlongTracks) {
  folder.write("ships.csv",
               "ship,t,lon,lat,depth\n"
               "Ada,2020-01-01T00:00:00Z,0,0,10\nBea,2020-01-01T01:00:00Z,1,-1,100\n"
               "Ada,2020-01-01T00:40:00Z,4,0,50\nBea,2020-01-01T01:10:00Z,1,1,200\n");
  const std::string command = "geoarc intersect ships.csv --track-id ship --time t --values depth";
  const Outcome outcome = run(command);
  const Csv rows(outcome.out);
  EXPECT_THAT(rows.texts("a_track"), ElementsAre("Ada"));
  EXPECT_THAT(rows.texts("a_time"), ElementsAre("2020-01-01T00:10:00.000000Z"));
  EXPECT_THAT(rows.texts("b_time"), ElementsAre("2020-01-01T01:05:00.000000Z"));
  EXPECT_THAT(rows.numbers("dt"), ElementsAre(3300));
  EXPECT_THAT(rows.numbers("b_depth"), ElementsAre(DoubleEq(150)));
  EXPECT_THAT(outcome.err, HasSubstr("b_depth less a_depth at 1 crossing: mean 130, RMS 130"));
  EXPECT_EQ(table(command + " --max-dt 1h").rows.size(), 1U);
  EXPECT_EQ(table(command + " --max-dt 54min").rows.size(), 0U);
}

TEST_F(IntersectVerb, NamesTheFilesOfAGlob) {
  write_wkt("part1.csv", {"LINESTRING (1 -1,1 1)"});
  write_wkt("part2.csv", {"LINESTRING (2 -1,2 1)"});
  EXPECT_THAT(table("geoarc intersect 'part*.csv' a.csv").texts("a_file"),
              ElementsAre("part1.csv", "part2.csv"));
}

TEST_F(IntersectVerb, TakesAndGivesRadians) {
  write_wkt("a.csv", {"LINESTRING (0 0,1 0)", "LINESTRING (0.5 -0.25,0.5 0.25)"});
  const Csv rows = table("geoarc intersect a.csv --radians --measures --radius 1");
  EXPECT_THAT(rows.numbers("lon"), ElementsAre(0.5));
  EXPECT_THAT(rows.numbers("a_dist"), ElementsAre(0.5));
  EXPECT_THAT(rows.numbers("angle"), ElementsAre(DoubleNear(std::numbers::pi / 2, 1e-15)));
}

TEST_F(IntersectVerb, WritesAFileAndAMap) {
  const Outcome outcome = run("geoarc intersect a.csv b.csv -o out.gpkg --map map.png");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("Wrote 3 rows to out.gpkg"));
  EXPECT_THAT(folder.read("out.gpkg"), StartsWith("SQLite"));
  EXPECT_THAT(folder.read("map.png"), StartsWith("\x89PNG"));
}

}  // namespace
}  // namespace geoarc::test
