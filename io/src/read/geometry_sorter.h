// Takes GDAL geometries apart, and keeps the parts that the job wants.
#pragma once

#include <vector>

#include "gdal_session.h"
#include "read/piece_builder.h"

namespace geoarc::io {

class GeometrySorter {
 public:
  GeometrySorter(const FileJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types);

  // `geometry` may be null.
  void add(std::int64_t fid, OGRGeometryH geometry, const Record& record);
  void refuse(std::int64_t fid, const Record& record, const std::string& reason);

  // A feature that is not read, but tells the layer's kind if no other is.
  void pass_over(bool is_points) { (is_points ? passed_points_ : passed_shapes_) = true; }

  // The wanted lines and polygons or, if there are none, the points.
  Piece finish();

 private:
  struct Leaf {
    OGRGeometryH geometry;
    PartRole role;
  };

  void open(OGRGeometryH geometry);
  void copy(const Leaf& leaf, PieceBuilder& builder);

  const FileJob& job_;
  PieceBuilder shapes_, points_;
  std::vector<Leaf> shape_leaves_, point_leaves_;  // Of the feature in hand.
  bool has_unwanted_leaf_ = false;
  bool has_shape_ = false;  // Some feature has a line or a ring.
  std::int64_t features_ = 0;
  std::int64_t without_geometry_ = 0;
  std::int64_t mixed_ = 0;
  std::int64_t curved_ = 0;
  std::int64_t unclosed_rings_ = 0;
  bool passed_points_ = false, passed_shapes_ = false;
};

}  // namespace geoarc::io
