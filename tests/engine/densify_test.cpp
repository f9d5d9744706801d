#include "geoarc/densify.h"

#include <numeric>

#include "geoarc/arc.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/device_array.h"
#include "support/hard_pairs.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

std::string text_of(const Densified& dense) {
  TestLayer layer;
  layer.vertices = dense.vertices;
  layer.part_offsets = dense.part_offsets;
  layer.feature_offsets = dense.feature_offsets;
  return layer.text(0);
}

template <class F>
void for_each_edge(const Densified& dense, const F& f) {
  for (std::size_t part = 0; part + 1 < dense.part_offsets.size(); ++part) {
    for (std::int64_t i = dense.part_offsets[part] + 1; i < dense.part_offsets[part + 1]; ++i) {
      f(dense.vertices[i - 1], dense.vertices[i]);
    }
  }
}

TEST_P(EveryBackEnd, DensifiesKnownLines) {
  const std::pair<const char*, const char*> cases[] = {
      {"0 0, 170 0", "0 0, 170 0"},
      {"25 -80, 25 80", "25 -80, 25 80"},
      {"170 0, -170 0", "170 0, 180 0 | -180 0, -170 0"},
      {"190 0, 180 0, -180 10", "-170 0, -180 0, -180 10"},
      {"170 0, -180 0, 185 0", "170 0, 180 0 | -180 0, -175 0"},
      {"170 0, 180.00000000000006 0", "170 0, 180 0"},
      {"10 80, -170 70", "10 80, 10 90, -170 90, -170 70"},
      {"170 -80, 0 -90, -170 -70", "170 -80, 170 -90 | -170 -90, -170 -70"},
      {"0 90, 40 10", "40 90, 40 10"},
      {"350 5 | 1 90, 2 90", "-10 5 | 1 90, 1 90"},
  };
  for (const auto& [given, want] : cases) {
    EXPECT_EQ(text_of(densify(engine(), TestLayer(given).lines())), TestLayer(want).text(0)) << given;
  }
  EXPECT_EQ(densify(engine(), TestLayer("170 0, -150 0").lines()).source_fraction,
            (std::vector{0.0, 0.25, 0.25, 0.0}));
  EXPECT_TRUE(densify(engine(), Lines{}).vertices.empty());
}

TEST(Densify, DrawsArcsWithinTheToleranceWhicheverWayTheyRun) {
  Engine engine({.device = Device::kCpu, .threads = 1});
  Random random(5);
  const auto [from, to] = hard_pairs(5, 250);
  double worst = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Segment arc{from[i], to[i]};
    const DensifyOptions options{.tolerance_m = random.log_uniform(300, 3e6)};
    TestLayer layer;
    layer.add_feature({arc.from, arc.to, arc.from});
    SCOPED_TRACE(layer.text(0) + " within " + to_text(options.tolerance_m));
    const Densified dense = densify(engine, layer.lines(), options);
    for_each_edge(dense, [&](const LonLat& p, const LonLat& q) {
      ASSERT_LE(std::abs(q.lon - p.lon), 180);
      ASSERT_LE(std::abs(p.lon), 180);
      worst = std::max(
          worst, distance_to_arc({(p.lon + q.lon) / 2, (p.lat + q.lat) / 2}, arc) / options.tolerance_m);
    });
    ASSERT_LE(worst, 1);
    for (std::size_t v = 0; v < dense.vertices.size(); ++v) {
      const LonLat& at = dense.vertices[v];
      const bool is_pole = std::abs(at.lat) == 90;
      ASSERT_LE(distance_to_arc(at, arc), is_pole ? 1e-5 : 1e-8);
      ASSERT_NEAR(distance(layer.vertices[dense.source_vertex[v]], at),
                  dense.source_fraction[v] * distance(arc.from, arc.to), 1e-5);
      ASSERT_EQ(distance(at, dense.vertices[dense.vertices.size() - 1 - v]), 0);
    }
  }
  EXPECT_GT(worst, 0.9) << "it adds far more vertices than are needed";
}

// On the unit sphere, with holes counting against it if they run clockwise.
double area_of(const Densified& dense) {
  double area = 0;
  for_each_edge(dense, [&](const LonLat& p, const LonLat& q) {
    area -= (q.lon - p.lon) * M_PI / 180 * std::sin((p.lat + q.lat) * M_PI / 360);
  });
  return area;
}

