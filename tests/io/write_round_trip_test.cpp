// What is written reads back as the same places and the same text, or is refused.
#include <algorithm>

#include "geoarc/arc.h"
#include "geoarc/io/read.h"
#include "io/write_support.h"

namespace geoarc::test {
namespace {

using io::FieldType;
using testing::ElementsAre;
using testing::HasSubstr;

class RoundTrip : public testing::TestWithParam<std::string> {
 protected:
  bool is_one_of(const std::vector<std::string>& formats) const {
    return std::ranges::count(formats, GetParam()) > 0;
  }

  // Each file has a new name, since a .gdb is a folder, which is never replaced.
  std::string write(const io::Table& table) {
    std::string path = folder_.path("out" + std::to_string(files_++) + "." + GetParam());
    io::write_table(table, {.path = path});
    return path;
  }

  // One point, with a cell in each column.
  io::Layer round_trip(const std::vector<std::pair<std::string, std::string>>& cells) {
    io::Table table = numbered_points(1);
    table.wkt_in_csv = true;
    for (const auto& cell : cells)
      table.add(cell.first, FieldType::kText, [&cell](std::size_t) { return io::Cell(cell.second); });
    return io::read_layer(write(table), {.wanted = io::Wanted::kPoints, .fields = {"all"}});
  }

