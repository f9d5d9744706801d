// Keeps the parts of each feature that the job wants, where features may have any kind of geometry.
#pragma once

#include <span>
#include <vector>

#include "engine/src/table/source/layer_builder.h"

namespace geoarc::io {

struct SourcePart {
  PartRole role;
  std::span<const LonLat> vertices;         // Not empty.
  const double *z = nullptr, *m = nullptr;  // Null, or one for each vertex.
};

class PartSorter {
 public:
  PartSorter(const ReadJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types);

  void add(std::int64_t fid, std::span<const SourcePart> parts, const Record& record);
  void refuse(std::int64_t fid, const Record& record, const std::string& reason);

  // A feature that is not read, but tells the layer's kind if no other is.
  void pass_over(bool is_points) { (is_points ? passed_points_ : passed_shapes_) = true; }

  // Its time may still settle the order of day and month.
  void pass_over(const Record& record) { points_.pass_over(record); }

  // The wanted lines and polygons or, if there are none, the points.
  RawLayer finish();

 private:
  void copy(const SourcePart& part, LayerBuilder& builder);

  const ReadJob& job_;
  LayerBuilder shapes_, points_;
  std::vector<SourcePart> shape_parts_, point_parts_;  // Of the feature in hand.
  bool has_shape_ = false;  // Some feature has a line or a ring, which displaces points.
  std::int64_t features_ = 0, without_geometry_ = 0, mixed_ = 0, unclosed_rings_ = 0;
  bool passed_points_ = false, passed_shapes_ = false;
};

// Turns the refusals into whole messages, which name features by their fids.
void name_refusals(const ReadJob& job, RawLayer& raw);

}  // namespace geoarc::io
