#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kDegreeM = "111195.0802335329";

class NearestVerb : public Cli {
 protected:
  void SetUp() override {
    folder.write("points.csv", "name,lon,lat\nnorth,1,1\non,1,0\naway,-50,0\n");
    folder.write("lines.csv",
                 "name,WKT\nfar,\"LINESTRING (50 50,51 51)\"\nequator,\"LINESTRING (0 0,10 0)\"\n");
  }
};

TEST_F(NearestVerb, GivesOneRowForEachPoint) {
  const Csv rows = table("geoarc nearest points.csv lines.csv --within 200km --fields name --map map.png");
  EXPECT_THAT(rows.header, ElementsAre("a_fid", "b_fid", "b_part", "b_arc", "distance", "lon", "lat",
                                       "b_dist", "side", "a_name", "b_name"));
  EXPECT_THAT(
      rows.rows,
      ElementsAre(ElementsAre("1", "2", "0", "0", kDegreeM, "1", "0", kDegreeM, "1", "north", "equator"),
                  ElementsAre("2", "2", "0", "0", "0", "1", "0", kDegreeM, "0", "on", "equator"),
                  ElementsAre("3", "", "", "", "", "", "", "", "", "away", "")));
  EXPECT_EQ(run("head -c 4 map.png").out, "\x89PNG");
  EXPECT_THAT(run("geoarc nearest points.csv lines.csv --within 200km").err, HasSubstr("2 of 3 points"));
  EXPECT_EQ(run("geoarc nearest points.csv lines.csv --within -1").status, 2);
}

TEST_F(NearestVerb, TakesPointsAndMultipoints) {
  write_wkt("many.csv", {"MULTIPOINT (-49 0,1 2)", "POINT (1 -1)"});
  const Csv rows = table("geoarc nearest many.csv points.csv");
  EXPECT_THAT(rows.numbers("a_fid"), ElementsAre(1, 1, 2));
  EXPECT_THAT(rows.numbers("b_fid"), ElementsAre(3, 1, 2));
  EXPECT_THAT(rows.texts("distance"), testing::Each(kDegreeM));
}

TEST_F(NearestVerb, FindsNoDistanceInsideAPolygonUnlessAskedForItsRings) {
  write_wkt("zone.csv", {"POLYGON ((-20 -20,20 -20,20 20,-20 20,-20 -20),(0 0,0 -5,5 0,0 0))"});
  folder.write("three.csv", "lon,lat\n1,1\n1,-1\n21,0\n");
  const Csv rows = table("geoarc nearest three.csv zone.csv");
  EXPECT_THAT(rows.texts("b_fid"), testing::Each("1"));
  EXPECT_THAT(rows.texts("b_part"), ElementsAre("", "1", "0"));
  EXPECT_THAT(rows.texts("distance"), ElementsAre("0", Not("0"), kDegreeM));
  EXPECT_EQ(rows.texts("lon")[0] + rows.texts("lat")[0] + rows.texts("side")[0], "11");
  const Csv to_rings = table("geoarc nearest three.csv zone.csv --boundary");
  EXPECT_THAT(to_rings.texts("b_part"), ElementsAre("1", "1", "0"));
  EXPECT_EQ(to_rings.texts("distance")[0], kDegreeM);
}

TEST_F(NearestVerb, InterpolatesATrack) {
  folder.write("buoy.csv", "lon,lat,t,depth\n1,1,2020-01-01T00:00:00Z,7\n");
  folder.write("ship.csv",
               "id,lon,lat,t,depth\nx,0,0,2020-01-01T00:00:00Z,100\nx,4,0,2020-01-01T04:00:00Z,500\n");
  const Csv rows = table("geoarc nearest buoy.csv ship.csv --track-id id --time t --values depth");
  EXPECT_THAT(rows.texts("a_time"), ElementsAre("2020-01-01T00:00:00.000000Z"));
  EXPECT_THAT(rows.texts("b_time"), ElementsAre("2020-01-01T01:00:00.000000Z"));
  EXPECT_THAT(rows.numbers("dt"), ElementsAre(3600));
  EXPECT_THAT(rows.numbers("a_depth"), ElementsAre(7));
  EXPECT_THAT(rows.numbers("b_depth"), ElementsAre(200));
  EXPECT_THAT(rows.texts("b_track"), ElementsAre("x"));
}

