// Makes tracks of a raw layer's points.
#pragma once

#include <cstdint>

#include "engine/src/table/source/raw_layer.h"
#include "geoarc/tracks.h"

namespace geoarc::io {

// Joins the points if they have a source of tracks, breaks tracks at gaps, and applies --while. Throws
// InputError where the options leave it open whether a long step is a gap.
void assemble_tracks(const ReadJob& job, RawLayer& raw);

// The steps of that, for an input whose tracks several processes make. The rules, if any, find the steps to
// refuse.
void join_tracks(const ReadJob& job, RawLayer& raw);
std::optional<TrackRules> rules_for_gaps(const ReadJob& job, double radius_m);
void finish_tracks(const ReadJob& job, RawLayer& raw);

}  // namespace geoarc::io
