// What GDAL would misread or leave out, in formats other than shapefiles.
#include "read_support.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

std::string kml(const std::vector<std::string>& geometries) {
  std::string text =
      R"(<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>)";
  for (const std::string& geometry : geometries)
    text += "\n<Placemark><name>n</name>" + geometry + "</Placemark>";
  return text + "</Document></kml>";
}

std::string kml_line(const std::string& coordinates) {
  return "<LineString><coordinates>" + coordinates + "</coordinates></LineString>";
}

// From longitude `lon` to 9, in the second that starts at `second`.
std::string kml_track(int lon, int second) {
  const auto when = [](int at) { return "<when>1970-01-01T00:00:0" + std::to_string(at) + "Z</when>"; };
  return "<gx:Track>" + when(second) + when(second + 1) + "<gx:coord>" + std::to_string(lon) +
         " 0.1 5</gx:coord><gx:coord>9 0 5</gx:coord></gx:Track>";
}

TEST(ReadMarkup, ADamagedNumberIsRefused) {
  const Folder folder;
  const auto files = [&](const std::string& lat) {
    return std::vector{
        folder.write("a.csv", "WKT\n\"LINESTRING (10 50,11 " + lat + ")\"\n"),
        folder.write(
            "a.gpx",
            R"(<gpx version="1.1"><!-- <trkpt lat="x"/> --><trk><trkseg><trkpt lon='10' lat="50"/><trkpt lon="11" lat=")" +
                lat + R"("/></trkseg></trk></gpx>)"),
        folder.write("a.kml", kml({kml_line("10, 50&#10;11," + lat)})),
        folder.write("a.gmt", "# @VGMT1.0 @GLINESTRING\n# FEATURE_DATA\n>\n10 50\n11 " + lat + "\n"),
        folder.write(
            "a.gml",
            R"(<a:FeatureCollection xmlns:a="a" xmlns:gml="http://www.opengis.net/gml"><gml:featureMember><a:b><a:g>)"
            "<gml:LineString><gml:posList>10 50 11 " +
                lat +
                "</gml:posList></gml:LineString></a:g></a:b></gml:featureMember></a:FeatureCollection>")};
  };
  for (const std::string& path : files("5.05e1"))
    EXPECT_THAT(outline(io::read_layer(path)), HasSubstr("10 50, 11 50.5")) << path;
  for (const char* lat : {"5O.5", "50.5.1", "50°30", "50-"}) {
    for (const std::string& path : files(lat)) EXPECT_NE(refusal(path), "not refused") << path << " " << lat;
  }
  EXPECT_THAT(refusal(files("50,5")[1]), HasSubstr("line 1: '50,5' is not a number"));
  EXPECT_THAT(refusal(folder.write("a.kml", kml({kml_line("10,5,50,5 11,5,51,5")}))),
              HasSubstr("line 2: '10,5,50,5'"));
  EXPECT_THAT(refusal(folder.write("a.csv", "WKT\nLINESTRING (0 0,1 1 2 2,3 3)\n")), HasSubstr("'1 1 2 2'"));
}

TEST(ReadMarkup, AKmlTrackKeepsItsTimes) {
  const Folder folder;
  const std::string text =
      kml({kml_line("0,0 1,1"), "<gx:MultiTrack>" + kml_track(1, 0) + kml_track(2, 2) + "</gx:MultiTrack>",
           kml_track(1, 4)});
  write_virtual("/vsizip/{" + folder.path("a.kmz") + "}/doc.kml", text);
  for (const std::string& path : {folder.write("a.kml", text), folder.path("a.kmz")}) {
    const io::Layer layer = io::read_layer(path);
    EXPECT_THAT(elements(layer.times_s), ElementsAre(IsNan(), IsNan(), 0, 1, 2, 3, 4, 5));
    EXPECT_THAT(layer.track_ids, ElementsAre("n", "n", "n"));
  }
  EXPECT_THAT(refusal(folder.path("a.kml"), {.where = "fid = 3"}), HasSubstr("cannot be told apart"));
}

TEST(ReadLayers, OptionsForTracksPickThePointsOrAreRefused) {
  const Folder folder;
  const std::string path = folder.path("a.gpkg");
  translate(folder.write("coast.csv", "n,WKT\n1,\"LINESTRING (0 0,1 1)\"\n"), path);
  const io::ReadOptions by_ship{.tracks = {.id = "ship"}};
  EXPECT_THAT(refusal(path, {.tracks = {.single = true}}), HasSubstr("--single-track is for points"));
  translate(folder.write("fixes.csv", "ship,WKT\nx,POINT (5 5)\nx,POINT (5 6)\n"), path, {"-update"});
  EXPECT_EQ(outline(io::read_layer(path, by_ship)), "0: 5 5, 5 6");
  EXPECT_THAT(refusal(path, {.tracks = {.single = true}}), HasSubstr("several layers"));

  const std::string mixed = folder.write("a.geojson", geojson({kLine, kPoint}));
  EXPECT_THAT(refusal(mixed, {.tracks = {.id = "name"}}), HasSubstr("--where \"OGR_GEOMETRY = 'POINT'\""));
  EXPECT_THAT(io::read_layer(mixed, {.where = "OGR_GEOMETRY = 'POINT'", .tracks = {.id = "name"}}).track_ids,
              ElementsAre("f2"));
}

TEST(ReadLayers, NodataAndConditionsMatchFloat32Values) {
  const Folder folder;
  folder.write("a.csvt", "WKT,Real(Float32)");
  const std::string path = translate(folder.write("a.csv", "WKT,v\nPOINT (1 1),0.1\nPOINT (2 2),-9999.9\n"),
                                     folder.path("a.fgb"), {"-lco", "SPATIAL_INDEX=NO"});
  io::ReadOptions options{.wanted = io::Wanted::kPoints, .values = {"v"}, .nodata = {"-9999.9"}};
  EXPECT_THAT(elements(io::read_layer(path, options).values[0].values), ElementsAre(double{0.1F}, IsNan()));
  for (const char* condition : {"v = 0.1", "v <= 0.1", "v = 0.10000000149011612", "v IS NOT NULL"}) {
    options.where = condition;
    EXPECT_EQ(outline(io::read_layer(path, options)), "0: 1 1") << condition;
  }
}

}  // namespace
}  // namespace geoarc::test
