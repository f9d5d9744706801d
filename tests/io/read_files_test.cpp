#include <sys/stat.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "read_support.h"

namespace geoarc::test {
namespace {

namespace fs = std::filesystem;
using io::Wanted;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kLinesOutline = "0: 0 0, 1 1; 2: 2 3, 4 5.5 | 6 7, 8 9, 10 11";

class ReadFiles : public testing::Test {
 protected:
  std::string lines_as(const std::string& name, std::vector<std::string> arguments = {}) const {
    return translate(source_folder_.write("lines.geojson", geojson({kLine, "null", kMultiLine})),
                     folder_.path(name), std::move(arguments));
  }

  void cut(const std::string& name, std::size_t bytes) const {
    fs::resize_file(folder_.path(name), fs::file_size(folder_.path(name)) - bytes);
  }

  Folder source_folder_;
  Folder folder_;
};

TEST_F(ReadFiles, EveryFormatGivesTheSameVertices) {
  const std::vector<LonLat> want = elements(io::read_layer(lines_as("a.geojson")).vertices);
  ASSERT_EQ(want.size(), 7);
  for (const char* name : {"a.shp", "a.gpkg", "a.kml", "a.gml", "a.gmt", "a.geojsonl", "a.fgb"}) {
    const std::string path = lines_as(name, {"-where", "n != 2", "-nlt", "MULTILINESTRING"});
    const std::vector<std::string> before = folder_.names();
    EXPECT_THAT(elements(io::read_layer(path).vertices), testing::UnorderedElementsAreArray(want)) << name;
    EXPECT_EQ(folder_.names(), before) << name;
  }
}

TEST_F(ReadFiles, ShapefilesNeedOnlyTheirShp) {
  const std::string path = lines_as("a.shp");
  EXPECT_EQ(io::read_layer(path).omitted.without_geometry, 1);
  for (const char* sidecar : {"a.prj", "a.shx", "a.dbf"}) {
    fs::remove(folder_.path(sidecar));
    const std::vector<std::string> before = folder_.names();
    EXPECT_EQ(outline(io::read_layer(path)), kLinesOutline) << "without " << sidecar;
    EXPECT_EQ(folder_.names(), before);
  }
  EXPECT_THAT(notices(io::read_layer(path)), HasSubstr("has no CRS"));
}

TEST_F(ReadFiles, ShapefilesInUpperCaseAndInArchives) {
  lines_as("a.shp");
  for (const auto& [lower, upper] :
       {std::pair("shp", "SHP"), {"shx", "SHX"}, {"dbf", "DBF"}, {"prj", "PRJ"}}) {
    const std::string bytes = folder_.read(std::string("a.") + lower);
    folder_.write(std::string("B.") + upper, bytes);
    write_virtual("/vsizip/" + folder_.path("z.zip/data/a.") + lower, bytes);
  }
  write_virtual("/vsizip/" + folder_.path("z.zip/README.txt"), "Lines.");
  for (const char* name : {"B.SHP", "z.zip"}) {
    const io::Layer layer = io::read_layer(folder_.path(name), {.fields = {"name"}});
    EXPECT_EQ(outline(layer), kLinesOutline) << name;
    EXPECT_THAT(elements(layer.fields[0].texts), ElementsAre("f1", "f3"));
  }
  EXPECT_EQ(io::input_files(folder_.path("B.SHP")).size(), 4);
}

TEST_F(ReadFiles, PlainShapefilesReadAsThroughGdal) {
  std::string table = "n,WKT\n";
  for (int row = 0; row < 40; ++row) {  // Some 3 MB, and so several batches.
    table += std::to_string(row) + ",\"MULTILINESTRING ((0 0," + std::to_string(row) + " 1),(1 1,80 " +
             std::to_string(row) + "))\"\n";
  }
  const std::string path = translate(folder_.write("t.csv", table), folder_.path("a.shp"),
                                     {"-select", "n", "-segmentize", "0.02"});
  const io::Layer plain = io::read_layer(path, {}, {.threads = 3});
  const io::Layer slow = io::read_layer(path, {.fields = {"n"}});
  ASSERT_GT(plain.vertices.size(), 150'000);
  EXPECT_TRUE(std::ranges::equal(plain.vertices, slow.vertices));
  EXPECT_EQ(elements(plain.part_offsets), elements(slow.part_offsets));
  EXPECT_EQ(elements(plain.feature_offsets), elements(slow.feature_offsets));
  EXPECT_EQ(elements(plain.fids), elements(slow.fids));
}

TEST_F(ReadFiles, DeletedShapefileRecordsStayDeleted) {
  const std::string path = lines_as("a.shp");
  std::string dbf = folder_.read("a.dbf");
  dbf[static_cast<unsigned char>(dbf[8])] = '*';  // The first record starts where the header ends.
  folder_.write("a.dbf", dbf);
  EXPECT_THAT(elements(io::read_layer(path).fids), ElementsAre(2));
}

TEST_F(ReadFiles, ACutFileIsAnErrorAndNeverAShorterAnswer) {
  struct Case {
    std::string input, cut;
    std::size_t bytes;
  };
  for (const Case& c : std::vector<Case>{{"a.shp", "a.shp", 16},
                                         {"b.shp", "b.shx", 8},
                                         {"c.shp", "c.dbf", 20},
                                         {"a.gpkg", "a.gpkg", 50000},
                                         {"a.geojson", "a.geojson", 30},
                                         {"a.kml", "a.kml", 200},
                                         {"a.gml", "a.gml", 200},
                                         {"a.fgb", "a.fgb", 20},
                                         {"a.geojsonl", "a.geojsonl", 20},
                                         {"a.gpx", "a.gpx", 100},
                                         {"a.shp.zip", "a.shp.zip", 100}}) {
    const std::string path =
        lines_as(c.input, {"-where", "n != 2", "-nlt", "MULTILINESTRING", "-select", "name"});
    cut(c.cut, c.bytes);
    EXPECT_THAT(refusal(path), AllOf(HasSubstr(path), testing::ContainsRegex("cut short|damaged"))) << c.cut;
  }
}

TEST_F(ReadFiles, GzippedTablesAreReadWholeOrNotAtAll) {
  std::string text = "lon,lat\n";
  for (int row = 0; row < 500; ++row) text += std::to_string(row) + ",1\n";
  const std::string path = folder_.path("t.csv.gz");
  write_virtual("/vsigzip/" + path, text);
  EXPECT_EQ(io::read_layer(path, {.wanted = Wanted::kPoints}).feature_count(), 500);
  const std::string whole = folder_.read("t.csv.gz");
  EXPECT_THAT(refusal(folder_.write("cut.csv.gz", whole.substr(0, whole.size() / 2))),
              HasSubstr("cut short"));
}

TEST_F(ReadFiles, AnotherShapefilesAttributesAreRefused) {
  lines_as("b.shp", {"-where", "n = 1"});
  const std::string path = lines_as("a.shp");
  folder_.write("a.dbf", folder_.read("b.dbf"));
  EXPECT_THAT(refusal(path), HasSubstr("3 shapes, but 1 record"));
}

TEST_F(ReadFiles, GeoJsonThatGdalWouldDropIsRefusedByFeature) {
  for (const char* geometry :
       {R"({"type":"LineString","coordinates":[[0,0],[null,1]]})",
        R"({"type":"MultiLineString","coordinates":[[[0,0],[1,1]],[[0,0],[1]]]})",
        R"({"type":"LineString","coordinates":[[0,0],["1",1]]})", R"({"type":"Point","coordinates":[NaN,1]})",
        R"({"type":"MultiPoint","coordinates":[[0,0],[1,NaN]]})",
        R"({"type":"Polyline","coordinates":[[0,0],[1,1]]})"}) {
    const std::string path = folder_.write("a.geojson", geojson({kLine, geometry, "null"}));
    EXPECT_THAT(refusal(path), HasSubstr("feature 1: its geometry")) << geometry;
    EXPECT_EQ(outline(io::read_layer(path, {.skip_invalid = true})), "0: 0 0, 1 1") << geometry;
  }
}

TEST_F(ReadFiles, MixedLayersGiveWhatTheJobWants) {
  const std::string unclosed = R"({"type":"Polygon","coordinates":[[[0,0],[1,2],[2,1]]]})";
  const std::string collection =
      R"({"type":"GeometryCollection","geometries":[)" + kPoint + "," + kLine + "]}";
  const std::string path = folder_.write("a.geojson", geojson({kPoint, unclosed, collection}));
  const io::Layer lines = io::read_layer(path);
  EXPECT_EQ(outline(lines), "1: 0 0, 1 2, 2 1, 0 0; 2: 0 0, 1 1");
  EXPECT_EQ(lines.omitted.other_geometry, 1);
  EXPECT_THAT(notices(lines), AllOf(HasSubstr("closed 1 unclosed ring"), HasSubstr("1 collection")));
  EXPECT_EQ(outline(io::read_layer(path, {.wanted = Wanted::kPoints})), "0: 5 6; 2: 5 6");
  const io::Layer polygons = io::read_layer(path, {.wanted = Wanted::kPolygons});
  EXPECT_EQ(polygons.kind, io::GeometryKind::kPolygons);
  EXPECT_THAT(elements(polygons.polygon_offsets), ElementsAre(0, 1));
}

TEST_F(ReadFiles, CurvesAreLinearisedAndHeightsKept) {
  const io::Layer layer = io::read_layer(
      folder_.write("t.csv", "WKT\nCIRCULARSTRING (1 0,0 1,-1 0)\nLINESTRING ZM (0 0 5 6,1 1 7 8)\n"),
      {.keep_zm = true});
  const auto last = static_cast<std::size_t>(layer.part_offsets[1]);
  ASSERT_GE(last, 180);
  for (std::size_t vertex = 0; vertex < last; ++vertex) {
    EXPECT_NEAR(std::hypot(layer.vertices[vertex].lon, layer.vertices[vertex].lat), 1, 1e-9);
  }
  EXPECT_THAT(layer.z[0], testing::IsNan());
  EXPECT_EQ(layer.z[last + 1], 7);
  EXPECT_EQ(layer.m[last], 6);
}

TEST_F(ReadFiles, TheOneLayerThatSuitsIsPicked) {
  const std::string path =
      translate(folder_.write("p.geojson", geojson({kPoint})), folder_.path("a.gpkg"), {"-nln", "wells"});
  lines_as("a.gpkg", {"-update", "-nln", "roads"});
  EXPECT_EQ(io::read_layer(path).sources[0].layer, "roads");
  EXPECT_EQ(io::read_layer(path, {.wanted = Wanted::kPoints}).sources[0].layer, "wells");
  lines_as("a.gpkg", {"-update", "-nln", "rivers"});
  EXPECT_THAT(refusal(path), AllOf(HasSubstr("'roads'"), HasSubstr("'rivers'"), HasSubstr("--layer")));
  EXPECT_THAT(refusal(path, {.layer = "roads", .where = "n = 1 AND m = 2"}),
              HasSubstr("cannot apply --where"));
  EXPECT_THAT(refusal(path, {.layer = "rails"}), HasSubstr("no layer 'rails'"));
  EXPECT_EQ(outline(io::read_layer(path, {.layer = "rivers", .where = "name = 'f1'"})), "1: 0 0, 1 1");
}

TEST_F(ReadFiles, AttributesKeepTheirTypeAndText) {
  folder_.write("t.csvt", "WKT,Integer64,Real,DateTime,String");
  const std::string table = folder_.write(
      "t.csv",
      "WKT,big,x,t,s\n\"LINESTRING (0 0,1 1)\",9007199254740993,0.5,2024-01-31T12:00:01.5Z,\u627f\n");
  const io::Layer layer =
      io::read_layer(translate(table, folder_.path("a.gpkg")), {.fields = {"big", "x", "t", "s"}});
  EXPECT_THAT(layer.fields[0].integers, ElementsAre(9007199254740993));
  EXPECT_THAT(layer.fields[1].reals, ElementsAre(0.5));
  EXPECT_EQ(layer.fields[2].type, io::FieldType::kDateTime);
  EXPECT_THAT(elements(layer.fields[2].texts), ElementsAre("2024-01-31T12:00:01.500Z"));
  EXPECT_THAT(elements(layer.fields[3].texts), ElementsAre("\u627f"));
  const std::string big5 = translate(table, folder_.path("a.shp"), {"-select", "s", "-lco", "ENCODING=BIG5"});
  EXPECT_THAT(elements(io::read_layer(big5, {.fields = {"s"}}).fields[0].texts), ElementsAre("\u627f"));
}

TEST_F(ReadFiles, ListsAndGlobsRunTheirFidsOn) {
  lines_as("1.shp");
  folder_.write("2.csv", "name,lon1,lat1,lon2,lat2\n9,7,7,8,8\n");
  const std::string list = folder_.write("list.txt", "1.shp\r\n\r\n" + folder_.path("2.csv") + "\r\n");
  for (const std::string& name : {"@" + list, folder_.path("[12].[cs][hs][pv]")}) {
    const io::Layer layer = io::read_layer(name, {.fields = {"name", "n"}});
    EXPECT_EQ(outline(layer), kLinesOutline + "; 3: 7 7, 8 8");
    EXPECT_THAT(elements(layer.fields[0].texts), ElementsAre("f1", "f3", "9"));
    EXPECT_THAT(layer.fields[1].is_null, ElementsAre(0, 0, 1));
    EXPECT_EQ(layer.describe({2, 0, 1}), folder_.path("2.csv") + ": feature 1, part 0, vertex 1");
  }
  EXPECT_THAT(io::input_files("@" + list), testing::IsSupersetOf({list, folder_.path("1.dbf")}));
  EXPECT_THAT(refusal(folder_.path("*.gpkg")), HasSubstr("matches no file"));
  EXPECT_THAT(refusal(folder_.path("none.shp")), HasSubstr("no such file"));
}

TEST_F(ReadFiles, WhereMeansTheSameInEveryFormat) {
  const std::string table = folder_.write("t.csv", "WKT,name,depth\nPOINT (1 2),aa,-99\nPOINT (3 4),bb,5\n");
  const std::string typed = source_folder_.write("t.csv", folder_.read("t.csv"));
  source_folder_.write("t.csvt", "WKT,String,Integer");
  for (const std::string& path :
       {table, translate(typed, folder_.path("a.shp")), translate(typed, folder_.path("a.gpkg")),
        translate(typed, folder_.path("a.geojson"))}) {
    SCOPED_TRACE(path);
    const auto read = [&](const char* where) {
      return io::read_layer(path, {.wanted = Wanted::kLinesOrPoints, .where = where, .nodata = {"-99"}});
    };
    for (const char* where : {"name = 'BB'", "name ILIKE 'B%'", "depth < 15", "depth IS NOT NULL"})
      EXPECT_THAT(elements(read(where).vertices), ElementsAre(LonLat{3, 4})) << where;
    EXPECT_EQ(read("depth > 1e9").kind, io::GeometryKind::kPoints);
    EXPECT_THAT(refusal(path, {.where = R"("nme" <> 'x' AND name <> '')"}),
                HasSubstr("cannot apply --where"));
  }
}

TEST_F(ReadFiles, WhereTakesManyFilesForOneInput) {
  folder_.write("a.csv", "n,lon,lat\n12,1,2\n");
  folder_.write("b.csv", "n,k,s,lon,lat\nx,7,y,3,4\n");
  const std::pair<const char*, const char*> cases[] = {{"k = 7", "2: 3 4"},
                                                       {"s LIKE 'y%' AND k > 6.5", "2: 3 4"},
                                                       {"k IS NULL", "1: 1 2"},
                                                       {"n = 'x'", "2: 3 4"},
                                                       {"n = '12' OR s = 'z'", "1: 1 2"}};
  for (const auto& [where, want] : cases)
    EXPECT_EQ(outline(io::read_layer(folder_.path("*.csv"), {.wanted = Wanted::kPoints, .where = where})),
              want)
        << where;
  EXPECT_THAT(refusal(folder_.path("*.csv"), {.where = "k = 7 OR m = 1"}), HasSubstr("has a column 'm'"));
  EXPECT_THAT(refusal(folder_.path("")), HasSubstr("is a folder"));
}

TEST_F(ReadFiles, ANamedColumnMustBeInOneInput) {
  const std::string table = folder_.write("t.csv", "id,lon,lat\na,1,2\na,3,4\n");
  io::ReadOptions options{.where = "n = 3", .fields = {"name"}, .tracks = {.id = "id"}};
  const std::string lines = lines_as("a.shp");
  const std::vector<io::Layer> layers =
      io::read_layers(std::vector<io::Input>{{table, options}, {lines, options}});
  EXPECT_EQ(outline(layers[0]), "0: 1 2, 3 4");
  EXPECT_THAT(elements(layers[1].fields[0].texts), ElementsAre("f3"));
  EXPECT_EQ(io::read_layer(folder_.write("none.geojson", geojson({})), options).feature_count(), 0);
  options.where = "m = 3";
  EXPECT_THROW(io::read_layers(std::vector<io::Input>{{table, options}, {lines, options}}), InputError);
}

TEST_F(ReadFiles, PipesAreKnownByTheirContent) {
  lines_as("a.gpkg");
  const std::string pipe = folder_.path("pipe");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const std::string& bytes :
       {geojson({kLine}), std::string("x1,y1,x2,y2\n0,0,1,1\n"), folder_.read("a.gpkg")}) {
    const std::jthread writer([&] { folder_.write("pipe", bytes); });
    EXPECT_THAT(outline(io::read_layer(pipe)), HasSubstr(": 0 0, 1 1"));
  }
}

TEST_F(ReadFiles, ProgressEndsAtOneAndCanCancel) {
  const std::string path = lines_as("a.shp");
  double last = 0;
  io::read_layer(path, {}, {.progress = [&](double fraction) { last = fraction; }});
  EXPECT_EQ(last, 1);
  EXPECT_THROW(io::read_layer(path, {}, {.progress = [](double) { throw std::logic_error("stop"); }}),
               std::logic_error);
}

}  // namespace
}  // namespace geoarc::test
