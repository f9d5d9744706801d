// Steps through the features of one of GDAL's layers, or through a range of their fids.
#pragma once

#include <cstdint>
#include <optional>

#include "geoarc/stream.h"
#include "io/src/gdal_session.h"

namespace geoarc::io {

class LayerCursor {
 public:
  // The span of the fids of a shapefile, a GeoPackage's table or a FlatGeobuf with an index.
  static std::optional<FeatureRange> seekable_fids(GDALDatasetH dataset, OGRLayerH layer);

  // A range is only for such layers.
  LayerCursor(OGRLayerH layer, const std::optional<FeatureRange>& fids);

  // Null after the last, and on a failure, which the session hears of.
  FeatureOwner next();

 private:
  OGRLayerH layer_;
  std::optional<FeatureRange> fids_;  // Those still to come.
  bool fetches_each_ = false;
};

}  // namespace geoarc::io
