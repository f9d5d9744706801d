#include "read/column_names.h"

#include <algorithm>
#include <array>
#include <optional>

#include "read/cells.h"
#include "text.h"

namespace geoarc::io {
namespace {

enum class Family : std::uint8_t { kLonLat, kXy, kGrid };

struct AxisWord {
  std::string_view word;
  Axis axis;
  Family family;
};

constexpr std::array<AxisWord, 10> kAxisWords = {{{"longitude", Axis::kLongitude, Family::kLonLat},
                                                  {"long", Axis::kLongitude, Family::kLonLat},
                                                  {"lon", Axis::kLongitude, Family::kLonLat},
                                                  {"lng", Axis::kLongitude, Family::kLonLat},
                                                  {"latitude", Axis::kLatitude, Family::kLonLat},
                                                  {"lat", Axis::kLatitude, Family::kLonLat},
                                                  {"easting", Axis::kLongitude, Family::kGrid},
                                                  {"northing", Axis::kLatitude, Family::kGrid},
                                                  {"x", Axis::kLongitude, Family::kXy},
                                                  {"y", Axis::kLatitude, Family::kXy}}};

bool means_start(std::string_view word) {
  return is_one_of(word, {"0", "1", "a", "o", "from", "start", "begin", "origin", "orig", "source", "src",
                          "departure", "dep", "pickup"});
}

bool means_end(std::string_view word) {
  return is_one_of(word, {"1", "2", "b", "d", "to", "end", "stop", "destination", "dest", "dst", "target",
                          "arrival", "arr", "dropoff"});
}

bool adds_nothing(std::string_view word) {
  return is_one_of(word, {"deg", "degree", "degrees", "dd", "decimal", "dec", "rad", "radians", "wgs", "84",
                          "point", "coord", "coordinate", "e", "n", "east", "north"});
}

// In lower case, split at punctuation, capitals and digits, without a unit in brackets.
std::vector<std::string> split_words(std::string_view name) {
  name = name.substr(0, name.find_first_of("(["));
  std::vector<std::string> words;
  char previous = ' ';
  for (const char c : name) {
    const bool continues =
        is_digit(c) ? is_digit(previous) : is_letter(previous) && (c >= 'a' || previous <= 'Z');
    if (is_letter(c) || is_digit(c)) {
      if (!continues) words.emplace_back();
      words.back() += lower_case({&c, 1});
    }
    previous = c;
  }
  return words;
}

struct Coordinate {
  Axis axis;
  Family family;
  std::string qualifier;  // The name's other words, such as "from" or "2".
};

// Also finds the axis in a word such as "startlat".
std::optional<Coordinate> read_axis_word(std::string_view word) {
  for (const AxisWord& known : kAxisWords) {
    std::string_view rest = word;
    if (!take_suffix(rest, known.word)) continue;
    const bool is_known_prefix = rest.size() > 1 && (means_start(rest) || means_end(rest));
    if (rest.empty() || is_known_prefix) return Coordinate{known.axis, known.family, std::string(rest)};
  }
  return std::nullopt;
}

std::optional<Coordinate> read_coordinate_name(std::string_view name) {
  std::optional<Coordinate> found;
  std::string qualifier;
  for (const std::string& word : split_words(name)) {
    const std::optional<Coordinate> axis = found ? std::nullopt : read_axis_word(word);
    if (axis) found = axis;
    if (!adds_nothing(word)) qualifier += axis ? axis->qualifier : word;
  }
  // Names such as "speed_x" are common, and hold no position.
  const bool is_position = qualifier.empty() || means_start(qualifier) || means_end(qualifier);
  if (!found || (found->family == Family::kXy && !is_position)) return std::nullopt;
  found->qualifier = qualifier;
  return found;
}

bool is_wkt_name(const std::string& name) {
  return is_one_of(lower_case(name),
                   {"wkt", "geometry", "geom", "the_geom", "wkt_geom", "geom_wkt", "geometry_wkt"});
}

struct Pair {
  GeometryColumns columns;
  std::string qualifier;
};

std::vector<Pair> find_pairs(std::span<const std::string> names) {
  std::vector<std::pair<std::size_t, Coordinate>> coordinates;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (const auto coordinate = read_coordinate_name(names[column]))
      coordinates.emplace_back(column, *coordinate);
  }
  std::vector<Pair> pairs;
  for (const auto& [lon_column, lon] : coordinates) {
    for (const auto& [lat_column, lat] : coordinates) {
      const bool are_partners = lon.family == lat.family && lon.qualifier == lat.qualifier;
      if (are_partners && lon.axis == Axis::kLongitude && lat.axis == Axis::kLatitude) {
        pairs.push_back({{lon_column, lat_column}, lon.qualifier});
      }
    }
  }
  return pairs;
}

}  // namespace

std::vector<GeometryColumns> find_geometry_columns(std::span<const std::string> names) {
  std::vector<GeometryColumns> readings;
  const std::vector<Pair> pairs = find_pairs(names);
  const auto form_arc = [](const Pair& start, const Pair& end) {
    return means_start(start.qualifier) && means_end(end.qualifier) && start.qualifier != end.qualifier;
  };
  // The rows of intersect are points, and say in end_lon and end_lat where an overlap ends.
  const bool has_plain_pair =
      std::ranges::any_of(pairs, [](const Pair& pair) { return pair.qualifier.empty(); });
  for (const Pair& pair : pairs) {
    bool is_in_arc = false;
    for (const Pair& other : pairs) {
      is_in_arc = is_in_arc || form_arc(pair, other) || form_arc(other, pair);
      if (form_arc(pair, other))
        readings.push_back({pair.columns[0], pair.columns[1], other.columns[0], other.columns[1]});
    }
    if (!is_in_arc && !(has_plain_pair && pair.qualifier == "end")) readings.push_back(pair.columns);
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (is_wkt_name(names[column])) readings.push_back({column});
  }
  return readings;
}

bool is_geometry_name(const std::string& name) {
  return is_wkt_name(name) || read_coordinate_name(name).has_value();
}

std::string as_columns_option(const GeometryColumns& columns, std::span<const std::string> names) {
  if (columns.size() == 1) return "wkt=" + names[columns[0]];
  std::string option;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (index > 0) option += ',';
    option += index % 2 == 0 ? "lon" : "lat";
    if (columns.size() == 4) option += index < 2 ? '1' : '2';
    option += '=';
    option += names[columns[index]];
  }
  return option;
}

}  // namespace geoarc::io
