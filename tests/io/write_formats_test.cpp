// What each format keeps.
#include <cmath>
#include <numbers>
#include <random>

#include "io/write_support.h"

namespace geoarc::test {
namespace {

using io::Cell;
using io::FieldType;
using io::PartRole;
using io::ShapeType;
using io::Table;
using testing::ElementsAre;
using testing::HasSubstr;

std::string csv_of(const Table& table, io::Output output = {}) {
  const Folder folder;
  output.path = folder.path("out.csv");
  io::write_table(table, output);
  return folder.read("out.csv");
}

Table one_column(FieldType type, const std::vector<Cell>& cells) {
  Table table(cells.size());
  table.add("x", type, [cells](std::size_t row) { return cells[row]; });
  return table;
}

TEST(WriteCsv, NumbersAreShortestAndNullsEmpty) {
  const std::vector reals = {0.1, 100000.0, 24.999999999999996, 1e-300, std::nan("")};
  Table table(reals.size());
  table.add("real", reals);
  table.add("whole", FieldType::kInteger64,
            [](std::size_t row) { return row == 0 ? Cell(INT64_MIN) : Cell(); });
  EXPECT_EQ(csv_of(table),
            "real,whole\n0.1,-9223372036854775808\n100000,\n24.999999999999996,\n1e-300,\n,\n");
}

TEST(WriteCsv, TextStaysTextAndNoFormulaRuns) {
  const std::pair<const char*, const char*> cases[] = {
      {"Zürich 東京", "Zürich 東京"},
      {"a,b", "\"a,b\""},
      {"a;=1", "\"a;=1\""},
      {"say \"hi\"", "\"say \"\"hi\"\"\""},
      {"two\nlines", "\"two\nlines\""},
      {"007", "007"},
      {"=1+1", "'=1+1"},
      {"@SUM(A1)", "'@SUM(A1)"},
      {"+1+1", "'+1+1"},
      {"-", "'-"},
      {"-inf", "'-inf"},
      {"\t=1", "\"'\t=1\""},
      {"-12.5", "-12.5"},
      {"+4e3", "+4e3"},
  };
  for (const auto& [text, want] : cases) {
    EXPECT_EQ(csv_of(one_column(FieldType::kText, {text})), std::string("x\n") + want + "\n");
  }
}

TEST(WriteCsv, TimesAreIsoInUtcWithOnePrecision) {
  const Table table = one_column(FieldType::kDateTime, {0.0, 1600000000.25, -0.5, 59.9999999, Cell()});
  EXPECT_EQ(csv_of(table),
            "x\n1970-01-01T00:00:00.000000Z\n2020-09-13T12:26:40.250000Z\n1969-12-31T23:59:59.500000Z\n"
            "1970-01-01T00:01:00.000000Z\n\"\"\n");
}

TEST(WriteCsv, RowsKeepTheirOrderOverBlocksBatchesAndThreads) {
  for (const std::size_t rows : {0, 1, 2047, 2048, 2049, 50000}) {
    std::string want = "n\n";
    for (std::size_t n = 0; n < rows + 3; ++n) want += std::to_string(n) + "\n";
    const Folder folder;
    io::TableWriter writer({.path = folder.path("out.csv"), .threads = 4});
    writer.write(numbered_points(rows));
    writer.write(numbered_points(3, static_cast<int>(rows)));
    writer.commit();
    EXPECT_TRUE(folder.read("out.csv") == want) << rows;
  }
}

TEST(WriteCsv, TakesGdalsOptions) {
  const io::Output output{
      .creation_options = {"SEPARATOR=TAB", "LINEFORMAT=CRLF", "WRITE_BOM=YES", "GEOMETRY=AS_WKT"}};
  EXPECT_EQ(csv_of(numbered_points(1), output), "\xEF\xBB\xBFn\tWKT\r\n0\tPOINT (0 1)\r\n");
  EXPECT_THROW(csv_of(numbered_points(1), {.creation_options = {"COLOUR=RED"}}), UsageError);
}

class EveryFormat : public testing::TestWithParam<std::string> {
 protected:
  std::string write(const Table& table) {
    std::string path = folder_.path("out." + GetParam());
    io::write_table(table, {.path = path, .overwrite = true, .on_notice = [](const std::string& notice) {
                              ADD_FAILURE() << notice;
                            }});
    return path;
  }