TEST_F(NearestVerb, RanksTheNeighboursWithinOneInput) {
  const Csv rows = table("geoarc nearest points.csv -k 5 --within 1000km --fields name");
  EXPECT_THAT(rows.texts("b_name"), ElementsAre("on", "north", ""));
  EXPECT_THAT(rows.texts("rank"), ElementsAre("1", "1", ""));
  EXPECT_THAT(table("geoarc nearest points.csv -k2").numbers("b_fid"), ElementsAre(2, 3, 1, 3, 2, 1));
  EXPECT_THAT(table("geoarc nearest points.csv -k1").numbers("rank"), ElementsAre(1, 1, 1));
  write_wkt("gap.csv", {"POINT EMPTY", "POINT (0 0)", "POINT (0 1)"});
  EXPECT_THAT(table("geoarc nearest gap.csv --annotate").texts("b_fid"), ElementsAre("", "3", "2"));
  write_wkt("many.csv", {"MULTIPOINT (0 0,0 0.1)", "POINT (0 1)"});
  EXPECT_THAT(table("geoarc nearest many.csv").numbers("a_lat"), ElementsAre(0.1, 1));
  EXPECT_EQ(run("geoarc nearest points.csv -k 0").status, 2);
}

TEST_F(NearestVerb, GivesALineItsOwnNearestPlace) {
  const Csv rows = table("geoarc nearest lines.csv points.csv --a-where \"name = 'equator'\" -k 2");
  EXPECT_THAT(rows.numbers("b_fid"), ElementsAre(2, 1));
  EXPECT_THAT(rows.texts("distance"), ElementsAre("0", kDegreeM));
  EXPECT_THAT(rows.numbers("a_lon"), ElementsAre(1, 1));
  EXPECT_THAT(rows.numbers("a_lat"), ElementsAre(0, 0));
  write_wkt("gap.csv", {"LINESTRING EMPTY", "LINESTRING (0 3,0 4)", "POLYGON ((-1 -1,2 -1,2 2,-1 -1))"});
  EXPECT_THAT(table("geoarc nearest gap.csv points.csv --annotate").texts("distance"),
              ElementsAre("", Not(""), "0"));
}

TEST_F(NearestVerb, KeepsToThePointsOfItsFirstInput) {
  write_wkt("mixed.csv", {"LINESTRING (0 3,0 4)", "POINT (1 1)"});
  EXPECT_THAT(table("geoarc nearest mixed.csv lines.csv").numbers("a_fid"), ElementsAre(2));
  folder.write("fixes.csv", "id,lon,lat\nx,0,1\nx,0,2\ny,9,3\n");
  EXPECT_EQ(table("geoarc nearest fixes.csv fixes.csv --track-id id").rows.size(), 3U);
  EXPECT_THAT(run("geoarc nearest fixes.csv lines.csv --track-id id").err, HasSubstr("--a-track-id"));
  EXPECT_THAT(table("geoarc nearest fixes.csv lines.csv --a-track-id id").texts("a_track"),
              ElementsAre("x", "y"));
  EXPECT_THAT(table("geoarc nearest fixes.csv --track-id id").texts("b_track"), ElementsAre("y", "x"));
}

TEST_F(NearestVerb, OnArcTakesRadiansAsExact) {
  folder.write("p.csv", "lon,lat\n0.513485940430929766,0.891949793450346418\n");
  folder.write("arcs.csv",
               "lon1,lat1,lon2,lat2\n"
               "1.091676869248603632,1.092964656946529223,0.070910999632570137,0.397907894678253549\n"
               "0.513485940430959964,0.892362913180780204,0.513485940430959964,0.891949846176460226\n");
  const std::string command = "geoarc on-arc p.csv arcs.csv --radians --radius 6371110";
  EXPECT_THAT(table(command).numbers("b_fid"), ElementsAre(1));
  const Csv both = table(command + " --tolerance 1");
  EXPECT_THAT(both.numbers("distance"),
              ElementsAre(testing::DoubleNear(2.8e-9, 0.05e-9), 0.3359238709455676));
  EXPECT_THAT(both.texts("b_dist"), ElementsAre("2346662.7865886865", "2631.6953218930553"));
}

TEST_F(NearestVerb, OnArcPassesWhatIntersectReports) {
  write_wkt("two.csv", {"LINESTRING (170.3 -40.7,-171.9 33.1)", "LINESTRING (-160.1 -3.3,150.7 9.9)"});
  const Csv rows =
      table("geoarc intersect two.csv -o at.csv && geoarc on-arc at.csv two.csv --tolerance 1e-8");
  EXPECT_THAT(rows.numbers("b_fid"), ElementsAre(1, 2));
}

TEST_F(Cli, TakesNauticalMilesAndAFormatOfTimes) {
  folder.write("ship.csv", "lon,lat,day,clock\n0,3.3,08/02/2018,23:50\n0,3.4,08/02/2018,23:55\n");
  write_wkt("equator.csv", {"LINESTRING (-1 0,1 0)"});
  const std::string command = "geoarc nearest ship.csv equator.csv --within 200NM --time day,clock ";
  EXPECT_THAT(run(command).err, testing::HasSubstr("--a-time-format %d/%m/%Y"));
  const Csv rows = table(command + "--a-time-format %d/%m/%Y");
  EXPECT_THAT(rows.texts("b_fid"), ElementsAre("1", ""));
  EXPECT_EQ(rows.texts("a_time")[0], "2018-02-08T23:50:00.000000Z");
}

}  // namespace
}  // namespace geoarc::test
