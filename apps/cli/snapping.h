// --snap, and the summary's hint at it.
#pragma once

#include <span>

#include "geoarc/intersect.h"
#include "geoarc/io/layer.h"
#include "summary.h"

namespace geoarc::cli {

// Snaps one layer, or two together.
void snap_layers(Engine& engine, std::span<io::Layer> layers, double distance_m, Summary& summary);

// Counts the crossings of arcs that have ends very near each other, but not at one place.
std::size_t count_noise(const io::Layer& a, const io::Layer& b, const Contacts& contacts);
void summarise_noise(std::size_t count, Summary& summary);

}  // namespace geoarc::cli
