#include "read/remarks.h"

#include <algorithm>
#include <map>
#include <span>

#include "text.h"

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
    case Topic::kShortRows: return "took the last cells for empty in " + counted(count, "short row") + ".";
    default: return "passed over " + counted(count, "line") + " of comments, units or repeated headers.";
  }
}

std::vector<std::string> word_topic(std::span<const Remark> remarks, const std::string& file) {
  const Topic topic = remarks.front().topic;
  if (topic == Topic::kStray) return {std::ranges::max(remarks, {}, &Remark::amount).text};
  double count = 0;
  std::vector<std::string> texts;
  for (const Remark& remark : remarks) {
    count += remark.amount;
    if (texts.size() < kMostTexts && std::ranges::find(texts, remark.text) == texts.end())
      texts.push_back(remark.text);
  }
  if (count > 0) return {file + ": " + word_count(topic, static_cast<std::int64_t>(count))};
  return texts;
}

}  // namespace

void word_remarks(const std::vector<Remark>& remarks, Layer& layer) {
  std::map<Topic, std::vector<Remark>> by_topic;
  for (const Remark& remark : remarks) by_topic[remark.topic].push_back(remark);
  std::vector<std::string>& notices = layer.notices;
  const std::ptrdiff_t others = std::ssize(notices);
  for (const auto& [topic, own] : by_topic) {
    const std::vector<std::string> texts = word_topic(own, layer.name);
    notices.insert(notices.end() - (topic < Topic::kNoDatumShift ? others : 0), texts.begin(), texts.end());
  }
}

}  // namespace geoarc::io
