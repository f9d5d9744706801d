// No failure may damage an old file or leave half of a new one.
#include <filesystem>
#include <map>

#include "io/write_support.h"

namespace geoarc::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::map<std::string, std::string> contents(const Folder& folder) {
  std::map<std::string, std::string> files;
  for (const std::string& name : folder.names()) files[name] = folder.read(name);
  return files;
}

std::string refusal(const io::Output& output, const std::vector<std::string>& inputs = {}) {
  return message_of<Error>([&] { io::check_table_target(output, inputs); });
}

class EveryTarget : public testing::TestWithParam<std::string> {
 protected:
  Folder folder_;
  io::Output output_{.path = folder_.path("out." + GetParam()), .overwrite = true};
};

INSTANTIATE_TEST_SUITE_P(Write, EveryTarget,
                         testing::Values("csv", "gpkg", "shp", "fgb", "geojson", "kml", "xlsx"),
                         [](const auto& format) { return format.param; });

TEST_P(EveryTarget, AFullDiskIsAnErrorAndKeepsTheOldFile) {
  const io::Table table = numbered_points(1000);
  const Folder trial;
  io::write_table(table, {.path = trial.path("out." + GetParam())});
  const std::size_t size = trial.read("out." + GetParam()).size();
  io::write_table(numbered_points(2), output_);
  const auto old = contents(folder_);
  // The last byte fails only when the file is closed.
  for (const std::size_t room : {std::size_t{0}, size * 3 / 4, size - 1}) {
    const std::string message = message_of<OutputError>([&] {
      const FullDisk disk(room);
      io::write_table(table, output_);
    });
    EXPECT_THAT(message, HasSubstr("cannot write " + output_.path)) << room;
    EXPECT_TRUE(contents(folder_) == old) << room;
  }
}

TEST_P(EveryTarget, AFailureWhileRowsAreMadeLeavesNothing) {
  io::Table table = numbered_points(5000);
  table.add("late", io::FieldType::kInteger, [](std::size_t row) {
    if (row == 4100) throw InputError("bad row");
    return 0;
  });
  io::TableWriter writer(output_);
  EXPECT_THROW(writer.write(table), InputError);
  EXPECT_THROW(writer.commit(), UsageError);
  EXPECT_FALSE(fs::exists(output_.path));
}

TEST_P(EveryTarget, IsReplacedOnlyWhenAsked) {
  io::write_table(numbered_points(2), output_);
  EXPECT_THAT(refusal({.path = output_.path}), HasSubstr("--overwrite"));
  io::write_table(numbered_points(5), output_);
  if (GetParam() == "csv") {
    EXPECT_EQ(folder_.read("out.csv"), "n\n0\n1\n2\n3\n4\n");
  } else {
    EXPECT_EQ(WrittenLayer(output_.path).rows(), 5U);
  }
}

TEST(WriteTarget, AFileThatAppearsMeanwhileIsKept) {
  const Folder folder;
  io::TableWriter writer({.path = folder.path("out.csv")});
  writer.write(numbered_points(1));
  folder.write("out.csv", "theirs");
  EXPECT_THROW(writer.commit(), OutputError);
  EXPECT_EQ(folder.read("out.csv"), "theirs");
}

TEST(WriteTarget, FaultsAreFoundBeforeTheWork) {
  const Folder folder;
  const std::string input = folder.write("in.dbf", "data");
  fs::create_symlink("in.dbf", folder.path("link.csv"));
  fs::create_directory(folder.path("folder.csv"));
  const std::pair<const char*, const char*> cases[] = {
      {"missing/out.csv", "there is no folder"}, {"folder.csv", "it is a folder"},
      {"link.csv", "would change the input"},    {"in.shp", "would change the input"},
      {"out.xyzzy", "no vector format"},         {"out.tif", "no vector format"},
  };
  for (const auto& [name, want] : cases) {
    EXPECT_THAT(refusal({.path = folder.path(name), .overwrite = true}, {input}), HasSubstr(want));
  }
  EXPECT_THAT(refusal({.path = folder.path("out"), .format = "Memory"}), HasSubstr("no vector file format"));
  EXPECT_THAT(folder.names(), ElementsAre("folder.csv", "in.dbf", "link.csv"));
}

