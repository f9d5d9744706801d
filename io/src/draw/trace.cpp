#include "io/src/draw/trace.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/src/table/angles.h"

namespace geoarc::io {
namespace {

constexpr double kRadPerDeg = std::numbers::pi / 180;
constexpr int kMaxHalvings = 32;
constexpr double kLongStepDeg = 20;  // stray_deg() holds for shorter steps.

double wrapped(double lon) { return std::abs(lon) <= 180 ? lon : std::remainder(lon, 360); }
bool is_pole(LonLat point) { return std::abs(point.lat) > 90 - 1e-9; }

LonLat midpoint(LonLat a, LonLat b) {
  const double b_radius = std::cos(b.lat * kRadPerDeg);
  const double x = std::cos(a.lat * kRadPerDeg) + b_radius * std::cos((b.lon - a.lon) * kRadPerDeg);
  const double y = b_radius * std::sin((b.lon - a.lon) * kRadPerDeg);
  const double z = std::sin(a.lat * kRadPerDeg) + std::sin(b.lat * kRadPerDeg);
  return {.lon = a.lon + std::atan2(y, x) / kRadPerDeg, .lat = std::atan2(z, std::hypot(x, y)) / kRadPerDeg};
}

// Along a great circle, |lat''| <= lon'^2 / 2 and |lon''| = 2 |tan(lat) lat' lon'|. A chord strays by an
// eighth of that, and twice as much is allowed for, since the rates change along the step.
double stray_deg(LonLat a, LonLat b) {
  const double east = std::abs(b.lon - a.lon);
  const double slope = std::tan(std::max(std::abs(a.lat), std::abs(b.lat)) * kRadPerDeg);
  return std::min(east, east * (east / 2 + 2 * slope * std::abs(b.lat - a.lat)) * kRadPerDeg / 4);
}

struct Tracer {
  const Box& window;
  double tolerance_deg;
  const StepSink& sink;

  // Longitude runs one way along an arc, so the ends bound it.
  bool misses_window(LonLat a, LonLat b, double stray) const {
    const double apart = std::abs(wrapped((a.lon + b.lon - window.west - window.east) / 2));
    return apart > (std::abs(b.lon - a.lon) + window.east - window.west) / 2 ||
           std::max(a.lat, b.lat) + stray < window.south || std::min(a.lat, b.lat) - stray > window.north;
  }

  void step(LonLat a, LonLat b, int halvings) const {
    if (is_pole(a)) a.lon = b.lon;
    a.lon = wrapped(a.lon);
    b.lon = is_pole(b) ? a.lon : a.lon + wrapped(b.lon - a.lon);
    const double east = std::abs(b.lon - a.lon);
    const double length = std::max(east, std::abs(b.lat - a.lat));
    if (length < tolerance_deg) return sink(a, b);
    const double stray = length > kLongStepDeg ? 90 : stray_deg(a, b);
    if (misses_window(a, b, stray)) return;
    if (stray <= tolerance_deg && length <= window.east - window.west) return sink(a, b);
    if (halvings == kMaxHalvings) return;  // It jumps across the map's edge at a pole.
    const LonLat middle = midpoint(a, b);
    step(a, middle, halvings + 1);
    step(middle, b, halvings + 1);
  }
};

void widen(Box& extent, LonLat from, LonLat to, double shift) {
  extent.west = std::min(extent.west, std::min(from.lon, to.lon) + shift);
  extent.east = std::max(extent.east, std::max(from.lon, to.lon) + shift);
  extent.south = std::min({extent.south, from.lat, to.lat});
  extent.north = std::max({extent.north, from.lat, to.lat});
}

}  // namespace

void trace(std::span<const LonLat> part, AngleUnit unit, const Box& window, double tolerance_deg,
           const StepSink& sink) {
  const Tracer tracer{.window = window, .tolerance_deg = tolerance_deg, .sink = sink};
  const auto vertex = [&](std::size_t i) { return in_unit(part[i], unit, AngleUnit::kDegrees); };
  if (part.size() == 1) tracer.step(vertex(0), vertex(0), 0);
  for (std::size_t i = 1; i < part.size(); ++i) tracer.step(vertex(i - 1), vertex(i), 0);
}

void for_each_part(const Lines& lines, const std::function<void(std::span<const LonLat>)>& visit) {
  for (std::size_t part = 0; part < lines.part_count(); ++part) {
    const std::int64_t begin = lines.part_offsets[part];
    visit(lines.vertices.subspan(begin, lines.part_offsets[part + 1] - begin));
  }
}

void Coverage::add(LonLat from, LonLat to) {
  widen(usual_, from, to, 0);
  widen(pacific_, from, to, from.lon < 0 ? 360 : 0);
}

void Coverage::add(std::span<const LonLat> part, AngleUnit unit) {
  constexpr double kToleranceDeg = 0.1;
  trace(part, unit, Box{}, kToleranceDeg, [this](LonLat from, LonLat to) { add(from, to); });
}

Box Coverage::extent() const {
  return worth_spanning(pacific_.east - pacific_.west, usual_.east - usual_.west) ? pacific_ : usual_;
}

}  // namespace geoarc::io
