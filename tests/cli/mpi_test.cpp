#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <filesystem>
#include <ostream>
#include <random>

#include "cli/cli.h"

#ifndef GEOARC_MPIRUN
#define GEOARC_MPIRUN ""
#endif

namespace geoarc::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

// On this machine alone, whoever runs it and however few its cores. Open MPI leaks.
std::string mpirun(int ranks) {
  return "ASAN_OPTIONS=detect_leaks=0 '" GEOARC_MPIRUN
         "' --allow-run-as-root --oversubscribe --timeout 120 --mca pml ob1 --mca btl self,vader "
         "--mca oob_tcp_if_include lo -n " +
         std::to_string(ranks) + " ";
}

int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string without_time(const std::string& summary) { return summary.substr(0, summary.rfind(" in ")); }

class Mpi : public Cli {
 protected:
  void SetUp() override {
    if (std::string(GEOARC_MPIRUN).empty()) GTEST_SKIP() << "This build has no MPI, or there is no mpirun.";
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
    const auto place = [&](const char* between) {
      const std::string lon = std::to_string(random() % 12);
      return lon + between + std::to_string(random() % 12);
    };
    // On a small lattice, lines far apart in the file touch and overlap as well as cross.
    std::string lines = "name,WKT\n";
    std::string fixes = "ship,time,lon,lat,depth\n";
    for (int line = 0; line < 90; ++line) {
      lines += "\"line, " + std::to_string(line) + "\",\"LINESTRING (" + place(" ");
      for (int vertex = 0; vertex < 3; ++vertex) {
        lines += "," + place(" ");
        fixes += std::to_string(line % 30) + "," + std::to_string(3 * line + vertex) + "," + place(".25,") +
                 "," + std::to_string(line) + ".1\n";
      }
      lines += ")\"\n";
    }
    folder.write("lines.csv", lines + "none,\n");
    folder.write("fixes.csv", fixes);
    write_days();
    write_wkt("zones.csv",
              {"POLYGON ((1 1,8 1,8 8,1 8,1 1),(3 3,4 3,4 4,3 3))", "POLYGON ((5 0,11 0,11 6,5 6,5 0))"});
    write_wkt("mixed.csv",
              {"LINESTRING (170 0,-170 40)", "POLYGON ((5 0,11 0,11 6,5 0))", "LINESTRING (0 0,50 50)"});
    write_wkt("groups.csv", {"MULTIPOINT (1 1,2 2,3 3)", "MULTIPOINT (6 1,7 2)"});
    write_wkt("empty.csv", {});
  }

  // Fixes of ships that come and go, some at equal times, with a few long steps.
  void write_days() const {
    for (int day = 0; day < 2; ++day) {
      std::string text = "ship,time,lon,lat,depth\n";
      for (int row = 300 * day; row < 300 * (day + 1); ++row) {
        const int ship = row / 40 + row % 7;
        text += std::to_string(ship) + "," + std::to_string(row / 10) + "," +
                std::to_string(2 + 0.1 * std::sin(row) + (row % 97 == 0 ? 9 : 0)) + "," +
                std::to_string(2 + 0.1 * std::cos(3 * row)) + "," + std::to_string(row % 13) + ".1\n";
      }
      folder.write("day" + std::to_string(day) + ".csv", text);
    }
  }

  // Of lines: one.shp, and two.shp with other columns and a deleted record. Of points and null shapes:
  // feet.shp.
  void write_shapefiles() const {
    const Outcome outcome =
        run("geoarc densify lines.csv --edge-error 999km -o one.shp && geoarc densify lines.csv --edge-error "
            "9 --fields name -o two.shp && "
            "geoarc nearest fixes.csv lines.csv --within 3km -o feet.shp");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    std::string table = folder.read("two.dbf");
    const auto byte_at = [&](std::size_t at) { return std::size_t{static_cast<unsigned char>(table[at])}; };
    table[byte_at(8) + 40 * byte_at(10)] = '*';  // After the header and 40 records.
    folder.write("two.dbf", table);
  }

