// Takes GDAL's geometries apart.
#pragma once

#include <vector>

#include "engine/src/table/source/part_sorter.h"
#include "io/src/gdal_session.h"

namespace geoarc::io {

class GeometrySorter : private PartSorter {
 public:
  GeometrySorter(const ReadJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types)
      : PartSorter(job, plan, field_types), keeps_zm_(job.options.keep_zm) {}

  // `geometry` may be null.
  void add(std::int64_t fid, OGRGeometryH geometry, const Record& record);
  RawLayer finish();

  using PartSorter::pass_over;
  using PartSorter::refuse;

 private:
  bool keeps_zm_;
  std::int64_t curved_ = 0;

  // Of the feature in hand.
  std::vector<std::pair<OGRGeometryH, PartRole>> leaves_;
  std::vector<SourcePart> parts_;
  BigVector<LonLat> vertices_;
  BigVector<double> z_, m_;
};

}  // namespace geoarc::io
