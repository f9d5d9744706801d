// The calls of arc.h for your own CUDA kernels. Link geoarc::device, with separable compilation (-rdc=true).
// They are compiled already, so they give the library's bits whatever your --fmad or --use_fast_math.
// Device code cannot throw: for coordinates that arc.h refuses, each number that they return is NaN.
#pragma once

#include "geoarc/arc.h"

namespace geoarc::device {

__device__ double distance(LonLat from, LonLat to, Sphere sphere = {});

__device__ double azimuth(LonLat from, LonLat to, Sphere sphere = {});
__device__ double final_azimuth(LonLat from, LonLat to, Sphere sphere = {});

__device__ double distance_to_arc(LonLat point, Segment arc, Sphere sphere = {});

// False for refused coordinates.
__device__ bool is_on_arc(LonLat point, Segment arc, double tolerance_m = kOnArcToleranceM,
                          Sphere sphere = {});

// For refused coordinates, the kind is kNone.
__device__ ArcMeeting intersect_arcs(Segment a, Segment b, Sphere sphere = {});

}  // namespace geoarc::device
