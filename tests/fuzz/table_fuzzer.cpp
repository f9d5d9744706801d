#include "fuzz.h"
#include "support/folder.h"

using geoarc::io::Wanted;

// Edges stay arcs, since following them takes as long as they are.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const geoarc::test::Folder folder;
  const std::string_view text = geoarc::test::as_text(bytes, size);
  const std::string path = folder.write("a.csv", std::string(text));
  const geoarc::io::ReadOptions all_options[] = {
      {.wanted = Wanted::kLinesOrPoints, .fields = {"all"}, .keep_zm = true, .keep_points_among_lines = true},
      {.fields = {"all"},
       .nodata = {"-99"},
       .skip_invalid = true,
       .tracks = {.id = "id", .time = "time", .max_gap_m = 1e5}},
      {.wanted = Wanted::kPoints,
       .where = "v > 1",
       .values = {"v"},
       .skip_invalid = true,
       .tracks = {.time = "day,clock"}},
      {.columns = {"id", "lon", "lat"}, .skip_invalid = true, .tracks = {.single = true}},
  };
  for (geoarc::io::ReadOptions options : all_options) {
    options.edges = geoarc::io::Edges::kArc;
    geoarc::test::read_and_check(path, options);
  }
  return 0;
}