  // What a run printed, and then the files out.* and map.png, which it removes.
  std::vector<std::string> results_of(const std::string& command) const {
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
    std::vector<std::string> results = {without_time(outcome.err), outcome.out};
    for (const char* name : {"out.csv", "out.fgb", "out.geojson", "out.tif", "out.nc", "map.png"}) {
      if (!std::filesystem::exists(folder.path(name))) continue;
      results.push_back(folder.read(name));
      std::filesystem::remove(folder.path(name));
    }
    return results;
  }

  void expect_failure(const std::string& command, const std::string& message) const {
    const Outcome outcome = run(command);
    EXPECT_NE(outcome.status, 0);
    EXPECT_EQ(count_of(outcome.err, message), 1) << outcome.err;
    EXPECT_THAT(run("ls -A").out, Not(HasSubstr("out")));
  }
};

struct Case {
  std::string name, arguments;
  std::vector<int> ranks = {3};  // Three also have so little memory that they cut batches and spool rows.
  std::string in_result = "\n";
};

void PrintTo(const Case& job, std::ostream* out) { *out << job.arguments; }

class MpiVerb : public Mpi, public testing::WithParamInterface<Case> {};

TEST_P(MpiVerb, GivesTheBytesOfAPlainRun) {
  if (GetParam().arguments.find(".shp") != std::string::npos) write_shapefiles();
  const std::string command = "geoarc " + GetParam().arguments;
  const std::vector<std::string> plain = results_of(command);
  ASSERT_THAT(plain.back(), HasSubstr(GetParam().in_result));
  for (const int ranks : GetParam().ranks) {
    const std::vector<std::string> shared =
        results_of(mpirun(ranks) + command + (ranks == 3 ? " --memory 8K" : ""));
    EXPECT_EQ(shared.front(), plain.front()) << ranks << " ranks";
    EXPECT_TRUE(shared == plain) << ranks << " ranks";
  }
}

