#include "io/src/read/gdal/markup.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/src/table/columns/cells.h"
#include "engine/src/table/columns/times.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";
constexpr std::size_t kNone = std::string_view::npos;

// Empty at the end of the text.
std::string_view take_token(std::string_view& text, std::string_view separators = kSpaces) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view token = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(token.size());
  return token;
}

// `part` lies within `whole`.
TextFault fault_at(std::string_view whole, std::string_view part, const char* complaint) {
  return {static_cast<std::size_t>(part.data() - whole.data()), in_quotes(part) + " " + complaint};
}

std::optional<TextFault> check_number(std::string_view whole, std::string_view token) {
  double value = 0;
  if (parse_plain_number(token.substr(token.starts_with('+') ? 1 : 0), value)) return std::nullopt;
  return fault_at(whole, token, "is not a number like 48.5");
}

// An entity such as "&#10;" is white space.
std::optional<TextFault> check_numbers(std::string_view xml, std::string_view list) {
  for (std::string_view token; !(token = take_token(list, " \t\r\n,&;")).empty();) {
    if (token.starts_with('#')) continue;
    if (std::optional<TextFault> fault = check_number(xml, token)) return fault;
  }
  return std::nullopt;
}

// Steps through the tags of XML that GDAL has found to be well formed.
class Tags {
 public:
  explicit Tags(std::string_view xml) : rest_(xml) {}

  bool next() {
    for (skip_past("<"); rest_.starts_with('!'); skip_past("<"))
      skip_past(rest_.starts_with("!--") ? "-->" : rest_.starts_with("![CDATA[") ? "]]>" : ">");
    if (rest_.empty()) return false;
    closes = take_prefix(rest_, "/");
    attributes = rest_.substr(0, rest_.find('>'));
    name = take_token(attributes, " \t\r\n/");
    name.remove_prefix(name.find(':') + 1);
    skip_past(">");
    text = trimmed(rest_.substr(0, rest_.find('<')));
    return true;
  }

  bool opens(std::initializer_list<std::string_view> names) const {
    return !closes && is_one_of(name, names);
  }

  std::optional<std::string_view> attribute(std::string_view wanted) const {
    for (std::string_view rest = attributes; !rest.empty();) {
      const std::string_view key = take_token(rest, " \t\r\n=");
      const std::size_t open = rest.find_first_of("\"'");
      const std::size_t close = open == kNone ? kNone : rest.find(rest[open], open + 1);
      if (close == kNone) break;
      if (key == wanted) return trimmed(rest.substr(open + 1, close - open - 1));
      rest.remove_prefix(close + 1);
    }
    return std::nullopt;
  }

  bool closes = false;
  std::string_view name;  // Without its namespace.
  std::string_view attributes;
  std::string_view text;  // Up to the next tag.

 private:
  void skip_past(std::string_view mark) {
    const std::size_t at = rest_.find(mark);
    rest_.remove_prefix(at == kNone ? rest_.size() : at + mark.size());
  }

  std::string_view rest_;
};

// Spaces separate the tuples, except next to a comma. Some writers join whole triples with commas, but
// "10,5,50,3" has decimal commas.
std::optional<TextFault> check_tuples(std::string_view xml, std::string_view list) {
  for (std::string_view tuple; !(tuple = take_token(list, " \t\r\n&;")).empty();) {
    if (tuple.starts_with('#')) continue;
    while (!trimmed(list).empty() && (tuple.ends_with(',') || trimmed(list).starts_with(',')))
      tuple = {tuple.begin(), take_token(list).end()};
    std::size_t numbers = 0;
    for (std::string_view rest = tuple; !take_token(rest, " \t\r\n,").empty();) ++numbers;
    const bool is_triples = numbers % 3 == 0 && tuple.find('.') != kNone;
    if (numbers != 2 && numbers != 3 && !is_triples)
      return fault_at(xml, tuple, "is not a position like 11.5,48.5");
  }
  return std::nullopt;
}

}  // namespace

// Without its comma, "1 1 2 2" would be one vertex with Z and M.
std::optional<TextFault> find_wkt_fault(std::string_view wkt) {
  std::size_t expected = 0;  // The count of numbers in the vertex before, within this list.
  for (std::size_t begin = wkt.find('('), end = 0; begin < wkt.size(); begin = end) {
    if (wkt[begin] != ',') expected = 0;
    end = static_cast<std::size_t>(std::find_if(wkt.begin() + begin + 1, wkt.end(),
                                                [](char c) { return c == ',' || c == '(' || c == ')'; }) -
                                   wkt.begin());
    const std::string_view vertex = trimmed(wkt.substr(begin + 1, end - begin - 1));
    if (vertex.empty() || is_letter(vertex.front())) continue;  // GDAL checks the keywords.
    std::size_t numbers = 0;
    for (std::string_view rest = vertex, token; !(token = take_token(rest)).empty(); ++numbers) {
      if (std::optional<TextFault> fault = check_number(wkt, token)) return fault;
    }
    if (expected != 0 && numbers != expected)
      return fault_at(wkt, vertex, "has another count of numbers than the vertex before it");
    expected = numbers;
  }
  return std::nullopt;
}

