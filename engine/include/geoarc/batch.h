// The calls of arc.h for whole arrays: element i of the output answers element i of the inputs.
// Every array may be in host or device memory, and all must have the same size. The output is complete on
// return. A CoordinateError names the first refused element as its feature, and leaves the output
// unspecified.
#pragma once

#include <cstdint>

#include "geoarc/arc.h"
#include "geoarc/engine.h"

namespace geoarc {

struct Segments {
  View<const LonLat> from{}, to{};
};

void distance(Engine& engine, View<const LonLat> from, View<const LonLat> to, View<double> distances_m,
              const Sphere& sphere = {});

void azimuth(Engine& engine, View<const LonLat> from, View<const LonLat> to, View<double> azimuths,
             const Sphere& sphere = {});
void final_azimuth(Engine& engine, View<const LonLat> from, View<const LonLat> to, View<double> azimuths,
                   const Sphere& sphere = {});

void distance_to_arc(Engine& engine, View<const LonLat> points, const Segments& arcs,
                     View<double> distances_m, const Sphere& sphere = {});

// Each answer is 0 or 1.
void is_on_arc(Engine& engine, View<const LonLat> points, const Segments& arcs, View<std::uint8_t> answers,
               double tolerance_m = kOnArcToleranceM, const Sphere& sphere = {});

void intersect_arcs(Engine& engine, const Segments& a, const Segments& b, View<ArcMeeting> meetings,
                    const Sphere& sphere = {});

}  // namespace geoarc