std::vector<Case> cases() {
  const std::string ships = " --track-id ship --time time --time-unit s --max-gap none";
  return {
      {"Self", "intersect lines.csv --measures --fields name", {1, 2, 3}, "overlap"},
      {"TwoLayers", "intersect lines.csv zones.csv --fields name -o out.fgb --map map.png", {2}, "PNG"},
      {"Overlaps", "intersect lines.csv --geometry line -o out.geojson", {3}, "LineString"},
      {"Tracks",
       "intersect fixes.csv --track-id ship --time time --time-unit s --values depth --max-dt 100 --max-gap "
       "none",
       {2},
       "cross"},
      {"TracksInShares",
       "intersect 'day?.csv' --values depth --fields all --max-dt 40" + ships,
       {1, 3},
       "day1.csv"},
      {"TracksAgainstTracks",
       "intersect day1.csv day0.csv --values depth --max-dt 90 --b-max-gap 300km" + ships,
       {2},
       "cross"},
      {"TrackVisits", "clip 'day?.csv' zones.csv -o out.fgb" + ships, {2}, "fgb"},
      {"DensifyTracks", "densify 'day?.csv' --edge-error 1km" + ships, {3}, "LINESTRING"},
      {"TracksWhile", "split 'day?.csv' zones.csv --while 'depth > 2'" + ships, {3}, "duration"},
      {"HoursInCells",
       "bin 'day?.csv' --cell 0.05 --geometry cell --while 'depth > 2'" + ships,
       {3},
       "duration"},
      {"HoursOutside", "clip 'day?.csv' zones.csv --outside --total" + ships, {3}, "duration"},
      {"SplitSelf", "split lines.csv --edge-error 9km", {2, 3}, "LINESTRING"},
      {"PointsOutside", "clip fixes.csv zones.csv --outside"},
      {"Count", "intersect lines.csv --count"},
      {"Grid", "intersect lines.csv zones.csv --bin 1", {2}},
      {"Nothing", "intersect empty.csv lines.csv", {2}, "kind"},
      {"Visits", "clip lines.csv zones.csv -o out.fgb", {2, 3}, "outside"},
      {"Groups", "clip lines.csv zones.csv --by a_name,entry_from", {3}, "outside"},
      {"OwnRows", "nearest fixes.csv lines.csv --within 3km --annotate", {3}, "r_lon"},
      {"VisitTotals", "clip lines.csv zones.csv --total"},
      {"PointsInZones", "clip groups.csv zones.csv", {2}},
      {"PointTotals", "clip fixes.csv zones.csv --total"},
      {"Nearest", "nearest fixes.csv lines.csv --within 3km -o out.csv"},
      {"Neighbours", "nearest fixes.csv -k 3"},
      {"NeighboursOfLines", "nearest lines.csv zones.csv -k 2"},
      {"Passes", "near lines.csv zones.csv --within 30km --geometry line", {2, 3}, "LINESTRING"},
      {"Encounters", "near 'day?.csv' --within 2km --values depth" + ships, {3}, "day1.csv"},
      {"PassesCounted", "near fixes.csv lines.csv --within 30km --count", {2}},
      {"OnArc", "on-arc fixes.csv lines.csv --tolerance 2km"},
      {"Length", "length lines.csv"},
      {"TotalLength", "length lines.csv --total", {2}},
      {"Densify", "densify mixed.csv --edge-error 1km", {3}, "POLYGON"},
      {"DensifyPoints", "densify groups.csv", {2}, "MULTIPOINT"},
      {"Areas", "area grid:20 --where 'fid > 30'"},
      {"Pieces", "overlay zones.csv grid:2 --edge-error 1km -o out.fgb --map map.png", {3}, "PNG"},
      {"CoveredTotals", "overlay grid:3 zones.csv --total", {2}},
      {"Weights", "overlay grid:20 grid:15 -o out.nc", {3}, "NCAR-CSM"},
      {"BinLines", "bin lines.csv --cell 0.5 -o out.tif", {3}, "II*"},
      {"BinValues", "bin fixes.csv --cell 4 --value depth", {2}, "mean"},
      {"ReadInShares", "intersect one.shp zones.csv --measures", {2, 3}, "overlap"},
      {"SelfInShares", "intersect one.shp --measures", {3}, "overlap"},
      {"SelfListInShares", "intersect '???.shp' --pairs between --fields all", {3}, "\"line, "},
      {"SelfOverlapsInShares", "intersect one.shp --geometry line -o out.geojson", {3}, "LineString"},
      {"SelfGridInShares", "intersect one.shp --bin 1"},
      {"WithinInShares", "intersect one.shp --pairs within", {2}, "cross"},
      {"ListInShares", "intersect '???.shp' zones.csv --fields all -o out.fgb", {3}, "two.shp"},
      {"ListWithoutFields", "length '???.shp'", {2}, "two.shp"},
      {"VisitsInShares", "clip one.shp zones.csv", {2}, "outside"},
      {"PointsInShares", "nearest feet.shp lines.csv --within 1km"},
      {"GridInShares", "bin feet.shp --cell 2 -o out.tif", {2}, "II*"},
      {"FirstSharesEmpty",
       "nearest fixes.csv lines.csv --a-where 'fid > 200' --values depth",
       {2},
       "a_depth"},
      {"DensifyInShares", "densify lines.csv --where 'fid > 60' --edge-error 1km -o out.fgb", {2}, "fgb"},
      {"Validate", "validate mixed.csv zones.csv", {2}},
  };
}

INSTANTIATE_TEST_SUITE_P(, MpiVerb, testing::ValuesIn(cases()),
                         [](const auto& job) { return job.param.name; });

