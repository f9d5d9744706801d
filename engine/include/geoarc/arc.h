// Plain calls on single points and arcs. They need no engine, and give the same bits as the calls of batch.h.
// Coordinates and azimuths are in sphere.unit. Each throws CoordinateError for what check.h refuses.
#pragma once

#include <cstdint>

#include "geoarc/geometry.h"

namespace geoarc {

inline constexpr double kOnArcToleranceM = 0.001;

// The shorter arc between two points, which may coincide but must not be antipodal.
struct Segment {
  LonLat from, to;
};

// What two arcs share. An end of one on the other is a touch.
struct ArcMeeting {
  enum class Kind : std::uint8_t { kNone, kCross, kTouch, kOverlap };

  Kind kind = Kind::kNone;
  LonLat at{};   // The point, or an overlap's start along the first arc.
  LonLat end{};  // An overlap's end; else the same as `at`.
  friend bool operator==(const ArcMeeting&, const ArcMeeting&) = default;
};

// In metres, within 1 ulp. Antipodes are half the circumference apart.
double distance(LonLat from, LonLat to, const Sphere& sphere = {});

// The way of travel on leaving `from`, and on reaching `to`, clockwise from north. NaN if the two coincide.
// At a pole, north is as it is just short of the pole on the given meridian.
double azimuth(LonLat from, LonLat to, const Sphere& sphere = {});
double final_azimuth(LonLat from, LonLat to, const Sphere& sphere = {});

// In metres, to the arc's nearest point, which may be an end.
double distance_to_arc(LonLat point, const Segment& arc, const Sphere& sphere = {});

// Whether distance_to_arc() is at most the tolerance.
bool is_on_arc(LonLat point, const Segment& arc, double tolerance_m = kOnArcToleranceM,
               const Sphere& sphere = {});

// The same answer as intersect() gives for two lines of one arc each.
ArcMeeting intersect_arcs(const Segment& a, const Segment& b, const Sphere& sphere = {});

}  // namespace geoarc