  Folder folder_;
};

INSTANTIATE_TEST_SUITE_P(Write, EveryFormat,
                         testing::Values("gpkg", "shp", "fgb", "geojson", "geojsonl", "sqlite"),
                         [](const auto& format) { return format.param; });

TEST_P(EveryFormat, DoublesReadBackBitForBit) {
  std::vector lon = {0.30000000000000004, 24.999999999999996, -179.99999999999997, 1e-16, 1.0000001, 0.1};
  std::vector value = {1e-300,    -2.2250738585072014e-308, 1.7976931348623157e308,
                       1e8 + 0.1, 0.30000000000000004,      1e22};
  std::mt19937_64 random(1);
  for (int i = 0; i < 300; ++i) {
    lon.push_back(std::uniform_real_distribution(-180.0, 180.0)(random));
    value.push_back(std::ldexp(lon.back(), i - 150));
  }
  std::vector lat = lon;
  for (double& degrees : lat) degrees /= 2;
  Table table(lon.size());
  table.add("value", value);
  table.set_points(lon, lat);
  const WrittenLayer layer(write(table));
  ASSERT_EQ(layer.rows(), lon.size());
  EXPECT_EQ(layer.type("value"), "Real");
  for (std::size_t row = 0; row < lon.size(); ++row) {
    EXPECT_EQ(layer.real(row, "value"), value[row]);
    EXPECT_EQ(layer.point(row).lon, lon[row]);
    EXPECT_EQ(layer.point(row).lat, lat[row]);
  }
}

TEST_P(EveryFormat, KeepsTypesTextAndNulls) {
  Table table = numbered_points(3);
  const auto add = [&](const char* name, FieldType type, Cell cell) {
    table.add(name, type, [cell](std::size_t row) { return row == 1 ? Cell() : cell; });
  };
  add("fid", FieldType::kInteger64, (INT64_C(1) << 53) + 1);
  add("Name", FieldType::kText, "=Zürich 東京");
  add("real", FieldType::kReal, -2.5);
  add("day", FieldType::kDate, "2020-02-29");
  add("time", FieldType::kDateTime, 1600000000.25);
  const WrittenLayer layer(write(table));
  EXPECT_THAT(layer.names(), ElementsAre("n", "fid", "Name", "real", "day", "time"));
  EXPECT_EQ(layer.text(2, "fid"), "9007199254740993");
  EXPECT_EQ(layer.text(2, "Name"), "=Zürich 東京");
  EXPECT_THAT(layer.text(2, "day"), testing::ContainsRegex("2020.02.29"));
  EXPECT_THAT(layer.text(2, "time"), testing::ContainsRegex("2020.09.13.12:26:40.250*(Z|\\+00)"));
  for (const char* field : {"fid", "Name", "real", "day", "time"})
    EXPECT_EQ(layer.text(1, field), "null") << field;
}

TEST_P(EveryFormat, DropsNoRowWithoutGeometry) {
  const std::vector degrees = {1.0, std::nan(""), 2.0};
  Table table = numbered_points(3);
  table.set_points(degrees, degrees);
  std::string path;
  const std::string refusal = message_of<OutputError>([&] { path = write(table); });
  if (GetParam() == "fgb" && path.empty()) {
    EXPECT_THAT(refusal, HasSubstr("drops rows without geometry"));
    return;
  }
  const WrittenLayer layer(path);
  ASSERT_EQ(layer.rows(), 3U);
  EXPECT_EQ(layer.wkt(1), "null");
  EXPECT_EQ(layer.wkt(2), "POINT (2 2)");
}

TEST(WriteShapes, TextAndBinaryAgree) {
  const std::vector<LonLat> outer = {{0, 0}, {9, 0}, {0, 9}, {0, 0}};
  const std::vector<LonLat> hole = {{1, 1}, {1, 2}, {2, 1}, {1, 1}};
  const std::vector<LonLat> line = {{0, 0}, {1.5, 2.5}};
  const std::vector<LonLat> point = {{3, 4}};
  const struct {
    std::vector<std::pair<PartRole, std::vector<LonLat>>> parts;
    std::string want;
  } cases[] = {
      {{{PartRole::kLine, line}, {PartRole::kLine, line}}, "MULTILINESTRING ((0 0,1.5 2.5),(0 0,1.5 2.5))"},
      {{{PartRole::kPoint, point}, {PartRole::kPoint, point}}, "MULTIPOINT ((3 4),(3 4))"},
      {{{PartRole::kOuterRing, outer}, {PartRole::kInnerRing, hole}, {PartRole::kOuterRing, hole}},
       "MULTIPOLYGON (((0 0,9 0,0 9,0 0),(1 1,1 2,2 1,1 1)),((1 1,1 2,2 1,1 1)))"},
      {{{PartRole::kLine, line}, {PartRole::kOuterRing, outer}},
       "GEOMETRYCOLLECTION (LINESTRING (0 0,1.5 2.5),POLYGON ((0 0,9 0,0 9,0 0)))"},
  };
  for (const auto& test : cases) {
    Table table(1);
    table.wkt_in_csv = true;
    table.set_shapes(ShapeType::kMixed, [&](std::size_t, io::Shape& shape) {
      for (const auto& [role, vertices] : test.parts) shape.add(role, vertices);
    });
    EXPECT_EQ(csv_of(table), "WKT\n\"" + test.want + "\"\n");
    const Folder folder;
    io::write_table(table, {.path = folder.path("out.fgb")});
    EXPECT_EQ(WrittenLayer(folder.path("out.fgb")).wkt(0), test.want);
  }
}

TEST(WriteShapes, RadiansBecomeDegreesWhereThereIsACrs) {
  const std::vector lon = {std::numbers::pi};
  const std::vector lat = {std::numbers::pi / 4};
  Table table(1);
  table.unit = AngleUnit::kRadians;
  table.set_points(lon, lat);
  const Folder folder;
  io::write_table(table, {.path = folder.path("out.fgb")});
  EXPECT_EQ(WrittenLayer(folder.path("out.fgb")).wkt(0), "POINT (180 45)");
}

TEST(WriteShapefile, ClashingNamesAreMadeDistinctAndReported) {
  Table table = numbered_points(1);
  for (const char* name : {"a_population_2010", "a_population_2020", "a_populati", "N", "a_größenmaß"}) {
    table.add(name, FieldType::kText, [name](std::size_t) { return name; });
  }
  const Folder folder;
  std::string notices;
  io::write_table(table, {.path = folder.path("out.shp"),
                          .on_notice = [&](const std::string& text) { notices += text; }});
  const WrittenLayer layer(folder.path("out.shp"));
  EXPECT_THAT(layer.names(), ElementsAre("n", "a_popula_2", "a_popula_3", "a_populati", "N_2", "a_größen"));
  EXPECT_EQ(layer.text(0, "a_popula_3"), "a_population_2020");
  EXPECT_THAT(notices, HasSubstr("a_population_2020 is a_popula_3"));
}

TEST(WriteShapefile, NoOptionCutsItsReals) {
  const Folder folder;
  io::write_table(one_column(FieldType::kReal, {1.25}),
                  {.path = folder.path("out.shp"), .creation_options = {"RESIZE=YES"}});
  EXPECT_EQ(WrittenLayer(folder.path("out.shp")).real(0, "x"), 1.25);
}

TEST(WriteShapefile, RefusesTextThatItWouldCut) {
  const Folder folder;
  const std::string text(255, 'x');
  EXPECT_THAT(message_of<OutputError>([&] {
                io::write_table(one_column(FieldType::kText, {text}), {.path = folder.path("out.shp")});
              }),
              HasSubstr("255 bytes"));
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST(WriteEmpty, KeepsItsColumns) {
  const Folder folder;
  for (const char* name : {"out.gpkg", "out.shp", "out.fgb"}) {
    io::write_table(numbered_points(0), {.path = folder.path(name)});
    const WrittenLayer layer(folder.path(name));
    EXPECT_EQ(layer.rows(), 0U) << name;
    EXPECT_THAT(layer.names(), ElementsAre("n")) << name;
  }
}

}  // namespace
}  // namespace geoarc::test
