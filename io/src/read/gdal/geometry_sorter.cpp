#include "io/src/read/gdal/geometry_sorter.h"

#include <cmath>

namespace geoarc::io {
namespace {

constexpr double kCurveStepDeg = 1;
constexpr double kShapefileNoMeasure = -1e38;  // Anything below it.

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

void find_leaves(OGRGeometryH geometry, std::vector<std::pair<OGRGeometryH, PartRole>>& leaves) {
  if (OGR_G_IsEmpty(geometry) != 0) return;
  const OGRwkbGeometryType type = OGR_GT_Flatten(OGR_G_GetGeometryType(geometry));
  if (type == wkbPoint || type == wkbLineString) {
    leaves.emplace_back(geometry, type == wkbPoint ? PartRole::kPoint : PartRole::kLine);
    return;
  }
  PartRole role = PartRole::kOuterRing;
  for (int index = 0; index < OGR_G_GetGeometryCount(geometry); ++index) {
    OGRGeometryH member = OGR_G_GetGeometryRef(geometry, index);
    if (type != wkbPolygon && type != wkbTriangle) {
      find_leaves(member, leaves);
    } else if (OGR_G_IsEmpty(member) == 0) {
      leaves.emplace_back(member, std::exchange(role, PartRole::kInnerRing));
    }
  }
}

}  // namespace

void GeometrySorter::add(std::int64_t fid, OGRGeometryH geometry, const Record& record) {
  if (geometry != nullptr && has_half_a_point(geometry))
    return refuse(fid, record, "its geometry has a coordinate that is no number");
  GeometryOwner linear;
  if (geometry != nullptr && OGR_G_HasCurveGeometry(geometry, FALSE) != 0) {
    curved_ += OGR_G_HasCurveGeometry(geometry, TRUE) != 0 ? 1 : 0;
    linear.reset(OGR_G_GetLinearGeometry(geometry, kCurveStepDeg, nullptr));
    geometry = linear.get();
  }
  leaves_.clear();
  parts_.clear();
  if (geometry != nullptr) find_leaves(geometry, leaves_);
  std::size_t end = 0;
  for (const auto& leaf : leaves_) end += OGR_G_GetPointCount(leaf.first);
  vertices_.resize(std::max(end, vertices_.size()));
  z_.resize(keeps_zm_ ? vertices_.size() : 0);
  m_.resize(z_.size());
  end = 0;
  for (const auto& [leaf, role] : leaves_) {
    const std::size_t first = std::exchange(end, end + OGR_G_GetPointCount(leaf));
    double* z = keeps_zm_ && OGR_G_Is3D(leaf) != 0 ? &z_[first] : nullptr;
    double* m = keeps_zm_ && OGR_G_IsMeasured(leaf) != 0 ? &m_[first] : nullptr;
    OGR_G_GetPointsZM(leaf, &vertices_[first].lon, sizeof(LonLat), &vertices_[first].lat, sizeof(LonLat), z,
                      sizeof(double), m, sizeof(double));
    for (double* ordinates : {z, m}) {
      if (ordinates != nullptr)
        std::replace_if(
            ordinates, ordinates + (end - first), [](double value) { return value < kShapefileNoMeasure; },
            kMissing);
    }
    parts_.push_back({role, {&vertices_[first], end - first}, z, m});
  }
  PartSorter::add(fid, parts_, record);
}

RawLayer GeometrySorter::finish() {
  RawLayer raw = PartSorter::finish();
  raw.tally(Topic::kCurves, curved_);
  return raw;
}

}  // namespace geoarc::io
