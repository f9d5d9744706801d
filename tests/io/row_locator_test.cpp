#include "engine/src/verbs/common/row_locator.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "engine/src/table/buffer.h"

namespace geoarc::verbs {
namespace {

// Of ranges that have from `least` to three items each.
Column<std::int64_t> offsets_of(std::mt19937& random, std::size_t ranges, unsigned least) {
  const Column<std::int64_t> offsets = io::make_column<std::int64_t>(ranges + 1, 0);
  for (std::size_t i = 0; i < ranges; ++i)
    offsets[i + 1] = offsets[i] + static_cast<std::int64_t>(least + random() % (4 - least));
  return offsets;
}

TEST(RowLocator, AgreesWithLocatorInAnyOrderOfRows) {
  std::mt19937 random(1);
  for (const bool has_features : {false, true}) {
    io::Layer layer;
    if (has_features) layer.feature_offsets = offsets_of(random, 100, 0);
    layer.part_offsets = offsets_of(random, has_features ? layer.feature_offsets[100] : 100, 1);
    const std::int64_t vertex_count = layer.part_offsets[layer.part_offsets.size() - 1];
    // Some rows have no vertex, and some vertices fill many rows.
    std::vector<std::int64_t> vertices{vertex_count - 1, 0};
    while (vertices.size() < 3000) {
      const auto vertex = static_cast<std::int64_t>(random()) % vertex_count;
      vertices.insert(vertices.end(), random() % 30 == 0 ? 80 : 1, random() % 10 == 0 ? -1 : vertex);
    }
    Locator wanted(layer.lines());
    RowLocator locate(layer, vertices);
    for (const std::size_t stride : {1U, 3U, 50U, 2999U}) {
      for (std::size_t step = 0; step < vertices.size(); ++step) {
        const std::size_t row = step * stride % vertices.size();
        if (vertices[row] < 0) continue;
        ASSERT_EQ(locate(row), wanted(vertices[row])) << "row " << row << " at a stride of " << stride;
      }
    }
  }
}

}  // namespace
}  // namespace geoarc::verbs