TEST_P(EveryBackEnd, DensifiesPolygonsAtTheMapsEdge) {
  const struct {
    const char* rings;
    std::vector<std::int64_t> polygon_offsets;
    double area;  // By Girard's theorem.
  } cases[] = {
      {"135 0, -135 0, 0 90, 135 0", {0, 1, 2}, M_PI / 2},
      {"180 0, 0 90, -90 0, 180 0", {0, 1}, M_PI / 2},
      {"-180.00000000000006 0, 0 90, -90 0, -180.00000000000006 0", {0, 1}, M_PI / 2},
      // Round a pole: two faces of a cube, one with a seam along 180, and one with a seam along 0.
      {"45 X, 135 X, -135 X, -45 X, 45 X", {0, 1}, 2 * M_PI / 3},
      {"-180 -X, -90 -X, 0 -X, 90 -X, 180 -X, 180 -90, -180 -90, -180 -X", {0, 1}, 2 * M_PI / 3},
      {"0 -X, 90 -X, 180 -X, 270 -X, 360 -X, 360 -90, 0 -90, 0 -X", {0, 1}, 2 * M_PI / 3},
      // The whole map, less a face that is a hole, and less one that is cut.
      {"-180 -90, 180 -90, 180 0, 180 90, -180 90, -180 0, -180 -90 | 45 X, -45 X, -45 -X, 45 -X, 45 X",
       {0, 2},
       10 * M_PI / 3},
      {"-180 -90, 180 -90, 180 0, 180 90, -180 90, -180 0, -180 -90 | 135 X, -135 X, -135 -X, 135 -X, 135 X",
       {0, 1},
       10 * M_PI / 3},
      // A hole that touches the cut stays a hole, and a notch that reaches it parts the polygon.
      {"135 0, -135 0, 0 90, 135 0 | 180 5, 179.99 5, 179.99 5.01, 180 5", {0, 2, 3}, M_PI / 2},
      {"135 0, -135 0, 0 90, 135 5.0001, 180 5, 135 5, 135 0", {0, 1, 2, 3}, M_PI / 2},
  };
  for (const auto& [rings, polygon_offsets, area] : cases) {
    std::string text = rings;
    for (std::size_t at = 0; (at = text.find('X')) != std::string::npos;)
      text.replace(at, 1, "35.264389682754654");
    const Densified dense = densify(engine(), Polygons{TestLayer(text).lines()}, {.tolerance_m = 20});
    std::vector<std::int64_t> sizes = dense.polygon_offsets;
    std::vector<std::int64_t> want = polygon_offsets;
    for (auto* offsets : {&sizes, &want}) {
      std::adjacent_difference(offsets->begin(), offsets->end(), offsets->begin());
      std::ranges::sort(*offsets);
    }
    EXPECT_EQ(sizes, want) << rings;
    EXPECT_NEAR(area_of(dense), area, 1e-4) << rings;
    // Read as arcs again, it is the same polygon.
    EXPECT_NEAR(area_of(densify(engine(), dense.polygons(), {.tolerance_m = 20})), area, 1e-4) << rings;
  }
}

TEST_P(EveryBackEnd, DensifyRefusesWhatItCannotDo) {
  const TestLayer line("0 50, 100 40");
  const std::size_t added = densify(engine(), line.lines()).vertices.size() - 2;
  EXPECT_NO_THROW(densify(engine(), line.lines(), {.max_added = added}));
  EXPECT_THROW(densify(engine(), line.lines(), {.max_added = added - 1}), InputError);
  EXPECT_THROW(densify(engine(), line.lines(), {.tolerance_m = 1e-4}), UsageError);
  EXPECT_THROW(densify(engine(), Polygons{line.lines()}), CoordinateError);
  EXPECT_THROW(densify(engine(), TestLayer("0 90, 0 -90").lines()), CoordinateError);
}

TEST_P(EveryBackEnd, DensifyGivesTheSameBits) {
  const auto [from, to] = hard_pairs(6, on_gpu() ? 5000 : 100);
  TestLayer layer;
  for (std::size_t i = 0; i < from.size(); ++i) layer.add_feature({from[i], to[i]});
  Engine reference = reference_engine();
  for (const TestLayer& input : {layer, layer.in_radians()}) {
    const DensifyOptions options{.sphere = {.unit = input.unit}, .tolerance_m = 100};
    const DeviceArray vertices(input.vertices, on_gpu());
    const Densified got =
        densify(engine(), Lines{vertices.input(), input.part_offsets, {}, input.unit}, options);
    const Densified want = densify(reference, input.lines(), options);
    EXPECT_GT(got.vertices.size(), 10 * input.vertices.size());
    EXPECT_TRUE(same_bits(got.vertices, want.vertices) &&
                same_bits(got.source_fraction, want.source_fraction));
    EXPECT_EQ(got.part_offsets, want.part_offsets);
  }
}

}  // namespace
}  // namespace geoarc::test
