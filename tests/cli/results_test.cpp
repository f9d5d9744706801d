// --by, --annotate and --wkt, which every verb has.
#include <algorithm>
#include <map>
#include <random>

#include "cli/cli.h"
#include "geoarc/total.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Results : public Cli {
 protected:
  void SetUp() override {
    folder.write("routes.csv",
                 "name,airline,WKT\nr1,B,\"LINESTRING (0 0,10 0)\"\nr2,,\"LINESTRING (0 1,3 1)\"\nnone,A,\n"
                 "far,A,\"LINESTRING (50 50,51 51)\"\nr3,B,\"LINESTRING (3 -9,3 9)\"\n");
    folder.write("zones.csv",
                 "name,code,WKT\nz1,10,\"POLYGON ((2 -2,4 -2,4 2,2 2,2 -2))\"\nz2,9,\"POLYGON ((6 -2,8 -2,8 "
                 "2,6 2,6 -2))\"\n");
    folder.write("ships.csv", "mmsi,LON,LAT,Distance\n007,3,0,x\n8,181,91,y\n9,5,0,z\n");
  }
};

TEST_F(Results, ByGroupsOnAttributesOfEitherInputInOrder) {
  const Csv rows = table("geoarc clip routes.csv zones.csv --by airline,code");
  EXPECT_THAT(rows.header, ElementsAre("airline", "code", "count", "length"));
  EXPECT_THAT(rows.texts("airline"), ElementsAre("B", "B", ""));
  EXPECT_THAT(rows.texts("code"), ElementsAre("9", "10", "10"));
  EXPECT_THAT(rows.numbers("count"), ElementsAre(1, 2, 1));
  EXPECT_THAT(table("geoarc clip routes.csv zones.csv --by B_Name").texts("B_Name"), ElementsAre("z1", "z2"));
  EXPECT_THAT(table("geoarc nearest ships.csv routes.csv --by side").numbers("distance"), ElementsAre(0));
  EXPECT_THAT(table("geoarc bin ships.csv --cell 90 --by lat").numbers("count"), ElementsAre(2));
}

TEST_F(Results, ByRefusesANameThatIsUnknownOrInBothInputs) {
  EXPECT_THAT(run("geoarc clip routes.csv zones.csv --by name").err, HasSubstr("could be a_name or b_name"));
  const Outcome unknown = run("geoarc clip routes.csv zones.csv --by carrier");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err,
              testing::AllOf(HasSubstr("'entry_from'"), HasSubstr("'airline'"), HasSubstr("'code'")));
}

TEST_F(Results, ByFindsTheAttributesOfAShapefileOfLines) {
  ASSERT_EQ(run("geoarc densify routes.csv -o routes.shp").status, 0);
  EXPECT_THAT(table("geoarc length routes.shp --by airline").texts("airline"), ElementsAre("A", "B", ""));
  EXPECT_THAT(run("geoarc clip routes.shp zones.csv --by name").err, HasSubstr("could be a_name or b_name"));
}

TEST_F(Results, ByRefusesAnAttributeThatChangesAlongATrack) {
  folder.write("storm.csv", "id,lon,lat,status,Length\nk,0,0,TS,7\nk,1,0,HU,7\nk,2,0,HU,7\nk,3,0,TS,7\n");
  const std::string length = "geoarc length storm.csv --track-id id ";
  EXPECT_THAT(run(length + "--by status").err, HasSubstr("--while \"status = 'VALUE'\""));
  EXPECT_THAT(table(length + "--by status --while \"status = 'HU'\"").numbers("length"),
              ElementsAre(testing::DoubleNear(111195.08, 0.01)));
  EXPECT_THAT(table(length + "--by Length").numbers("Length"), ElementsAre(7));
  EXPECT_THAT(run(length + "--annotate").err, HasSubstr("'r_length'"));
  folder.write("gate.csv", "WKT\n\"LINESTRING (1.5 -1,1.5 1)\"\n");
  EXPECT_THAT(table("geoarc intersect storm.csv gate.csv --track-id id --by status").texts("status"),
              ElementsAre("HU"));
}

