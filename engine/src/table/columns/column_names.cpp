#include "engine/src/table/columns/column_names.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "engine/src/table/text.h"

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
  return is_one_of(word, {"deg", "degree", "degrees", "dd", "decimal", "dec", "rad", "radian", "radians",
                          "wgs", "84", "point", "coord", "coordinate", "e", "n", "east", "north"});
}

// In lower case, split at punctuation, capitals and digits.
std::vector<std::string> split_words(std::string_view name) {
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
  std::string qualifier;     // The name's other words, such as "from" or "2".
  std::string undirected{};  // The same without "west" or "south".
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
  std::string undirected;
  const std::vector<std::string> words = split_words(name.substr(0, name.find_first_of("([")));
  for (const std::string& word : words) {
    const std::optional<Coordinate> axis = found ? std::nullopt : read_axis_word(word);
    if (axis) found = axis;
    if (adds_nothing(word)) continue;
    qualifier += axis ? axis->qualifier : word;
    if (!is_one_of(word, {"w", "west", "s", "south"})) undirected += axis ? axis->qualifier : word;
  }
  // Names such as "speed_x" are common, and hold no position.
  const bool is_position = qualifier.empty() || means_start(qualifier) || means_end(qualifier);
  if (!found || (found->family == Family::kXy && !is_position)) return std::nullopt;
  found->qualifier = qualifier;
  const auto is_reverse = [&](const std::string& word) { return direction_of_word(word, found->axis) < 0; };
  found->undirected = std::ranges::any_of(words, is_reverse) ? undirected : qualifier;
  return found;
}

bool is_wkt_name(const std::string& name) {
  return is_one_of(lower_case(name),
                   {"wkt", "geometry", "geom", "the_geom", "wkt_geom", "geom_wkt", "geometry_wkt"});
}

struct Pair {
  GeometryColumns columns;
  std::string qualifier;
  bool is_plain;
  Family family;
};

std::vector<Pair> find_pairs(std::span<const std::string> names) {
  std::vector<std::pair<std::size_t, Coordinate>> coordinates;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (const auto coordinate = read_coordinate_name(names[column]))
      coordinates.emplace_back(column, *coordinate);
  }
  std::vector<Pair> pairs;
  // Only columns that have no partner with the same words are paired as lon_west and lat are.
  for (const auto words : {&Coordinate::qualifier, &Coordinate::undirected}) {
    std::map<std::pair<Family, std::string>, std::vector<std::pair<std::size_t, bool>>>
        latitudes;  // With whether each is plain.
    for (const auto& [column, lat] : coordinates) {
      if (lat.axis == Axis::kLatitude)
        latitudes[{lat.family, lat.*words}].emplace_back(column, lat.qualifier.empty());
    }
    std::vector<bool> is_paired(names.size());
    for (const auto& [lon_column, lon] : coordinates) {
      if (lon.axis != Axis::kLongitude) continue;
      for (const auto& [lat_column, is_plain] : latitudes[{lon.family, lon.*words}]) {
        pairs.push_back(
            {{lon_column, lat_column}, lon.*words, is_plain && lon.qualifier.empty(), lon.family});
        is_paired[lon_column] = is_paired[lat_column] = true;
      }
    }
    std::erase_if(coordinates, [&](const auto& named) { return is_paired[named.first]; });
  }
  return pairs;
}

// The axes that a name's words mention, in order. A word may have two, as "latlng" does.
std::vector<Axis> axes_in(std::string_view name) {
  std::vector<Axis> axes;
  for (const std::string& word : split_words(name)) {
    std::vector<Axis> own;
    std::string_view rest = word;
    for (int turn = 0; turn < 2; ++turn) {
      const auto* known = std::ranges::find_if(kAxisWords, [&](const AxisWord& axis) {
        return axis.family == Family::kLonLat && take_prefix(rest, axis.word);
      });
      if (known != kAxisWords.end()) own.push_back(known->axis);
    }
    if (rest.empty()) axes.insert(axes.end(), own.begin(), own.end());
  }
  return axes;
}

bool is_position_name(std::string_view name) {
  const auto means_position = [](const std::string& word) {
    return is_one_of(word, {"position", "pos", "coordinates", "coords", "coord", "location", "geolocation",
                            "point", "geopoint"});
  };
  return order_in_name(name) != CellOrder::kOpen || std::ranges::any_of(split_words(name), means_position);
}

}  // namespace

bool is_result(std::span<const std::string> names) {
  const bool is_grid =
      names.size() > 2 && names[0] == "lon" && names[1] == "lat" && is_one_of(names[2], {"count", "length"});
  return is_grid || std::ranges::any_of(names, [](const std::string& name) {
           return is_one_of(name, {"fid", "a_fid", "b_fid"});
         });
}

