#include <barrier>
#include <cstdint>
#include <future>
#include <sstream>

#include "io/src/read/blocks/block_reader.h"
#include "read_support.h"

namespace geoarc::test {
namespace {

using io::BlockReader;
using io::Input;
using io::Layer;
using io::ReadOptions;
using io::Wanted;
using testing::HasSubstr;

constexpr const char* kWhole = "read whole";

// What decides the columns of a result.
std::string schema(const Layer& layer) {
  std::ostringstream text;
  text << layer.name << (layer.kind == io::GeometryKind::kPoints) << layer.has_z << layer.has_m
       << layer.has_times << layer.from_file_list << layer.sources.size() << layer.datum_name
       << std::hash<std::string>()(layer.crs_wkt) << layer.variety.rings << layer.variety.lines
       << layer.variety.lone_vertices << layer.variety.multipoints << layer.has_tracks
       << static_cast<int>(layer.unit) << layer.radius_m << ' ' << layer.track_vertices;
  for (const io::Field& field : layer.fields) text << ' ' << field.name << static_cast<int>(field.type);
  for (const io::VertexValues& column : layer.values) text << ' ' << column.name;
  return text.str();
}

std::string vertex_rows(const Layer& layer) {
  std::ostringstream text;
  text.precision(17);
  Locator locate(layer.lines());
  for (std::size_t vertex = 0; vertex < layer.vertices.size(); ++vertex) {
    const Place place = locate(static_cast<std::int64_t>(vertex));
    text << layer.fids[place.feature] << ' ' << layer.describe(place) << ' ' << layer.vertices[vertex].lon
         << ' ' << layer.vertices[vertex].lat;
    for (const auto* column : {&layer.z, &layer.m, &layer.times_s}) {
      if (!column->empty()) text << ' ' << (*column)[vertex];
    }
    for (const io::VertexValues& column : layer.values) text << ' ' << column.values[vertex];
    for (const io::Field& field : layer.fields) {
      const std::size_t row = layer.has_fields_per_fix ? vertex : layer.field_row(place.feature);
      text << '|';
      if (field.is_null.at(row) != 0) continue;
      if (!field.integers.empty()) text << field.integers.at(row);
      if (!field.reals.empty()) text << field.reals.at(row);
      if (!field.texts.empty()) text << field.texts[row];
    }
    text << '\n';
  }
  return text.str();
}

std::string summary(const Layer& layer, const io::LayerSize& size) {
  return notices(layer) + std::to_string(size.features) + " features, " + std::to_string(size.vertices) +
         " vertices";
}

std::string read_whole(const Input& input) {
  try {
    const Layer layer = io::read_layer(input.name, input.options);
    return schema(layer) + "\n" + vertex_rows(layer) + summary(layer, size_of(layer));
  } catch (const Error& error) {
    return error.what();
  }
}

std::vector<std::unique_ptr<BlockReader>> open_as_team(const Input& input, int size, std::string& columns) {
  std::barrier meeting(size);
  std::vector<std::vector<std::string>> given(size);
  std::vector<std::future<std::unique_ptr<BlockReader>>> opening(size);
  for (int member = 0; member < size; ++member) {
    opening[member] = std::async(std::launch::async, [&, member] {
      const auto all_to_all = [&](std::vector<std::string> own) {
        given[member] = own;
        meeting.arrive_and_wait();
        for (int other = 0; other < size; ++other) own[other] = given[other].at(member);
        meeting.arrive_and_wait();
        return own;
      };
      std::vector<Layer> layers;
      std::unique_ptr<BlockReader> reader;
      try {
        reader = BlockReader::open({&input, 1}, {.threads = 2}, layers, {member, size, all_to_all});
      } catch (const Error& error) {
        given[member].assign(size, "");  // Ranks would all be ended. These others stop at an empty message.
        meeting.arrive_and_drop();
        if (!std::string_view(error.what()).ends_with("cut short")) throw;
      }
      if (reader && member == 0) columns = schema(layers[0]);
      return reader;
    });
  }
  std::vector<std::unique_ptr<BlockReader>> readers(size);
  std::ranges::transform(opening, readers.begin(), [](auto& reader) { return reader.get(); });
  return readers;
}

// The members take turns.
std::string read_in_ranges(const Input& input, int size) {
  try {
    std::string columns;
    const auto readers = open_as_team(input, size, columns);
    if (!readers[0]) return kWhole;
    const std::int64_t blocks = std::ssize(readers[0]->bytes_before()) - 1;
    const int step = readers[0]->are_held_in_turn() ? 1 : size;
    std::string rows;
    for (std::int64_t block = 0, turn = 0; block < blocks; block += step, ++turn) {
      const Layer layer = readers[turn % size]->read({block, std::min(block + step, blocks)});
      EXPECT_EQ(schema(layer), columns);
      rows += vertex_rows(layer);
    }
    for (int member = 1; member < size; ++member)
      readers[0]->merge_findings(readers[member]->findings_to_bytes());
    return columns + "\n" + rows + summary(readers[0]->outline(), readers[0]->size());
  } catch (const Error& error) {
    return error.what();
  }
}

class Ranges : public testing::Test {
 protected:
  // `row` gives each of 30 rows.
  std::string table(const std::string& name, std::string text,
                    const std::function<std::string(int)>& row) const {
    for (int index = 0; index < 30; ++index) text += row(index) + "\n";
    return folder.write(name, text);
  }

