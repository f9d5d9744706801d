// Tables as their sources write them.
#include "read_support.h"

namespace geoarc::test {
namespace {

using io::FieldType;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Sources : public testing::Test {
 protected:
  io::Layer read(const std::string& text) const {
    return io::read_layer(folder.write("a.csv", text), options);
  }
  std::string places(const std::string& text) const { return outline(read(text)); }
  std::string refused(const std::string& text) const { return refusal(folder.write("a.csv", text), options); }

  Folder folder;
  io::ReadOptions options{.wanted = io::Wanted::kLinesOrPoints};
};

TEST_F(Sources, APositionsOrderComesFromItsNameOrFromAnyRow) {
  EXPECT_EQ(places("n,Position\n1,\"10,20\"\n2,\"33,-118\"\n3,\n"), "1: 20 10; 2: -118 33");
  EXPECT_EQ(places("n,coordinates\n1,\"[10, 20]\"\n2,\"[-118, 33]\"\n"), "1: 10 20; 2: -118 33");
  EXPECT_EQ(places("n;location\n1;10.5E 20N\n"), "1: 10.5 20");
  EXPECT_EQ(places("LatLng\n(10, 20)\n"), "1: 20 10");
  EXPECT_EQ(places("n,\"Position (lon, lat)\"\n1,\"10,5; 20\"\n"), "1: 10.5 20");
  EXPECT_EQ(places("lon,lat,position\n1,2,\"33,-118\"\n"), "1: 1 2");
  EXPECT_THAT(refused("n,location\n1,Paris\n"), HasSubstr("has no columns"));
  EXPECT_THAT(refused("position\n33 -118\n-118 33\n"), HasSubstr("seems to have its latitude first"));
  EXPECT_THAT(refused("\"Position (N, W)\"\n33 118\n"), HasSubstr("two columns"));
  options.where = "n = 1";
  EXPECT_EQ(places("n,position\n1,10 20\n2,-118 33\n"), "1: 10 20");
}

TEST_F(Sources, AnOpenPositionIsRefusedWithBothFixes) {
  const std::string table = "n,GPS pos\n1,\"10,20\"\n";
  EXPECT_THAT(refused(table),
              AllOf(HasSubstr("--columns 'latlon=GPS pos'"), HasSubstr("--columns 'lonlat=GPS pos'")));
  options.columns = {"latlon=GPS pos"};
  EXPECT_EQ(places(table), "1: 20 10");
  options.columns = {"lonlat=GPS pos"};
  EXPECT_EQ(places(table), "1: 10 20");
  options.columns = {"n", "latlon"};
  EXPECT_EQ(places("1,\"10,20\"\n"), "1: 20 10");
}

TEST_F(Sources, PlainNamesOutrankPrefixedOnes) {
  EXPECT_EQ(places("USA_LAT,USA_LON,LAT,LON\n1,2,3,4\n"), "1: 4 3");
  EXPECT_THAT(refused("lon,lat,lon2,lat2\n1,2,3,4\n"), HasSubstr("which columns"));
}

TEST_F(Sources, AHeaderOrARowOfUnitsMaySayRadians) {
  for (const char* header :
       {"lon_rad,lat_rad", "Longitude (radians),Latitude (radians)", "lon,lat\nrad,[rad]"})
    EXPECT_EQ(read(header + std::string("\n1.5,0.5\n")).unit, AngleUnit::kRadians) << header;
  EXPECT_THAT(refused("lon_rad,lat_deg\n1,1\n"), HasSubstr("another in radians"));
  EXPECT_THAT(refused("lon,lat\ndeg,deg\n1,1\nrad,rad\n1,1\n"), HasSubstr("'rad'"));
  EXPECT_EQ(places("lon,lat,speed\n-,-,kn\n1,2,3\n"), "1: 1 2");

  const std::string of_radar = "rad_lon,rad_lat\n10,50\n";
  EXPECT_THAT(refused(of_radar), HasSubstr("--columns lon_deg=NAME,lat_deg=NAME"));
  options.columns = {"lon_deg=rad_lon", "lat_deg=rad_lat"};
  EXPECT_EQ(read(of_radar).unit, AngleUnit::kDegrees);
}

TEST_F(Sources, AHeaderOrARowOfUnitsMaySayWestOrSouth) {
  for (const char* header :
       {"Longitude (degrees west),Latitude (degrees south)", "lon_w,lat_s", "West Longitude,South Latitude",
        "lon [°W],lat [°S]", "lon,lat\ndegrees_west,degrees_south"}) {
    EXPECT_EQ(places(header + std::string("\n70,30\n70W,30N\n")), "1: -70 -30; 2: -70 30") << header;
  }
  for (const char* header : {"lon (E/W),lat (N/S)", "lon (west negative),lat (-S)", "lon_s,lat_s"})
    EXPECT_EQ(places(header + std::string("\n70,30\n")), "1: 70 30") << header;
  options.columns = {"lon=west_lon", "lat=south_lat"};
  EXPECT_THAT(refused("west_lon,south_lat,east_lon,north_lat\n1,2,3,4\n"), HasSubstr("side of a box"));
}

TEST_F(Sources, ANegativeNumberOfDegreesWestIsRefusedWithBothFixes) {
  const std::string table = "W_lon,S_lat\n-70,30\n";
  EXPECT_THAT(refused(table), AllOf(HasSubstr("--columns lon_east=W_lon,lat=S_lat"),
                                    HasSubstr("--columns lon_west=W_lon,lat=S_lat")));
  options.columns = {"lon_east=W_lon", "lat=S_lat"};
  EXPECT_EQ(places(table), "1: -70 -30");
  options.columns = {"lon_west=W_lon", "lat=S_lat"};
  EXPECT_EQ(places(table), "1: 70 -30");
}

TEST_F(Sources, LongitudesAreTurnedOnceWhereTheCrsCountsWestToo) {
  options.crs = "IAU_2015:49901";
  EXPECT_NEAR(read("lon_west,lat\n70,0\n").vertices[0].lon, -70, 1e-9);
}

TEST_F(Sources, HemispheresMayHaveColumnsOfTheirOwn) {
  EXPECT_EQ(places("LATITUDE,N/S,LONGITUDE,E/W\n33.5,S,70.5,W\n1,n,2,East\n,,,\n"), "1: -70.5 -33.5; 2: 2 1");
  EXPECT_EQ(places("lat,lon,lat_dir,lon_dir\n33.5,70.5,S,W\n"), "1: -70.5 -33.5");
  EXPECT_EQ(places("lon,lat,direction\n1,2,S\n"), "1: 1 2");
  EXPECT_THAT(refused("lat,NS,lon,EW\n-1,N,2,E\n"), HasSubstr("contradicts its hemisphere"));
  EXPECT_THAT(refused("lat,NS,lon,EW\n1,N,2,E\n1,N,2,\n"), HasSubstr("has no hemisphere"));
  options.columns = {"lat", "a", "lon", "b"};
  EXPECT_EQ(places("1 S 2 W\n"), "1: -2 -1");
}

TEST_F(Sources, OnlyALineThatIsNoRowBeginsASegment) {
  EXPECT_EQ(places("note\tlon\tlat\n>10\t1\t1\n\"a\n> b\"\t2\t2\n>5\t\t\n"), "1: 1 1; 2: 2 2");
  EXPECT_EQ(places("note\tlon\tlat\n> one\n>10\t1\t1\nb\t2\t2\n>\t\t\nc\t3\t3\n"), "0: 1 1, 2 2; 1: 3 3");
  EXPECT_THAT(refused("depth,heat,note\n1,2,\"a\n> b\"\n"), HasSubstr("has no columns"));
  options.columns = {"note", "lon", "lat"};
  EXPECT_EQ(places(">10,1,1\nb,2,2\n"), "1: 1 1; 2: 2 2");
}

TEST_F(Sources, AMissingOrRoundedIdMakesNoTrack) {
  options.tracks.id = "id";
  options.nodata = {"0"};
  for (const char* id : {"NA", "\\N", "null", "0"})
    EXPECT_THAT(refused("id,lon,lat\n" + std::string(id) + ",1,2\n"), HasSubstr("track id is missing")) << id;
  EXPECT_THAT(refused("id,lon,lat\n3.67E+08,1,2\n"), HasSubstr("lost digits"));
}

TEST_F(Sources, AisWithoutAPositionHasNoGeometry) {
  EXPECT_EQ(places("lat,lon\n91,181\n1,2\n"), "2: 2 1");
  EXPECT_EQ(places("MMSI,lat,lon\n7,91.0,0\n7,5,181\n7,1,2\n"), "3: 2 1");
  EXPECT_EQ(places("WKT\nPOINT (181 91)\nPOINT (2 1)\n"), "2: 2 1");
  EXPECT_THAT(refused("lat,lon\n91,0\n"), HasSubstr("swapped"));
  const std::string shp =
      translate(folder.write("b.csv", "n,WKT\n1,POINT (181 91)\n2,POINT (2 1)\n"), folder.path("b.shp"));
  EXPECT_EQ(outline(io::read_layer(shp, options)), "1: 2 1");
}

TEST_F(Sources, Hurdat2IsTracksWithTimes) {
  const std::string radii = ", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,\n";
  const std::string first = "AL012000,   ALPHA,  2,\n20000607, 1800,  , TD, 21.0N,  93.0W,  25, -999" + radii;
  const std::string text = first + "20000608, 0030, L, TS, 20.5N, 179.0E,  35, 1001" + radii +
                           "AL022000, UNNAMED,  1,\n20000701, 0000,  , TD,  9.0N,  20.0W, -99, 1005" + radii;
  options.fields = {"name", "pressure"};
  options.values = {"wind"};
  const io::Layer storms = read(text);
  EXPECT_EQ(outline(storms), "0: -93 21, 179 20.5; 1: -20 9");
  EXPECT_THAT(storms.track_ids, ElementsAre("AL012000", "AL022000"));
  EXPECT_EQ(storms.times_s[1], 960424200);
  EXPECT_THAT(elements(storms.values[0].values), ElementsAre(25, 35, testing::IsNan()));
  EXPECT_EQ(storms.fields[0].texts[0], "ALPHA");
  EXPECT_THAT(storms.fields[1].is_null, ElementsAre(1, 0, 0));
  EXPECT_THAT(refused(first), HasSubstr("cut short"));
  EXPECT_THAT(refused(first + first), HasSubstr("line 3"));
}

TEST_F(Sources, ACopiedColumnIsNumericUnlessThatLosesSomething) {
  options.fields = {"v"};
  const auto type_of = [&](const std::string& a, const std::string& b) {
    return read("lon;lat;v\n1.5;2;" + a + "\n1;2;" + b + "\n").fields[0].type;
  };
  for (const char* cell :
       {"19.0", "1.50", "-.5", "005.3", "1e-05", "1.5E3", "0.10000000000000001", "1.000000000000000056e-01"})
    EXPECT_EQ(type_of(cell, "2"), FieldType::kReal) << cell;
  for (const char* cell : {"007", "+4412", "12E3", "1700000000.123456789", "9007199254740993", "1,5", "inf"})
    EXPECT_EQ(type_of(cell, "2.5"), FieldType::kText) << cell;
  EXPECT_EQ(type_of("NA", "NA"), FieldType::kText);
  const io::Field field = read("lon;lat;v\n1,5;2;19,50\n1;2;NA\n").fields[0];
  EXPECT_EQ(field.reals[0], 19.5);
  EXPECT_THAT(field.is_null, ElementsAre(0, 1));

  folder.write("b1.csv", "lon,lat,v\n1,2,1.50\n1,2,NA\n");
  folder.write("b2.csv", "lon,lat,v\n1,2,1.5a\n");
  EXPECT_THAT(elements(io::read_layer(folder.path("b*.csv"), options).fields[0].texts),
              ElementsAre("1.50", "NA", "1.5a"));
}

}  // namespace
}  // namespace geoarc::test
