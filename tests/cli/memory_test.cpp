#include <sys/stat.h>

#include <cmath>
#include <csignal>
#include <fstream>
#include <iterator>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class MemoryOption : public Cli {
 protected:
  // Four tracks whose rows alternate and run against time, with columns large enough to spill.
  void SetUp() override {
    constexpr int kFixes = 36'000;
    std::string text = "id,t,lon,lat,name\n";
    for (int fix = 0; fix < kFixes; ++fix) {
      text += std::to_string(fix % 4) + ',' + std::to_string(kFixes - fix) + ',' +
              std::to_string(fix * 1e-3) + ',' + std::to_string(fix % 4 + fix % 7 * 0.01) + ",fix " +
              std::to_string(fix) + '\n';
    }
    folder.write("fixes.csv", text);
    write_wkt("gates.csv", {"LINESTRING (1 -1,2 9)", "LINESTRING (30 -1,20 9)"});
  }

  std::string spilling(const std::string& command) const {
    return "TMPDIR='" + temporary.path() + "' " + command + " --memory 64K";
  }

  // The file system's type decides whether TMPDIR is used.
  bool spills_elsewhere() const { return run("stat -f -c %T '" + temporary.path() + "'").out == "tmpfs\n"; }

  Folder temporary;
};

const std::string kTracks = " fixes.csv --track-id id --time t --time-unit s";

TEST_F(MemoryOption, GivesTheSameBytesAndLeavesNothing) {
  ASSERT_EQ(run("geoarc densify" + kTracks + " -o tracks.shp").status, 0);
  for (const std::string& command : {
           "geoarc intersect" + kTracks + " gates.csv --max-gap 6km --fields name --a-where \"t > 9\"",
           std::string("geoarc intersect gates.csv tracks.shp --measures"),
           std::string("geoarc nearest fixes.csv gates.csv --fields name"),
           std::string("geoarc bin fixes.csv --cell 1"),
       }) {
    const Outcome whole = run(command);
    const Outcome spilled = run(spilling(command));
    EXPECT_EQ(spilled.status, 0) << command << spilled.err;
    EXPECT_GT(Csv(whole.out).rows.size(), 4U) << command << whole.err;
    EXPECT_TRUE(spilled.out == whole.out) << command;
  }
  EXPECT_THAT(temporary.names(), IsEmpty());
}

// On a busy machine spilled pages may pile up for a moment, so the bound is not the cap itself.
TEST_F(MemoryOption, SpillsTheCopiesOfOneHugeFeature) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer has a heap of its own";
#endif
  constexpr int kVertices = 1'000'000;
  std::ofstream ring(folder.path("ring.csv"));
  ring << "WKT\n\"POLYGON ((20 0";
  for (int vertex = 1; vertex < kVertices; ++vertex) {
    const double angle = 6.28 * vertex / kVertices;
    ring << ',' << std::to_string(20 * std::cos(angle)) << ' ' << std::to_string(20 * std::sin(angle));
  }
  ring << ",20 0))\"\n" << std::flush;
  const Outcome whole = run("geoarc densify ring.csv -o whole.csv");
  const Outcome capped =
      run("geoarc densify ring.csv -o capped.csv --memory 128M && cmp whole.csv capped.csv");
  EXPECT_EQ(capped.status, 0) << capped.err;
  EXPECT_LT(capped.peak_kb, whole.peak_kb * 3 / 4);
}

TEST_F(MemoryOption, NamesAMissingFolderOnlyWhenItIsNeeded) {
  const std::string command = "TMPDIR=/no/such/folder geoarc length" + kTracks + " --memory ";
  for (const char* size : {"1G", "1.5GB", "512m", "'2 GiB'"})
    EXPECT_EQ(run(command + size).status, 0) << size;
  const Outcome outcome = run(command + "64K");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("temporary folder /no/such/folder cannot be used: No such file"));
}

TEST_F(MemoryOption, AFullFolderIsAnErrorThatLeavesNothing) {
  const Outcome outcome = run("ulimit -f 100; " + spilling("geoarc length" + kTracks + " -o out.csv"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("has no room for"));
  EXPECT_THAT(folder.names(), testing::ElementsAre("fixes.csv", "gates.csv"));
  EXPECT_THAT(temporary.names(), IsEmpty());
}

TEST_F(MemoryOption, AKillLeavesNothing) {
  if (spills_elsewhere()) GTEST_SKIP() << "The tests' folder is in memory";
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), S_IRWXU), 0);
  const pid_t process = start(spilling("exec geoarc length - <pipe"));
  // More than a pipe holds, so the reader has room for it by the time that it is written.
  std::ofstream pipe(folder.path("pipe"));
  pipe << folder.read("fixes.csv") << std::flush;
  std::ifstream maps("/proc/" + std::to_string(process) + "/maps");
  EXPECT_THAT(std::string(std::istreambuf_iterator<char>(maps), {}), HasSubstr(temporary.path()));
  kill(process, SIGKILL);
  EXPECT_EQ(wait_for(process).status, -SIGKILL);
  EXPECT_THAT(temporary.names(), IsEmpty());
}

TEST_F(MemoryOption, RefusesWhatIsNoSize) {
  for (const std::string size : {"0M", "-1G", "512", "lots", "1X", "nanG"}) {
    const Outcome outcome = run("geoarc length gates.csv --memory=" + size);
    EXPECT_EQ(outcome.status, 2) << size;
    EXPECT_THAT(outcome.err, HasSubstr("'" + size + "'"));
  }
}

}  // namespace
}  // namespace geoarc::test