  // Those in `odd` replace the usual line of their row.
  std::string lines(const std::string& name, const std::map<int, std::string>& odd = {}) const {
    return table(name, "WKT,n\n", [&](int row) {
      const std::string usual =
          "LINESTRING (1 " + std::to_string(row) + ",2 40," + std::to_string(3 + row % 7) + " 40)";
      return '"' + (odd.contains(row) ? odd.at(row) : usual) + "\"," + std::to_string(row);
    });
  }

  std::string convert(const std::string& source, const std::string& name,
                      std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.end(), {"-select", "n"});
    return translate(source, folder.path(name), arguments);
  }

  static void expect_same(const std::string& name, const ReadOptions& options, const std::string& part) {
    const std::string whole = read_whole({name, options});
    EXPECT_THAT(whole, HasSubstr(part));
    for (const int size : {2, 3}) EXPECT_EQ(read_in_ranges({name, options}, size), whole) << name << size;
  }

  // Ships come and go, with times that repeat and run back. Those in `odd` replace their row.
  std::string fixes(const std::string& name, int first, const std::map<int, std::string>& odd = {}) const {
    std::string text = "ship,time,lon,lat,depth,note\n";
    for (int row = first; row < first + 600; ++row) {
      const int ship = row / 9 + (row * row) % 23;
      const std::string usual = "s" + std::to_string(ship) + "," + std::to_string(row / 20 - row % 3) + "," +
                                std::to_string(row % 101 == 0 ? 40 : row * 1e-3) + "," +
                                std::to_string(ship * 0.1) + "," + (row % 5 == 0 ? "" : std::to_string(row)) +
                                ",n" + std::to_string(row);
      text += (odd.contains(row) ? odd.at(row) : usual) + "\n";
    }
    return folder.write(name, text);
  }

  static ReadOptions of_ships() {
    return {
        .fields = {"all"},
        .values = {"depth"},
        .tracks = {.id = "ship", .time = "time", .time_unit = io::TimeUnit::kSeconds, .max_gap_m = HUGE_VAL}};
  }