TEST_F(Results, AConditionThatEmptiesTheSecondInputGetsANotice) {
  EXPECT_THAT(run("geoarc split routes.csv zones.csv --where \"name = 'r1'\"").err, HasSubstr("--a-where"));
  EXPECT_EQ(table("geoarc split routes.csv zones.csv --a-where \"name = 'r1'\"").rows.size(), 5U);
}

TEST_F(Results, GroupsHaveTheExactSumsOfTheirRowsInAnyBatches) {
  std::mt19937_64 random(19);
  std::string text = "kind,lon1,lat1,lon2,lat2\n";
  for (int row = 0; row < 5000; ++row)
    text += std::to_string(random() % 7) + ",0,0," + std::to_string(random() % 170 + 1) + "e-" +
            std::to_string(random() % 12) + ",0\n";
  folder.write("arcs.csv", text);
  const Csv rows = table("geoarc length arcs.csv --fields kind");
  std::map<std::string, Total> sums;
  const std::vector<double> lengths = rows.numbers("length");
  for (std::size_t row = 0; row < lengths.size(); ++row) sums[rows.rows[row].back()] += lengths[row];
  std::vector<double> want(sums.size());
  std::ranges::transform(sums, want.begin(), [](const auto& sum) { return sum.second.value(); });
  for (const std::string options : {"", " --memory 200K"})
    EXPECT_EQ(table("geoarc length arcs.csv --by kind" + options).numbers("length"), want) << options;
}

TEST_F(Results, AnnotateKeepsEveryRowAndItsOwnColumns) {
  const Csv ships = table("geoarc nearest ships.csv zones.csv --annotate --b-fields name");
  EXPECT_THAT(ships.header, ElementsAre("mmsi", "LON", "LAT", "Distance", "a_fid", "b_fid", "b_part", "b_arc",
                                        "r_distance", "r_lon", "r_lat", "b_dist", "side", "b_name"));
  EXPECT_THAT(ships.texts("mmsi"), ElementsAre("007", "8", "9"));
  EXPECT_THAT(ships.texts("b_name"), ElementsAre("z1", "", "z1"));

  const Csv routes = table("geoarc clip routes.csv zones.csv --annotate");
  EXPECT_THAT(routes.texts("name"), ElementsAre("r1", "r1", "r2", "none", "far", "r3"));
  EXPECT_THAT(routes.texts("b_fid"), ElementsAre("1", "2", "1", "", "", "1"));
  EXPECT_EQ(routes.texts("WKT")[1], "MULTILINESTRING ((0 0,10 0))");
  EXPECT_EQ(routes.texts("WKT")[3], "");
}

TEST_F(Results, AnnotateGivesZonesTheirTotalsAndPairsTheOthersFields) {
  const Csv zones = table("geoarc clip routes.csv zones.csv --total --annotate");
  EXPECT_THAT(zones.header, ElementsAre("name", "code", "b_fid", "visits", "length", "WKT"));
  EXPECT_THAT(zones.texts("visits"), ElementsAre("3", "1"));
  EXPECT_EQ(zones.texts("WKT")[1], "MULTIPOLYGON (((6 -2,8 -2,8 2,6 2,6 -2)))");
  EXPECT_THAT(table("geoarc intersect routes.csv --annotate --fields name").texts("b_name"),
              ElementsAre("r3", "r3", "", "", ""));
  EXPECT_THAT(run("geoarc length routes.csv --total --annotate").err, HasSubstr("--annotate needs"));
}

TEST_F(Results, AnnotatedShipsAreBinnedWhereTheyAre) {
  EXPECT_THAT(
      table("geoarc nearest ships.csv zones.csv --annotate -q | geoarc bin - --cell 1 --value r_distance")
          .numbers("lon"),
      ElementsAre(3.5, 5.5));
}

