// Checks a piece's coordinates, and refuses or drops the features that fail.
#pragma once

#include <cstddef>
#include <span>

#include "read/piece.h"

namespace geoarc::io {

// Adds a part, whose first vertex has the index `first`, to a survey.
void survey_part(std::span<const LonLat> vertices, std::size_t first, AngleUnit unit, Survey& survey);
Survey merge_surveys(std::span<const Survey> surveys);

// Makes the piece's survey, unless it has one.
const Survey& survey(Piece& piece, int threads);

// Whether every vertex could be a longitude and latitude.
bool fits_lonlat(Piece& piece, int threads);

enum class Screening : std::uint8_t {
  kVertices,  // For edges that are not arcs yet.
  kArcs,
  kProjected,  // Arcs whose vertices were transformed, which gives infinity where it fails.
};

// Throws InputError for the first refused feature or, under skip_invalid, drops and lists them.
void screen(const FileJob& job, Screening screening, Piece& piece);

}  // namespace geoarc::io
