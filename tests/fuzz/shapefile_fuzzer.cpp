#include <filesystem>

#include "fuzz.h"
#include "support/folder.h"

// The input is the .shp, .dbf and .shx files, with "|next|" between them. The last ones may be left out.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  constexpr std::string_view kBetween = "|next|";
  static const geoarc::test::Folder folder;
  std::string_view rest = geoarc::test::as_text(bytes, size);
  for (const char* name : {"a.shp", "a.dbf", "a.shx"}) {
    const std::string_view file = rest.substr(0, rest.find(kBetween));
    rest.remove_prefix(std::min(file.size() + kBetween.size(), rest.size()));
    std::filesystem::remove(folder.path(name));
    if (!file.empty()) folder.write(name, std::string(file));
  }
  // The first goes to geoarc's own reader, and the second to GDAL's.
  geoarc::io::ReadOptions options{.wanted = geoarc::io::Wanted::kLinesOrPoints,
                                  .edges = geoarc::io::Edges::kArc};
  geoarc::test::read_and_check(folder.path("a.shp"), options);
  options.fields = {"all"};
  options.keep_zm = options.skip_invalid = true;
  geoarc::test::read_and_check(folder.path("a.shp"), options);
  return 0;
}
