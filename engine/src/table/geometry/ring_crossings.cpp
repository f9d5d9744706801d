#include "engine/src/table/geometry/ring_crossings.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/src/table/angles.h"
#include "engine/src/table/text.h"
#include "geoarc/clip.h"

namespace geoarc::io {
namespace {

// A ring that was cut for a flat map meets itself along the cut, where its longitudes are a whole turn apart,
// and at the pole. Rounding noise there is no fault.
bool is_on_seam(const Layer& zones, const Contacts& crossings, std::size_t row) {
  constexpr double kNoiseDeg = 1e-6;
  const LonLat at = in_unit({crossings.lon[row], crossings.lat[row]}, zones.unit, AngleUnit::kDegrees);
  const auto written_lon = [&](std::int64_t arc) -> double {
    for (const std::int64_t end : {arc, arc + 1}) {
      const double lon = in_unit(zones.vertices[end].lon, zones.unit, AngleUnit::kDegrees);
      if (std::abs(std::remainder(lon - at.lon, 360)) < kNoiseDeg) return lon;
    }
    return NAN;
  };
  return std::abs(at.lat) > 90 - kNoiseDeg ||
         std::abs(written_lon(crossings.a_vertex[row]) - written_lon(crossings.b_vertex[row])) > 180;
}

}  // namespace

void note_ring_crossings(int threads, RawLayer& raw) {
  constexpr std::size_t kMostNamed = 8;
  const Layer& zones = raw.layer;
  if (zones.kind != GeometryKind::kPolygons) return;
  Engine engine({.device = Device::kCpu, .threads = threads});
  const Contacts crossings = ring_crossings(engine, zones.polygons(), {zones.radius_m, zones.unit});
  Locator locate(zones.lines());
  std::size_t count = 0;
  std::string names;
  std::int64_t last = -1;
  for (std::size_t row = 0; row < crossings.size(); ++row) {
    const std::int64_t zone = locate(crossings.a_vertex[row]).feature;
    if (zone == last || is_on_seam(zones, crossings, row)) continue;
    last = zone;
    if (++count > kMostNamed) continue;
    const std::string_view label = zones.label_of(zone);
    names.append(count > 1 ? ", " : "")
        .append(label.empty() ? fmt::format("feature {}", zones.fids[zone]) : label);
  }
  if (count == 0) return;
  raw.notice(fmt::format("a ring crosses itself in {}: {}{}. intersect with --pairs within tells where.",
                         counted(count, "polygon"), names,
                         count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : ""));
}

}  // namespace geoarc::io
