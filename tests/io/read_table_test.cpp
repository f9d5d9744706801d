#include <bit>
#include <random>

#include "engine/src/table/columns/cells.h"
#include "read_support.h"

namespace geoarc::test {
namespace {

using io::ReadOptions;
using io::Wanted;
using testing::ElementsAre;
using testing::HasSubstr;

struct Case {
  const char* name;
  std::string text;
  std::string want;
  ReadOptions options{.wanted = Wanted::kLinesOrPoints};
};

ReadOptions with_columns(std::vector<std::string> columns) {
  return {.wanted = Wanted::kLinesOrPoints, .columns = std::move(columns)};
}

TEST(ReadTable, TakesTablesAsPeopleSaveThem) {
  const std::string points = "1: -12.5 48.25; 2: 3 -4";
  const std::string arc = "1: 1 2, 3 4";
  const std::vector<Case> cases = {
      {"clean", "lon,lat\n-12.5,48.25\n3,-4\n", points},
      {"latitude first", "id,LATITUDE,Longitude\na,48.25,-12.5\nb,-4,3", points},
      {"units in names", "Lng (deg),lat_dd\n-12.5,48.25\n3,-4\n", points},
      {"x and y beside speeds", "x,y,speed_x,speed_y\n-12.5,48.25,1,1\n3,-4,1,1\n", points},
      {"BOM, CRLF and blank rows", "\ufefflon,lat\r\n\r\n-12.5,48.25\r\n  \r\n,\r\n3,-4\r\n,\r\n", points},
      {"old Mac line ends", "lon,lat\r-12.5,48.25\r3,-4\r", points},
      {"decimal commas", "lon;lat\n-12,5;48,25\n3;-4\n", points},
      {"quoted decimal commas", "lon,lat\n\"-12,5\",\"48,25\"\n3,-4\n", points},
      {"tabs", "name\tlon\tlat\nx, y\t-12.5\t48.25\n\t3\t-4\n", points},
      {"pipes", "lon|lat\n-12.5|48.25\n3|-4\n", points},
      {"spaces", "# lon lat\n -12.5 \t 48.25\n3  -4\n", points},
      {"titles", "VertexScan of lon and lat\nsep=,\n\nlon,lat\n-12.5,48.25\n3,-4\n", points},
      {"units, comment and header again",
       "lon,lat\ndegrees_east,degrees_north\n-12.5,48.25\n#1,2\nlon,lat\n3,-4\n", points},
      {"an id with a hash", "id,lon,lat\n#1,-12.5,48.25\n#2,3,-4\n", points},
      {"hemispheres", "lon,lat\n12.5W,N 48.25\n3 e,4\u00b0S\n", points},
      {"minutes and seconds", "lon,lat\n12\u00b030'0\"W,48:15\n+3,\u22124\n", points},
      {"quotes", "name,lon,lat\n\"a,\n\"\"b\"\"\",-12.5,48.25\n6\" pipe,3,-4\n", points},
      {"empty cells left out", "lon,lat,note\n-12.5,48.25\n3,-4,x\n", points},
      {"headerless", "48.25 -12.5 7\n-4 3 8\n", points, with_columns({"lat", "lon"})},
      {"mapped", "A,B,lon\n-12.5,48.25,0\n3,-4,0\n", points, with_columns({"lon=A", "lat=B"})},
      {"UTF-16",
       std::string("\xff\xfex\0,\0y\0\n\0001\0,\0002\0", 16),
       "1: 1 2",
       {.wanted = Wanted::kPoints, .open_options = {"ENCODING=UTF-16"}}},
      {"numbered arc", "lat1,lon1,lat2,lon2\n2,1,4,3\n", arc},
      {"named arc", "dest_lon,dest_lat,OriginLon,OriginLat\n3,4,1,2\n", arc},
      {"WKT", "id,geometry\n7,\"LINESTRING (1 2,3 4)\"\n", arc},
      {"bare WKT", "WKT\nLINESTRING (1 2,3 4)\n", arc},
      {"GMT segments", "# Records have lon lat\n> a\n1 2\n3 4\n>\n5 6\n7 8\n", "0: 1 2, 3 4; 1: 5 6, 7 8"},
      {"every digit", "lon,lat\n24.999999999999996,1e-300\n", "1: 24.999999999999996 1e-300"},
      {"header only", "lon,lat\n", ""},
  };
  const Folder folder;
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(outline(io::read_layer(folder.write("t.csv", c.text), c.options)), c.want);
  }
}

TEST(ReadTable, RoundsEveryNumberAsTheCLibraryDoes) {
  std::mt19937_64 random(20);
  for (int trial = 0; trial < 200'000; ++trial) {
    std::string text = std::to_string(random() >> random() % 64);
    if (trial % 8 != 0) text.insert(random() % (text.size() + 1), ".");
    if (trial % 2 != 0) text.insert(0, "-");
    ASSERT_EQ(std::bit_cast<std::uint64_t>(io::parse_number(text).value()),
              std::bit_cast<std::uint64_t>(std::stod(text)))
        << text;
  }
  for (const char* text : {"", "-", ".", "-.", "1.2.3", "1-", "--1"})
    EXPECT_FALSE(io::parse_number(text)) << text;
}

TEST(ReadTable, FindsADecimalMarkAfterManyWholeNumbers) {
  const Folder folder;
  for (const auto& [whole, last] :
       {std::pair("1;2;a, b\n", "1,5;2,5;c"), std::pair("1;2;0,5\n", "1.5;2.5;c")}) {
    std::string text = "lon;lat;note\n";
    for (int row = 0; row < 1100; ++row) text += whole;
    const io::Layer layer = io::read_layer(folder.write("t.csv", text + last), {.wanted = Wanted::kPoints});
    EXPECT_EQ(layer.vertices[1100], (LonLat{1.5, 2.5})) << last;
  }
}

TEST(ReadTable, RefusesWhatIsAmbiguousOrDamaged) {
  const std::vector<Case> cases = {
      {"two pairs", "lon,lat,x,y\n1,2,3,4\n", "--columns lon=lon,lat=lat or --columns lon=x,lat=y"},
      {"no header", "1,2\n3,4\n", "--columns lon,lat"},
      {"contradicted header", "lat,lon\n1,2\n", "--columns contradicts", with_columns({"lon", "lat"})},
      {"mapped to nothing", "lon,lat\n1,2\n", "--columns 'X' names no column", with_columns({"lon=X"})},
      {"faulty first row", "1,x\n3,4\n", "row 1 (line 1): 'x' in column 'lat'", with_columns({"lon", "lat"})},
      {"word", "lon,lat\n1,2\n\nabout 3,4\n", "row 2 (line 4): 'about 3' in column 'lon'"},
      {"half a position", "lon,lat\n1,\n", "column 'lat' is empty"},
      {"wrong hemisphere", "lon,lat\n12N,3E\n", "'12N' in column 'lon'"},
      {"two signs", "lon,lat\n-12W,3\n", "'-12W'"},
      {"mixed decimal marks", "lon;lat\n1,5;2\n1.234;3\n", "row 2"},
      {"bare decimal commas", "lon,lat\n1,5,2,5\n", "4 cells where the table has 2"},
      {"open quote", "n,lon,lat\n\"a,1,2\nb,3,4\n", "line 2: a quote is never closed"},
      {"stray quotes", "n,lon,lat\n\"a,1,2\n\"b\",3,4\n", "line 2: a quote is closed in the middle"},
      {"cut short", "lon,lat,depth\n1,2,3\n4,5", "cut short"},
      {"totals", "id,lon,lat\na,1,2\nTotal,1,2\n", "totals"},
      {"cut WKT", "WKT\n\"LINESTRING (1 2,3\"\n", "not whole WKT"},
      {"NaN", "lon,lat\n1,2\nNaN,3\n", "feature 2: (nan, 3) is not a finite position"},
      {"swapped axes", "lon,lat\n48,123\n", "axes swapped"},
      {"metres", "x,y\n583000,4507000\n", "give their CRS with --crs"},
      {"antipodes", "lon1,lat1,lon2,lat2\n0,0,180,0\n", "feature 1, part 0, vertex 0: the arc"},
      {"empty", "", "is empty"},
      {"UTF-16", std::string("\xff\xfex\0,\0y\0", 8), "--oo ENCODING=UTF-16"},
      {"Latin-1", "n,lon,lat\n\xe9,1,2\n", "--oo ENCODING", {.wanted = Wanted::kPoints, .fields = {"n"}}},
      {"unknown field", "lon,lat\n1,2\n", "Its columns are 'lon', 'lat'", {.fields = {"name"}}},
      {"grouped number",
       "lon,lat,v\n1.5,2,\"1,234\"\n",
       "'1,234' in column 'v'",
       {.wanted = Wanted::kPoints, .values = {"v"}}},
      {"points for lines", "lon,lat\n1,2\n", "--track-id COLUMN or --single-track", {}},
      {"arcs for points", "lon1,lat1,lon2,lat2\n1,2,3,4\n", "points are needed", {.wanted = Wanted::kPoints}},
  };
  const Folder folder;
  for (const Case& c : cases) {
    const std::string path = folder.write("t.csv", c.text);
    EXPECT_THAT(refusal(path, c.options), testing::AllOf(testing::StartsWith(path), HasSubstr(c.want)))
        << c.name;
  }
}

TEST(ReadTable, CountsEveryRowThatItLeavesOut) {
  const Folder folder;
  const io::Layer layer =
      io::read_layer(folder.write("t.csv", "Title\nid,lon,lat\na,1,2\nb,,\nc,x,3\nd,4,95\n# note\ne,5,6\n"),
                     {.wanted = Wanted::kPoints, .fields = {"id"}, .skip_invalid = true});
  EXPECT_EQ(outline(layer), "1: 1 2; 5: 5 6");
  EXPECT_THAT(elements(layer.fields[0].texts), ElementsAre("a", "e"));
  EXPECT_EQ(layer.omitted.without_geometry, 1);
  EXPECT_EQ(layer.omitted.invalid, 2);
  for (const char* words :
       {"1 line above", "1 line of comments", "row 3 (line 5)", "feature 4: latitude 95"}) {
    EXPECT_THAT(notices(layer), HasSubstr(words));
  }
}

TEST(ReadTable, NodataSparesALongitudeThatEqualsIt) {
  const Folder folder;
  const io::Layer layer =
      io::read_layer(folder.write("t.csv", "lon,lat,wind\n-99,20,-99.0\n-99,-99,5\n1,2,NA\n3,4,7\n"),
                     {.wanted = Wanted::kPoints, .values = {"WIND"}, .nodata = {"-99"}});
  EXPECT_EQ(outline(layer), "1: -99 20; 3: 1 2; 4: 3 4");
  EXPECT_THAT(elements(layer.values[0].values), ElementsAre(testing::IsNan(), testing::IsNan(), 7));
}

TEST(ReadTable, TypesColumnsOnlyWhereNoTextIsLost) {
  const Folder folder;
  const io::Layer layer =
      io::read_layer(folder.write("t.csv", "lon,lat,n,code,real,price\n1,2,5,007,0.5,1.50\n3,4,,8,2,3\n"),
                     {.wanted = Wanted::kPoints, .fields = {"n", "code", "real", "price"}});
  EXPECT_THAT(layer.fields[0].integers, ElementsAre(5, 0));
  EXPECT_THAT(layer.fields[0].is_null, ElementsAre(0, 1));
  EXPECT_THAT(elements(layer.fields[1].texts), ElementsAre("007", "8"));
  EXPECT_THAT(layer.fields[2].reals, ElementsAre(0.5, 2));
  EXPECT_THAT(layer.fields[3].reals, ElementsAre(1.5, 3));
}

TEST(ReadTable, WhereComparesNumbersAndKeepsRowNumbers) {
  const Folder folder;
  const std::string path =
      folder.write("t.csv", "lon,lat,v,kind\n1,2,9.0,a\nbad,4,NA,a\n5,6,10.0,a\n7,8,11,b\n");
  EXPECT_EQ(outline(io::read_layer(path, {.wanted = Wanted::kPoints, .where = "v > 9.5 AND kind = 'a'"})),
            "3: 5 6");
  EXPECT_THAT(refusal(path, {.where = "v >"}), HasSubstr("cannot apply --where"));
}

TEST(ReadTable, GivesTheSameOnAnyNumberOfThreads) {
  constexpr int kRows = 3000;
  const Folder folder;
  // With the line end, nearly every cut between threads falls within quotes.
  for (const std::string& note : {std::string(600, 'x'), '"' + std::string(600, 'x') + "\n\""}) {
    std::string text = "id,note,lon,lat\n";
    for (int row = 1; row <= kRows; ++row) {
      text.append(std::to_string(row % 7)).append(",").append(note).append(",");
      text.append(row == kRows - 1 ? "x" : std::to_string(row % 90)).append(",1\n");
    }
    const std::string path = folder.write("t.csv", text);
    for (const ReadOptions& options :
         {ReadOptions{.wanted = Wanted::kPoints, .skip_invalid = true},
          ReadOptions{.skip_invalid = true, .tracks = {.id = "id", .max_gap_m = HUGE_VAL}},
          ReadOptions{.skip_invalid = true, .tracks = {.single = true, .max_gap_m = HUGE_VAL}}}) {
      const io::Layer alone = io::read_layer(path, options, {.threads = 1});
      const io::Layer shared = io::read_layer(path, options, {.threads = 3});
      EXPECT_EQ(alone.vertices.size(), kRows - 1);
      EXPECT_EQ(outline(shared), outline(alone));
      EXPECT_EQ(shared.track_ids, alone.track_ids);
      EXPECT_EQ(notices(shared), notices(alone));
    }
  }
}

TEST(ReadTable, KeepsPointsThatComeBeforeTheFirstLine) {
  const Folder folder;
  const std::string name =
      folder.write("t.csv", "WKT;n\nMULTIPOINT Z (1 2 3,4 5 6);7\nLINESTRING (0 0,1 1);8\nPOINT (7 8);9\n");
  const io::Layer layer = io::read_layer(name, {.wanted = io::Wanted::kLinesOrPoints,
                                                .fields = {"n"},
                                                .keep_zm = true,
                                                .keep_points_among_lines = true});
  EXPECT_EQ(outline(layer), "1: 1 2 | 4 5; 2: 0 0, 1 1; 3: 7 8");
  EXPECT_EQ(layer.z[1], 6);
  EXPECT_THAT(layer.fields[0].integers, testing::ElementsAre(7, 8, 9));
}

}  // namespace
}  // namespace geoarc::test
