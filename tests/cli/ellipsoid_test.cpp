// --ellipsoid on every verb. The engine's tests have the accuracy.
#include <cmath>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

class EllipsoidOption : public Cli {
 protected:
  // At longitude 0 the route's great circle is at latitude 49.879, and its geodesic at 49.914.
  void SetUp() override {
    write_wkt("route.csv", {"LINESTRING (-45 40,45 40)"});
    write_wkt("zone.csv", {"POLYGON ((-1 49.89,1 49.89,1 51,-1 51,-1 49.89))"});
    write_wkt("point.csv", {"POINT (0 49.89)"});
  }

  Csv on_wgs84(const std::string& words) const { return table("geoarc " + words + " --ellipsoid WGS84"); }
};

TEST_F(EllipsoidOption, MovesThePathInEveryVerb) {
  for (const char* verb : {"intersect", "clip"}) {
    const std::string words = std::string(verb) + " route.csv zone.csv";
    EXPECT_TRUE(table("geoarc " + words).rows.empty());
    EXPECT_FALSE(on_wgs84(words).rows.empty());
  }
  const Csv pieces = on_wgs84("split route.csv zone.csv");
  ASSERT_EQ(pieces.rows.size(), 3U);
  EXPECT_NEAR(pieces.numbers("length")[1], on_wgs84("clip route.csv zone.csv").numbers("length")[0], 1e-6);
  EXPECT_THAT(table("geoarc nearest point.csv route.csv").texts("side"), ElementsAre("1"));
  EXPECT_THAT(on_wgs84("nearest point.csv route.csv").texts("side"), ElementsAre("-1"));
  for (const char* words :
       {"on-arc point.csv route.csv --tolerance 2km", "near route.csv point.csv --within 2km"}) {
    EXPECT_EQ(table(std::string("geoarc ") + words).rows.size(), 1U);
    EXPECT_TRUE(on_wgs84(words).rows.empty());
  }
  EXPECT_THAT(on_wgs84("near route.csv point.csv --within 3km").numbers("distance"),
              ElementsAre(DoubleNear(2706.5376, 1e-4)));
  EXPECT_THAT(run("geoarc densify route.csv --edge-error 100 --ellipsoid WGS84").out, HasSubstr(" 49.89"));

  write_wkt("below.csv", {"POLYGON ((-45 40,45 40,0 0,-45 40))"});
  EXPECT_EQ(on_wgs84("clip point.csv below.csv --edges arc").rows.size(), 1U);
  EXPECT_TRUE(table("geoarc overlay below.csv zone.csv --a-edges arc").rows.empty());
  EXPECT_THAT(on_wgs84("overlay below.csv zone.csv --a-edges arc --wkt").texts("WKT"),
              ElementsAre(HasSubstr("POLYGON")));
}

// A quarter of a meridian and the whole surface are published constants of WGS 84.
TEST_F(EllipsoidOption, MeasuresOnIt) {
  write_wkt("meridian.csv", {"LINESTRING (10 0,10 90)"});
  const Csv cells = on_wgs84("bin meridian.csv --cell 90");
  EXPECT_THAT(cells.numbers("length"), ElementsAre(DoubleNear(10001965.7293, 1e-4)));
  EXPECT_THAT(on_wgs84("area grid:30 --total").numbers("area"),
              ElementsAre(DoubleNear(5.10065621724e14, 1e3)));
  write_wkt("octant.csv", {"POLYGON ((0 0,90 0,0 90,0 0))"});
  EXPECT_THAT(on_wgs84("area octant.csv").numbers("area"),
              ElementsAre(DoubleNear(5.10065621724e14 / 8, 1e2)));
  EXPECT_THAT(run("geoarc area octant.csv --ellipsoid GRS80").err, HasSubstr("on GRS 80"));

  folder.write("fixes.csv", "lon,lat\n0,0\n0,1\n");
  EXPECT_THAT(table("geoarc length fixes.csv --single-track --max-gap 111km").numbers("length"),
              ElementsAre(0));
  EXPECT_THAT(on_wgs84("length fixes.csv --single-track --max-gap 111km").numbers("length"),
              ElementsAre(DoubleNear(110574.389, 1e-3)));
}

TEST_F(EllipsoidOption, TakesAnyBodyThatTheSeriesBear) {
  const auto clipped = [&](const std::string& surface) {
    return run("geoarc clip route.csv zone.csv " + surface);
  };
  EXPECT_EQ(clipped("--ellipsoid 6378.137km,298.257223563").out, clipped("--ellipsoid WGS84").out);
  EXPECT_EQ(run("geoarc length route.csv --ellipsoid 1000,0").out,
            run("geoarc length route.csv --radius 1000").out);
  for (const char* wrong : {"WGS84 --radius 1", "flat", "6378137", "6378137,0.0033", "6378137,49", "0,298"})
    EXPECT_EQ(clipped(std::string("--ellipsoid ") + wrong).status, 2) << wrong;
  EXPECT_THAT(clipped("--ellipsoid 6378137,0.0033").err, HasSubstr("inverse flattening"));

  const std::string on_mars = "--crs '+proj=longlat +a=3396190 +rf=169.894' --ellipsoid ";
  EXPECT_THAT(clipped(on_mars + "WGS84").err, HasSubstr("not on Earth"));
  EXPECT_EQ(clipped(on_mars + "3396190,169.894").status, 0);
}

TEST_F(EllipsoidOption, RefusesAnArcWithTwoGeodesicsUnlessOnlyItsLengthIsWanted) {
  write_wkt("far.csv", {"LINESTRING (1 1,2 2)", "LINESTRING (0 0,179.5 0)", "LINESTRING (10 20,-170 -20)"});
  EXPECT_THAT(on_wgs84("length far.csv").numbers("length"), Contains(DoubleNear(2 * 10001965.7293, 1e-3)));
  write_wkt("far.csv", {"LINESTRING (1 1,2 2)", "LINESTRING (0 0,179.5 0)"});
  const Outcome refused = run("geoarc densify far.csv --ellipsoid WGS84");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err,
              testing::AllOf(HasSubstr("far.csv"), HasSubstr("feature 2"), HasSubstr("two geodesics")));
  EXPECT_EQ(on_wgs84("densify far.csv --skip-invalid").rows.size(), 1U);
}

TEST_F(EllipsoidOption, LeavesWeightsToTheSphere) {
  const Outcome outcome = run("geoarc overlay grid:30 grid:45 -o map.nc --ellipsoid WGS84");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("on the sphere"));
}

TEST_F(EllipsoidOption, ValidatesEachMeasuringVerbOnBothShapes) {
  write_wkt("lines.csv", {"LINESTRING (-45 40,45 41)", "LINESTRING (0 45,0.5 55)"});
  for (const char* surface : {"", " --ellipsoid WGS84"}) {
    const Csv checks =
        table(std::string("geoarc validate lines.csv zone.csv --within 20km --device cpu") + surface);
    EXPECT_THAT(checks.texts("check"),
                ElementsAre("on_arcs", "lengths", "complete", "b_areas", "visit_ends", "visit_lengths",
                            "insides", "distances", "pass_ends", "pass_lengths", "in_range"));
    EXPECT_THAT(checks.numbers("checked"), testing::Each(testing::Gt(0)));
  }
  ASSERT_EQ(run("geoarc intersect lines.csv zone.csv -o on_sphere.csv").status, 0);
  EXPECT_EQ(run("geoarc validate lines.csv zone.csv --result on_sphere.csv --ellipsoid WGS84").status, 1);
}

}  // namespace
}  // namespace geoarc::test
