#include "engine/src/runtime/slice.h"

#include <algorithm>
#include <string>

namespace geoarc {
namespace {

// Offsets `first` to `last`, counted from the first of them. They are copied only if that is not 0.
std::span<const std::int64_t> rebased(std::span<const std::int64_t> offsets, std::int64_t first,
                                      std::int64_t last, std::vector<std::int64_t>& storage) {
  if (offsets.empty()) return offsets;
  offsets = offsets.subspan(first, last - first + 1);
  if (offsets.front() == 0) return offsets;
  storage.assign(offsets.begin(), offsets.end());
  for (std::int64_t& offset : storage) offset -= offsets.front();
  return storage;
}

}  // namespace

View<const LonLat> Features::vertices(const FeatureRange& range) const {
  if (lines_.vertices.empty()) return lines_.vertices;
  const std::int64_t first = first_vertex(range.first);
  return lines_.vertices.subspan(first, first_vertex(range.end) - first);
}

std::size_t Features::weight(const FeatureRange& range) const {
  const std::int64_t parts =
      lines_.part_offsets.empty() ? 0 : first_part(range.end) - first_part(range.first);
  return first_vertex(range.end) - first_vertex(range.first) + 3 * parts;
}

FeatureRange Features::start_of(const FeatureRange& range, std::size_t most_weight) const {
  most_weight = std::min(most_weight, kMaxVertices);
  const std::int64_t most_end = std::min(range.end, range.first + static_cast<std::int64_t>(kMaxVertices));
  if (weight({range.first, most_end}) <= most_weight) return {range.first, most_end};
  std::int64_t fits = range.first + 1;
  for (std::int64_t too_far = most_end; too_far - fits > 1;) {
    const std::int64_t middle = fits + (too_far - fits) / 2;
    (weight({range.first, middle}) <= most_weight ? fits : too_far) = middle;
  }
  return {range.first, fits};
}

Slice::Slice(const Features& whole, const FeatureRange& range, View<const LonLat> vertices)
    : features_(range), first_vertex_(whole.first_vertex(range.first)) {
  const std::int64_t first_part = whole.first_part(range.first);
  const std::int64_t end_part = whole.first_part(range.end);
  if (std::max<std::size_t>(vertices.size(), end_part - first_part) > kMaxVertices) {
    throw InputError("feature " + std::to_string(range.first) + " has more than " +
                     std::to_string(kMaxVertices) + " vertices or parts. Split it into several");
  }
  lines_ = {vertices, rebased(whole.lines().part_offsets, first_part, end_part, part_offsets_),
            rebased(whole.lines().feature_offsets, range.first, range.end, feature_offsets_),
            whole.lines().unit};
}

CoordinateError Slice::in_whole(const CoordinateError& error, int input) const {
  Place place = error.place();
  place.feature += features_.first;
  return {input, place, error.reason()};
}

}  // namespace geoarc
