#include "apps/cli/summary.h"

#include <fmt/core.h>

#include <cstdio>

namespace geoarc::cli {

void print_message(std::string_view line) {
  std::string shown;
  for (const char c : line) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < ' ' && c != '\n' && c != '\t') || byte == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += c;
    }
  }
  std::fputs((shown + '\n').c_str(), stderr);
}

void Summary::add(std::string line) {
  if (!quiet_) lines_.push_back(std::move(line));
}

void Summary::add_input(const io::Layer& layer, const io::LayerSize& size) {
  const std::vector<std::string> later = std::exchange(lines_, {});
  const char* noun = layer.has_tracks                            ? "track"
                     : layer.mesh                                ? "cell"
                     : layer.kind == io::GeometryKind::kPoints   ? "point"
                     : layer.kind == io::GeometryKind::kPolygons ? "polygon"
                                                                 : "line";
  std::string text =
      fmt::format("{} ({}", layer.name,
                  counted(layer.kind == io::GeometryKind::kPoints ? size.vertices : size.features, noun));
  if (layer.from_file_list) text += " in " + counted(layer.sources.size(), "file");
  if (!layer.source_crs_name.empty()) text += ", transformed from " + layer.source_crs_name;
  inputs_.insert(inputs_.begin(), text + ")");
  datum_name_ = layer.datum_name;
  const bool lost_features = layer.omitted.invalid > 0 || layer.omitted.other_geometry > 0;
  if (!quiet_ || lost_features) {
    for (const std::string& notice : layer.notices) add_notice(notice);
  }
  lines_.insert(lines_.end(), later.begin(), later.end());
}

void Summary::print(bool with_times) const {
  std::string read = "Read";
  for (const std::string& input : inputs_) read += (&input == inputs_.data() ? " " : " and ") + input;
  if (!quiet_) print_message(datum_name_.empty() ? read : read + ", on " + datum_name_);
  for (const std::string& line : lines_) print_message(line);
  if (!with_times) return;
  for (const StageTime& time : times_)
    print_message(fmt::format("{:<32}{:10.2f} ms", time.name, 1e3 * time.seconds));
  for (const std::string& line : details_) print_message(line);
}

}  // namespace geoarc::cli
