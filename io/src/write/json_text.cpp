#include "io/src/write/json_text.h"

#include <cerrno>
#include <fstream>
#include <string_view>

#include "io/src/write/target.h"

namespace geoarc::io {
namespace {

constexpr char kMark = '\1';

// The start of a marked string, and the same without the mark. JSON allows spaces before a value.
constexpr std::string_view kMarked = R"("\u0001)";
constexpr std::string_view kUnmarked = R"(      ")";
static_assert(kMarked.size() == kUnmarked.size());

}  // namespace

bool mark_json_text(std::string& text) {
  if (!text.starts_with('[') && !text.starts_with('{') && !text.starts_with(kMark)) return false;
  text.insert(text.begin(), kMark);
  return true;
}

// GDAL writes a feature on each line, and no length changes.
void remove_json_marks(const Output& output, const std::filesystem::path& file) {
  std::ifstream source(file, std::ios::binary);
  std::fstream target(file, std::ios::in | std::ios::out | std::ios::binary);
  std::streamoff line_start = 0;
  for (std::string line; std::getline(source, line); line_start += std::ssize(line) + 1) {
    for (std::size_t at = 1; (at = line.find(kMarked, at)) != std::string::npos; ++at) {
      // Behind a backslash, the quote is within a string.
      if (line[at - 1] != '\\') target.seekp(line_start + static_cast<std::streamoff>(at)) << kUnmarked;
    }
  }
  target.close();
  if (!source.eof() || target.fail()) fail_to_write(output, errno);
}

}  // namespace geoarc::io
