#include "read/geometry_sorter.h"

#include <cmath>

namespace geoarc::io {
namespace {

constexpr double kCurveStepDeg = 1;
constexpr double kShapefileNoMeasure = -1e38;  // Anything below it.

LonLat vertex_of(OGRGeometryH line, int index) { return {OGR_G_GetX(line, index), OGR_G_GetY(line, index)}; }

// GDAL takes a point with any NaN for empty. Only with two is it a way to write that.
bool has_half_a_point(OGRGeometryH geometry) {
  const OGRwkbGeometryType type = OGR_GT_Flatten(OGR_G_GetGeometryType(geometry));
  if (type == wkbPoint) return std::isnan(OGR_G_GetX(geometry, 0)) != std::isnan(OGR_G_GetY(geometry, 0));
  if (type != wkbMultiPoint && type != wkbGeometryCollection) return false;
  for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
    if (has_half_a_point(OGR_G_GetGeometryRef(geometry, index))) return true;
  }
  return false;
}

}  // namespace

GeometrySorter::GeometrySorter(const FileJob& job, const ColumnPlan& plan,
                               std::span<const FieldType> field_types)
    : job_(job),
      shapes_(job, plan, field_types, GeometryKind::kLines),
      points_(job, plan, field_types, GeometryKind::kPoints) {}

void GeometrySorter::open(OGRGeometryH geometry) {
  if (OGR_G_IsEmpty(geometry) != 0) return;
  const Wanted wanted = job_.options.wanted;
  const auto keep_if = [&](bool is_wanted, std::vector<Leaf>& leaves, const Leaf& leaf) {
    if (is_wanted) leaves.push_back(leaf);
    has_unwanted_leaf_ |= !is_wanted;
  };
  switch (OGR_GT_Flatten(OGR_G_GetGeometryType(geometry))) {
    case wkbPoint:
      keep_if(wanted != Wanted::kPolygons, point_leaves_, {geometry, PartRole::kPoint});
      if (job_.options.keep_points_among_lines) shape_leaves_.push_back({geometry, PartRole::kLine});
      break;
    case wkbLineString:
      keep_if(wanted == Wanted::kLines || wanted == Wanted::kLinesOrPoints, shape_leaves_,
              {geometry, PartRole::kLine});
      break;
    case wkbPolygon:
    case wkbTriangle: {
      PartRole role = PartRole::kOuterRing;
      for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
        OGRGeometryH ring = OGR_G_GetGeometryRef(geometry, index);
        if (OGR_G_IsEmpty(ring) != 0) continue;
        keep_if(wanted != Wanted::kPoints, shape_leaves_, {ring, std::exchange(role, PartRole::kInnerRing)});
      }
      break;
    }
    default:
      for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
        open(OGR_G_GetGeometryRef(geometry, index));
      }
  }
}

void GeometrySorter::copy(const Leaf& leaf, PieceBuilder& builder) {
  const int stored = OGR_G_GetPointCount(leaf.geometry);
  const bool unclosed =
      is_ring(leaf.role) && vertex_of(leaf.geometry, 0) != vertex_of(leaf.geometry, stored - 1);
  unclosed_rings_ += unclosed ? 1 : 0;
  const std::size_t count = static_cast<std::size_t>(stored) + (unclosed ? 1 : 0);

  LonLat* vertices = builder.add_part(count, leaf.role);
  OGR_G_GetPoints(leaf.geometry, &vertices->lon, sizeof(LonLat), &vertices->lat, sizeof(LonLat), nullptr, 0);
  if (unclosed) vertices[stored] = vertices[0];
  if (!job_.options.keep_zm) return;

  double* z = OGR_G_Is3D(leaf.geometry) != 0 ? builder.add_z() : nullptr;
  double* m = OGR_G_IsMeasured(leaf.geometry) != 0 ? builder.add_m() : nullptr;
  OGR_G_GetPointsZM(leaf.geometry, nullptr, 0, nullptr, 0, z, sizeof(double), m, sizeof(double));
  for (double* ordinates : {z, m}) {
    if (ordinates == nullptr) continue;
    if (unclosed) ordinates[stored] = ordinates[0];
    std::replace_if(
        ordinates, ordinates + count, [](double value) { return value < kShapefileNoMeasure; }, kMissing);
  }
}

void GeometrySorter::add(std::int64_t fid, OGRGeometryH geometry, const Record& record) {
  if (geometry != nullptr && has_half_a_point(geometry))
    return refuse(fid, record, "its geometry has a coordinate that is no number");
  ++features_;
  GeometryOwner linear;
  if (geometry != nullptr && OGR_G_HasCurveGeometry(geometry, FALSE) != 0) {
    curved_ += OGR_G_HasCurveGeometry(geometry, TRUE) != 0 ? 1 : 0;
    linear.reset(OGR_G_GetLinearGeometry(geometry, kCurveStepDeg, nullptr));
    geometry = linear.get();
  }
  shape_leaves_.clear();
  point_leaves_.clear();
  has_unwanted_leaf_ = false;
  if (geometry != nullptr) open(geometry);

  const int kinds = int{!shape_leaves_.empty()} + int{!point_leaves_.empty()} + int{has_unwanted_leaf_};
  without_geometry_ += kinds == 0 ? 1 : 0;
  const bool keeps_both = job_.options.keep_points_among_lines;
  mixed_ += kinds > 1 && !keeps_both ? 1 : 0;
  has_shape_ |= shape_leaves_.size() > (keeps_both ? point_leaves_.size() : 0);
  const bool is_point =
      !has_shape_ && !point_leaves_.empty() && points_.add_fixes(fid, record, point_leaves_.size());
  // Points become lines only once a feature turns up that a layer of points would lack.
  if (keeps_both && !is_point && !shape_leaves_.empty() && shapes_.features_kept() == 0)
    shapes_.start_with_points_of(points_);
  if (!shape_leaves_.empty() && (!is_point || shapes_.features_kept() > 0)) {
    for (const Leaf& leaf : shape_leaves_) copy(leaf, shapes_);
    shapes_.end_feature(fid, record);
  }
  if (is_point) {
    for (const Leaf& leaf : point_leaves_) copy(leaf, points_);
    points_.end_feature(fid, record);
  }
}

void GeometrySorter::refuse(std::int64_t fid, const Record& record, const std::string& reason) {
  ++features_;
  shapes_.refuse(fid, record, reason);
  points_.refuse(fid, record, reason);
}

Piece GeometrySorter::finish() {
  const bool has_points = points_.features_kept() > 0 ||
                          points_.features_refused() > shapes_.features_refused() ||
                          (features_ == without_geometry_ && passed_points_ && !passed_shapes_);
  const bool use_points = job_.options.wanted == Wanted::kPoints || (!has_shape_ && has_points);
  PieceBuilder& chosen = use_points ? points_ : shapes_;
  const std::int64_t other =
      features_ - without_geometry_ - chosen.features_kept() - chosen.features_refused();
  Piece piece = chosen.finish();
  piece.layer.omitted.without_geometry = without_geometry_;
  piece.layer.omitted.other_geometry = other;
  piece.tally(Topic::kCollections, mixed_);
  piece.tally(Topic::kCurves, curved_);
  piece.tally(Topic::kUnclosedRings, unclosed_rings_);
  return piece;
}

}  // namespace geoarc::io
