#include "read_support.h"

namespace geoarc::test {
namespace {

using io::TimeUnit;
using testing::ElementsAre;
using testing::HasSubstr;

std::string table_with_time(const Folder& folder, const std::string& time) {
  return folder.write("t.csv", "lon,lat,t\n1,2," + time + "\n");
}

TEST(ReadTracks, UnderstandsTimes) {
  constexpr double kNoon = 1706702400;  // 2024-01-31T12:00:00Z
  struct Case {
    const char* text;
    double want;
    std::optional<TimeUnit> unit{};
  };
  const std::vector<Case> cases = {{"2024-01-31T12:00:00Z", kNoon},
                                   {"2024-01-31 12:00", kNoon},
                                   {"2024-01-31", kNoon - 43200},
                                   {"2024-01-31T17:30:00.25+05:30", kNoon + 0.25},
                                   {"2024/01/31 07:00:00-05", kNoon},
                                   {"20240131T120000Z", kNoon},
                                   {"31.01.2024 12:00:00 UTC", kNoon},
                                   {"31 Jan 2024 12:00", kNoon},
                                   {"1969-12-31T23:59:59", -1},
                                   {"1706702400.5", kNoon + 0.5, TimeUnit::kSeconds},
                                   {"1706702400000", kNoon, TimeUnit::kMilliseconds},
                                   {"19753.5", kNoon, TimeUnit::kDays}};
  const Folder folder;
  for (const Case& c : cases) {
    const io::ReadOptions options{.tracks = {.single = true, .time = "t", .time_unit = c.unit}};
    EXPECT_EQ(io::read_layer(table_with_time(folder, c.text), options).times_s[0], c.want) << c.text;
  }
}

TEST(ReadTracks, RefusesDoubtfulTimesByRow) {
  const Folder folder;
  for (const auto& [text, want] :
       std::vector<std::pair<std::string, std::string>>{{"01/02/24", "--time-format"},
                                                        {"2023-02-29", "unreadable"},
                                                        {"2024-01-31 25:00", "unreadable"},
                                                        {"2024-01-31 13:00 PM", "unreadable"},
                                                        {"2024-01-31 12:00 EST", "unreadable"},
                                                        {"1706702400", "--time-unit"},
                                                        {"", "missing"}}) {
    EXPECT_THAT(refusal(table_with_time(folder, text), {.tracks = {.single = true, .time = "t"}}),
                testing::AllOf(HasSubstr("row 1 (line 2)"), HasSubstr(want)));
  }
}

const std::string kFixes =
    "id,t,lon,lat,depth\nb,30,3,0,-3\na,10,1,1,\nb,10,1,0,-1\na,99,2,1,8\nb,20,1,0,-2\n";

TEST(ReadTracks, OrdersInterleavedRowsAndBreaksAtGaps) {
  const Folder folder;
  const std::string path = folder.write("t.csv", kFixes);
  io::ReadOptions options{.fields = {"depth"},
                          .values = {"depth"},
                          .tracks = {.id = "id", .time = "t", .time_unit = TimeUnit::kSeconds}};
  const io::Layer layer = io::read_layer(path, options);
  EXPECT_EQ(outline(layer), "0: 1 0, 1 0, 3 0; 1: 1 1, 2 1");
  EXPECT_THAT(layer.track_ids, ElementsAre("b", "a"));
  EXPECT_THAT(elements(layer.times_s), ElementsAre(10, 20, 30, 10, 99));
  EXPECT_THAT(elements(layer.values[0].values), ElementsAre(-1, -2, -3, testing::IsNan(), 8));
  EXPECT_THAT(layer.fields[0].integers, ElementsAre(-1, -2, -3, 0, 8));

  options.tracks.max_gap_m = 200e3;
  EXPECT_EQ(outline(io::read_layer(path, options)), "0: 1 0, 1 0 | 3 0; 1: 1 1, 2 1");
  options.tracks.max_gap_s = 10;
  EXPECT_EQ(outline(io::read_layer(path, options)), "0: 1 0, 1 0 | 3 0; 1: 1 1 | 2 1");
  EXPECT_THAT(refusal(path, {.tracks = {.id = "id", .max_gap_s = 5}}), HasSubstr("--time"));
}

TEST(ReadTracks, ComeFromAnyLayerOfPoints) {
  const Folder folder;
  const std::string path = translate(
      folder.write("t.csv",
                   "id,t,WKT\n5,2024-01-02T00:00:00Z,POINT (3 4)\n5,2024-01-01T00:00:00Z,POINT (1 2)\n"),
      folder.path("t.gpkg"), {"-sql", "SELECT CAST(id AS integer) AS id, CAST(t AS timestamp) AS t FROM t"});
  const io::Layer layer = io::read_layer(path, {.tracks = {.id = "id", .time = "t"}});
  EXPECT_EQ(outline(layer), "0: 1 2, 3 4");
  EXPECT_THAT(layer.track_ids, ElementsAre("5"));
  EXPECT_THAT(elements(layer.times_s), ElementsAre(1704067200, 1704153600));
}

TEST(ReadTracks, AnEmptyTableStillHasItsColumns) {
  const Folder folder;
  const io::Layer layer = io::read_layer(folder.write("t.csv", "id,t,lon,lat,v\n"),
                                         {.values = {"v"}, .tracks = {.id = "id", .time = "t"}});
  EXPECT_TRUE(layer.has_tracks && layer.has_times);
  EXPECT_EQ(layer.values.size(), 1);
  EXPECT_EQ(layer.lines().feature_count(), 0);
}

TEST(ReadTracks, JoinAcrossFilesByIdAndOtherwiseAreOneAFile) {
  const Folder folder;
  folder.write("1.csv", "id,lon,lat\na,1,1\nb,2,2\n");
  folder.write("2.csv", "lat,lon,id\n3,3,c\n4,4,a\n");
  const io::Layer by_id = io::read_layer(folder.path("*.csv"), {.tracks = {.id = "id"}});
  EXPECT_EQ(outline(by_id), "0: 1 1, 4 4; 1: 2 2; 2: 3 3");
  EXPECT_EQ(by_id.source_of(1).path, folder.path("1.csv"));
  EXPECT_EQ(by_id.source_of(2).path, folder.path("2.csv"));
  EXPECT_EQ(outline(io::read_layer(folder.path("*.csv"), {.tracks = {.single = true}})),
            "0: 1 1, 2 2; 1: 3 3, 4 4");
}

TEST(ReadTracks, GpxBringsItsTimesAndHeights) {
  const Folder folder;
  const std::string path = folder.write("t.gpx", R"(<?xml version="1.0"?><gpx version="1.1" creator="test">
    <wpt lon="9" lat="9"/><trk><name>empty</name></trk><trk><name>walk</name>
    <trkseg><trkpt lon="1" lat="2"><ele>5</ele><time>1970-01-01T00:01:00Z</time></trkpt>
            <trkpt lon="3" lat="4"><time>1970-01-01T01:02:00+01:00</time></trkpt></trkseg>
    <trkseg><trkpt lon="5" lat="6"><ele>7</ele></trkpt></trkseg></trk></gpx>)");
  const io::Layer layer = io::read_layer(path, {.values = {"ele"}});
  EXPECT_EQ(outline(layer), "1: 1 2, 3 4 | 5 6");
  EXPECT_THAT(layer.track_ids, ElementsAre("walk"));
  EXPECT_THAT(elements(layer.times_s), ElementsAre(60, 120, testing::IsNan()));
  EXPECT_THAT(elements(layer.values[0].values), ElementsAre(5, testing::IsNan(), 7));
  EXPECT_EQ(outline(io::read_layer(path, {.tracks = {.max_gap_s = 30}})), "1: 1 2 | 3 4 | 5 6");
}

}  // namespace
}  // namespace geoarc::test