std::vector<GeometryColumns> find_geometry_columns(std::span<const std::string> names) {
  if (is_result(names) && names.back() == "WKT") return {{names.size() - 1}};
  std::vector<GeometryColumns> readings;
  const std::vector<Pair> pairs = find_pairs(names);
  // Few pairs have a bearing on the others, however many there are.
  std::vector<Pair> notable;
  std::ranges::copy_if(pairs, std::back_inserter(notable), [](const Pair& pair) {
    return pair.is_plain || means_start(pair.qualifier) || means_end(pair.qualifier);
  });
  const auto form_arc = [](const Pair& start, const Pair& end) {
    return means_start(start.qualifier) && means_end(end.qualifier) && start.qualifier != end.qualifier;
  };
  // The rows of intersect are points, and say in end_lon and end_lat where an overlap ends. And lon and lat
  // outrank usa_lon and usa_lat, but not lon2 and lat2, with which they may be an arc.
  const auto is_outranked = [&](const Pair& pair) {
    const bool may_be_end = means_start(pair.qualifier) || means_end(pair.qualifier);
    return !pair.is_plain && std::ranges::any_of(notable, [&](const Pair& other) {
      return other.is_plain && (pair.qualifier == "end" || (other.family == Family::kLonLat && !may_be_end));
    });
  };
  for (const Pair& pair : pairs) {
    bool is_in_arc = false;
    for (const Pair& other : notable) {
      is_in_arc = is_in_arc || form_arc(pair, other) || form_arc(other, pair);
      if (form_arc(pair, other))
        readings.push_back({pair.columns[0], pair.columns[1], other.columns[0], other.columns[1]});
    }
    if (!is_in_arc && !is_outranked(pair)) readings.push_back(pair.columns);
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (is_wkt_name(names[column])) readings.push_back({column});
  }
  return readings;
}

std::vector<GeometryColumns> find_position_columns(std::span<const std::string> names) {
  std::vector<GeometryColumns> readings;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (is_position_name(names[column])) readings.push_back({column, column});
  }
  return readings;
}

CellOrder order_in_name(std::string_view name) {
  const std::vector<Axis> axes = axes_in(name);
  if (axes.size() != 2 || axes[0] == axes[1]) return CellOrder::kOpen;
  return axes[0] == Axis::kLatitude ? CellOrder::kUsual : CellOrder::kSwapped;
}

bool is_geometry_name(const std::string& name) {
  return is_wkt_name(name) || read_coordinate_name(name) || order_in_name(name) != CellOrder::kOpen;
}

bool is_lonlat_name(const std::string& name) {
  const std::optional<Coordinate> coordinate = read_coordinate_name(name);
  return coordinate && coordinate->family == Family::kLonLat;
}

std::optional<Axis> axis_of_name(std::string_view name) {
  const std::optional<Coordinate> coordinate = read_coordinate_name(name);
  return coordinate ? std::optional(coordinate->axis) : std::nullopt;
}

// "direction" alone is a heading.
bool is_hemisphere_name(std::string_view name) {
  std::string letters;
  bool names_side = false;
  for (const std::string& word : split_words(name)) {
    if (is_one_of(word, {"ns", "ew", "hem", "hemi", "hemisphere"})) return true;
    names_side |= is_one_of(word, {"dir", "direction", "ref", "sign", "quadrant"});
    if (is_one_of(word, {"n", "s", "e", "w", "north", "south", "east", "west"})) letters += word[0];
  }
  return is_one_of(letters, {"ns", "sn", "ew", "we"}) || (names_side && !axes_in(name).empty());
}

int direction_of_word(std::string_view word, Axis axis) {
  if (axis == Axis::kLongitude)
    return int{is_one_of(word, {"e", "east"})} - int{is_one_of(word, {"w", "west"})};
  return int{is_one_of(word, {"n", "north"})} - int{is_one_of(word, {"s", "south"})};
}

// "E/W" and "west negative" only explain the usual signs, and "d m s" has seconds.
AngleWords read_angle_words(std::string_view text, Axis axis) {
  AngleWords said;
  if (text.find("\u00b0") != std::string_view::npos) said.unit = AngleUnit::kDegrees;
  const std::string_view bracketed = text.substr(std::min(text.find_first_of("(["), text.size()));
  bool is_usual = false;
  bool is_reversed = false;
  bool is_negative = bracketed.find('-') != std::string_view::npos;
  for (const std::string& word : split_words(text)) {
    if (word.find("deg") != std::string::npos) said.unit = AngleUnit::kDegrees;
    if (is_one_of(word, {"rad", "rads", "radian", "radians"})) said.unit = AngleUnit::kRadians;
    is_usual |= direction_of_word(word, axis) > 0;
    is_reversed |= direction_of_word(word, axis) < 0;
    is_negative |= is_one_of(word, {"negative", "neg", "minus", "m"});
  }
  said.direction = is_usual == is_reversed || is_negative ? 0 : is_usual ? 1 : -1;
  return said;
}

std::string as_columns_option(const GeometryColumns& columns, std::span<const std::string> names,
                              std::span<const std::string> directions) {
  if (columns.size() == 1) return "wkt=" + names[columns[0]];
  std::string option;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (index > 0) option += ',';
    option += index % 2 == 0 ? "lon" : "lat";
    if (columns.size() == 4) option += index < 2 ? '1' : '2';
    if (!directions.empty() && !directions[index].empty()) option += '_' + directions[index];
    option += '=';
    option += names[columns[index]];
  }
  return option;
}

}  // namespace geoarc::io