  Folder folder;
};

TEST_F(Ranges, OfShapefilesGiveTheWhole) {
  const std::string source = lines("lines.csv", {{4, ""}, {20, "MULTILINESTRING ((0 0,1 1),(2 2,3 3))"}});
  const std::string plain = convert(source, "plain.shp");
  expect_same(plain, {}, "from its parallel");
  expect_same(plain, {.where = "n > '25'", .fields = {"n"}}, "features");
  expect_same(plain, {.crs = "4230", .edges = io::Edges::kLinear, .edge_error_m = 900}, "ED50");
  const std::string raised = convert(source, "raised.shp", {"-dim", "XYZM"});
  expect_same(raised, {}, "29 features");
  expect_same(raised, {.keep_zm = true}, " 0 0\n");
  expect_same(convert(source, "utm.shp", {"-s_srs", "EPSG:4326", "-t_srs", "EPSG:32631"}), {},
              "projected edge");
  const std::string zones = table("zones.csv", "WKT,n\n", [](int row) {
    return "\"POLYGON ((0 0,9 " + std::to_string(row + 1) + ",9 0,0 0))\",1";
  });
  expect_same(convert(zones, "zones.shp"), {.edges = io::Edges::kArc}, "120 vertices");
}

TEST_F(Ranges, OfGeoPackagesAndFlatGeobufsGiveTheWhole) {
  const std::string source = lines("lines.csv", {{20, "LINESTRING Z (0 0 5,1 1 6)"}});
  const std::string package =
      convert(source, "it's.gpkg", {"-nln", "a\"b'c", "-where", "n NOT LIKE '1%'", "-preserve_fid"});
  expect_same(package, {.fields = {"all"}, .keep_zm = true}, " 0 0 5|20");
  expect_same(package, {.where = "fid > 25"}, "5 features");
  expect_same(convert(source, "lines.fgb"), {.fields = {"n"}}, "30 features");
}

TEST_F(Ranges, OfATableHaveItsFidsAndTypes) {
  const std::string name =
      table("points.csv", "\ufeffA title\nlon,lat,real,text,late,wide,time\n", [](int row) {
        const std::string n = std::to_string(row);
        if (row == 11) return std::string("# A comment\n\n1,2");
        return n + ",5," + (row == 17 ? "0.5" : n) + "," + (row == 28 ? "\"two\nlines, 1\"" : n) + "," +
               (row > 25 ? n : "") + "," +
               (row == 2    ? "9007199254740993"
                : row == 22 ? "0.5"
                            : n) +
               ",2020-01-01";
      });
  ReadOptions options{
      .wanted = Wanted::kPoints, .fields = {"all"}, .values = {"real"}, .tracks = {.time = "time"}};
  expect_same(name, options, "real3 text4 late1 wide4");
  for (const char* condition : {"real / 2 > 12", "text > '26'", "late > 27", "fid > 26"}) {
    options.where = condition;
    expect_same(name, options, "feature 30");
  }
  const std::string arcs =
      table("arcs.txt", "", [](int row) { return "0\t0 1  " + std::to_string(row) + "\r"; });
  expect_same(arcs, {.columns = {"lon1", "lat1", "lon2", "lat2"}}, "60 vertices");
}

TEST_F(Ranges, AgreeOnWhatOnlyOneRowTells) {
  const std::string name = table("late.csv", "ship,time,position,price,code\n", [](int row) {
    const std::string ship = std::to_string(row % 4);
    return ship + (row == 28 ? ",01/31/2024,-118 33,NA,x" : ",02/01/2024,10 2" + ship + ",1.50,1.50");
  });
  ReadOptions options{.wanted = Wanted::kPoints, .fields = {"price", "code"}, .tracks = {.time = "time"}};
  expect_same(name, options, "10 20 1706745600|1.5|1.50");
  options.where = "ship = 1";
  expect_same(name, options, "10 21 1706745600|1.5|1.5\n");
  expect_same(name,
              {.fields = {"price", "code"}, .tracks = {.id = "ship", .time = "time", .max_gap_m = HUGE_VAL}},
              "10 20 1706745600|1.5|1.50");
  const std::string open = table("open.csv", "lon_rad,lat_rad,time\n", [](int) { return "1,1,02/01/2024"; });
  expect_same(open, {.wanted = Wanted::kPoints, .tracks = {.time = "time"}}, "--time-format");
}

TEST_F(Ranges, AddUpWhatWasChangedOrLeftOut) {
  const std::string open = "POLYGON ((0 0,1 1,1 0))";
  const std::string name = lines("odd.csv", {{1, open}, {9, "POINT (1 1)"}, {14, ""}, {29, open}});
  expect_same(name, {.edges = io::Edges::kArc}, "closed 2 unclosed rings");
  expect_same(name,
              {.wanted = Wanted::kLinesOrPoints,
               .edges = io::Edges::kArc,
               .keep_points_among_lines = true,
               .finds_variety = true},
              "29 features");
}

TEST_F(Ranges, NameRefusedFeaturesAsTheWholeDoes) {
  const std::string far = "LINESTRING (0 0,1 95)";
  const std::string name = lines("bad.csv", {{3, far}, {12, "LINE"}, {27, "LINE"}});
  expect_same(name, {}, "row 13 (line 14)");
  expect_same(name, {.skip_invalid = true}, "skipped 3 invalid features");
  expect_same(lines("far.csv", {{25, far}}), {}, "feature 26");
  const std::string metres = table("metres.csv", "lon,lat\n", [](int) { return "500000,500000"; });
  expect_same(metres, {.wanted = Wanted::kPoints, .skip_invalid = true}, "No feature of this input is valid");
  expect_same(name, {.fields = {"name"}}, "names no column");
  expect_same(lines("good.csv"), {.tracks = {.max_gap_m = 5}}, "no input has any");
}

TEST_F(Ranges, OfAListRunOnThroughAnyFormat) {
  const std::string source = lines("source.csv");
  convert(source, "list1.geojson");
  convert(source, "list2.shp", {"-a_srs", "EPSG:4230", "-dim", "XYZ"});
  table("list3.csv", "WKT,other\n", [](int) { return "\"LINESTRING (0 0,1 1)\",x"; });
  folder.write("list4.csv", "WKT,n\n");
  const std::string list =
      folder.write("all.txt", "list1.geojson\nlist2.shp\nlist3.csv\nlist4.csv\nlist1.geojson");
  expect_same("@" + list, {.fields = {"all"}, .keep_zm = true}, "120 features");
  expect_same("@" + list, {.where = "other = 'x'"}, "30 features");
}

TEST_F(Ranges, OfFixesGiveTheTracksOfTheWhole) {
  const std::string name = fixes("fixes.csv", 0, {{300, "alone,1,2,3,4,"}});
  expect_same(name, of_ships(), "features");
  expect_same(name, {.tracks = {.id = "ship", .max_gap_m = HUGE_VAL}}, "features");
  const auto expect_with = [&](const std::function<void(ReadOptions&)>& change, const std::string& part) {
    ReadOptions options = of_ships();
    change(options);
    expect_same(name, options, part);
  };
  expect_with([](ReadOptions& options) { options.tracks.max_gap_m = 50e3; }, "part 2");
  expect_with([](ReadOptions& options) { options.tracks.max_gap_s = 1; }, "part 2");
  expect_with([](ReadOptions& options) { options.where = "fid > 200 AND depth < 550"; }, "track 's50'");
  expect_with([](ReadOptions& options) { options.tracks.condition = "fid > 200 AND depth < 550"; },
              "track 's50'");
  expect_with([](ReadOptions& options) { options.crs = "32631"; }, "features");
  expect_with([](ReadOptions& options) { options.keep_points_among_lines = options.finds_variety = true; },
              "track 'alone'");
  expect_with([](ReadOptions& options) { options.edges = io::Edges::kLinear, options.edge_error_m = 9e3; },
              "vertices");
}

TEST_F(Ranges, OfFixesJoinTracksAcrossFiles) {
  folder.write("day0.csv", "ship,time,lon,lat\n");
  fixes("day1.csv", 0);
  fixes("day2.csv", 500);
  table("day3.csv", "WKT,time,ship,DEPTH,flag\n", [](int row) {
    return "\"MULTIPOINT Z (1 1 5,2 " + std::to_string(row) + " 6)\",-1,s" + std::to_string(row * 9) +
           ",0.5," + std::to_string(row);
  });
  const auto late_fix = [](int row) { return "POINT (3 3),-2,s" + std::to_string(row * 7); };
  translate(table("source.csv", "WKT,time,ship\n", late_fix), folder.path("day4.shp"),
            {"-select", "time,ship"});
  const std::string list =
      "@" + folder.write("days.txt", "day0.csv\nday1.csv\nday2.csv\nday3.csv\nday4.shp\n");
  ReadOptions options = of_ships();
  options.keep_zm = true;
  expect_same(list, options, "day4.shp: feature");
  table("day3.csv", "lon,lat,ship\n", [](int) { return "1,1,s130"; });
  expect_same(list, options, "only some of its files have");
}

TEST_F(Ranges, OfFixesNameWhatIsRefusedAsTheWholeDoes) {
  const std::map<int, std::string> far = {
      {250, "first,1,0,95,,"}, {590, "s1,1,0,96,,"}, {595, "first,1,0,0,,"}};
  const std::map<int, std::string> opposite = {{5, "a,1,0,0,,"}, {580, "a,2,180,0,,"}};
  const std::vector<std::pair<std::string, std::string>> faults = {
      {fixes("far.csv", 0, far), "feature 251"},
      {fixes("opposite.csv", 0, opposite), "track 'a'"},
      {fixes("untimed.csv", 0, {{420, "s1,noon,0,0,,"}, {590, ",1,0,0,,"}}), "row 421 (line 422)"}};
  ReadOptions skipping = of_ships();
  skipping.skip_invalid = true;
  for (const auto& [name, place] : faults) {
    expect_same(name, of_ships(), place);
    expect_same(name, skipping,
                name.ends_with("opposite.csv") ? "skipped 1 invalid feature" : "skipped 2 invalid features");
  }
}

TEST_F(Ranges, OnSeveralThreadsGiveWhatOneDoes) {
  constexpr int kRows = 33'000;  // Enough for two.
  const auto write = [&](const std::string& name, const std::string& early) {
    std::string text = "WKT;n\n";
    for (int row = 0; row < kRows; ++row)
      text += (row < kRows - 9 ? early : "LINESTRING (0 0,2 2)") + ";" + std::to_string(row) + "\n";
    return folder.write(name, text);
  };
  const std::string source = write("lines.csv", "LINESTRING (0.125 0.125,1 1)");
  for (const std::string& name :
       {source, write("mixed.csv", "POINT (0.0009765625 0.0009765625)"), convert(source, "lines.shp"),
        convert(source, "lines.gpkg", {"-lco", "SPATIAL_INDEX=NO"})}) {
    const Layer one = io::read_layer(name, {.fields = {"n"}}, {.threads = 1});
    const Layer two = io::read_layer(name, {.fields = {"n"}}, {.threads = 2});
    EXPECT_EQ(schema(two) + summary(two, size_of(two)), schema(one) + summary(one, size_of(one)));
    EXPECT_TRUE(elements(two.fids) == elements(one.fids) && elements(two.vertices) == elements(one.vertices))
        << name;
    EXPECT_TRUE(two.fields[0].integers == one.fields[0].integers &&
                elements(two.fields[0].texts) == elements(one.fields[0].texts))
        << name;
  }
}

TEST_F(Ranges, AreNotMadeWhereTheyWouldDiffer) {
  const auto fix = [](int row) { return std::to_string(row) + ",1,ship"; };
  const std::string ship = table("fixes.csv", "lon,lat,id\n", fix);
  const std::vector<Input> inputs = {
      {ship, {.tracks = {.single = true}}},
      {ship, {.crs = "4230", .table_unit = AngleUnit::kRadians, .tracks = {.id = "id"}}},
      {ship, {}},
      {table("quoted.csv", "lon,lat,id\n", [&](int row) { return "0,0,\"\n" + fix(row) + "\n\""; }),
       {.wanted = Wanted::kPoints}},
      {table("mixed.csv", "WKT\n", [](int row) { return row < 20 ? "POINT (1 1)" : "LINESTRING (0 0,1 1)"; }),
       {}},
      {convert(lines("lines.csv"), "lines.geojson"), {}},
      {convert(lines("lines.csv"), "bare.fgb", {"-lco", "SPATIAL_INDEX=NO"}), {}},
      {folder.path("missing.shp"), {}}};
  for (const Input& input : inputs) EXPECT_EQ(read_in_ranges(input, 2), kWhole) << input.name;
}

}  // namespace
}  // namespace geoarc::test
