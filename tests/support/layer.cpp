#include "support/layer.h"

#include <array>
#include <charconv>
#include <numbers>
#include <sstream>
#include <stdexcept>

namespace geoarc::test {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> fields;
  std::istringstream stream{std::string(text)};
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

std::vector<LonLat> parse_part(const std::string& text) {
  std::vector<LonLat> part;
  if (text.find_first_not_of(' ') == std::string::npos) return part;
  for (const std::string& vertex : split(text, ',')) {
    std::istringstream stream(vertex);
    std::string lon;
    std::string lat;
    std::string surplus;
    if (!(stream >> lon >> lat) || stream >> surplus) throw std::invalid_argument("not a vertex: " + vertex);
    part.push_back({std::stod(lon), std::stod(lat)});
  }
  return part;
}

}  // namespace

TestLayer::TestLayer(std::string_view text, AngleUnit angle_unit) : unit(angle_unit) {
  for (const std::string& feature : split(text, ';')) {
    feature_offsets.push_back(feature_offsets.back());
    for (const std::string& part : split(feature, '|')) add_part(parse_part(part));
  }
}

void TestLayer::add_feature(const std::vector<LonLat>& part) {
  feature_offsets.push_back(feature_offsets.back());
  add_part(part);
}

void TestLayer::add_part(const std::vector<LonLat>& part) {
  vertices.insert(vertices.end(), part.begin(), part.end());
  part_offsets.push_back(static_cast<std::int64_t>(vertices.size()));
  ++feature_offsets.back();
}

std::string TestLayer::text(std::int64_t feature) const {
  std::string result;
  for (std::int64_t part = feature_offsets[feature]; part < feature_offsets[feature + 1]; ++part) {
    if (part > feature_offsets[feature]) result += " | ";
    for (std::int64_t vertex = part_offsets[part]; vertex < part_offsets[part + 1]; ++vertex) {
      if (vertex > part_offsets[part]) result += ", ";
      result += to_text(vertices[vertex]);
    }
  }
  return result;
}

TestLayer TestLayer::in_radians() const {
  TestLayer result = *this;
  result.unit = AngleUnit::kRadians;
  for (LonLat& vertex : result.vertices) {
    vertex = {vertex.lon / 180 * std::numbers::pi, vertex.lat / 180 * std::numbers::pi};
  }
  return result;
}

std::string to_text(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string to_text(LonLat position) { return to_text(position.lon) + " " + to_text(position.lat); }

}  // namespace geoarc::test
