// What the fuzzers share. Bad input may be refused with an Error; any other exception ends the run, as a
// crash does.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "geoarc/check.h"
#include "geoarc/io/read.h"

namespace geoarc::test {

inline std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

inline void require(bool condition, const char* promise) {
  if (!condition) throw std::logic_error(promise);
}

// A layer that is not refused must keep the promises of layer.h.
inline void read_and_check(const std::string& path, const io::ReadOptions& options) try {
  const io::Layer layer = io::read_layer(path, options, {.threads = 1});
  const std::size_t vertices = layer.vertices.size();
  require(!check_points(layer.vertices, layer.unit), "every vertex is a place");
  require(
      layer.part_offsets.size() == layer.part_roles.size() + 1 &&
          static_cast<std::size_t>(layer.part_offsets[layer.part_roles.size()]) == vertices &&
          std::ranges::adjacent_find(layer.part_offsets, std::greater_equal()) == layer.part_offsets.end(),
      "the parts share out the vertices");
  require(layer.lines().feature_count() == layer.feature_count(), "each feature has a fid");
  require(!layer.has_times || layer.times_s.size() == vertices, "each vertex has a time");
  const std::size_t rows = layer.has_fields_per_fix ? vertices : layer.feature_count();
  for (const io::Field& field : layer.fields) {
    require(field.is_null.size() == rows &&
                field.integers.size() + field.reals.size() + field.texts.size() == rows,
            "each field has a cell in each row");
  }
} catch (const Error& error) {
  require(*error.what() != '\0', "a refusal has a reason");
}

}  // namespace geoarc::test