// Walks on a lattice in short steps, which stay, turn back, overlap and close. There are enough of them that
// ranges of time or latitude have few arcs in common.
class MpiHalo : public Mpi, public testing::WithParamInterface<Case> {
 protected:
  void SetUp() override {
    Mpi::SetUp();
    std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
    const auto step = [&] { return static_cast<int>(random() % 3) - 1; };
    std::array<std::string, 2> fixes = {"ship,time,lon,lat,depth\n", "ship,time,lon,lat,depth\n"};
    std::string lines = "name,WKT\n";
    for (int ship = 0; ship < 150; ++ship) {
      int east = static_cast<int>(random() % 6);
      int north = static_cast<int>(random() % 300);
      std::vector<std::string> places;
      for (int fix = 0, time = 0; fix < 70; ++fix, time += static_cast<int>(random() % 4) * 10) {
        const int gap = fix == 40 && ship % 3 == 0 ? 5 : 0;
        east = std::clamp(east + step() * step(), 0, 6);
        north += step() * step() + gap;
        places.push_back(std::to_string(180 + (east - 3) / 64.0) + " " + std::to_string(north / 64.0));
        std::string place = places.back();
        std::ranges::replace(place, ' ', ',');
        fixes[ship > 80 || fix > 60] += std::to_string(ship) + "," + std::to_string(time) + "," + place +
                                        "," + std::to_string(fix % 9) + "\n";
      }
      lines += "n" + std::to_string(ship) + ",\"MULTILINESTRING ((" + places[0];
      for (std::size_t fix = 1; fix < places.size(); ++fix)
        lines += (fix == 30 ? "," + places[0] + "),(" : ",") + places[fix];
      lines += "))\"\n";
    }
    folder.write("fleet0.csv", fixes[0]);
    folder.write("fleet1.csv", fixes[1]);
    folder.write("walks.csv", lines);
  }
};

TEST_P(MpiHalo, GivesTheBytesOfAPlainRunWithoutHoldingAll) {
  const std::string command = "geoarc " + GetParam().arguments;
  const std::vector<std::string> plain = results_of(command);
  ASSERT_THAT(plain.back(), HasSubstr(GetParam().in_result));
  ASSERT_GT(count_of(plain.back(), "\n"), 100);
  const Outcome shared = run(mpirun(GetParam().ranks.front()) + command + " --timing");
  EXPECT_EQ(without_time(shared.err.substr(0, shared.err.find(" ranks\n"))), plain.front());
  EXPECT_TRUE(shared.out == plain.back());
  EXPECT_THAT(shared.err, testing::AllOf(HasSubstr("find halos"), Not(HasSubstr("read all"))));
}

std::vector<Case> halo_cases() {
  const std::string fleet = " 'fleet?.csv' --track-id ship --time time --time-unit s --max-gap 7km";
  return {
      {"Encounters", "near" + fleet + " --within 2km --values depth --fields depth", {3}, "fleet1.csv"},
      {"WithinSomeSeconds", "near" + fleet + " --within 0 --max-dt 15 --while 'depth > 1'", {2}},
      {"OnEllipsoid", "near" + fleet + " --within 1km --ellipsoid WGS84 --geometry line", {3}, "LINESTRING"},
      {"AtAnyTime", "near" + fleet + " --within 1km --max-dt any --by a_fid", {3}},
      {"Points", "near fleet0.csv --within 1km --annotate", {3}},
      {"Tracks", "intersect" + fleet + " --values depth --fields depth", {4}, "overlap"},
      {"Rings", "intersect walks.csv --fields name", {3}, "overlap"},
      {"Overlaps", "intersect walks.csv --pairs between --geometry line", {2}, "LINESTRING"},
  };
}

INSTANTIATE_TEST_SUITE_P(, MpiHalo, testing::ValuesIn(halo_cases()),
                         [](const auto& job) { return job.param.name; });

TEST_F(Mpi, ASecondRunInOneLaunchSaysWhyItCannot) {
  const Outcome outcome =
      run(mpirun(2) + "sh -c 'geoarc length lines.csv -o one.csv && geoarc length lines.csv -o two.csv'");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("MPI can start only once"));
  EXPECT_EQ(folder.read("one.csv"), run("geoarc length lines.csv").out);
}

TEST_F(Mpi, EveryRankWorksAndReports) {
  const std::string report = run(mpirun(3) + "geoarc intersect lines.csv --count --timing").err;
  EXPECT_THAT(report, HasSubstr("on 3 ranks"));
  EXPECT_EQ(count_of(report, ": peak "), 3) << report;
  EXPECT_THAT(report, Not(HasSubstr(" 0 shares")));
}

TEST_F(Mpi, AFailureOfEveryRankIsToldOnce) {
  expect_failure(mpirun(3) + "geoarc intersect missing.csv -o out.csv", "no such file");
}

