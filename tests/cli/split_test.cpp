#include <numbers>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr double kDegreeM = 6371008.8 * std::numbers::pi / 180;

class SplitVerb : public Cli {
 protected:
  void SetUp() override {
    folder.write("rivers.csv",
                 "name,Length,WKT\n"
                 "Long,7,\"MULTILINESTRING ((-2 0,3 0,12 0),(170 0,190 0))\"\n"
                 "Short,1,\"LINESTRING (1 -1,1 1)\"\n");
    folder.write("lands.csv",
                 "land,WKT\n"
                 "west,\"POLYGON ((0 -5,5 -5,5 5,0 5,0 -5))\"\n"
                 "east,\"POLYGON ((5 -5,9 -5,9 5,5 5,5 -5))\"\n");
  }
};

TEST_F(SplitVerb, GivesPiecesWithTheirAttributes) {
  const Csv rows = table("geoarc split rivers.csv lands.csv --map map.png");
  EXPECT_THAT(rows.header,
              ElementsAre("fid", "part", "piece", "length", "start_dist", "name", "Length_2", "WKT"));
  EXPECT_THAT(rows.numbers("part"), ElementsAre(0, 0, 0, 0, 1, 0));
  EXPECT_THAT(rows.numbers("piece"), ElementsAre(0, 1, 2, 3, 0, 0));
  EXPECT_THAT(rows.texts("name"), ElementsAre("Long", "Long", "Long", "Long", "Long", "Short"));
  EXPECT_DOUBLE_EQ(rows.numbers("length")[1], 5 * kDegreeM);
  EXPECT_DOUBLE_EQ(rows.numbers("start_dist")[4], 14 * kDegreeM);
  EXPECT_EQ(rows.texts("WKT")[1], "MULTILINESTRING ((0 0,3 0,5 0))");
  EXPECT_EQ(rows.texts("WKT")[4], "MULTILINESTRING ((170 0,180 0),(-180 0,-170 0))");
  EXPECT_THAT(folder.read("map.png"), HasSubstr("PNG"));
  EXPECT_THAT(run("geoarc split rivers.csv lands.csv").err, HasSubstr("6 pieces of 3 lines, from 3 cuts"));
}

TEST_F(SplitVerb, CutsLinesWithEachOther) {
  const Csv rows = table("geoarc split rivers.csv --fields name");
  EXPECT_THAT(rows.texts("a_name"), ElementsAre("Long", "Long", "Long", "Short", "Short"));
  EXPECT_EQ(table("geoarc split rivers.csv --pairs within").rows.size(), 3);
  EXPECT_EQ(table("geoarc split rivers.csv --kind touch,overlap").rows.size(), 3);
}

TEST_F(SplitVerb, PiecesGoOnToOtherVerbs) {
  EXPECT_THAT(table("geoarc split rivers.csv lands.csv | geoarc length - --total").numbers("length"),
              ElementsAre(DoubleEq(36 * kDegreeM)));
  const Csv groups = table("geoarc split rivers.csv lands.csv --by name");
  EXPECT_THAT(groups.numbers("count"), ElementsAre(5, 1));
  EXPECT_THAT(groups.numbers("length"), ElementsAre(DoubleEq(34 * kDegreeM), DoubleEq(2 * kDegreeM)));
}

TEST_F(SplitVerb, GivesTracksTheirTimes) {
  folder.write("fixes.csv", "ship,t,lon,lat,depth\nAda,0,-2,0,10\nAda,40,2,0,30\nAda,100,8,0,90\n");
  const Csv rows =
      table("geoarc split fixes.csv lands.csv --track-id ship --time t --time-unit s --values depth");
  EXPECT_THAT(rows.numbers("duration"), ElementsAre(20, 50, 30));
  EXPECT_THAT(rows.texts("start_time")[1], HasSubstr("00:00:20"));
  EXPECT_THAT(rows.texts("end_time")[2], HasSubstr("00:01:40"));
  EXPECT_THAT(rows.numbers("end_depth"), ElementsAre(20, 60, 90));
  EXPECT_THAT(rows.numbers("depth"), ElementsAre(10, 10, 30));
  EXPECT_THAT(rows.texts("track"), ElementsAre("Ada", "Ada", "Ada"));
}

TEST_F(SplitVerb, RefusesWhatItCannotUse) {
  EXPECT_THAT(run("geoarc split rivers.csv lands.csv --b-fields land").err,
              HasSubstr("no columns of the second input"));
  EXPECT_THAT(run("geoarc split rivers.csv lands.csv --fields land").err,
              HasSubstr("--fields 'land' names no column"));
  EXPECT_THAT(run("geoarc split rivers.csv lands.csv --pairs within").err, HasSubstr("single input"));
}

}  // namespace
}  // namespace geoarc::test
