#include "engine/src/verbs/common/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "geoarc/error.h"

namespace geoarc::verbs {
namespace {

Side side_of(std::string_view name) {
  return name.starts_with("a-") ? Side::kA : name.starts_with("b-") ? Side::kB : Side::kBoth;
}

// Levenshtein's: how many letters must be added, dropped or changed.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 1; i < costs.size(); ++i)
      diagonal = std::exchange(
          costs[i], std::min({costs[i] + 1, costs[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)}));
  }
  return costs.back();
}

}  // namespace

Option& Options::add(Option option) {
  option.group = group_;
  return options_.emplace_back(std::move(option));
}

const Option* Options::find(std::string_view name) const {
  const bool has_side = side_of(name) != Side::kBoth;
  const auto found = std::ranges::find(options_, name.substr(has_side ? 2 : 0), &Option::name);
  return found == options_.end() || (has_side && !found->is_per_input) ? nullptr : &*found;
}

std::string Options::suggestion_for(const std::string& name) const {
  std::vector<std::string_view> names;
  for (const Option& option : options_) names.push_back(option.name);
  const std::size_t side = side_of(name) == Side::kBoth ? 0 : 2;
  const std::string_view closest = closest_name(name.substr(side), names);
  const std::string for_side = name.substr(0, side).append(closest);
  return closest.empty()
             ? ""
             : fmt::format(". Did you mean --{}?", find(for_side) != nullptr ? for_side : closest);
}

void Options::set(std::string_view name, Values values) {
  const Option& option = *find(name);
  if (option.arity == Arity::kOne && (values.size() != 1 || std::ranges::count(given_, name) > 0))
    throw UsageError(fmt::format("--{} is given more than once", name));
  given_.emplace_back(name);
  try {
    option.set(values, side_of(name));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", name, error.what()));
  }
}

std::string_view closest_name(std::string_view typed, std::span<const std::string_view> names) {
  const auto distance = [&](std::string_view name) {
    const bool is_part = typed.size() > 2 && name.find(typed) != std::string_view::npos;
    return is_part ? 1 : edit_distance(typed, name);
  };
  const auto best = std::ranges::min_element(names, {}, distance);
  return best != names.end() && distance(*best) <= (typed.size() + 2) / 3 ? *best : "";
}

}  // namespace geoarc::verbs
