#include <array>
#include <new>

#include "engine/src/table/source/layer_builder.h"
#include "geoarc/memory.h"
#include "read_support.h"

namespace geoarc::test {
namespace {

using testing::ElementsAre;

class ReadLarge : public testing::Test {
 protected:
  void TearDown() override { set_memory_cap(0); }
};

// Pages that are never touched cost nothing, so only each line's last vertex is set.
TEST_F(ReadLarge, OffsetsAreRightPast32Bits) {
  constexpr std::int64_t kCount = 2'200'000'000;
  set_memory_cap(SIZE_MAX);
  const io::ReadJob job{"big", "big", {}, 1, {}};
  const io::ColumnPlan plan;
  struct NoRecord : io::Record {
    std::string_view text(std::size_t /*column*/) const override { return {}; }
    void append_to(io::Field& /*field*/, std::size_t /*column*/) const override {}
  };
  io::LayerBuilder builder(job, plan, {}, io::GeometryKind::kLines);
  try {
    for (const int fid : {0, 1, 2}) {
      builder.add_part(kCount, io::PartRole::kLine)[kCount - 1] = {10.0 + fid, 0};
      builder.end_feature(fid, NoRecord());
    }
  } catch (const std::bad_alloc&) {
    GTEST_SKIP() << "This system does not overcommit memory";
  }
  const io::Layer layer = builder.finish().layer;
  EXPECT_THAT(elements(layer.part_offsets), ElementsAre(0, kCount, 2 * kCount, 3 * kCount));
  EXPECT_EQ(layer.arc_count(), 3U * (kCount - 1));
  for (const int part : {0, 1, 2}) EXPECT_EQ(io::part_vertices(layer, part).back().lon, 10 + part);
  EXPECT_EQ(Locator(layer.lines())(3 * kCount - 1), (Place{2, 0, kCount - 1}));
}

TEST_F(ReadLarge, GatherCrossesTheWindowsOfASpilledColumn) {
  using Wide = std::array<std::size_t, 512>;
  set_memory_cap(1);
  const std::size_t count = 8197;
  const Column<Wide> column = io::make_column<Wide>(count);
  ASSERT_LT(2 * window_size(count, sizeof(Wide)), count);
  std::vector<VertexIndex> indices(count);
  for (std::size_t index = 0; index < count; ++index) {
    column[index][0] = index + 1;
    indices[index] = static_cast<VertexIndex>(index * 4099 % count);
  }
  const Column<Wide> gathered = io::gather(column, indices);
  for (std::size_t index = 0; index < count; ++index) ASSERT_EQ(gathered[index][0], indices[index] + 1);
}

}  // namespace
}  // namespace geoarc::test
