#include <numbers>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kDegreeM = 6371008.8 * std::numbers::pi / 180;

class ClipVerb : public Cli {
 protected:
  void SetUp() override {
    folder.write("zones.csv",
                 "name,WKT\n"
                 "west,\"POLYGON ((0 -5,10 -5,10 5,0 5,0 -5),(4 -1,6 -1,6 1,4 1,4 -1))\"\n"
                 "east,\"POLYGON ((8 -5,20 -5,20 5,8 5,8 -5))\"\n"
                 "far,\"MULTIPOLYGON (((170 40,-170 40,-170 70,170 70,170 40)))\"\n");
    write_wkt("line.csv", {"LINESTRING (2 0,25 0)"});
  }
};

TEST_F(ClipVerb, GivesOneRowForEachVisit) {
  const Csv rows = table("geoarc clip line.csv zones.csv --b-fields name");
  EXPECT_THAT(rows.header, ElementsAre("a_fid", "b_fid", "visit", "length", "entry_lon", "entry_lat",
                                       "exit_lon", "exit_lat", "entry_dist", "entry_from", "b_name"));
  EXPECT_THAT(rows.texts("b_name"), ElementsAre("west", "west", "east"));
  EXPECT_THAT(rows.numbers("visit"), ElementsAre(0, 1, 0));
  EXPECT_THAT(rows.numbers("entry_lon"), ElementsAre(2, 6, 8));
  EXPECT_THAT(rows.numbers("exit_lon"), ElementsAre(4, 10, 20));
  EXPECT_THAT(rows.texts("entry_from"), ElementsAre("start", "outside", "zone"));
  EXPECT_DOUBLE_EQ(rows.numbers("length")[2], 12 * kDegreeM);
  EXPECT_DOUBLE_EQ(rows.numbers("entry_dist")[2], 6 * kDegreeM);
  EXPECT_THAT(run("geoarc clip line.csv zones.csv").err,
              HasSubstr("222 km lie in several zones and 778 km in none"));
}

TEST_F(ClipVerb, TotalsEveryZone) {
  const Csv rows = table("geoarc clip line.csv zones.csv --total --map map.png");
  EXPECT_THAT(rows.header, ElementsAre("b_fid", "visits", "length"));
  EXPECT_THAT(rows.numbers("visits"), ElementsAre(2, 1, 0));
  EXPECT_THAT(rows.numbers("length"), ElementsAre(DoubleEq(6 * kDegreeM), DoubleEq(12 * kDegreeM), 0));
  EXPECT_THAT(folder.read("map.png"), HasSubstr("PNG"));
}

TEST_F(ClipVerb, GivesWhatIsOutside) {
  const Csv rows = table("geoarc clip line.csv zones.csv --outside --wkt --map map.png");
  EXPECT_THAT(rows.header, ElementsAre("a_fid", "visit", "length", "entry_lon", "entry_lat", "exit_lon",
                                       "exit_lat", "entry_dist", "entry_from", "WKT"));
  EXPECT_THAT(rows.texts("WKT"), ElementsAre("MULTILINESTRING ((4 0,6 0))", "MULTILINESTRING ((20 0,25 0))"));
  EXPECT_THAT(rows.numbers("visit"), ElementsAre(0, 1));
  const Csv total = table("geoarc clip line.csv zones.csv --outside --total");
  EXPECT_THAT(total.header, ElementsAre("visits", "length"));
  EXPECT_THAT(total.numbers("length"), ElementsAre(DoubleEq(7 * kDegreeM)));

  folder.write("points.csv", "lon,lat\n5,0\n9,0\n4,0\n30,1\n");
  const Csv points = table("geoarc clip points.csv zones.csv --outside");
  EXPECT_THAT(points.header, ElementsAre("a_fid", "lon", "lat"));
  EXPECT_THAT(points.numbers("lon"), ElementsAre(5, 30));
  EXPECT_THAT(table("geoarc clip points.csv zones.csv --outside --total").numbers("visits"), ElementsAre(2));
  EXPECT_EQ(run("geoarc clip points.csv zones.csv --outside --b-fields name").status, 2);
}

