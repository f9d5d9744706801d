#include "engine/src/table/source/diagnostics.h"

#include <algorithm>
#include <map>
#include <span>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kMostTexts = 5;  // On one topic. A session keeps as many of GDAL's warnings.

std::string word_count(Topic topic, std::int64_t count) {
  switch (topic) {
    case Topic::kCollections:
      return "left out the parts of another kind in " + counted(count, "collection") + ".";
    case Topic::kCurves:
      return "replaced the curves of " + counted(count, "feature") + " by steps of 1 degree of turn.";
    case Topic::kUnclosedRings: return "closed " + counted(count, "unclosed ring") + ".";
    case Topic::kDeletedRecords:
      return "left out " + counted(count, "record") + " that its .dbf marks as deleted.";
    case Topic::kShortRows: return "took the last cells for empty in " + counted(count, "short row") + ".";
    default: return "passed over " + counted(count, "line") + " of comments, units or repeated headers.";
  }
}

std::vector<std::string> word_topic(std::span<const Diagnostic> diagnostics, const std::string& file) {
  const Topic topic = diagnostics.front().topic;
  if (topic == Topic::kStray) {
    const std::string worst = std::ranges::max(diagnostics, {}, &Diagnostic::amount).text;
    return worst.empty() ? std::vector<std::string>() : std::vector{worst};
  }
  double count = 0;
  std::vector<std::string> texts;
  for (const Diagnostic& diagnostic : diagnostics) {
    count += diagnostic.amount;
    if (texts.size() < kMostTexts && std::ranges::find(texts, diagnostic.text) == texts.end())
      texts.push_back(diagnostic.text);
  }
  if (count > 0) return {file + ": " + word_count(topic, static_cast<std::int64_t>(count))};
  return texts;
}

}  // namespace

void word_diagnostics(const std::vector<Diagnostic>& diagnostics, Layer& layer) {
  std::map<Topic, std::vector<Diagnostic>> by_topic;
  for (const Diagnostic& diagnostic : diagnostics) by_topic[diagnostic.topic].push_back(diagnostic);
  std::vector<std::string>& notices = layer.notices;
  const std::ptrdiff_t others = std::ssize(notices);
  for (const auto& [topic, own] : by_topic) {
    const std::vector<std::string> texts = word_topic(own, layer.name);
    notices.insert(notices.end() - (topic < Topic::kNoDatumShift ? others : 0), texts.begin(), texts.end());
  }
}

}  // namespace geoarc::io
