// What GDAL would lose of a shapefile, or let pass.
#include <filesystem>

#include "read_support.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// NAME.shp, from a table with a column of WKT.
std::string shapefile(const Folder& folder, const std::string& name, const std::string& table,
                      std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.end(), {"-select", "n"});
  return translate(folder.write(name + ".csv", table), folder.path(name + ".shp"), arguments);
}

TEST(ReadShapefile, KeepsNineteenDigits) {
  const Folder folder;
  folder.write("a.csvt", "Integer64,WKT");
  const std::string path =
      shapefile(folder, "a", "n,WKT\n1700000000123456789,POINT (1 1)\n1700000000123456790,POINT (2 2)\n");
  EXPECT_THAT(io::read_layer(path, {.tracks = {.id = "n"}}).track_ids,
              ElementsAre("1700000000123456789", "1700000000123456790"));
}

TEST(ReadShapefile, FindsHolesOnTheSphere) {
  using enum io::PartRole;
  const auto roles_of = [](const std::string& rings) {
    const Folder folder;
    const io::Layer layer = io::read_layer(
        shapefile(folder, "a", "n,WKT\n0,\"MULTIPOLYGON (" + rings + ")\"\n"), {.edges = io::Edges::kArc});
    EXPECT_THAT(notices(layer), testing::Not(HasSubstr("GDAL")));
    return std::pair(elements(layer.part_roles), layer.vertices[0].lon);
  };
  const std::string pacific = "((170 -9,-170 -9,-170 9,170 9,170 -9))";
  const std::string hole = "((175 -1,177 -1,177 1,175 -1))";
  EXPECT_EQ(roles_of(hole + "," + pacific), std::pair(std::vector{kOuterRing, kInnerRing}, 170.0));
  EXPECT_THAT(roles_of(pacific + ",((0 0,1 0,1 1,0 0))").first, ElementsAre(kOuterRing, kOuterRing));
  EXPECT_THAT(roles_of(pacific + ",((175 5,179 5,179 15,175 5))").first, ElementsAre(kOuterRing, kOuterRing));
  EXPECT_THAT(roles_of(pacific + "," + pacific).first, ElementsAre(kOuterRing, kOuterRing));
  EXPECT_THAT(roles_of(pacific + "," + hole + ",((176.5 -0.5,176.8 -0.5,176.8 0,176.5 -0.5))").first,
              ElementsAre(kOuterRing, kInnerRing, kOuterRing));
}

TEST(ReadShapefile, KeepsMValuesAfterAShapeWithout) {
  const Folder folder;
  const std::string path = shapefile(
      folder, "a", "n,WKT\n0,\"LINESTRING M (5 5 -1e39,6 6 -1e39)\"\n1,\"LINESTRING M (0 0 100,0 1 200)\"\n",
      {"-lco", "SHPT=ARCM"});
  EXPECT_THAT(elements(io::read_layer(path, {.keep_zm = true}).m),
              ElementsAre(testing::IsNan(), testing::IsNan(), 100, 200));
}

TEST(ReadShapefile, WithoutItsIndexIsStillChecked) {
  const Folder folder;
  const io::ReadOptions options{.wanted = io::Wanted::kPoints};
  const std::string path = shapefile(folder, "a", "n,WKT\n0,POINT (0 0)\n1,POINT (1 1)\n2,POINT (2 2)\n");
  std::filesystem::remove(folder.path("a.shx"));
  EXPECT_EQ(outline(io::read_layer(path, options)), "0: 0 0; 1: 1 1; 2: 2 2");

  constexpr std::size_t kHeaderBytes = 100, kPointBytes = 28;
  const std::string shp = folder.read("a.shp");
  const auto record = [&](std::size_t index) {
    return shp.substr(kHeaderBytes + index * kPointBytes, kPointBytes);
  };
  folder.write("a.shp", shp.substr(0, kHeaderBytes) + record(0) + record(2) + record(1));
  EXPECT_THAT(refusal(path, options), HasSubstr("number 3 comes in place of 2"));

  folder.write("a.shp", shp);
  shapefile(folder, "short", "n,WKT\n0,POINT (0 0)\n");
  folder.write("a.dbf", folder.read("short.dbf"));
  EXPECT_THAT(refusal(path, options), HasSubstr("3 shapes, but 1 record"));
}

}  // namespace
}  // namespace geoarc::test
