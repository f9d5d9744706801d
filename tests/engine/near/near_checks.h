// Inputs for near() and nearest_features(), and comparisons of their rows.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "geoarc/near.h"
#include "oracle/passes.h"
#include "support/zone_layer.h"

namespace geoarc::test {

// Lines, points or polygons, with times or without.
struct NearLayer {
  NearLayer() = default;
  NearLayer(TestLayer lines, std::vector<double> vertex_times = {});
  NearLayer(ZoneLayer zones) : shapes(std::move(zones)), has_polygons(true) {}

  Lines lines() const { return shapes.rings.lines(); }
  Operand operand() const { return has_polygons ? Operand(shapes.polygons()) : Operand(lines()); }
  Index index(Engine& engine) const {
    return has_polygons ? Index(engine, shapes.polygons()) : Index(engine, lines());
  }
  oracle::NearInput input() const { return {shapes.polygons(), has_polygons, times}; }

  ZoneLayer shapes;
  bool has_polygons = false;
  std::vector<double> times;
};

struct NearCase {
  std::string name;
  NearLayer a;
  std::optional<NearLayer> b;
  double within_m;
  double max_dt = HUGE_VAL;

  NearOptions options() const;
  oracle::NearProblem problem() const;
  Passes near(Engine& engine) const;
  std::uint64_t count(Engine& engine) const;
};

long double along(const LayerPlaces& places, std::size_t row);

// Checks every column, to the accuracy that docs/near.md promises.
void expect_passes(const NearCase& given, const Passes& got, std::vector<oracle::Pass> want);

bool same_rows(const Passes& one, const Passes& other);

// Each geometry kind against each and alone, without times and under several limits, at several scales.
const std::vector<NearCase>& seeded_cases();

}  // namespace geoarc::test
