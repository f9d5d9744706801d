#include <ogr_srs_api.h>

#include <array>
#include <cmath>
#include <random>

#include "geoarc/io/map.h"
#include "geoarc/io/raster.h"
#include "io/src/draw/trace.h"
#include "io/write_support.h"

namespace geoarc::test {
namespace {

using io::Raster;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Cell i has the count i + 1, and a second band.
Raster raster_of(double cell_deg, const std::vector<CellPlace>& cells) {
  return {.cell_deg = cell_deg,
          .cells = cells.size(),
          .cell_at = [cells](std::size_t i) { return cells[i]; },
          .bands = {{"count", [](std::size_t i) { return static_cast<double>(i + 1); }, true},
                    {"mean", [](std::size_t) { return 0.1 + 0.2; }}}};
}

class Image {
 public:
  explicit Image(const std::string& path) : dataset_(open_dataset(path)) {
    GDALGetGeoTransform(handle(), transform_.data());
  }

  GDALDatasetH handle() const { return dataset_.get(); }
  int width() const { return GDALGetRasterXSize(handle()); }
  int height() const { return GDALGetRasterYSize(handle()); }
  std::array<double, 4> bounds() const {
    return {transform_[0], transform_[3] + height() * transform_[5], transform_[0] + width() * transform_[1],
            transform_[3]};
  }

  double at(double lon, double lat, int band = 1) const {
    double value = -1;
    EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(handle(), band), GF_Read,
                           static_cast<int>((lon - transform_[0]) / transform_[1]),
                           static_cast<int>((lat - transform_[3]) / transform_[5]), 1, 1, &value, 1, 1,
                           GDT_Float64, 0, 0),
              CE_None);
    return value;
  }

  // Of a picture, above its legend: the box around the pixels of exactly this colour.
  struct Box {
    int left = INT_MAX, right = -1, top = INT_MAX, bottom = -1;
  };
  Box find(std::uint32_t rgb) const {
    const int rows = height() - 100;
    std::vector<unsigned char> bytes(std::size_t{3} * width() * rows);
    EXPECT_EQ(GDALDatasetRasterIO(handle(), GF_Read, 0, 0, width(), rows, bytes.data(), width(), rows,
                                  GDT_Byte, 3, nullptr, 3, 0, 1),
              CE_None);
    Box box;
    const unsigned char* pixel = bytes.data();
    for (int y = 0, columns = width(); y < rows; ++y) {
      for (int x = 0; x < columns; ++x, pixel += 3) {
        if (static_cast<std::uint32_t>(pixel[0] << 16 | pixel[1] << 8 | pixel[2]) != rgb) continue;
        box = {std::min(box.left, x), std::max(box.right, x), std::min(box.top, y), std::max(box.bottom, y)};
      }
    }
    return box;
  }

 private:
  Dataset dataset_;
  std::array<double, 6> transform_{};
};

class Draw : public testing::Test {
 protected:
  Image written(const Raster& raster, const std::string& name) {
    io::write_raster(raster, {.path = folder_.path(name), .overwrite = true});
    return Image(folder_.path(name));
  }

  Folder folder_;
};

TEST_F(Draw, GeoTiffCellsLandInTheirPlaces) {
  const Image image = written(raster_of(0.25, {{720, 360}, {1100, 40}, {400, 700}}), "out.tif");
  EXPECT_THAT(image.bounds(), ElementsAre(-80, -80, 95.25, 85.25));
  EXPECT_EQ(image.at(0.1, 0.1), 1);
  EXPECT_EQ(image.at(95.1, -79.9), 2);
  EXPECT_EQ(image.at(-79.9, 85.1), 3);
  EXPECT_EQ(image.at(-79.9, 85.1, 2), 0.1 + 0.2);
  EXPECT_TRUE(std::isnan(image.at(-0.1, 0.1)));
  EXPECT_TRUE(std::isnan(image.at(90, 80)));
  EXPECT_STREQ(GDALGetDescription(GDALGetRasterBand(image.handle(), 2)), "mean");
  EXPECT_STREQ(GDALGetMetadataItem(image.handle(), "COMPRESSION", "IMAGE_STRUCTURE"), "DEFLATE");
  EXPECT_STREQ(OSRGetAuthorityCode(GDALGetSpatialRef(image.handle()), nullptr), "4326");
  EXPECT_THAT(folder_.names(), ElementsAre("out.tif"));
}

TEST_F(Draw, GeoTiffSpansTheAntimeridian) {
  Raster raster = raster_of(1, {{358, 100}, {1, 101}});
  EXPECT_THAT(written(raster, "out.tif").bounds(), ElementsAre(178, 10, 182, 12));
  raster.extent = Box{.west = 170.5, .south = 0, .east = -170, .north = 20};
  const Image image = written(raster, "out.tif");
  EXPECT_THAT(image.bounds(), ElementsAre(170, 0, 190, 20));
  EXPECT_EQ(image.at(178.5, 10.5), 1);
  EXPECT_EQ(image.at(181.5, 11.5), 2);
  EXPECT_THROW(io::check_raster_size(0.7, *raster.extent), UsageError);
}

