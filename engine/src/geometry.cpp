#include "geoarc/geometry.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "geoarc/error.h"

namespace geoarc {
namespace {

std::int64_t range_holding(std::span<const std::int64_t> offsets, std::int64_t element) {
  return std::upper_bound(offsets.begin(), offsets.end(), element) - offsets.begin() - 1;
}

}  // namespace

Place Locator::operator()(std::int64_t vertex) {
  if (vertex < part_begin_ || vertex >= part_end_) {
    if (vertex < 0 || lines_.part_offsets.empty() || vertex >= lines_.part_offsets.back()) {
      throw UsageError("vertex " + std::to_string(vertex) + " is not in these lines");
    }
    const std::int64_t part = range_holding(lines_.part_offsets, vertex);
    part_begin_ = lines_.part_offsets[part];
    part_end_ = lines_.part_offsets[part + 1];
    const bool grouped = !lines_.feature_offsets.empty();
    place_.feature = grouped ? range_holding(lines_.feature_offsets, part) : part;
    place_.part = grouped ? part - lines_.feature_offsets[place_.feature] : 0;
  }
  place_.vertex = vertex - part_begin_;
  return place_;
}

double interpolate(std::span<const double> values, std::size_t vertex, double fraction) {
  if (fraction == 0) return values[vertex];
  if (fraction == 1) return values[vertex + 1];
  return std::fma(fraction, values[vertex + 1] - values[vertex], values[vertex]);
}

CoordinateError::CoordinateError(int input, const Place& place, const std::string& reason)
    : InputError(std::string(input == 0 ? "first" : "second") + " input, feature " +
                 std::to_string(place.feature) + ", part " + std::to_string(place.part) + ", vertex " +
                 std::to_string(place.vertex) + ": " + reason),
      input_(input),
      place_(place),
      reason_(reason) {}

}  // namespace geoarc
