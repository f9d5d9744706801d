#include "geoarc/io/merge.h"
#include "io/write_support.h"

namespace geoarc::test {
namespace {

using io::PackMerger;

// Rows first, first + step and so on, of a table in which text has everything that could pass for a row's
// end.
io::Table rows_from(std::size_t first, std::size_t step, std::size_t count) {
  static constexpr std::string_view kTexts[] = {"plain", "two\nlines", "\"", "\"\n\"\r\n", "", "a,\"b\"\n"};
  io::Table table(count);
  table.add("row", io::FieldType::kInteger64, [=](std::size_t row) { return first + row * step; });
  table.add("text", io::FieldType::kText, [=](std::size_t row) { return kTexts[(first + row * step) % 6]; });
  table.set_shapes(io::ShapeType::kPoint, [=](std::size_t row, io::Shape& shape) {
    const LonLat point{static_cast<double>((first + row * step) % 170), 1};
    shape.add(io::PartRole::kPoint, {&point, 1});
  });
  return table;
}

TEST(PackMerger, GivesTheBytesOfRowsThatWereInOrder) {
  constexpr std::size_t kRuns = 5;
  constexpr std::size_t kRows = 6000;
  for (const char* name : {"rows.csv", "rows.geojson"}) {
    const Folder plain;
    const Folder merged;
    io::write_table(rows_from(0, 1, kRuns * kRows), {.path = plain.path(name)});

    const io::Output output{.path = merged.path(name)};
    PackMerger merger(output);
    merger.add(rows_from(0, 1, 0), {});
    // The rows of one turn tie, so they must keep the order of their runs.
    for (std::size_t run = 0; run < kRuns; ++run)
      merger.add(rows_from(run, kRuns, kRows),
                 [](std::size_t row) { return PackMerger::Key(row / 9, row % 9); });
    io::TableWriter writer(output);
    std::size_t rows = 0;
    for (int turn = 0; turn < 2; ++turn)
      merger.drain([&](std::string_view pack) { rows += writer.write_pack(pack); });
    writer.commit();
    EXPECT_EQ(rows, kRuns * kRows);
    EXPECT_TRUE(merged.read(name) == plain.read(name)) << name;
  }
}

}  // namespace
}  // namespace geoarc::test
