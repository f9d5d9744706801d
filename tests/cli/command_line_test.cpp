// What all verbs share: usage, exit statuses, and files that survive faults.
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class CommandLine : public Cli {
 protected:
  // 2 * size lines, with size * size crossings.
  void write_grid(int size) const {
    std::string text = "lon1,lat1,lon2,lat2\n";
    for (int i = 1; i <= size; ++i) {
      const std::string at = std::to_string(i * 0.01);
      text.append(at).append(",0,").append(at).append(",10\n0,").append(at).append(",10,").append(at).append(
          "\n");
    }
    folder.write("grid.csv", text);
  }

  // Signals a job that takes seconds to write, as soon as it has begun to.
  Outcome interrupt_writing(int signal) const {
    write_grid(700);
    folder.write("out.geojson", "old");
    const pid_t process = start("exec geoarc intersect grid.csv -o out.geojson --overwrite");
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    std::error_code error;
    while (!std::filesystem::exists(folder.path(folder.names().front() + "/out.geojson"), error) &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    kill(process, signal);
    return wait_for(process);
  }
};

TEST_F(CommandLine, HelpAndVersionGoToStandardOutput) {
  const std::pair<const char*, const char*> cases[] = {
      {"geoarc --help", "intersect"},
      {"geoarc intersect --help", "Example:\n  geoarc intersect"},
      {"geoarc --version", "CUDA: "},
  };
  for (const auto& [command, want] : cases) {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_THAT(outcome.out, HasSubstr(want));
  }
}

TEST_F(CommandLine, FaultsHaveTheirStatusAndNameTheirCause) {
  write_wkt("a.csv", {"LINESTRING (0 0,1 1)"});
  write_wkt("bad.csv", {"LINESTRING (0 0,1 1)", "LINESTRING (0 0,180 0)"});
  const struct {
    const char* arguments;
    int status;
    const char* message;
  } cases[] = {
      {"", 2, "Usage"},
      {"cross a.csv", 2, "'cross' is not a verb"},
      {"intersect", 2, "the input A is missing"},
      {"intersect a.csv ''", 2, "empty"},
      {"intersect a.csv a.csv a.csv", 2, "quote their glob"},
      {"intersect a.csv --frobnicate", 2, "--frobnicate"},
      {"intersect a.csv --kind cross,kiss", 2, "--kind: 'kiss'"},
      {"intersect a.csv -j -1", 2, "'-1'"},
      {"intersect a.csv --a-max-gap 20parsec", 2, "--a-max-gap: '20parsec' is not a length"},
      {"intersect a.csv --radius nan", 2, "--radius"},
      {"intersect a.csv --where x --where y", 2, "more than once"},
      {"intersect a.csv --b-layer x", 2, "needs a second input"},
      {"intersect a.csv a.csv --pairs within", 2, "--pairs"},
      {"intersect a.csv --max-dt 5min", 2, "--time"},
      {"intersect a.csv -o out.xyzzy", 2, "out.xyzzy"},
      {"intersect a.csv --map map.jpg", 2, ".png"},
      {"on-arc a.csv a.csv --a-track-id id", 2, "must be points"},
      {"bin a.csv --cell 1 --value depth", 1, "--value 'depth' names no column"},
      {"intersect missing.csv", 1, "missing.csv"},
      {"intersect a.csv bad.csv -o out.csv", 1, "bad.csv"},
      {"intersect bad.csv -o nowhere/out.csv", 1, "no folder"},
      {"intersect a.csv -o bad.csv", 1, "--overwrite"},
      {"intersect a.csv -o ./a.csv --overwrite", 1, "would change the input"},
      {"intersect - -o a.csv --overwrite < a.csv", 1, "would change the input"},
  };
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = run(std::string("geoarc ") + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }
  EXPECT_THAT(folder.names(), ElementsAre("a.csv", "bad.csv"));
}

TEST_F(CommandLine, NoOutputReplacesTheCrsOfAnInput) {
  write_wkt("k.csv", {"LINESTRING (0 0,1 1)"});
  write_wkt("other.csv", {"LINESTRING (0 0,1 1)"});
  folder.write("k.prj", "EPSG:3857");
  for (const std::string input : {"k.csv", "other.csv --crs k.prj"})
    EXPECT_THAT(run("geoarc densify " + input + " -o k.shp --overwrite").err,
                HasSubstr("would change the input"));
  EXPECT_EQ(folder.read("k.prj"), "EPSG:3857");
  EXPECT_EQ(run("geoarc densify other.csv -o other.shp && geoarc densify other.csv -o other.shp --overwrite")
                .status,
            0);
}

TEST_F(CommandLine, AFormatThatWouldDropRowsIsRefusedBeforeReading) {
  for (const std::string job : {"length no.csv", "clip no.csv no.csv --total", "intersect no.csv --count",
                                "nearest no.csv no.csv --within 1"})
    EXPECT_THAT(run("geoarc " + job + " -o x.fgb --lco SPATIAL_INDEX=YES").err, HasSubstr("drops rows"))
        << job;
}

TEST_F(CommandLine, TheSummaryGoesToStandardError) {
  write_grid(40);
  const Outcome outcome = run("geoarc intersect grid.csv --device cpu --timing");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("Read grid.csv (80 lines)"), HasSubstr("1,600 cross"),
                                 HasSubstr("CPU"), HasSubstr("\nwrite ")));
  const Outcome quiet = run("geoarc intersect grid.csv -q -j 1");
  EXPECT_EQ(quiet.err, "");
  EXPECT_EQ(quiet.out, outcome.out);
}

TEST_F(CommandLine, AClosedPipeEndsItQuietly) {
  write_grid(100);
  const Outcome outcome = run("{ geoarc intersect grid.csv; echo status $? >&2; } | head -n 1");
  EXPECT_THAT(outcome.out, StartsWith("kind,"));
  EXPECT_EQ(outcome.err, "status 0\n");
}

TEST_F(CommandLine, AFailedWriteToStandardOutputIsAnError) {
  write_grid(100);
  const Outcome outcome = run("ulimit -f 100; geoarc intersect grid.csv --device cpu > rows.csv");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write standard output"));
}

TEST_F(CommandLine, APipeIsWrittenToAndNotReplaced) {
  write_grid(1);
  const Outcome outcome =
      run("mkfifo pipe; geoarc intersect grid.csv -f GeoJSON -o pipe & cat pipe; wait; test -p pipe");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\"kind\": ?\"cross\""));
}

TEST_F(CommandLine, CtrlCKeepsTheOldFileAndLeavesNoOther) {
  EXPECT_EQ(interrupt_writing(SIGINT).status, -SIGINT);
  EXPECT_EQ(folder.read("out.geojson"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("grid.csv", "out.geojson"));
}

TEST_F(CommandLine, AKillKeepsTheOldFileAndTheNextRunTidiesUp) {
  EXPECT_EQ(interrupt_writing(SIGKILL).status, -SIGKILL);
  EXPECT_EQ(folder.read("out.geojson"), "old");
  EXPECT_THAT(folder.names(), ElementsAre(StartsWith(".geoarc-"), "grid.csv", "out.geojson"));
  write_grid(1);
  EXPECT_EQ(run("geoarc intersect grid.csv -o out.geojson --overwrite").status, 0);
  EXPECT_THAT(folder.names(), ElementsAre("grid.csv", "out.geojson"));
}

}  // namespace
}  // namespace geoarc::test