TEST_F(Results, EachVerbsGeometryPipesIntoTheNext) {
  const std::vector<std::string> of_lines = {"length -",         "bin - --cell 1", "intersect - zones.csv",
                                             "clip - zones.csv", "densify -",      "nearest ships.csv -",
                                             "split - zones.csv"};
  const std::vector<std::string> of_points = {"bin - --cell 1", "clip - zones.csv", "nearest - routes.csv",
                                              "on-arc - routes.csv"};
  const std::pair<std::string, const std::vector<std::string>*> firsts[] = {
      {"clip routes.csv zones.csv", &of_lines},
      {"split routes.csv zones.csv", &of_lines},
      {"densify routes.csv", &of_lines},
      {"length routes.csv", &of_lines},
      {"intersect zones.csv zones.csv --geometry line", &of_lines},
      {"intersect routes.csv zones.csv", &of_points},
      {"clip ships.csv zones.csv", &of_points},
      {"nearest ships.csv routes.csv", &of_points},
      {"on-arc ships.csv routes.csv", &of_points}};
  for (const auto& [first, seconds] : firsts) {
    for (const std::string& second : *seconds) {
      const std::string pipe =
          std::string("geoarc ").append(first).append(" --wkt -q | geoarc ").append(second);
      EXPECT_FALSE(table(pipe).rows.empty()) << pipe;
    }
  }
  const std::vector<double> lengths = table("geoarc clip routes.csv zones.csv").numbers("length");
  EXPECT_THAT(table("geoarc clip routes.csv zones.csv --wkt | geoarc length -").numbers("length"),
              testing::Pointwise(testing::DoubleNear(1e-6), lengths));
  EXPECT_THAT(table("geoarc clip routes.csv zones.csv --outside --wkt | geoarc clip - zones.csv").rows,
              testing::IsEmpty());
  for (const char* first : {"clip routes.csv zones.csv", "length routes.csv"})
    EXPECT_THAT(run(std::string("geoarc ") + first + " -q | geoarc bin - --cell 1").err,
                HasSubstr("give that command --wkt"));
}

TEST_F(Results, EveryVerbWithGeometryDrawsAMap) {
  for (const std::string command : {"clip routes.csv zones.csv --by code", "on-arc ships.csv routes.csv",
                                    "densify zones.csv", "bin routes.csv --cell 1"}) {
    EXPECT_FALSE(table("geoarc " + command + " --overlay zones.csv --map map.png --overwrite").rows.empty());
    EXPECT_THAT(folder.read("map.png"), testing::StartsWith("\x89PNG")) << command;
    folder.write("map.png", "");
  }
}

TEST_F(Results, AnOversizedRasterIsRefusedBeforeTheCellsAreFound) {
  write_wkt("far.csv", std::vector<std::string>(100, "LINESTRING (-80 -60,80 60)"));
  EXPECT_THAT(run("ulimit -t 20; geoarc bin far.csv --cell 0.000001 -o far.tif").err,
              HasSubstr("past the limit"));
}

TEST_F(Results, MessagesOnFormatsAreTrue) {
  EXPECT_THAT(run("geoarc intersect routes.csv zones.csv -f FlatGeobuf").out, testing::StartsWith("fgb"));
  const Outcome parquet = run("geoarc length routes.csv -o lengths.parquet");
  if (parquet.status != 0) {
    EXPECT_THAT(parquet.err, HasSubstr("libgdal-arrow-parquet"));
  }
}

TEST_F(Results, AMistypedOrMisplacedOptionGetsASuggestion) {
  EXPECT_THAT(run("geoarc clip routes.csv zones.csv --b-feilds name").err,
              HasSubstr("Did you mean --b-fields?"));
  EXPECT_THAT(run("geoarc clip routes.csv zones.csv --cell 1").err, HasSubstr("an option of bin"));
  EXPECT_THAT(run("geoarc --fields name clip").err, HasSubstr("the verb comes before"));
  EXPECT_THAT(run("geoarc lenght routes.csv").err, HasSubstr("Did you mean length?"));
}

TEST_F(Results, TheShellCompletesVerbsOptionsAndChoices) {
  folder.write("try.sh", R"(source <(geoarc --completion)
try() { COMP_WORDS=(geoarc "$@"); COMP_CWORD=$#; _geoarc geoarc "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"; }
try dens; try clip --b-ed; try clip --b-edges a)");
  EXPECT_EQ(run("bash try.sh").out, "densify\n--b-edges --b-edge-error\nauto arc\n");
  EXPECT_THAT(run("geoarc --man").out, HasSubstr("geoarc clip A ZONES"));
}

}  // namespace
}  // namespace geoarc::test
