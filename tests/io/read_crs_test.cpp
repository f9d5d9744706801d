#include <cmath>
#include <numbers>

#include "read_support.h"

namespace geoarc::test {
namespace {

using io::Edges;
using io::Wanted;
using testing::HasSubstr;

constexpr double kDegree = std::numbers::pi / 180;

std::string wkt_table(const Folder& folder, const std::string& wkt) {
  return folder.write("t.csv", "n,WKT\n1,\"" + wkt + "\"\n");
}

std::string layer_in(const Folder& folder, const std::string& name, const std::string& crs,
                     const std::string& wkt) {
  return translate(wkt_table(folder, wkt), folder.path(name), {"-a_srs", crs});
}

TEST(ReadCrs, AnyCrsBecomesLongitudeAndLatitude) {
  struct Case {
    const char* crs;
    const char* point;
    LonLat want;
    double within_deg;
    double radius_m = kEarthRadiusM;
  };
  constexpr double kMarsRadiusM = (2 * 3396190.0 + 3376200.0) / 3;
  const std::vector<Case> cases = {
      {"EPSG:4326", "POINT (350 24.999999999999996)", {350, 24.999999999999996}, 0},
      {"EPSG:4267", "POINT (-100 40)", {-100, 40}, 0},
      {"EPSG:32618", "POINT (500000 0)", {-75, 0}, 1e-12},
      {"EPSG:3857", "POINT (111319.49079327357 0)", {1, 0}, 1e-12},
      {"EPSG:31467", "POINT (3500000 0)", {9, 0}, 1e-12},         // Northing first.
      {"EPSG:4807", "POINT (0 50)", {2.33722917, 45}, 2e-3},      // Grads from Paris.
      {"EPSG:4806", "POINT (0 42)", {12.45214, 42.00064}, 5e-5},  // As EPSG:4265, its twin on Greenwich.
      {"EPSG:27572", "POINT (600000 2200000)", {2.33722917, 46.8}, 2e-3},
      {"+proj=longlat +a=1737400 +b=1737400", "POINT (10 20)", {10, 20}, 0, 1737400},
      {"IAU_2015:49901",
       "POINT (20 10)",
       {-10, 20},
       1e-12,
       kMarsRadiusM},  // Latitude first, and west positive.
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.crs);
    const Folder folder;
    const io::Layer layer =
        io::read_layer(layer_in(folder, "a.gpkg", c.crs, c.point), {.wanted = Wanted::kPoints});
    EXPECT_NEAR(layer.vertices[0].lon, c.want.lon, c.within_deg);
    EXPECT_NEAR(layer.vertices[0].lat, c.want.lat, c.within_deg);
    EXPECT_NEAR(layer.radius_m, c.radius_m, 1e-3);
  }
}

TEST(ReadCrs, AShapefileOnAnotherMeridianKeepsItsDatumShift) {
  for (const auto& [crs, point] : {std::pair("EPSG:4820", "POINT (10 0)"),
                                   {"EPSG:4806", "POINT (0 42)"},
                                   {"EPSG:4807", "POINT (0 50)"}}) {
    const Folder folder;
    const io::Layer want =
        io::read_layer(layer_in(folder, "a.gpkg", crs, point), {.wanted = Wanted::kPoints});
    const io::Layer layer =
        io::read_layer(layer_in(folder, "a.shp", crs, point), {.wanted = Wanted::kPoints});
    EXPECT_EQ(outline(layer).substr(1), outline(want).substr(1)) << crs;
    EXPECT_THAT(notices(layer), testing::Not(HasSubstr("no datum shift"))) << crs;
  }
}

TEST(ReadCrs, AnUnknownDatumShiftIsNoticed) {
  const Folder folder;
  const io::ReadOptions options{.wanted = Wanted::kPoints, .crs = "+proj=longlat +ellps=bessel +pm=paris"};
  EXPECT_THAT(notices(io::read_layer(wkt_table(folder, "POINT (1 50)"), options)),
              HasSubstr("no datum shift"));
}

TEST(ReadCrs, TheOptionPutsLongitudeFirstWhereItCountsWestward) {
  const Folder folder;
  const io::Layer layer = io::read_layer(wkt_table(folder, "POINT (130 10)"),
                                         {.wanted = Wanted::kPoints, .crs = "IAU_2015:49901"});
  EXPECT_NEAR(layer.vertices[0].lon, -130, 1e-12);
  EXPECT_NEAR(layer.vertices[0].lat, 10, 1e-12);
}

TEST(ReadCrs, RadiansAreRefusedWhereTheCrsHasAnotherUnit) {
  const Folder folder;
  EXPECT_THAT(refusal(wkt_table(folder, "LINESTRING (0 0,1 1)"),
                      {.crs = "EPSG:4807", .table_unit = AngleUnit::kRadians}),
              HasSubstr("Leave out --radians"));
}

TEST(ReadCrs, TwoDatumsMeetInWgs84AndTwoBodiesNever) {
  const Folder folder;
  const io::Input nad27{layer_in(folder, "a.shp", "EPSG:4267", "LINESTRING (-100 40,-99 41)")};
  const io::Input wgs84{layer_in(folder, "b.shp", "EPSG:4326", "LINESTRING (-100 40,-99 41)")};
  const std::vector<io::Layer> layers = io::read_layers(std::vector{nad27, wgs84});
  EXPECT_NEAR(layers[0].vertices[0].lon, -100.0004, 0.0002);  // Some 35 m.
  EXPECT_EQ(layers[1].vertices[0], (LonLat{-100, 40}));
  EXPECT_THAT(layers[0].crs_wkt, HasSubstr("WGS 84"));
  EXPECT_THAT(io::read_layer(nad27.name).crs_wkt, HasSubstr("NAD27"));
  const io::Input moon{layer_in(folder, "c.gpkg", "IAU_2015:30100", "LINESTRING (0 0,1 1)")};
  EXPECT_THAT(
      [&] {
        io::read_layers(std::vector{wgs84, moon});
      },
      testing::ThrowsMessage<InputError>(HasSubstr("different bodies")));
}

TEST(ReadCrs, TheOptionServesTheInputThatNeedsIt) {
  const Folder folder;
  const std::string metres = folder.write(
      "m.geojson", geojson({R"({"type":"LineString","coordinates":[[500000,0],[500000,1000]]})"}));
  EXPECT_THAT(refusal(metres), HasSubstr("--crs"));
  const io::ReadOptions options{.crs = "EPSG:32618"};
  const std::vector<io::Layer> layers = io::read_layers(
      std::vector<io::Input>{{metres, options}, {folder.write("d.geojson", geojson({kLine})), options}});
  EXPECT_NEAR(layers[0].vertices[0].lon, -75, 1e-12);
  EXPECT_EQ(outline(layers[1]), "0: 0 0, 1 1");
  EXPECT_THROW(io::read_layer(metres, {.crs = "nonsense"}), UsageError);
}

TEST(ReadCrs, ABrokenCrsOrAPointOutsideItIsRefused) {
  const Folder folder;
  const std::string path = layer_in(folder, "a.shp", "EPSG:32618", "LINESTRING (500000 0,1e12 0)");
  EXPECT_THAT(refusal(path), testing::AllOf(HasSubstr("vertex 1"), HasSubstr("outside its CRS")));
  folder.write("a.prj", folder.read("a.prj").substr(0, 60));
  EXPECT_THAT(refusal(path), HasSubstr("CRS is unreadable"));
  const std::string unknown = folder.write(
      "a.geojson", geojson({kLine}, R"("crs":{"type":"name","properties":{"name":"EPSG:99999999"}},)"));
  EXPECT_THAT(refusal(unknown), HasSubstr("CRS is unreadable"));
  EXPECT_EQ(outline(io::read_layer(unknown, {.crs = "EPSG:4326"})), "0: 0 0, 1 1");
}

TEST(ReadEdges, TheSummarySaysHowFarArcsStray) {
  const Folder folder;
  // atan(tan 49 / cos 14) is 49.8535 degrees.
  EXPECT_THAT(notices(io::read_layer(wkt_table(folder, "LINESTRING (-123 49,-95 49)"))),
              HasSubstr("strays 94.9 km from its parallel"));
  EXPECT_THAT(notices(io::read_layer(wkt_table(folder, "LINESTRING (0 5e6,1e6 5e6)"), {.crs = "EPSG:3857"})),
              HasSubstr("km from its projected edge"));
  EXPECT_THAT(notices(io::read_layer(wkt_table(folder, "LINESTRING (-123 49,-95 49.001,-95 48)"))),
              HasSubstr("strays"));
  // Great circles, a stray of 30 m, and a route whose ends happen to lie nearly level.
  for (const char* wkt :
       {"LINESTRING (0 0,90 0,90 80)", "LINESTRING (0 45,0.5 45)", "LINESTRING (-123 49,-95 49.001)"})
    EXPECT_THAT(notices(io::read_layer(wkt_table(folder, wkt))), testing::Not(HasSubstr("strays"))) << wkt;
}

TEST(ReadEdges, ALineAcrossTheWholeMapIsNoticed) {
  const Folder folder;
  const auto notices_of = [&](const char* wkt) { return notices(io::read_layer(wkt_table(folder, wkt))); };
  EXPECT_THAT(notices_of("LINESTRING (-180 -50,180 -50,180 -60)"), HasSubstr("give --edges linear"));
  for (const char* wkt :
       {"LINESTRING (179 5,180 6,-180 6,-179 7)", "LINESTRING (179.9 5,-179.9 5)",
        "LINESTRING (140 35,-118 34)", "POLYGON ((-180 -90,180 -90,180 -60,-180 -60,-180 -90))"})
    EXPECT_THAT(notices_of(wkt), testing::Not(HasSubstr("--edges"))) << wkt;
}

TEST(ReadEdges, ATracksStepGoesTheShortWay) {
  const Folder folder;
  const io::Layer track = io::read_layer(folder.write("t.csv", "lon,lat\n179,60\n-179,60\n"),
                                         {.edges = Edges::kLinear, .tracks = {.single = true}});
  EXPECT_GT(track.vertices.size(), 10);
  for (const LonLat vertex : track.vertices) EXPECT_NEAR(std::abs(vertex.lon), 179.5, 0.5);
}

TEST(ReadEdges, LinearEdgesStayWithinTheErrorInBothDirections) {
  const Folder folder;
  const io::ReadOptions options{.edges = Edges::kLinear, .edge_error_m = 50, .keep_zm = true};
  const io::Layer layer =
      io::read_layer(wkt_table(folder, "LINESTRING Z (-170 49 0,170 49 340,170 50 0)"), options);
  const std::size_t corner = layer.vertices.size() - 2;
  ASSERT_EQ(layer.vertices[corner], (LonLat{170, 49}));
  EXPECT_EQ(layer.stored_vertex[corner - 1], 0);
  EXPECT_EQ(layer.stored_vertex[corner], 1);
  for (std::size_t vertex = 0; vertex < corner; ++vertex) {
    const double half_step = (layer.vertices[vertex + 1].lon - layer.vertices[vertex].lon) / 2 * kDegree;
    const double bulge_m =
        kEarthRadiusM * (std::atan(std::tan(49 * kDegree) / std::cos(half_step)) - 49 * kDegree);
    ASSERT_TRUE(half_step > 0 && bulge_m <= 50 && bulge_m > 5) << bulge_m;
    ASSERT_EQ(layer.z[vertex], layer.vertices[vertex].lon + 170);
  }

  const io::ReadOptions projected{.crs = "EPSG:3413", .edges = Edges::kLinear};
  std::vector<LonLat> back =
      elements(io::read_layer(wkt_table(folder, "LINESTRING (2e6 1e6,-1e6 2e6)"), projected).vertices);
  std::ranges::reverse(back);
  EXPECT_GT(back.size(), 100);
  EXPECT_EQ(elements(io::read_layer(wkt_table(folder, "LINESTRING (-1e6 2e6,2e6 1e6)"), projected).vertices),
            back);
}

TEST(ReadEdges, HalfCirclesAndTracksAreFollowedToo) {
  const Folder folder;
  EXPECT_EQ(outline(io::read_layer(wkt_table(folder, "LINESTRING (0 0,180 0)"), {.edges = Edges::kLinear})),
            "1: 0 0, 90 0, 180 0");
  const io::Layer track =
      io::read_layer(folder.write("t.txt", ">\n0 60\n10 60\n"), {.edges = Edges::kLinear});
  EXPECT_GT(track.vertices.size(), 100);
  EXPECT_TRUE(std::ranges::all_of(track.vertices, [](LonLat vertex) { return vertex.lat == 60; }));
}

TEST(ReadEdges, TooManyAddedVerticesAreRefusedBeforeTheyAreMade) {
  const Folder folder;
  std::string wkt = "LINESTRING (0 45";
  for (int edge = 0; edge < 200; ++edge) wkt += ",170 45,0 45";
  EXPECT_THAT(refusal(wkt_table(folder, wkt + ")"), {.edges = Edges::kLinear, .edge_error_m = 1e-6}),
              HasSubstr("Raise --edge-error"));
}

TEST(ReadCrs, APointFarOffTheMapIsRefusedWhateverTheEdges) {
  const Folder folder;
  for (const char* northing : {"47600000", "-3.4e+38"}) {
    const std::string path = folder.write("a.csv", std::string("WKT\nLINESTRING (480000 4760000,480120 ") +
                                                       northing + ")\nLINESTRING (5e5 0,5e5 1)\n");
    for (const io::Edges edges : {io::Edges::kAuto, io::Edges::kArc, io::Edges::kLinear}) {
      EXPECT_THAT(refusal(path, {.crs = "EPSG:32618", .edges = edges}),
                  testing::AllOf(HasSubstr("vertex 1"), HasSubstr(northing)));
      EXPECT_THAT(
          elements(io::read_layer(path, {.crs = "EPSG:32618", .edges = edges, .skip_invalid = true}).fids),
          testing::ElementsAre(2));
    }
  }
}

TEST(ReadCrs, AFillValueIsNoAngleInGrads) {
  const Folder folder;
  EXPECT_THAT(refusal(folder.write("a.csv", "WKT\nLINESTRING (2 50,-3.4e38 51)\n"), {.crs = "EPSG:4807"}),
              HasSubstr("vertex 1"));
}

TEST(ReadCrs, ALineMayRunOnOverTheSideOfAWorldMap) {
  const Folder folder;
  const std::string path = folder.write("a.csv", "WKT\nLINESTRING (19000000 0,21000000 0)\n");
  EXPECT_NEAR(io::read_layer(path, {.crs = "EPSG:3857"}).vertices[1].lon, -171.35379, 1e-5);
}

// PROJ takes each of these two for WGS 84, though they are 1.5 m apart.
TEST(ReadCrs, TwoDatumsMeetByTheirOwnShift) {
  const Folder folder;
  const std::vector<io::Layer> layers =
      io::read_layers(std::vector<io::Input>{{folder.write("old.csv", "lon,lat\n133.88551329,-23.67012389\n"),
                                              {.wanted = io::Wanted::kPoints, .crs = "EPSG:4283"}},
                                             {folder.write("new.csv", "lon,lat\n133.88552161,-23.67011014\n"),
                                              {.wanted = io::Wanted::kPoints, .crs = "EPSG:7844"}}});
  EXPECT_EQ(layers[1].datum_name, "GDA94");
  EXPECT_NEAR(layers[1].vertices[0].lon, layers[0].vertices[0].lon, 1e-7);
  EXPECT_NEAR(layers[1].vertices[0].lat, layers[0].vertices[0].lat, 1e-7);
}

}  // namespace
}  // namespace geoarc::test
