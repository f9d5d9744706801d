// What pairs of features share, as rings.
#include <map>
#include <mutex>

#include "engine/src/index/chords.h"
#include "engine/src/ops/area/arrangement.h"
#include "engine/src/ops/area/jobs.h"
#include "engine/src/ops/rings/one_ring.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/slice.h"
#include "geoarc/error.h"
#include "geoarc/overlay.h"

namespace geoarc {

class PreparedPolygons::State {
 public:
  State(const Polygons& polygons, const Sphere& sphere) : polygons_(polygons) {
    require_area_polygons(polygons);
    if (polygons.rings.vertices.memory == Memory::kDevice)
      throw UsageError("the pieces of an overlay need host memory");
    require_valid(sphere);
    if (sphere.flattening == 0) return;
    Engine engine({.device = Device::kCpu, .threads = 1});
    polygons_ =
        *chords_.emplace(engine, polygons, 0, ChordRule{sphere.flattening}, true).operand().polygons();
  }

  // `input` is for messages.
  std::shared_ptr<const Region> region(std::int64_t feature, int input) {
    constexpr std::size_t kFewVertices = 64;
    const Features features(polygons_.rings);
    if (feature < 0 || feature >= features.all().end)
      throw UsageError("a piece is asked of a feature that its layer does not have");
    if (features.vertices({feature, feature + 1}).size() <= kFewVertices) return new_region(feature, input);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const Region>& kept = large_[feature];
    return kept ? kept : kept = new_region(feature, input);
  }

 private:
  std::shared_ptr<const Region> new_region(std::int64_t feature, int input) const {
    const Features features(polygons_.rings);
    try {
      for (std::int64_t part = features.first_part(feature); part < features.first_part(feature + 1); ++part)
        require_usable_ring(polygons_.rings, part);
    } catch (const CoordinateError& error) {
      throw CoordinateError(input, error.place(), error.reason());
    }
    return std::make_shared<const Region>(polygons_, feature);
  }

  Polygons polygons_;
  std::optional<SearchedOperand> chords_;
  std::mutex mutex_;
  std::map<std::int64_t, std::shared_ptr<const Region>> large_;
};

PreparedPolygons::PreparedPolygons(const Polygons& polygons, const Sphere& sphere)
    : state_(std::make_shared<State>(polygons, sphere)) {}

namespace {

// One feature. Its rings part the sphere rightly, so one flag settles which side is meant.
OverlayPieces piece_of(const Region& a, const Region& b, AngleUnit unit) {
  const Region* const regions[] = {&a, &b};
  ExactRings rings = common_boundary(regions, RingContacts::kPossible);
  bool is_inverted = a.holds_reference() && b.holds_reference();
  if (is_inverted && rings.vertices.empty()) rings = {{{}, {}}, {0, 2}};  // All but a point.
  OverlayPieces piece{.part_offsets = std::move(rings.offsets)};
  for (const Position<double>& vertex : rings.vertices)
    piece.vertices.push_back(coordinates_in(unit, vertex));
  for (std::size_t ring = 0; ring + 1 < piece.part_offsets.size(); ++ring) {
    const Line line{piece.vertices.data(), static_cast<VertexIndex>(piece.part_offsets[ring]),
                    static_cast<VertexIndex>(piece.part_offsets[ring + 1] - 1), unit};
    is_inverted ^= sums_of(line).encloses_reference();
    piece.inverted.push_back(0);
  }
  if (is_inverted) piece.inverted.front() = 1;
  return piece;
}

}  // namespace

OverlayPieces overlay_pieces(const PreparedPolygons& a, std::span<const std::int64_t> a_features,
                             const PreparedPolygons& b, std::span<const std::int64_t> b_features,
                             AngleUnit unit) {
  if (a_features.size() != b_features.size())
    throw UsageError("each piece needs one feature of A and one of B");
  OverlayPieces all{.unit = unit};
  std::shared_ptr<const Region> of_a;
  for (std::size_t i = 0; i < a_features.size(); ++i) {
    if (i == 0 || a_features[i] != a_features[i - 1]) of_a = a.state().region(a_features[i], 0);
    const OverlayPieces piece = piece_of(*of_a, *b.state().region(b_features[i], 1), unit);
    for (const std::int64_t end : std::span(piece.part_offsets).subspan(1))
      all.part_offsets.push_back(std::ssize(all.vertices) + end);
    all.vertices.insert(all.vertices.end(), piece.vertices.begin(), piece.vertices.end());
    all.inverted.insert(all.inverted.end(), piece.inverted.begin(), piece.inverted.end());
    all.feature_offsets.push_back(std::ssize(all.inverted));
  }
  return all;
}

}  // namespace geoarc
