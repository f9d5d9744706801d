// What the tests of reading share.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "geoarc/io/read.h"
#include "support/folder.h"

namespace geoarc::test {

// Such as "7: 0 0, 1 1 | 2 2, 3 3; 8: 4 4, 5 5": each feature's fid and parts, in the shortest digits.
std::string outline(const io::Layer& layer);

// The message with which a file is refused, or "not refused".
std::string refusal(const std::string& name, const io::ReadOptions& options = {});

std::string notices(const io::Layer& layer);

// GeoJSON whose features have these geometries, and the properties n (from 1) and name ("f1" and so on).
std::string geojson(const std::vector<std::string>& geometries, const std::string& members = "");

// What ogr2ogr would write. Returns `target`.
std::string translate(const std::string& source, const std::string& target,
                      std::vector<std::string> arguments = {});

// Writes through one of GDAL's virtual paths, such as /vsizip/.
void write_virtual(const std::string& path, const std::string& bytes);

template <class T>
std::vector<T> elements(const Column<T>& column) {
  return {column.begin(), column.end()};
}

inline std::vector<std::string> elements(const io::Texts& texts) {
  std::vector<std::string> strings(texts.size());
  for (std::size_t row = 0; row < texts.size(); ++row) strings[row] = texts[row];
  return strings;
}

inline const std::string kLine = R"({"type":"LineString","coordinates":[[0,0],[1,1]]})";
inline const std::string kMultiLine =
    R"({"type":"MultiLineString","coordinates":[[[2,3],[4,5.5]],[[6,7],[8,9],[10,11]]]})";
inline const std::string kPoint = R"({"type":"Point","coordinates":[5,6]})";
inline const std::string kTriangle = R"({"type":"Polygon","coordinates":[[[0,0],[1,2],[2,1],[0,0]]]})";

}  // namespace geoarc::test
