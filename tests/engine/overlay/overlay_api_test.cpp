// The ways to call area() and overlay(), and what they refuse.
#include <cmath>
#include <numbers>

#include "engine/overlay/overlay_checks.h"
#include "geoarc/error.h"
#include "support/back_ends.h"
#include "support/meshes.h"
#include "support/tolerance.h"

namespace geoarc::test {
namespace {

// The rows for which keep(a, b) holds.
template <class Keep>
std::vector<std::tuple<std::int64_t, std::uint32_t, double, double>> rows_where(const Overlay& rows,
                                                                                const Keep& keep) {
  std::vector<std::tuple<std::int64_t, std::uint32_t, double, double>> kept;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (keep(rows.a[row], rows.b[row]))
      kept.emplace_back(rows.a[row], rows.b[row], rows.area_m2[row], rows.b_share[row]);
  }
  return kept;
}

bool all(std::int64_t, std::int64_t) { return true; }

TEST_P(EveryBackEnd, MeasuresAnOctantOnAnySphere) {
  const ZoneLayer octant("0 0, 90 0, 0 90, 0 0");
  EXPECT_EQ(area(engine(), octant.polygons(), {.radius_m = 2}).area_m2[0], 2 * std::numbers::pi);
  const std::int64_t offsets[] = {0, 0, 4, 4};
  const Polygons rings_alone{{octant.rings.vertices, offsets}};
  const Overlay rows = overlay(engine(), rings_alone, rings_alone, {.radius_m = 2});
  EXPECT_EQ(rows_where(rows, all), (decltype(rows_where(rows, all)){{1, 1, 2 * std::numbers::pi, 1}}));
}

TEST_P(EveryBackEnd, OverlaysEmptyLayers) {
  const ZoneLayer mesh = cubed_sphere(2);
  const double edges[] = {0, 1};
  for (const AreaLayer& other :
       {AreaLayer(mesh.polygons()), AreaLayer(Polygons()), AreaLayer(LonLatGrid{edges, edges})}) {
    EXPECT_EQ(overlay(engine(), Polygons(), other).size(), 0U);
    EXPECT_EQ(overlay(engine(), other, Polygons()).size(), 0U);
  }
  EXPECT_EQ(area(engine(), Polygons()).size(), 0U);
}

TEST_P(EveryBackEnd, OverlaysOneLayerAndAKeptIndex) {
  Random random(5);
  const ZoneLayer layer = lattice_polygons(random, kLattices[0], 30);
  const Overlay both = overlay(engine(), layer.polygons(), layer.polygons());
  const Index index(engine(), layer.polygons());
  for (int call = 0; call < 2; ++call) {
    expect_same_bits(overlay(engine(), layer.polygons(), index), both);
    EXPECT_EQ(rows_where(overlay(engine(), call == 0 ? Operand(index) : layer.polygons()), all),
              rows_where(both, std::less()));
  }
}

TEST_P(EveryBackEnd, StreamsSharesOfAnOverlay) {
  Random random(6);
  const ZoneLayer layer = awkward_zones(random, 40);
  const std::vector<double> lons = {0, 50, 100, 150, 200, 250, 300, 360};
  const std::vector<double> lats = {90, 60, 30, 0, -30, -60, -90};
  const AreaLayer layers[] = {layer.polygons(), LonLatGrid{lons, lats}};
  for (int kinds = 0; kinds < 5; ++kinds) {
    std::vector<FeatureRange> shares = {{3, 10}, {20, 20}, {25, 39}};
    decltype(rows_where({}, all)) got;
    const Stream<Overlay> stream{[&](const Overlay& rows, const FeatureRange& features) {
                                   for (const auto& row : rows_where(rows, all)) got.push_back(row);
                                   for (const std::int64_t a : rows.a)
                                     EXPECT_TRUE(a >= features.first && a < features.end);
                                 },
                                 [&, next = std::size_t{0}]() mutable {
                                   return next < shares.size() ? std::optional(shares[next++]) : std::nullopt;
                                 }};
    const AreaLayer& a = layers[kinds % 2];
    const AreaLayer& b = layers[kinds / 2 % 2];
    kinds < 4 ? overlay(engine(), a, b, {}, stream) : overlay(engine(), layer.polygons(), {}, stream);
    const auto is_shared = [](std::int64_t i, std::int64_t) {
      return (i >= 3 && i < 10) || (i >= 25 && i < 39);
    };
    EXPECT_EQ(
        got, rows_where(kinds < 4 ? overlay(engine(), a, b) : overlay(engine(), layer.polygons()), is_shared))
        << kinds;
    EXPECT_FALSE(got.empty());
  }
}

TEST_P(EveryBackEnd, NamesTheRingThatAnOverlayRefuses) {
  const ZoneLayer good("0 0, 1 0, 1 1, 0 0");
  const std::pair<const char*, Place> cases[] = {
      {"0 0, 1 0, 1 1, 0 0; 0 0, 5 0, 5 5, 0 0 | 2 1, 3 1, 3 2", {1, 1, 2}},
      {"0 0, 1 0, 1 1, 0 0; 0 0, 1 91, 1 1, 0 0", {1, 0, 1}},
      {"0 0, 1 0, 1 1, 0 0; 0 0, 180 0, 90 1, 0 0", {1, 0, 0}}};
  for (const auto& [text, place] : cases) {
    const ZoneLayer bad(text);
    const auto expect_refusal = [&, want = place](int input, const auto& call) {
      try {
        call();
        ADD_FAILURE() << "nothing was refused";
      } catch (const CoordinateError& error) {
        EXPECT_EQ(error.input(), input);
        EXPECT_EQ(error.place(), want);
      }
    };
    expect_refusal(0, [&] { area(engine(), bad.polygons()); });
    expect_refusal(0, [&] { overlay(engine(), bad.polygons()); });
    expect_refusal(0, [&] { overlay(engine(), bad.polygons(), good.polygons()); });
    expect_refusal(1, [&] { overlay(engine(), good.polygons(), bad.polygons()); });
    expect_refusal(1, [&] {
      overlay_pieces(PreparedPolygons(good.polygons()), std::vector<std::int64_t>{0},
                     PreparedPolygons(bad.polygons()), std::vector<std::int64_t>{1});
    });
  }
}

TEST(Overlay, RefusesLinesAndBadGrids) {
  Engine engine = reference_engine();
  const ZoneLayer layer("0 0, 1 0, 1 1, 0 0");
  EXPECT_THROW(overlay(engine, layer.polygons(), Operand(layer.rings.lines())), UsageError);
  const PreparedPolygons prepared(layer.polygons());
  EXPECT_THROW(overlay_pieces(prepared, std::vector<std::int64_t>{1}, prepared, std::vector<std::int64_t>{0}),
               UsageError);
  const std::vector<double> good = {0, 1};
  for (const std::vector<double>& bad :
       {std::vector<double>{}, {0}, {0, 0}, {0, 2, 1}, {0, NAN}, {0, 361}, {0, 360, 360 + 1e-10}}) {
    EXPECT_THROW(area(engine, LonLatGrid{bad, good}), UsageError);
    EXPECT_THROW(overlay(engine, layer.polygons(), LonLatGrid{good, bad}), UsageError);
  }
  std::vector<double> many;
  for (int i = 0; i < 50'000; ++i) many.push_back(i * 1e-3);
  EXPECT_THROW(area(engine, LonLatGrid{many, many}), InputError);
}

}  // namespace
}  // namespace geoarc::test
