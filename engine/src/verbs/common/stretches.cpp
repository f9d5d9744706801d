#include "engine/src/verbs/common/stretches.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace geoarc::verbs {

void append_stretch(const io::Layer& layer, AngleUnit unit, const LinePoint& from, const LinePoint& to,
                    std::vector<LonLat>& line) {
  const std::size_t before = line.size();
  const auto add = [&](const LonLat& at) {
    if (line.back() != at) line.push_back(at);
  };
  line.push_back(from.at);
  for (std::int64_t vertex = from.vertex + 1; vertex < to.vertex + (to.fraction > 0 ? 1 : 0); ++vertex)
    add(io::in_unit(layer.vertices[vertex], layer.unit, unit));
  add(to.at);
  if (line.size() == before + 1) line.push_back(from.at);
}

void drop_columns_of_b(Settings& settings) {
  if (settings.inputs.size() < 2) return;
  for (const auto columns : {&io::ReadOptions::fields, &io::ReadOptions::values}) {
    const std::vector<std::string>& of_a = settings.inputs.front().*columns;
    for (const std::string& name : std::exchange(settings.inputs.back().*columns, {})) {
      if (std::ranges::count(of_a, name) + std::ranges::count(of_a, "all") == 0)
        throw UsageError(
            "these rows have no columns of the second input, so --b-fields and --b-values would copy "
            "nothing");
    }
  }
}

std::string extent_in_words(const io::Layer& layer, double length_m, double duration_s) {
  if (!has_durations(layer)) return length_in_words(length_m);
  const double hours = duration_s / 3600;
  return fmt::format("{} and {} hours", length_in_words(length_m),
                     hours >= 999.5 ? grouped(std::llround(hours)) : fmt::format("{:.3g}", hours));
}

void MissingTimes::look_in(const io::Layer& layer) {
  if (has_durations(layer) &&
      std::ranges::any_of(layer.times_s, [](double time_s) { return std::isnan(time_s); }))
    ++layers_with_some;
}

void MissingTimes::notify(const io::Layer& layer, Sink& sink) const {
  if (layers_with_some > 0)
    sink.notify(
        layer.name +
        ": some fixes have no time. A duration that is not known for that reason is left out of the totals.");
}

}  // namespace geoarc::verbs
