#include "geoarc/geometry.h"

#include <string>

#include "geoarc/error.h"
#include "kernels/math/bisect.h"
#include "kernels/sphere/interpolate.h"

namespace geoarc {

Place Locator::operator()(std::int64_t vertex) {
  if (vertex < part_begin_ || vertex >= part_end_) {
    if (vertex < 0 || lines_.part_offsets.empty() || vertex >= lines_.part_offsets.back()) {
      throw UsageError("vertex " + std::to_string(vertex) + " is not in these lines");
    }
    const std::size_t part = range_holding(lines_.part_offsets.data(), lines_.part_count(), vertex);
    part_begin_ = lines_.part_offsets[part];
    part_end_ = lines_.part_offsets[part + 1];
    const bool grouped = !lines_.feature_offsets.empty();
    place_.feature = static_cast<std::int64_t>(
        grouped ? range_holding(lines_.feature_offsets.data(), lines_.feature_count(), part) : part);
    place_.part = grouped ? static_cast<std::int64_t>(part) - lines_.feature_offsets[place_.feature] : 0;
  }
  place_.vertex = vertex - part_begin_;
  return place_;
}

double interpolate(std::span<const double> values, std::size_t vertex, double fraction) {
  return value_along(values.data(), vertex, fraction);
}

CoordinateError::CoordinateError(int input, const Place& place, const std::string& reason)
    : InputError(std::string(input == 0 ? "first" : "second") + " input, feature " +
                 std::to_string(place.feature) + ", part " + std::to_string(place.part) + ", vertex " +
                 std::to_string(place.vertex) + ": " + reason),
      input_(input),
      place_(place),
      reason_(reason) {}

}  // namespace geoarc