TEST(WriteTarget, KeepsALinkAndThePermissions) {
  const Folder folder;
  const auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("real.csv", "old"), private_file);
  fs::create_symlink("real.csv", folder.path("link.csv"));
  io::write_table(numbered_points(1), {.path = folder.path("link.csv"), .overwrite = true});
  EXPECT_TRUE(fs::is_symlink(folder.path("link.csv")));
  EXPECT_EQ(folder.read("real.csv"), "n\n0\n");
  EXPECT_EQ(fs::status(folder.path("real.csv")).permissions(), private_file);
}

TEST(WriteShapefile, ReplacesTheWholeSetAndNothingElse) {
  const Folder folder;
  for (const char* name : {"out.shp", "out.DBF", "out.qix", "out.sbn", "out.qml", "out.csv"})
    folder.write(name, "old");
  io::write_table(numbered_points(3), {.path = folder.path("out.shp"), .overwrite = true});
  EXPECT_THAT(folder.names(),
              ElementsAre("out.cpg", "out.csv", "out.dbf", "out.prj", "out.qml", "out.shp", "out.shx"));
  EXPECT_EQ(WrittenLayer(folder.path("out.shp")).rows(), 3U);
}

TEST(WriteShapefile, ALoneSidecarCountsAsAnExistingFile) {
  const Folder folder;
  folder.write("out.dbf", "a table of the user's");
  EXPECT_THAT(refusal({.path = folder.path("out.shp")}), HasSubstr("out.dbf exists"));
}

TEST(WriteGeoPackage, OverwritingReplacesOneLayerAndKeepsTheOthers) {
  const Folder folder;
  const std::string path = folder.path("out.gpkg");
  io::write_table(numbered_points(1), {.path = path});
  io::write_table(numbered_points(2), {.path = path, .layer = "second", .overwrite = true});
  io::write_table(numbered_points(3), {.path = path, .overwrite = true});
  EXPECT_EQ(WrittenLayer(path, "out").rows(), 3U);
  EXPECT_EQ(WrittenLayer(path, "second").rows(), 2U);
  EXPECT_EQ(GDALDatasetGetLayerCount(open_dataset(path).get()), 2);
}

TEST(WriteGeoPackage, LosesNoOtherProgramsChange) {
  const Folder folder;
  const io::Output output{.path = folder.path("out.gpkg"), .overwrite = true};
  io::write_table(numbered_points(1), output);
  io::TableWriter slow(output);
  slow.write(numbered_points(2));
  io::write_table(numbered_points(3), {.path = output.path, .layer = "quick", .overwrite = true});
  EXPECT_THAT(message_of<OutputError>([&] { slow.commit(); }), HasSubstr("changed it meanwhile"));
  EXPECT_EQ(WrittenLayer(output.path, "quick").rows(), 3U);

  folder.write("out.gpkg-wal", "unsaved edits");
  EXPECT_THAT(refusal(output), HasSubstr("has it open"));
}

TEST(WriteGeoPackage, TwoWritersOfANewFileLoseNoLayer) {
  const Folder folder;
  const io::Output slow_output{.path = folder.path("out.gpkg"), .layer = "slow", .overwrite = true};
  io::TableWriter slow(slow_output);
  slow.write(numbered_points(2));
  io::write_table(numbered_points(3), {.path = slow_output.path, .layer = "quick", .overwrite = true});
  EXPECT_THAT(message_of<OutputError>([&] { slow.commit(); }), HasSubstr("Run again"));
  io::write_table(numbered_points(2), slow_output);
  EXPECT_EQ(WrittenLayer(slow_output.path, "quick").rows(), 3U);
  EXPECT_EQ(WrittenLayer(slow_output.path, "slow").rows(), 2U);
}

}  // namespace
}  // namespace geoarc::test