TEST_F(Mpi, AFailureOfOneRankEndsAll) {
  expect_failure(mpirun(2) +
                     "sh -c 'cd $(echo . / | cut -d\" \" -f$((OMPI_COMM_WORLD_RANK + 1))); exec geoarc "
                     "length lines.csv -o out.csv'",
                 "no such file.\nThat was rank 1");
}

TEST_F(Mpi, RanksReadOnlyTheirShares) {
  write_shapefiles();
  ASSERT_EQ(run("geoarc densify lines.csv --edge-error 999km -o lines.gpkg").status, 0);
  for (const char* job : {"intersect one.shp zones.csv --count --edges arc", "clip one.shp zones.csv",
                          "length lines.csv", "length lines.gpkg"}) {
    const std::string report = run(mpirun(2) + "geoarc " + job + " --timing").err;
    const auto read_by = [&](const std::string& rank) {
      return std::stoi(report.substr(report.find("read ", report.find(rank)) + 5));
    };
    EXPECT_GT(read_by("rank 0"), 0) << job;
    EXPECT_GT(read_by("rank 1"), 0) << job;
    EXPECT_EQ(read_by("rank 0") + read_by("rank 1"), 90) << job;
  }
}

TEST_F(Mpi, ABadFeatureThatOneRankReadsEndsAll) {
  write_shapefiles();
  std::string shapes = folder.read("one.shp");
  const auto latitude = std::bit_cast<std::array<char, 8>>(95.0);
  std::ranges::copy(latitude, shapes.end() - 8);
  folder.write("one.shp", shapes);
  const std::string command = "geoarc intersect one.shp zones.csv -o out.csv";
  const std::string message = run(command).err;
  ASSERT_THAT(message, HasSubstr("feature 89"));
  expect_failure(mpirun(3) + command, message);
}

TEST_F(Mpi, RanksShareTracksAndTheirFaults) {
  const std::string command =
      "geoarc length 'day?.csv' --track-id ship --time time --time-unit s --max-gap none ";
  const std::string report = run(mpirun(2) + command + "--memory 8K --timing").err;
  EXPECT_THAT(report, HasSubstr("21 tracks in"));
  EXPECT_THAT(run(mpirun(2) + "geoarc length 'day?.csv' --track-id ship").err, HasSubstr("--max-gap none"));
  EXPECT_THAT(report, Not(HasSubstr("read 21 features")));
  folder.write("day1.csv", folder.read("day1.csv") + "3,1,0,95,1\n");
  const std::string message = run(command).err;
  ASSERT_THAT(message, HasSubstr("day1.csv: feature 301"));
  expect_failure(mpirun(3) + command + "-o out.csv", message);
}

TEST_F(Mpi, RefusesStandardInput) {
  expect_failure(mpirun(2) + "geoarc length - -o out.csv <lines.csv", "Save it to a file");
}

TEST_F(Mpi, RanksWithTheirOwnArgumentsAreRefusedOrRunApart) {
  const std::string command =
      mpirun(2) + "sh -c 'exec geoarc length lines.csv -o out$OMPI_COMM_WORLD_RANK.csv'";
  expect_failure(command, "different arguments");
  EXPECT_EQ(run("GEOARC_MPI=off " + command).status, 0);
  EXPECT_THAT((std::vector{folder.read("out0.csv"), folder.read("out1.csv")}),
              Each(run("geoarc length lines.csv").out));
}

// Rank 1 is killed once rank 0 has begun the output, of far more rows than could be written by then.
TEST_F(Mpi, AKilledRankLeavesNoOutput) {
  std::vector<std::string> lines;
  for (int line = 0; line < 4000; ++line)
    lines.push_back("LINESTRING (0 " + std::to_string(line / 100.0) + ",9 " +
                    std::to_string(std::sqrt(4000 - line)) + ")");
  write_wkt("fan.csv", lines);
  const Outcome outcome = run(
      mpirun(2) +
      "sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec geoarc intersect fan.csv -o out.csv' & job=$!; "
      "until ls -A | grep -q out || ! kill -0 $job; do sleep 0.01; done; kill -KILL $(cat pid1); wait $job");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("signal 9"));
  EXPECT_THAT(run("ls -A").out, Not(HasSubstr("out")));
}

}  // namespace
}  // namespace geoarc::test
