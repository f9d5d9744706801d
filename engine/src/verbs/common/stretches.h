// What the verbs whose rows are stretches of lines share: geometry, and durations.
#pragma once

#include "engine/src/verbs/common/verb.h"

namespace geoarc::verbs {

// A place on the first input's lines, in the unit of the result.
struct LinePoint {
  std::int64_t vertex;
  double fraction;  // Along the arc from that vertex.
  LonLat at;
};

// Appends the two ends, and the vertices between them. A stay gets its place twice.
void append_stretch(const io::Layer& layer, AngleUnit unit, const LinePoint& from, const LinePoint& to,
                    std::vector<LonLat>& line);

// For rows that name no feature of the second input. Throws UsageError for columns that were asked of it
// alone.
void drop_columns_of_b(Settings& settings);

inline bool has_durations(const io::Layer& layer) {
  return layer.has_times && layer.kind != io::GeometryKind::kPoints;
}

// Such as "12.5 km and 3.2 hours", or only the length if the layer has no durations.
std::string extent_in_words(const io::Layer& layer, double length_m, double duration_s);

// Totals of durations leave out what has no time. This finds whether there is such, to tell the user.
struct MissingTimes {
  int layers_with_some = 0;

  auto members() { return std::tie(layers_with_some); }

  void look_in(const io::Layer& layer);
  void notify(const io::Layer& layer, Sink& sink) const;
};

}  // namespace geoarc::verbs
