#include <netcdf.h>

#include <array>
#include <filesystem>
#include <numbers>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

using testing::DoubleEq;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::Not;

constexpr double kOctant = std::numbers::pi / 2;

class Areas : public Cli {
 protected:
  void SetUp() override {
    folder.write("farms.csv",
                 "crop,tons,WKT\nrye,8,\"POLYGON ((0 0,4 0,4 1,0 1,0 0))\"\n"
                 "oats,2,\"POLYGON ((4 0,4 1,5 1,5 0,4 0))\"\nrye,,\"POLYGON ((5 0,7 0,7 1,5 1,5 0))\"\n");
    write_wkt("zones.csv", {"POLYGON ((3 0,7 0,7 1,3 1,3 0))", "POLYGON ((0 1,7 1,7 2,0 2,0 1))"});
  }

  // A SCRIP file of the four northern octants, and the first again.
  void write_octants(const std::string& name, int format) const {
    const std::array<double, 15> lons = {0, 90, 0, 90, 180, 0, 180, 270, 0, 270, 360, 0, 90, 45, 360};
    const std::array<double, 15> lats = {0, 0, 90, 0, 0, 90, 0, 0, 90, 0, 0, 90, 0, 90, 0};
    int file = 0;
    std::array<int, 2> dimensions{};
    std::array<int, 2> variables{};
    ASSERT_EQ(nc_create(std::string(folder.path(name)).c_str(), format, &file), NC_NOERR);
    nc_def_dim(file, "grid_size", 5, &dimensions.front());
    nc_def_dim(file, "grid_corners", 3, &dimensions.back());
    nc_def_var(file, "grid_corner_lon", NC_DOUBLE, 2, dimensions.data(), &variables.front());
    nc_def_var(file, "grid_corner_lat", NC_DOUBLE, 2, dimensions.data(), &variables.back());
    nc_enddef(file);
    nc_put_var_double(file, variables.front(), lons.data());
    nc_put_var_double(file, variables.back(), lats.data());
    ASSERT_EQ(nc_close(file), NC_NOERR);
  }

  std::vector<double> variable(const std::string& name, const char* in_file, std::size_t size) const {
    std::vector<double> values(size);
    const std::size_t start = 0;
    int file = 0;
    int id = 0;
    EXPECT_EQ(nc_open(std::string(folder.path(name)).c_str(), NC_NOWRITE, &file), NC_NOERR);
    EXPECT_EQ(nc_inq_varid(file, in_file, &id), NC_NOERR);
    EXPECT_EQ(nc_get_vara_double(file, id, &start, &size, values.data()), NC_NOERR);
    nc_close(file);
    return values;
  }
};

TEST_F(Areas, OverlappingPartsCountOnce) {
  write_wkt("twice.csv", {"MULTIPOLYGON (((0 0,60 0,0 90,0 0)),((30 0,90 0,0 90,30 0)))"});
  EXPECT_THAT(table("geoarc area twice.csv --radius 1").numbers("area"), ElementsAre(DoubleEq(kOctant)));
  EXPECT_THAT(table("geoarc area grid:7 --radius 1 --total").numbers("area"),
              ElementsAre(DoubleEq(8 * kOctant)));
}

TEST_F(Areas, ABorderIsNoOverlap) {
  const Csv rows = table("geoarc overlay farms.csv zones.csv --a-fields crop");
  EXPECT_THAT(rows.texts("a_crop"), ElementsAre("rye", "oats", "rye"));
  EXPECT_THAT(rows.numbers("b_fid"), Each(1));
  EXPECT_THAT(rows.numbers("a_share"), ElementsAre(DoubleEq(0.25), 1, 1));
  EXPECT_THAT(rows.numbers("b_share"), ElementsAre(DoubleEq(0.25), DoubleEq(0.25), DoubleEq(0.5)));
  EXPECT_TRUE(table("geoarc overlay farms.csv").rows.empty());
}

