#include <numbers>
#include <numeric>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr double kDegreeM = 6371008.8 * std::numbers::pi / 180;

class BinVerb : public Cli {
 protected:
  void SetUp() override {
    folder.write(
        "points.csv",
        "lon,lat,depth\n0.3,0.7,1e300\n0.35,0.7,\n0.31,0.71,3\n0.3,0.7,-1e300\n180,-5,\n179.9,-5,2\n");
    write_wkt("lines.csv", {"LINESTRING (0.5 0,2 0)", "LINESTRING (1 -1,1 0.25)"});
  }
};

TEST_F(BinVerb, WritesCellsThatReadBackAsThemselves) {
  EXPECT_THAT(table("geoarc intersect lines.csv --bin 0.1 --geometry cell").texts("WKT"),
              ElementsAre("MULTIPOLYGON (((1 0,1.1 0,1.1 0.1,1 0.1,1 0)))"));
  // Some are so near a parallel that an arc between the cell's corners would pass on their other side.
  folder.write("places.csv",
               "lon,lat\n5,60.0001\n5,59.9999\n5,-60.0001\n179.95,89.99\n-179.95,-89.99\n"
               "-100.03,0.01\n100.03,-0.01\n");
  for (const std::string side : {"0.1", "30", "7", "100", "179.9999999", "180"}) {
    ASSERT_EQ(run("geoarc bin places.csv --geometry cell --overwrite -o cells.gpkg --cell " + side).status,
              0);
    EXPECT_EQ(table("geoarc clip places.csv cells.gpkg --total").numbers("visits"),
              table("geoarc bin places.csv --cell " + side).numbers("count"))
        << side;
  }
}

TEST_F(BinVerb, CountsPointsAndSumsValues) {
  EXPECT_EQ(run("geoarc bin points.csv --cell 0.1").out,
            "lon,lat,count\n-179.95,-4.95,1\n179.95,-4.95,1\n0.35,0.75,4\n");
  const Csv rows = table("geoarc bin points.csv --cell 0.1 --value depth");
  EXPECT_THAT(rows.header, ElementsAre("lon", "lat", "count", "sum", "mean", "min", "max"));
  EXPECT_THAT(rows.texts("count"), ElementsAre("1", "1", "4"));
  EXPECT_THAT(rows.texts("sum"), ElementsAre("", "2", "3"));
  EXPECT_THAT(rows.texts("mean"), ElementsAre("", "2", "1"));
  EXPECT_THAT(table("geoarc bin points.csv --cell 0.1 --bbox 170,-10,-170,0").texts("lon"),
              ElementsAre("179.95", "-179.95"));
}

TEST_F(BinVerb, MeasuresLinesAndDensities) {
  const Csv rows = table("geoarc bin lines.csv --cell 1");
  EXPECT_THAT(rows.header, ElementsAre("lon", "lat", "length"));
  EXPECT_THAT(rows.numbers("length"),
              ElementsAre(DoubleEq(kDegreeM), DoubleEq(kDegreeM / 2), DoubleEq(1.25 * kDegreeM)));
  EXPECT_THAT(
      table("geoarc bin points.csv --cell 90 --bbox 0,0,1,1 --radius 1km --per-km2").numbers("per_km2"),
      ElementsAre(DoubleEq(8 / std::numbers::pi)));
}

TEST_F(BinVerb, CellsAddUpToTheTotalLength) {
  write_wkt("far.csv", {"LINESTRING (20 75,-160 62,170 -80,0 -90)", "POLYGON ((170 0,-170 5,175 40,170 0))"});
  const std::vector<double> cells = table("geoarc bin far.csv --cell 0.7").numbers("length");
  const double total = table("geoarc length far.csv --total").numbers("length").at(0);
  EXPECT_NEAR(std::reduce(cells.begin(), cells.end()), total, 1e-14 * total);
}

TEST_F(BinVerb, BinsContacts) {
  EXPECT_EQ(run("geoarc intersect lines.csv --bin 0.5").out, "lon,lat,count\n1.25,0.25,1\n");
  EXPECT_EQ(run("geoarc intersect lines.csv lines.csv --kind cross --bin 0.5").out,
            "lon,lat,count\n1.25,0.25,2\n");
  EXPECT_THAT(table("geoarc intersect lines.csv --bin 90 --radians").numbers("lon"),
              ElementsAre(std::numbers::pi / 4));
}

TEST_F(BinVerb, WritesRastersAndLayers) {
  EXPECT_EQ(
      run("geoarc bin points.csv --cell 1 --value depth --show max --overlay lines.csv -o a.png").status, 0);
  EXPECT_THAT(folder.read("a.png"), StartsWith("\x89PNG"));
  EXPECT_EQ(run("geoarc intersect lines.csv --bin 1 --bbox -170,-5,170,5 -o a.tif").status, 0);
  EXPECT_THAT(folder.read("a.tif"), StartsWith("II"));
  EXPECT_EQ(
      run("geoarc bin points.csv --cell 0.1 -o cells.gpkg && geoarc bin cells.gpkg --cell 180 --value count")
          .out,
      "lon,lat,count,sum,mean,min,max\n-90,0,1,1,1,1,1\n90,0,2,5,2.5,1,4\n");
}

TEST_F(BinVerb, DoesNotCountPointsWhenDurationsMayBeMeant) {
  folder.write("fixes.csv",
               "ship,when,lon,lat\n7,2024-01-01T00:00:00Z,0.5,0.5\n7,2024-01-01T00:01:00Z,0.501,0.5\n");
  const std::string bin = "geoarc bin fixes.csv --cell 1";
  const Outcome refused = run(bin + " --time when");
  EXPECT_EQ(refused.status, 2);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("--track-id or --single-track, or leave out --time"));
  EXPECT_THAT(table(bin + " --time when --track-id ship").numbers("duration"), ElementsAre(60));
  EXPECT_THAT(table(bin + " --time when --single-track").numbers("duration"), ElementsAre(60));
  EXPECT_THAT(table(bin).numbers("count"), ElementsAre(2));
}

TEST_F(BinVerb, ExplainsWhatItRefuses) {
  const struct {
    const char* arguments;
    int status;
    const char* message;
  } cases[] = {
      {"bin points.csv", 2, "--cell is required"},
      {"bin points.csv --cell 1e-9", 2, "0.000001"},
      {"bin points.csv --cell 1 --bbox 1,2,3", 2, "WEST,SOUTH,EAST,NORTH"},
      {"bin points.csv --cell 1 --bbox 0,5,1,4", 2, "south below its north"},
      {"bin points.csv --cell 1 --overlay lines.csv", 2, "FILE.png"},
      {"bin points.csv --cell 1 --show mean -o a.png", 2, "no 'mean'"},
      {"bin points.csv --cell 1 --values depth", 2, "--value COLUMN"},
      {"bin points.csv --cell 0.001 --bbox -180,-90,180,90 -o a.tif", 1, "--cell 0.01"},
      {"intersect lines.csv --geometry cell", 2, "needs --bin"},
      {"intersect lines.csv --per-km2", 2, "need --bin"},
      {"intersect lines.csv --bin 1 --count", 2, "--count"},
  };
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = run(std::string("geoarc ") + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
  }
}

}  // namespace
}  // namespace geoarc::test
