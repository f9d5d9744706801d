#include "engine/src/table/source/part_sorter.h"

#include <fmt/core.h>

#include <algorithm>

namespace geoarc::io {

PartSorter::PartSorter(const ReadJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types)
    : job_(job),
      shapes_(job, plan, field_types, GeometryKind::kLines),
      points_(job, plan, field_types, GeometryKind::kPoints) {}

void PartSorter::copy(const SourcePart& part, LayerBuilder& builder) {
  const std::size_t stored = part.vertices.size();
  const bool is_unclosed = is_ring(part.role) && part.vertices.front() != part.vertices.back();
  unclosed_rings_ += is_unclosed ? 1 : 0;
  const auto copy_closed = [&](const auto* from, auto* to) {
    std::copy_n(from, stored, to);
    if (is_unclosed) to[stored] = to[0];
  };
  copy_closed(part.vertices.data(), builder.add_part(stored + (is_unclosed ? 1 : 0), part.role));
  if (part.z != nullptr) copy_closed(part.z, builder.add_z());
  if (part.m != nullptr) copy_closed(part.m, builder.add_m());
}

void PartSorter::add(std::int64_t fid, std::span<const SourcePart> parts, const Record& record) {
  ++features_;
  shape_parts_.clear();
  point_parts_.clear();
  const Wanted wanted = job_.options.wanted;
  bool has_unwanted = false;
  for (const SourcePart& part : parts) {
    const bool is_point = part.role == PartRole::kPoint;
    if (is_point && part.vertices[0] == kAisNoPosition) continue;
    const bool is_wanted =
        (wanted != Wanted::kPoints || is_point) && (wanted != Wanted::kPolygons || is_ring(part.role));
    has_unwanted |= !is_wanted;
    if (is_wanted) (is_point ? point_parts_ : shape_parts_).push_back(part);
    if (is_point && job_.options.keep_points_among_lines)
      shape_parts_.emplace_back(part).role = PartRole::kLine;
  }

  const int kinds = int{!shape_parts_.empty()} + int{!point_parts_.empty()} + int{has_unwanted};
  if (kinds == 0) {
    ++without_geometry_;
    shapes_.add_empty(fid, record);
    points_.add_empty(fid, record);
  }
  const bool keeps_both = job_.options.keep_points_among_lines;
  mixed_ += kinds > 1 && !keeps_both ? 1 : 0;
  has_shape_ |= !prefers_points(wanted) && shape_parts_.size() > (keeps_both ? point_parts_.size() : 0);
  const bool is_point =
      !has_shape_ && !point_parts_.empty() && points_.add_fixes(fid, record, point_parts_.size());
  // Points become lines only once a feature turns up that a layer of points would lack.
  if (keeps_both && !is_point && !shape_parts_.empty() && shapes_.features_kept() == 0)
    shapes_.start_with_points_of(points_);
  if (!shape_parts_.empty() && (!is_point || shapes_.features_kept() > 0)) {
    for (const SourcePart& part : shape_parts_) copy(part, shapes_);
    shapes_.end_feature(fid, record);
  }
  if (is_point) {
    for (const SourcePart& part : point_parts_) copy(part, points_);
    points_.end_feature(fid, record);
  }
}

void PartSorter::refuse(std::int64_t fid, const Record& record, const std::string& reason) {
  ++features_;
  shapes_.refuse(fid, record, reason);
  points_.refuse(fid, record, reason);
}

RawLayer PartSorter::finish() {
  const bool has_points = points_.features_kept() > 0 ||
                          points_.features_refused() > shapes_.features_refused() ||
                          (features_ == without_geometry_ && passed_points_ && !passed_shapes_);
  const bool use_points = job_.options.wanted == Wanted::kPoints || (!has_shape_ && has_points);
  LayerBuilder& chosen = use_points ? points_ : shapes_;
  const std::int64_t kept = chosen.features_kept();
  const std::int64_t other = features_ - without_geometry_ - kept - chosen.features_refused();
  RawLayer raw = chosen.finish();
  raw.layer.omitted.without_geometry = without_geometry_ - (std::ssize(raw.layer.fids) - kept);
  raw.layer.omitted.other_geometry = other;
  raw.tally(Topic::kCollections, mixed_);
  raw.tally(Topic::kUnclosedRings, unclosed_rings_);
  return raw;
}

void name_refusals(const ReadJob& job, RawLayer& raw) {
  for (const Refusal& refusal : std::exchange(raw.refusals, {}))
    raw.skipped.push_back(
        {refusal.fid, fmt::format("{}: feature {}: {}.", job.name, refusal.fid, refusal.reason)});
}

}  // namespace geoarc::io