std::optional<TextFault> find_gmt_fault(std::string_view text) {
  for (std::string_view rest = text, line; !(line = take_token(rest, "\r\n")).empty();) {
    if (trimmed(line).empty() || line.starts_with('#') || line.starts_with('>')) continue;
    std::string_view cells = line;
    const std::string_view x = take_token(cells);
    const std::string_view y = take_token(cells);
    if (y.empty()) return fault_at(text, line, "is not a position like 11.5 48.5");
    if (std::optional<TextFault> fault = check_number(text, x)) return fault;
    if (std::optional<TextFault> fault = check_number(text, y)) return fault;
  }
  return std::nullopt;
}

std::optional<TextFault> find_gpx_fault(std::string_view xml, bool checks_heights) {
  for (Tags tag(xml); tag.next();) {
    if (checks_heights && tag.opens({"ele"}) && !tag.text.empty()) {
      if (std::optional<TextFault> fault = check_number(xml, tag.text)) return fault;
    }
    if (!tag.opens({"trkpt", "rtept", "wpt"})) continue;
    for (const char* axis : {"lat", "lon"}) {
      const std::optional<std::string_view> value = tag.attribute(axis);
      if (!value) return fault_at(xml, tag.name, "lacks its lat or lon");
      if (std::optional<TextFault> fault = check_number(xml, *value)) return fault;
    }
  }
  return std::nullopt;
}

std::optional<TextFault> find_kml_fault(std::string_view xml) {
  for (Tags tag(xml); tag.next();) {
    if (!tag.opens({"coordinates", "coord"})) continue;
    if (std::optional<TextFault> fault = check_numbers(xml, tag.text)) return fault;
    if (tag.name == "coord" && tag.text.find(',') != kNone)
      return fault_at(xml, tag.text, "is not a position like 11.5 48.5 0");
    if (tag.name == "coord") continue;
    if (std::optional<TextFault> fault = check_tuples(xml, tag.text)) return fault;
  }
  return std::nullopt;
}

std::optional<TextFault> find_gml_fault(std::string_view xml) {
  for (Tags tag(xml); tag.next();) {
    // An attribute may have one of these names too, but not in GML's own namespace.
    const bool is_gml = tag.opens({"pos", "posList", "coordinates"}) &&
                        std::string_view(xml.begin(), tag.name.begin()).ends_with("gml:");
    if (!is_gml || tag.attribute("cs").value_or(",") != ",") continue;
    if (std::optional<TextFault> fault = check_numbers(xml, tag.text)) return fault;
    if (tag.name != "coordinates" && tag.text.find(',') != kNone)
      return fault_at(xml, tag.text, "has a comma");
  }
  return std::nullopt;
}

std::optional<TextFault> find_kml_tracks(std::string_view xml, std::vector<KmlTrack>& tracks) {
  KmlTrack track;
  bool is_in_track = false;
  for (Tags tag(xml); tag.next();) {
    if (is_in_track && tag.opens({"when"})) {
      const std::optional<ParsedTime> time = parse_time(tag.text);
      if (!time || time->order != CellOrder::kIrrelevant)
        return fault_at(xml, tag.text, "is not a time like 2024-01-31T12:00:00Z");
      track.times_s.push_back(time->time_s);
    } else if (is_in_track && tag.opens({"coord"})) {
      std::string_view numbers = tag.text;
      const std::optional<double> lon = parse_number(take_token(numbers));
      const std::optional<double> lat = parse_number(take_token(numbers));
      if (!lon || !lat || std::isnan(*lon + *lat))
        return fault_at(xml, tag.text, "is not a position like 11.5 48.5 0");
      track.vertices.push_back({*lon, *lat});
    } else if (tag.name == "Track") {
      is_in_track = !tag.closes && !tag.attributes.ends_with('/');
      if (!track.times_s.empty() && track.times_s.size() != track.vertices.size())
        return fault_at(xml, tag.name, "does not have one time for each position");
      if (!track.times_s.empty()) tracks.push_back(std::move(track));
      track = {};
    }
  }
  return std::nullopt;
}

}  // namespace geoarc::io