TEST_F(ClipVerb, FindsTheZonesOfPoints) {
  folder.write("points.csv", "lon,lat\n5,0\n9,0\n180,50\n4,0\n");
  const Csv rows = table("geoarc clip points.csv zones.csv");
  EXPECT_THAT(rows.header, ElementsAre("a_fid", "b_fid", "lon", "lat"));
  EXPECT_THAT(rows.numbers("a_fid"), ElementsAre(2, 2, 3, 4));
  EXPECT_THAT(rows.numbers("b_fid"), ElementsAre(1, 2, 3, 1));
  EXPECT_THAT(rows.numbers("lon"), ElementsAre(9, 9, 180, 4));
  EXPECT_THAT(table("geoarc clip points.csv zones.csv --total").numbers("visits"), ElementsAre(2, 1, 1));
  EXPECT_THAT(run("geoarc clip points.csv zones.csv").err,
              HasSubstr("2 in one zone, 1 in several and 1 in none"));
}

TEST_F(ClipVerb, KeepsTheColumnsOfPointsWhenThereAreNone) {
  folder.write("points.csv", "lon,lat\n");
  EXPECT_THAT(table("geoarc clip points.csv zones.csv").header, ElementsAre("a_fid", "b_fid", "lon", "lat"));
}

TEST_F(ClipVerb, KeepsTheTimesOfPoints) {
  write_wkt("box.csv", {"POLYGON ((0 0,2 0,2 2,0 2,0 0))"});
  folder.write("fix.csv", "lon,lat,t\n1,1,2024-01-31 12:00\n");
  EXPECT_THAT(table("geoarc clip fix.csv box.csv --time t").texts("a_time"),
              ElementsAre(HasSubstr("2024-01-31T12:00:00")));
}

TEST_F(ClipVerb, InterpolatesTimesAndValues) {
  folder.write("track.csv",
               "id,t,lon,lat,knots\nx,2020-01-01T00:00:00Z,24,0,10\nx,2020-01-01T08:00:00Z,16,0,30\n");
  const Csv rows = table("geoarc clip track.csv zones.csv --track-id id --time t --values knots");
  EXPECT_THAT(rows.texts("entry_time"), ElementsAre("2020-01-01T04:00:00.000000Z"));
  EXPECT_THAT(rows.texts("exit_time"), ElementsAre("2020-01-01T08:00:00.000000Z"));
  EXPECT_THAT(rows.numbers("entry_knots"), ElementsAre(20));
  EXPECT_THAT(rows.numbers("exit_knots"), ElementsAre(30));
  EXPECT_THAT(rows.texts("a_track"), ElementsAre("x"));
}

TEST_F(ClipVerb, WritesPiecesThatAFlatMapDrawsRightly) {
  write_wkt("across.csv", {"LINESTRING (160 60,-160 60)"});
  const Csv rows =
      table("geoarc clip across.csv zones.csv --lco GEOMETRY=AS_WKT -o pieces.csv && cat pieces.csv");
  ASSERT_EQ(rows.rows.size(), 1U);
  const std::string piece = rows.texts("WKT")[0];
  EXPECT_THAT(piece, HasSubstr(",180 61.5"));
  EXPECT_THAT(piece, HasSubstr("),(-180 61.5"));
  EXPECT_GT(std::ranges::count(piece, ','), 100);
}

TEST_F(ClipVerb, NotesARingThatCrossesItself) {
  write_wkt("tie.csv", {"POLYGON ((3 -1,5 1,5 -1,3 1,3 -1))"});
  const Outcome outcome = run("geoarc clip line.csv tie.csv");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("a ring crosses itself in 1 polygon: feature 1."));
  EXPECT_EQ(Csv(outcome.out).rows.size(), 1U);
  EXPECT_THAT(run("geoarc clip line.csv zones.csv").err, Not(HasSubstr("crosses itself")));
}

TEST_F(ClipVerb, RefusesZonesThatAreNotPolygons) {
  const Outcome outcome = run("geoarc clip zones.csv line.csv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("polygon"));
}

}  // namespace
}  // namespace geoarc::test
