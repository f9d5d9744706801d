// The values that options take. Each parser throws a UsageError that quotes the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::verbs {

double parse_number(const std::string& text);  // Finite.
double parse_non_negative(const std::string& text);
double parse_positive(const std::string& text);
std::uint64_t parse_count(const std::string& text);  // From 1.

double parse_length_m(const std::string& text);  // 0 or more, such as 250, 20km or 3nmi.
double parse_positive_length_m(const std::string& text);
double parse_duration_s(const std::string& text);  // 0 or more, such as 90, 30min or 2h.
double parse_max_dt_s(const std::string& text);    // The same, or "any" for infinity.

// WGS84, GRS80, or the equatorial radius and the inverse flattening, which is 0 for a sphere.
Ellipsoid parse_ellipsoid(const std::string& text);

// Such as 512M, 1.5GB or 64KiB, in any case. Each unit is 1024 of the one before.
std::size_t parse_size_bytes(const std::string& text);

// The place of `text` among words such as "arc|linear".
int parse_choice(const std::string& text, const std::string& words);

// The items of "a,b,c", without the spaces around them.
std::vector<std::string> parse_list(const std::string& text);

// NAME=VALUE, unchanged.
std::string parse_assignment(const std::string& text);

}  // namespace geoarc::verbs
