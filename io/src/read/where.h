// The condition of --where.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gdal_session.h"
#include "read/piece.h"

namespace geoarc::io {

// The columns that the condition mentions. Nothing if there is no condition, or if it speaks only of columns
// that this file lacks: it is then meant for another input.
std::optional<std::vector<std::size_t>> columns_in_condition(const FileJob& job,
                                                             std::span<const std::string> names);

void note_condition(const FileJob& job, bool applied, Piece& piece);

// Throws InputError if GDAL has reported an error, or has not `accepted` the condition.
void check_condition(const FileJob& job, GdalSession& session, bool accepted = true);

void set_condition(const FileJob& job, OGRLayerH layer, GdalSession& session);

// For each of a table's rows, 1 if it meets the condition, else 0.
BigVector<std::uint8_t> evaluate_condition(const FileJob& job, std::span<const Field> columns,
                                           std::size_t rows);

}  // namespace geoarc::io
