// The verbs length, densify and validate.
#include <algorithm>
#include <cmath>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using LengthVerb = Cli;
using DensifyVerb = Cli;

TEST_F(LengthVerb, WorkedExample) {
  const std::string s1 = "1.091676869248603632,1.092964656946529223";
  const std::string e1 = "0.070910999632570137,0.397907894678253549";
  const std::string s2 = "0.513485940430959964,0.892362913180780204";
  const std::string e2 = "0.513485940430959964,0.891949846176460226";
  const std::string p = "0.513485940430929766,0.891949793450346418";
  const auto row = [](const std::string& from, const std::string& to) { return from + "," + to + "\n"; };
  const std::string arcs = "lon1,lat1,lon2,lat2\n" + row(s1, e1) + row(s2, e2);
  folder.write("arcs.csv", arcs);
  folder.write("pairs.csv", arcs + row(s1, p) + row(p, e1) + row(s2, p) + row(p, e2));
  folder.write("p.csv", "lon,lat\n" + p + "\n");
  EXPECT_THAT(table("geoarc distance pairs.csv --radians --radius 6371110").texts("length"),
              ElementsAre("6177021.452302754", "2631.6953218930553", "2346662.7865886865",
                          "3830358.6657140674", "2632.0312457640007", "0.3359238709455676"));
  const Csv on = table("geoarc on-arc p.csv arcs.csv --radians --radius 6371110");
  EXPECT_THAT(on.texts("b_fid"), ElementsAre("1"));
  EXPECT_THAT(on.numbers("distance"), ElementsAre(DoubleNear(2.8e-9, 0.05e-9)));
}

TEST_F(LengthVerb, GivesRowsOrATotal) {
  folder.write("a.csv", "name,WKT\nbent,\"LINESTRING (0 0,1 0,1 1)\"\nstill,\"LINESTRING (5 5,5 5)\"\n");
  const Csv rows = table("geoarc length a.csv --fields name");
  EXPECT_THAT(rows.header, ElementsAre("fid", "length", "azimuth1", "azimuth2", "a_name"));
  EXPECT_THAT(rows.rows, ElementsAre(ElementsAre("1", "222390.1604670658", "90", "0", "bent"),
                                     ElementsAre("2", "0", "", "", "still")));
  EXPECT_EQ(run("geoarc length a.csv --total").out, "length\n222390.1604670658\n");
  EXPECT_THAT(table("geoarc length a.csv --total --ellipsoid WGS84").numbers("length"),
              ElementsAre(DoubleNear(111319.4908 + 110574.3886, 1e-3)));
  EXPECT_EQ(run("geoarc length a.csv --ellipsoid WGS84 --radius 1").status, 2);
  EXPECT_EQ(run("geoarc length a.csv --ellipsoid flat").status, 2);
}