TEST_F(Areas, TotalsAndGroups) {
  const Csv totals = table("geoarc overlay farms.csv zones.csv --total --value tons");
  EXPECT_THAT(totals.numbers("b_share"), ElementsAre(DoubleEq(1), 0));
  EXPECT_THAT(totals.numbers("mean"), ElementsAre(DoubleEq(5), IsNan()));
  EXPECT_THAT(totals.numbers("sum"), ElementsAre(DoubleEq(4), 0));
  const double quarter = totals.numbers("area").front() / 4;
  EXPECT_THAT(table("geoarc overlay farms.csv zones.csv --by a_crop").numbers("area"),
              ElementsAre(DoubleEq(quarter), DoubleEq(3 * quarter)));
}

TEST_F(Areas, AMeshLosesItsRepeatsOnlyAsASource) {
  for (const int format : {NC_CLOBBER, NC_NETCDF4}) {
    write_octants("octants.nc", format);
    EXPECT_THAT(run("geoarc area octants.nc").err, HasSubstr("left out 1 cell with the same corners"));
    EXPECT_THAT(table("geoarc area octants.nc --radius 1").numbers("area"),
                ElementsAre(kOctant, kOctant, kOctant, kOctant));
    EXPECT_THAT(table("geoarc overlay grid:30 octants.nc --total").numbers("b_share"),
                testing::AllOf(testing::SizeIs(5), Each(DoubleEq(1))));
    std::filesystem::resize_file(folder.path("octants.nc"),
                                 std::filesystem::file_size(folder.path("octants.nc")) - 8);
    EXPECT_THAT(run("geoarc area octants.nc").err, HasSubstr("cut short"));
  }
}

TEST_F(Areas, FilesThatSeveralThreadsReadPrintNothing) {
  for (int i = 0; i < 8; ++i) write_octants(std::to_string(i) + ".nc", NC_NETCDF4);
  const Outcome outcome = run("geoarc area '?.nc' -j4");
  EXPECT_EQ(Csv(outcome.out).rows.size(), 32U);
  EXPECT_THAT(outcome.err, Not(HasSubstr("HDF5")));
}

TEST_F(Areas, WeightsAreNormalizedAsTheirLayoutsToolDoes) {
  write_octants("octants.nc", NC_CLOBBER);
  const std::string command = "geoarc overlay octants.nc grid:180 -o map.nc --overwrite";
  ASSERT_EQ(run(command).status, 0);
  EXPECT_THAT(variable("map.nc", "col", 4), ElementsAre(3, 4, 1, 2));
  EXPECT_THAT(variable("map.nc", "row", 4), ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(variable("map.nc", "S", 4), Each(0.25));
  EXPECT_THAT(variable("map.nc", "frac_a", 5), ElementsAre(1, 1, 1, 1, 0));
  ASSERT_EQ(run(command + " --normalize fracarea").status, 0);
  EXPECT_THAT(variable("map.nc", "S", 4), Each(0.5));
  ASSERT_EQ(run(command + " --lco CONVENTION=SCRIP").status, 0);
  EXPECT_THAT(variable("map.nc", "dst_grid_frac", 2), Each(0.5));
}

TEST_F(Areas, WhatCannotBeWeightsIsRefused) {
  folder.write("kept.nc", "mine");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"farms.csv grid:30 -o map.nc", "two meshes"},
           {"grid:45 grid:30 --total -o map.nc", "-o FILE.csv"},
           {"grid:45 grid:30 -o kept.nc", "--overwrite"},
           {"grid:45 grid:30 -o map.nc --lco CONVENTION=CDO", "CONVENTION=SCRIP"},
           {"grid:45 grid:30 --normalize fracarea", "-o FILE.nc"},
           {"grid:45 grid:fine", "grid:0.25"},
           {"farms.csv zones.csv --value tons", "--total"},
           {"farms.csv zones.csv --total --value crop", "numbers"}}) {
    const Outcome outcome = run("geoarc overlay " + arguments);
    EXPECT_NE(outcome.status, 0) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(folder.read("kept.nc"), "mine");
  EXPECT_THAT(run("ls -A").out, Not(HasSubstr("map")));
}

}  // namespace
}  // namespace geoarc::test
