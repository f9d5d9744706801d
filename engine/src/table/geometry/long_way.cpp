#include "engine/src/table/geometry/long_way.h"

#include <algorithm>

namespace geoarc::io {
namespace {

// Data that was cut at 180 seldom ends there exactly. This is 1e-6 degree, as a share of a half turn.
constexpr double kSeamNoise = 1e-6 / 180;

bool is_whole_turn(double step, double half_turn) {
  return std::abs(std::abs(step) - 2 * half_turn) <= kSeamNoise * half_turn;
}

LonLat short_step(const LonLat& from, const LonLat& to, double half_turn) {
  return {std::remainder(to.lon - from.lon, 2 * half_turn), to.lat - from.lat};
}

// The step to the next vertex that lies elsewhere, going forward (+1) or back (-1) round the ring.
LonLat step_away(std::span<const LonLat> ring, std::size_t vertex, int direction, double half_turn) {
  const std::size_t count = ring.size() - 1;
  for (std::size_t steps = 1; steps < count; ++steps) {
    const LonLat& other = ring[(direction > 0 ? vertex + steps : vertex + count - steps) % count];
    if (other != ring[vertex]) return short_step(ring[vertex], other, half_turn);
  }
  return {};
}

bool neighbours_retrace(std::span<const LonLat> ring, std::size_t edge, double half_turn) {
  const LonLat back = step_away(ring, edge, -1, half_turn);
  const LonLat on = step_away(ring, edge + 1, +1, half_turn);
  const double longer = std::max(std::hypot(back.lon, back.lat), std::hypot(on.lon, on.lat));
  return back.lon * on.lon + back.lat * on.lat > 0 &&
         std::abs(back.lon * on.lat - back.lat * on.lon) <= 2 * kSeamNoise * half_turn * longer;
}

// With every edge the short way, on a map whose longitudes run on. A ring round a pole has an area.
bool has_no_area(std::span<const LonLat> ring, double half_turn) {
  double east = 0, area = 0, length = 0;
  for (std::size_t edge = 0; edge + 1 < ring.size(); ++edge) {
    const LonLat step = short_step(ring[edge], ring[edge + 1], half_turn);
    area += step.lon * ((ring[edge].lat + ring[edge + 1].lat) / 2 - ring[0].lat);
    east += step.lon;
    length += std::abs(step.lon) + std::abs(step.lat);
  }
  return std::abs(east) < half_turn && std::abs(area) <= kSeamNoise * half_turn * length;
}

}  // namespace

bool goes_as_on_map(std::span<const LonLat> ring, std::size_t edge, double half_turn) {
  const double step = ring[edge + 1].lon - ring[edge].lon;
  // Such as 0.1 to 180.1, whose doubles are not exactly 180 apart.
  constexpr double kRounding = 1e-14;
  if (std::abs(std::abs(step) - half_turn) <= kRounding * half_turn)
    return is_level(ring[edge], ring[edge + 1], half_turn);
  return is_whole_turn(step, half_turn) &&
         (neighbours_retrace(ring, edge, half_turn) || has_no_area(ring, half_turn));
}

std::optional<AmbiguousBox> find_ambiguous_box(std::span<const LonLat> ring, double half_turn) {
  std::optional<AmbiguousBox> box;
  for (std::size_t edge = 0; edge + 1 < ring.size(); ++edge) {
    const auto [west, east] = std::minmax(ring[edge].lon, ring[edge + 1].lon);
    if (west == east) continue;
    const bool is_side = east - west > half_turn && is_level(ring[edge], ring[edge + 1], half_turn);
    if (!is_side || (box && (box->west != west || box->east != east))) return std::nullopt;
    if (is_whole_turn(east - west, half_turn) || goes_as_on_map(ring, edge, half_turn)) return std::nullopt;
    box = {west, east};
  }
  if (!box) return std::nullopt;
  const auto [south, north] = std::ranges::minmax(ring, {}, &LonLat::lat);
  const double height = north.lat - south.lat;
  const double short_way = std::abs(std::remainder(box->east - box->west, 2 * half_turn));
  const bool is_plainly_short =
      short_way < half_turn / 2 && short_way >= height / 20 && height <= half_turn / 2;
  return is_plainly_short ? std::nullopt : box;
}

}  // namespace geoarc::io
