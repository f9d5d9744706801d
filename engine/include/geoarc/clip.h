// Lines and points in zones. docs/zones.md says what a zone holds, and what a visit is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "geoarc/column.h"
#include "geoarc/engine.h"
#include "geoarc/geometry.h"
#include "geoarc/index.h"
#include "geoarc/intersect.h"
#include "geoarc/total.h"

namespace geoarc {

// Where the line was just before a visit: nowhere, as its part starts here; in no zone; or in another zone.
enum class EntryFrom : std::uint8_t { kStart, kOutside, kZone };

// One end of each visit.
struct VisitEnds {
  Column<std::int64_t> vertex;  // The line's vertex there, or the one before.
  Column<double> fraction;      // Along the arc from that vertex: see interpolate().
  Column<double> lon, lat;
};

// The columns have one value for each zone.
struct ZoneTotals {
  Column<std::uint64_t> visits;
  Column<double> length_m;
  Column<double> rest_m;  // What rounding left out of length_m, so that batches add up as the whole does.
  Column<double> duration_s, rest_s;  // Likewise, of the visits whose durations are not NaN. 0 without times.

  Total in_several_m;  // How much of the lines lies in more than one zone, to 1e-11 m for each visit.
  Total in_none_m;

  // Adds those of other lines in the same zones. Empty totals count as zeros.
  ZoneTotals& operator+=(const ZoneTotals& more);
};

// One row for each longest stretch of a line's part in a zone, sorted along the lines and then by zone.
struct Visits {
  Column<std::uint32_t> zone;
  Column<std::uint32_t> number;  // How many visits this feature made to this zone before.
  Column<double> length_m;
  Column<double> duration_s;  // With times. NaN if the entry or the exit has none.
  VisitEnds entry, exit;
  Column<double> entry_dist_m;  // Along the feature, over its parts.
  Column<EntryFrom> entry_from;

  ZoneTotals totals;

  std::size_t size() const { return zone.size(); }
};

// One row for each point and each zone that holds it, sorted by point and then by zone.
struct PointsInZones {
  Column<std::int64_t> point;
  Column<std::uint32_t> zone;

  std::size_t size() const { return point.size(); }
};

// A zone is a feature of `zones`, which are Polygons or an Index of them.
// Throws CoordinateError for a refused vertex or arc, or an open ring.
// With `times_s`, one for each vertex, a stay of no length that takes time is a visit too.
Visits clip(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere = {},
            std::span<const double> times_s = {});
PointsInZones clip(Engine& engine, const Points& points, const Operand& zones, const Sphere& sphere = {});

// The same rows, batch by batch, each with its own totals.
void clip(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere,
          const Stream<Visits>& stream, std::span<const double> times_s = {});
void clip(Engine& engine, const Points& points, const Operand& zones, const Stream<PointsInZones>& stream,
          const Sphere& sphere = {});

// What the visits leave of the lines: each longest stretch that is in no zone. They come as visits to one
// zone, number 0, which is all that the others leave of the sphere, without their boundaries.
Visits clip_outside(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere = {},
                    std::span<const double> times_s = {});
void clip_outside(Engine& engine, const Lines& lines, const Operand& zones, const Sphere& sphere,
                  const Stream<Visits>& stream, std::span<const double> times_s = {});

// Where a ring crosses itself. clip() takes such a ring as it is, but its author may have meant another.
Contacts ring_crossings(Engine& engine, const Polygons& zones, const Sphere& sphere = {});

}  // namespace geoarc