  Folder folder_;
  int files_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Write, RoundTrip,
                         testing::Values("csv", "gpkg", "shp", "fgb", "geojson", "geojsonl", "sqlite", "kml",
                                         "kmz", "gml", "gpx", "gmt", "gdb"),
                         [](const auto& format) { return format.param; });

// The name of the column that holds this text, or "".
std::string column_with(const io::Layer& layer, const std::string& text) {
  const auto found = std::ranges::find_if(
      layer.fields, [&](const io::Field& field) { return !field.texts.empty() && field.texts[0] == text; });
  return found == layer.fields.end() ? "" : found->name;
}

TEST_P(RoundTrip, KeepsItsPlaceOnEachDatum) {
  const struct {
    const char* crs;
    LonLat place;
    std::string authority;
    bool has_shift;
  } cases[] = {
      {"EPSG:4301", {139.7, 35.6}, "EPSG", true},
      {"EPSG:4277", {-1.5, 52.5}, "EPSG", true},
      // As a shapefile's .prj has it.
      {R"(GEOGCS["GCS_European_1950",DATUM["D_European_1950",SPHEROID["International_1924",6378388.0,297.0]],)"
       R"(PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]])",
       {2.3, 48.8},
       "EPSG",
       true},
      {"IAU_2015:49900", {137.4, -4.6}, "IAU_2015", false},
      {"+proj=longlat +R=1000000", {10, 20}, "", false},
  };
  for (const auto& [crs, place, authority, has_shift] : cases) {
    SCOPED_TRACE(crs);
    const io::Input source{folder_.write("source.csv", "lon,lat\n" + std::to_string(place.lon) + "," +
                                                           std::to_string(place.lat) + "\n"),
                           {.wanted = io::Wanted::kPoints, .crs = crs}};
    const io::Layer original = io::read_layer(source.name, source.options);
    io::Table table = numbered_points(1);
    table.set_points({&place.lon, 1}, {&place.lat, 1});
    table.wkt_in_csv = true;
    table.crs_wkt = original.crs_wkt;
    const bool has_code = authority == "EPSG" || (!authority.empty() && GetParam() != "gml");
    const bool is_recorded =
        is_one_of({"geojson", "gml"}) ? has_code : !is_one_of({"geojsonl", "kml", "kmz", "gpx"});
    if (!is_recorded && !has_shift) {
      EXPECT_THAT(message_of<OutputError>([&] { write(table); }), HasSubstr("Write a .gpkg"));
      continue;
    }
    const std::vector<io::Layer> both =
        io::read_layers(std::vector{source, {write(table), {.wanted = io::Wanted::kPoints}}});
    EXPECT_LT(distance(both[0].vertices[0], both[1].vertices[0]), 0.001);
    EXPECT_NEAR(both[1].radius_m, original.radius_m, 0.001);
    // Without a CRS, the other input's would be assumed.
    EXPECT_THAT(both[1].notices, testing::Not(testing::Contains(HasSubstr("no CRS"))));
  }
}

TEST_P(RoundTrip, KeepsAwkwardText) {
  const std::vector<std::string> texts = {"[1] see [2]", "{\"a\":1}", "a<b & c's",  "&amp;",      "]]>",
                                          "Zürich 東京", "a|b @D",    "007",        "2020-01-02", "a\tb",
                                          "<b>x</b>",    "&lt;b&gt;", "say \"hi\"", "C:\\temp",   "\1[",
                                          "[\"\1",       "two\nlines"};
  for (const std::string& text : texts) {
    const auto has_any = [&](const char* characters) {
      return text.find_first_of(characters) != std::string::npos;
    };
    const bool is_refused =
        (is_one_of({"kml", "kmz", "gml", "gpx", "gmt"}) && has_any("\1")) ||
        (GetParam() == "gmt" && has_any("\"\\")) ||
        (GetParam() == "gpx" && (text.starts_with('<') || text.starts_with("&lt;") || has_any("\n"))) ||
        (GetParam() == "kmz" && text == "]]>");
    if (is_refused) {
      EXPECT_THAT(message_of<OutputError>([&] {
                    round_trip({{"s", text}});
                  }),
                  HasSubstr("would change the text"));
    } else if (GetParam() != "gpx" || text != "007") {  // GPX has no types, so its readers guess them.
      EXPECT_NE(column_with(round_trip({{"s", text}}), text), "") << text;
    }
  }
}

TEST_P(RoundTrip, KeepsColumnsWithAwkwardNames) {
  std::vector<std::pair<std::string, std::string>> cells;
  for (const char* name : {"R&D", "R<D", "R|D", "a \"q\"", "2nd", "größe", "a:b", "a/b", "it's"})
    cells.emplace_back(name, "v" + std::to_string(cells.size()));
  const io::Layer layer = round_trip(cells);
  for (const auto& [name, text] : cells) {
    if (is_one_of({"gml", "gpx", "gmt", "gdb", "shp"})) {
      EXPECT_NE(column_with(layer, text), "") << name;
    } else {
      EXPECT_EQ(column_with(layer, text), name);
    }
  }
}

TEST(WriteText, TimesHaveOnePrecision) {
  io::Table table = numbered_points(2);
  table.add("t", FieldType::kDateTime, [](std::size_t row) { return 0.25 * static_cast<double>(row); });
  const Folder folder;
  for (const char* name : {"out.geojson", "out.geojsonl", "out.kml"}) {
    io::write_table(table, {.path = folder.path(name)});
    EXPECT_THAT(folder.read(name), HasSubstr("1970-01-01T00:00:00.000000Z"));
    EXPECT_THAT(folder.read(name), HasSubstr("1970-01-01T00:00:00.250000Z"));
  }
}

TEST(WriteCsv, HasACrsBesideItOnlyWhileItNeedsOne) {
  const Folder folder;
  const io::Output output{.path = folder.path("out.csv"), .overwrite = true};
  io::Table table = numbered_points(1);
  table.crs_wkt = "EPSG:4301";
  io::write_table(table, output);
  EXPECT_THAT(folder.names(), ElementsAre("out.csv", "out.csv.prj"));
  table = numbered_points(1);
  table.wkt_in_csv = true;
  io::write_table(table, output);
  EXPECT_THAT(folder.names(), ElementsAre("out.csv"));

  folder.write("out.prj", "EPSG:32618");
  io::write_table(table, output);
  EXPECT_EQ(io::read_layer(output.path, {.wanted = io::Wanted::kPoints}).vertices[0], (LonLat{0, 1}));
}

}  // namespace
}  // namespace geoarc::test
