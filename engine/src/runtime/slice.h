// Ranges of an input's features as inputs of their own.
#pragma once

#include <cstdint>
#include <vector>

#include "geoarc/error.h"
#include "geoarc/geometry.h"
#include "geoarc/stream.h"

namespace geoarc {

// Lines or points, as far as cutting them into ranges goes.
class Features {
 public:
  // Lines without offsets are points.
  Features(const Lines& lines)
      : lines_(lines),
        count_(static_cast<std::int64_t>(lines.part_offsets.empty() && lines.feature_offsets.empty()
                                             ? lines.vertices.size()
                                             : lines.feature_count())) {}
  Features(const Points& points) : Features(Lines{points.coordinates, {}, {}, points.unit}) {}
  // Features without vertices, such as a grid's cells.
  explicit Features(std::int64_t count) : count_(count) {}

  FeatureRange all() const { return {0, count_}; }

  // Each also for the number of features.
  std::int64_t first_part(std::int64_t feature) const {
    return lines_.feature_offsets.empty() ? feature : lines_.feature_offsets[feature];
  }
  std::int64_t first_vertex(std::int64_t feature) const {
    return lines_.part_offsets.empty() ? feature : lines_.part_offsets[first_part(feature)];
  }

  View<const LonLat> vertices(const FeatureRange& range) const;

  // What memory grows with: vertices, and three more for each line, which has a run however short it is.
  std::size_t weight(const FeatureRange& range) const;

  // The longest start of `range` within this weight and kMaxVertices, but at least one feature.
  FeatureRange start_of(const FeatureRange& range, std::size_t most_weight) const;

  const Lines& lines() const { return lines_; }  // Without offsets, for points.

 private:
  Lines lines_;
  std::int64_t count_;
};

class Slice {
 public:
  // `vertices` are the range's, perhaps uploaded. Throws InputError for one feature past kMaxVertices.
  Slice(const Features& whole, const FeatureRange& range, View<const LonLat> vertices);
  Slice(const Features& whole, const FeatureRange& range) : Slice(whole, range, whole.vertices(range)) {}
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice() = default;

  const Lines& lines() const { return lines_; }
  Points points() const { return {lines_.vertices, lines_.unit}; }
  const FeatureRange& features() const { return features_; }
  std::int64_t first_vertex() const { return first_vertex_; }

  // This slice's share of one value for each of the whole input's vertices, or of none.
  template <class T>
  View<T> part_of(View<T> values) const {
    return values.empty() ? values : values.subspan(first_vertex_, lines_.vertices.size());
  }

  // An error about this slice as one about the whole, which is the call's input of this number.
  CoordinateError in_whole(const CoordinateError& error, int input) const;

 private:
  FeatureRange features_;
  std::int64_t first_vertex_;
  std::vector<std::int64_t> part_offsets_, feature_offsets_;
  Lines lines_;
};

}  // namespace geoarc
