#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class SnapOption : public Cli {
 protected:
  // One border, drawn twice with its inner vertices a few nanometres apart.
  void SetUp() override {
    write_wkt("a.csv", {"LINESTRING (0 0,1 1,2 1,3 2)"});
    write_wkt("b.csv", {"LINESTRING (0 0,1 1.00000000000002,2 0.99999999999998,3 2)"});
  }
};

TEST_F(SnapOption, TurnsNoiseIntoAnOverlap) {
  const Outcome noisy = run("geoarc intersect a.csv b.csv");
  EXPECT_THAT(Csv(noisy.out).texts("kind"), Contains("cross"));
  EXPECT_THAT(noisy.err, HasSubstr("Like rounding noise: 1 crossing"));
  EXPECT_THAT(noisy.err, HasSubstr("--snap 0.001"));

  const Outcome snapped = run("geoarc intersect a.csv b.csv --snap 1mm");
  EXPECT_THAT(Csv(snapped.out).texts("kind"), ElementsAre("overlap"));
  EXPECT_THAT(snapped.err, HasSubstr("Snapped 2 of 8 vertices"));
  EXPECT_THAT(snapped.err, Not(HasSubstr("noise")));
}

TEST_F(SnapOption, LeavesPlainCrossingsUnremarked) {
  write_wkt("c.csv", {"LINESTRING (1.5 0,1.5 5)"});
  EXPECT_THAT(run("geoarc intersect a.csv c.csv").err, Not(HasSubstr("noise")));
}

TEST_F(SnapOption, ServesOtherVerbsAndSingleInputs) {
  write_wkt("p.csv", {"POINT (1 1.000001)", "POINT (1 1.000002)"});
  EXPECT_THAT(table("geoarc nearest p.csv a.csv --snap 1").numbers("distance"), ElementsAre(0, 0));
  const std::vector<double> alone = table("geoarc nearest p.csv a.csv --a-snap 1").numbers("distance");
  EXPECT_GT(alone.at(0), 0);
  EXPECT_EQ(alone.at(0), alone.at(1));
  EXPECT_EQ(run("geoarc intersect a.csv --b-snap 1").status, 2);
  EXPECT_EQ(run("geoarc intersect a.csv --snap -1").status, 2);
}

TEST_F(SnapOption, NamesARefusedVertex) {
  write_wkt("bad.csv", {"LINESTRING (0 0,1 1)", "LINESTRING (0 0,1 1,2 95)"});
  const Outcome outcome = run("geoarc intersect a.csv bad.csv --snap 1");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("bad.csv: feature 2, part 0, vertex 2"));
}

}  // namespace
}  // namespace geoarc::test
