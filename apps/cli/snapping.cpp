#include "snapping.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "geoarc/arc.h"
#include "geoarc/io/angles.h"
#include "geoarc/snap.h"

namespace geoarc::cli {
namespace {

constexpr double kNoiseM = 0.001;

// The ends of the arc, and also the vertex before if the line crosses at the arc's start.
std::span<const LonLat> vertices_around(const io::Layer& layer, std::int64_t arc, LonLat crossing) {
  const bool has_before =
      layer.vertices[arc] == crossing && !std::ranges::binary_search(layer.part_offsets, arc);
  const std::int64_t first = has_before ? arc - 1 : arc;
  return {layer.vertices.data() + first, layer.vertices.data() + arc + 2};
}

bool looks_like_noise(const io::Layer& a, const io::Layer& b, const Contacts& contacts, std::size_t row) {
  const double noise = io::in_unit(kNoiseM / a.radius_m, AngleUnit::kRadians, a.unit);
  const LonLat crossing{.lon = contacts.lon[row], .lat = contacts.lat[row]};
  for (const LonLat& end : vertices_around(a, contacts.a_vertex[row], crossing)) {
    for (const LonLat& stored : vertices_around(b, contacts.b_vertex[row], crossing)) {
      const LonLat other = io::in_unit(stored, b.unit, a.unit);
      if (std::abs(other.lat - end.lat) > noise) continue;
      const double gap_m = distance(end, other, {.radius_m = a.radius_m, .unit = a.unit});
      if (gap_m > 0 && gap_m <= kNoiseM) return true;
    }
  }
  return false;
}

}  // namespace

void snap_layers(Engine& engine, std::span<io::Layer> layers, double distance_m, Summary& summary) {
  const bool has_b = layers.size() > 1;
  try {
    const Snapped snapped = snap(engine, layers[0].points(), has_b ? layers[1].points() : Points(),
                                 {.distance_m = distance_m, .radius_m = layers[0].radius_m});
    layers[0].vertices = snapped.a;
    if (has_b) layers[1].vertices = snapped.b;
    summary.add(fmt::format("Snapped {} of {} vertices, each by at most {} m", grouped(snapped.moved),
                            grouped(snapped.a.size() + snapped.b.size()), distance_m));
  } catch (const CoordinateError& error) {
    const io::Layer& layer = layers[error.input()];
    const Place place = Locator(layer.lines())(error.place().feature);
    throw InputError(layer.explain(CoordinateError(error.input(), place, error.reason())));
  }
}

std::size_t count_noise(const io::Layer& a, const io::Layer& b, const Contacts& contacts) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    if (contacts.kind[row] == ContactKind::kCross && looks_like_noise(a, b, contacts, row)) ++count;
  }
  return count;
}

void summarise_noise(std::size_t count, Summary& summary) {
  if (count == 0) return;
  summary.add(
      fmt::format("Like rounding noise: {} of arcs with ends under {} m apart. --snap {} joins those ends",
                  counted(count, "crossing"), kNoiseM, kNoiseM));
}

}  // namespace geoarc::cli
