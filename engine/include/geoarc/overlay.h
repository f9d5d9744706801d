// The area that polygons or grid cells share. docs/areas.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "geoarc/area.h"
#include "geoarc/index.h"

namespace geoarc {

// Polygons, an Index that was made from them, or a grid, whose cells count as its features.
using AreaLayer = std::variant<Operand, LonLatGrid>;

// One row for each two features that share some area, sorted by A's and then by B's. A common border is no
// area.
struct Overlay {
  Column<std::int64_t> a;
  Column<std::uint32_t> b;
  Column<double> area_m2;           // As accurate as area().
  Column<double> a_share, b_share;  // That area over the feature's own. b_share is a regridding weight.

  std::size_t size() const { return a.size(); }
};

// Of two layers, or of the different features of one, each pair once with the earlier as A.
// Each throws what area() does. An Index as B keeps what the first call has learnt of its polygons.
Overlay overlay(Engine& engine, const AreaLayer& a, const AreaLayer& b, const Sphere& sphere = {});
Overlay overlay(Engine& engine, const Operand& a, const Sphere& sphere = {});

// The same rows, batch by batch.
void overlay(Engine& engine, const AreaLayer& a, const AreaLayer& b, const Sphere& sphere,
             const Stream<Overlay>& stream);
void overlay(Engine& engine, const Operand& a, const Sphere& sphere, const Stream<Overlay>& stream);

// Each feature is one polygon, whose rings come in no order and may touch. densify() makes it valid on a map.
struct OverlayPieces {
  std::vector<LonLat> vertices{};
  std::vector<std::int64_t> part_offsets{0};
  std::vector<std::int64_t> feature_offsets{0};
  std::vector<std::uint8_t> inverted{};
  AngleUnit unit = AngleUnit::kDegrees;

  Polygons polygons() const { return {{vertices, part_offsets, feature_offsets, unit}, {}, inverted}; }
};

// Polygons in host memory, of which pieces will be asked. It indexes each large feature once, when that is
// first needed. Their arrays must outlive it. Copies share that work, and several threads may use one at
// once.
class PreparedPolygons {
 public:
  // On an ellipsoid, the edges of their pieces are within half a millimetre of their own. It then checks all
  // features at once, and throws CoordinateError as area() does.
  explicit PreparedPolygons(const Polygons& polygons, const Sphere& sphere = {});

  class State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

// Feature i is what the features a_features[i] and b_features[i] share, with crossings rounded to doubles. It
// runs on the calling thread. Throws CoordinateError as area() does, for the features that it reads.
OverlayPieces overlay_pieces(const PreparedPolygons& a, std::span<const std::int64_t> a_features,
                             const PreparedPolygons& b, std::span<const std::int64_t> b_features,
                             AngleUnit unit = AngleUnit::kDegrees);

}  // namespace geoarc