TEST_F(LengthVerb, RefusesAnArcFromPoleToPoleOnNoOneMeridian) {
  write_wkt("a.csv", {"LINESTRING (0 90,1 -90)"});
  const Outcome outcome = run("geoarc length a.csv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("a.csv"), HasSubstr("antipodal")));
}

TEST_F(DensifyVerb, KeepsAttributesAndHeightsAcrossTheCut) {
  folder.write("a.csv", "name,WKT\nflight,\"LINESTRING ZM (170 0 0 8,-150 0 100 0)\"\n");
  const std::string want = "MULTILINESTRING ZM ((170 0 0 8,180 0 25 6),(-180 0 25 6,-150 0 100 0))";
  const Csv rows = table("geoarc densify a.csv");
  EXPECT_THAT(rows.texts("name"), ElementsAre("flight"));
  EXPECT_THAT(rows.texts("WKT"), ElementsAre(want));
  for (const std::string file : {"b.gpkg", "b.shp", "b.fgb"}) {
    EXPECT_THAT(table("geoarc densify a.csv -o " + file + " && geoarc densify " + file).texts("WKT"),
                ElementsAre(want));
  }
  EXPECT_THAT(run("geoarc densify a.csv -o b.geojson").err, HasSubstr("no M values"));
}

TEST_F(DensifyVerb, KeepsEachFeaturesKindAndLength) {
  write_wkt("a.csv", {"POLYGON ((135 0,-135 0,0 90,135 0))", "LINESTRING (0 50,100 40)"});
  EXPECT_THAT(table("geoarc densify a.csv --edge-error 1km").texts("WKT"),
              ElementsAre(StartsWith("MULTIPOLYGON"), StartsWith("MULTILINESTRING ((0 50,")));
  EXPECT_NEAR(table("geoarc densify a.csv -o b.gpkg && geoarc length b.gpkg").numbers("length").at(1),
              table("geoarc length a.csv").numbers("length").at(1), 1e-8);
}

TEST_F(DensifyVerb, KeepsPointsAmongLinesAndPolygons) {
  write_wkt("a.csv",
            {"POINT (5 6)", "LINESTRING (0 0,1 0)", "GEOMETRYCOLLECTION (POINT (7 8),LINESTRING (2 0,3 0))",
             "POLYGON ((0 0,90 0,0 90,0 0))"});
  EXPECT_THAT(table("geoarc densify a.csv").texts("WKT"),
              ElementsAre(HasSubstr("POINT"), HasSubstr("(0 0,1 0)"),
                          testing::AllOf(HasSubstr("(7 8)"), HasSubstr("(2 0,3 0)")), HasSubstr("POLYGON")));
  EXPECT_THAT(run("geoarc densify a.csv -o a.shp").err, HasSubstr("a shapefile holds one type"));
}

TEST_F(DensifyVerb, PutsATrackOfOneFixInAShapefileOfLines) {
  folder.write("t.csv", "id,lon,lat\na,1,0\na,2,0\nb,5,6\n");
  EXPECT_THAT(table("geoarc densify t.csv --track-id id -o t.shp && geoarc length t.shp").numbers("length"),
              ElementsAre(DoubleNear(111195, 1), 0));
}

TEST_F(DensifyVerb, RefusesToAddTooManyVertices) {
  write_wkt("a.csv", std::vector<std::string>(5000, "LINESTRING (0 50,100 40)"));
  const Outcome outcome = run("geoarc densify a.csv --edge-error 1mm");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the limit is 100000000"));
}

class ValidateVerb : public Cli {
 protected:
  void SetUp() override {
    write_wkt("a.csv", {"LINESTRING (0 0,10 0)", "LINESTRING (0 1,10 2)"});
    write_wkt("b.csv", {"LINESTRING (5 -5,5 5)", "MULTILINESTRING ((7 0,7 -3),(8 0,9 0))"});
  }

  Outcome audit(const std::string& edit) const {
    return run("geoarc intersect a.csv b.csv -q | sed '" + edit +
               "' > r.csv; geoarc validate a.csv b.csv --result r.csv");
  }
};

TEST_F(ValidateVerb, PassesItsOwnResultsInAnyFormat) {
  const Outcome outcome = run("geoarc validate a.csv b.csv --device cpu");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(Csv(outcome.out).texts("checked"), ElementsAre("4", "5", "2"));
  EXPECT_THAT(outcome.err,
              testing::AllOf(HasSubstr("Worst point"), HasSubstr("2 of 2 arcs"), HasSubstr("WGS 84")));
  for (const std::string file : {"r.csv", "r.gpkg", "r.shp", "r.geojson"}) {
    EXPECT_THAT(
        table("geoarc intersect a.csv b.csv -o " + file + " && geoarc validate a.csv b.csv --result " + file)
            .texts("failed"),
        Each("0"));
  }
  for (const std::string options : {"--edges linear", "--kind touch", "--b-where 'FID > 5'"}) {
    const std::string job = " a.csv b.csv " + options;
    EXPECT_EQ(run("geoarc intersect" + job + " > s.csv; geoarc validate" + job + " --result s.csv").status, 0)
        << options;
  }
}

TEST_F(ValidateVerb, FailsOnEachFault) {
  const std::pair<const char*, const char*> faults[] = {
      {"2s/,5,0,/,5.000000000001,0,/", "a point is off its arcs by 111."},
      {"2d", "a crossing has no row, at a.csv: feature 1"},
      {"3d", "a row is missing from the result"},
      {"$a cross,2,0,0,2,0,0,7,1,,,", "a row of the result is no contact"},
      {"$a cross,9,0,0,2,0,0,7,1,,,", "a_fid names no feature of a.csv"},
      {"1s/b_arc/other/", "no column 'b_arc'"},
  };
  for (const auto& [edit, message] : faults) {
    const Outcome outcome = audit(edit);
    EXPECT_EQ(outcome.status, 1) << edit;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(ValidateVerb, NeverOverwritesTheResultThatItAudits) {
  ASSERT_EQ(audit("").status, 0);
  const std::string before = folder.read("r.csv");
  EXPECT_NE(run("geoarc validate a.csv b.csv --result r.csv -o r.csv --overwrite").status, 0);
  EXPECT_EQ(folder.read("r.csv"), before);
}

}  // namespace
}  // namespace geoarc::test