TEST_F(Draw, AFineGridOfTheGlobeStoresOnlyItsOccupiedTiles) {
  Raster raster = raster_of(0.01, {{18000, 9000}});
  raster.extent = Box{};
  const Image image = written(raster, "out.tif");
  EXPECT_EQ(image.width(), 36000);
  EXPECT_EQ(image.at(0.005, 0.005), 1);
  EXPECT_TRUE(std::isnan(image.at(100, 50)));
  EXPECT_LT(folder_.read("out.tif").size(), 500'000U);
}

TEST_F(Draw, TooLargeARasterIsRefusedWithWhatWouldDo) {
  EXPECT_THAT(
      message_of<InputError>([] { io::check_raster_size(0.001, Box{}); }),
      AllOf(HasSubstr("360,000 by 180,000"), HasSubstr("--cell 0.01 "), HasSubstr("--bbox -5,-5,5,5")));
  EXPECT_THROW(written(raster_of(0.001, {{90000, 0}, {200000, 179999}}), "out.png"), InputError);
  EXPECT_THAT(folder_.names(), ElementsAre());
}

TEST_F(Draw, AFullDiskKeepsTheOldRaster) {
  const Raster raster = raster_of(1, {{0, 0}, {200, 100}});
  for (const char* name : {"out.png", "out.tif"}) {
    written(raster, name);
    const std::size_t size = folder_.read(name).size();
    folder_.write(name, "old");
    const std::string message = message_of<OutputError>([&] {
      const FullDisk disk(size - 1);
      written(raster, name);
    });
    EXPECT_THAT(message, HasSubstr("cannot write")) << name;
    EXPECT_EQ(folder_.read(name), "old");
  }
  EXPECT_THAT(folder_.names(), ElementsAre("out.png", "out.tif"));
}

TEST_F(Draw, APictureShowsEachCellInItsPlaceAndColour) {
  Raster raster = raster_of(1, {{359, 90}, {0, 91}});
  raster.extent = Box{.west = 179, .south = 0, .east = -179, .north = 2};
  const Image image = written(raster, "out.png");
  const Image::Box lowest = image.find(0x440154);
  const Image::Box highest = image.find(0xFDE725);
  EXPECT_EQ(lowest.right - lowest.left + 1, 480);
  EXPECT_EQ(highest.left, lowest.right + 1);
  EXPECT_EQ(highest.bottom, lowest.top - 1);
}

TEST_F(Draw, AnEmptyResultStillGivesAFile) {
  EXPECT_TRUE(std::isnan(written(raster_of(1, {}), "out.tif").at(0, 0)));
  EXPECT_EQ(written(raster_of(1, {}), "out.png").find(0xFDE725).right, -1);
}

TEST_F(Draw, AMapIsFramedOnAnArcAcrossTheAntimeridian) {
  const std::vector<LonLat> route = {{140, 36}, {-122, 36}};
  const std::vector<std::int64_t> offsets = {0, 2};
  const LonLat apex{.lon = -171, .lat = 47.92};  // tan(lat) = tan(36) / cos(49)
  const auto add_apex = [&](std::size_t, io::Shape& shape) { shape.add(io::PartRole::kPoint, {&apex, 1}); };
  io::write_map({.title = "Latin-1: \xE9",
                 .inputs = {{"route", {route, offsets}}},
                 .results = {{"cross", 1, add_apex}}},
                {.path = folder_.path("map.png")});
  const Image image(folder_.path("map.png"));
  const Image::Box arc = image.find(0x3D85C0);
  const Image::Box dot = image.find(0xD5460A);
  EXPECT_GT(arc.right - arc.left, 1300);
  EXPECT_GT(arc.bottom - arc.top, 150);
  EXPECT_NEAR(dot.left + dot.right, arc.left + arc.right, 20);
  EXPECT_NEAR(dot.top + dot.bottom, 2 * arc.top, 4);
}

TEST(Trace, StepsStayOnTheirGreatCircle) {
  const auto unit = [](LonLat point) {
    const double lon = point.lon * M_PI / 180;
    const double lat = point.lat * M_PI / 180;
    return std::array{std::cos(lat) * std::cos(lon), std::cos(lat) * std::sin(lon), std::sin(lat)};
  };
  constexpr double kToleranceDeg = 0.05;
  std::mt19937_64 random(7);
  std::uniform_real_distribution any(-90.0, 90.0);
  std::vector<std::array<LonLat, 2>> arcs = {
      {{{0, 80}, {180, 80}}}, {{{-60, -50}, {60, 50}}}, {{{10, 90}, {50, 0}}}};
  for (int i = 0; i < 100; ++i)
    arcs.push_back({{{2 * any(random), any(random)}, {2 * any(random), any(random)}}});
  for (const auto& arc : arcs) {
    const auto a = unit(arc[0]);
    const auto b = unit(arc[1]);
    const std::array normal = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                               a[0] * b[1] - a[1] * b[0]};
    const double sine = std::hypot(normal[0], normal[1], normal[2]);
    double worst = 0;
    double length = 0;
    io::trace(arc, AngleUnit::kDegrees, {}, kToleranceDeg, [&](LonLat from, LonLat to) {
      const auto p = unit({(from.lon + to.lon) / 2, (from.lat + to.lat) / 2});
      worst = std::max(worst, std::abs(p[0] * normal[0] + p[1] * normal[1] + p[2] * normal[2]) / sine);
      length +=
          std::hypot(unit(from)[0] - unit(to)[0], unit(from)[1] - unit(to)[1], unit(from)[2] - unit(to)[2]);
    });
    EXPECT_LE(worst * 180 / M_PI, kToleranceDeg);
    EXPECT_NEAR(length / std::atan2(sine, a[0] * b[0] + a[1] * b[1] + a[2] * b[2]), 1, 0.01);
  }
}

}  // namespace
}  // namespace geoarc::test
