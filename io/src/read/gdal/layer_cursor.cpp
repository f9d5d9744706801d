#include "io/src/read/gdal/layer_cursor.h"

#include <fmt/core.h>

#include <string>

namespace geoarc::io {
namespace {

std::string in_sql(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char letter : text) quoted.append(letter == quote ? 2 : 1, letter);
  return quoted + quote;
}

std::optional<std::int64_t> select_integer(GDALDatasetH dataset, const std::string& query) {
  OGRLayerH result = GDALDatasetExecuteSQL(dataset, query.c_str(), nullptr, nullptr);
  if (result == nullptr) return std::nullopt;
  std::optional<std::int64_t> value;
  if (const FeatureOwner row{OGR_L_GetNextFeature(result)};
      row && OGR_F_IsFieldSetAndNotNull(row.get(), 0) != 0)
    value = OGR_F_GetFieldAsInteger64(row.get(), 0);
  GDALDatasetReleaseResultSet(dataset, result);
  return value;
}

}  // namespace

std::optional<FeatureRange> LayerCursor::seekable_fids(GDALDatasetH dataset, OGRLayerH layer) {
  if (OGR_L_TestCapability(layer, OLCRandomRead) == 0) return std::nullopt;
  const std::string key = OGR_L_GetFIDColumn(layer);
  if (key.empty()) {
    const std::int64_t count = OGR_L_GetFeatureCount(layer, FALSE);
    return count > 0 ? std::optional(FeatureRange{0, count}) : std::nullopt;
  }
  // A view's rows need not come in the order of their fids.
  const char* name = OGR_L_GetName(layer);
  if (select_integer(dataset, "SELECT COUNT(*) FROM sqlite_master WHERE type = 'table' AND name = " +
                                  in_sql(name, '\'')) != 1)
    return std::nullopt;
  const auto extreme = [&](const char* which) {
    return select_integer(dataset,
                          fmt::format("SELECT {}({}) FROM {}", which, in_sql(key, '"'), in_sql(name, '"')));
  };
  const std::optional<std::int64_t> first = extreme("MIN");
  const std::optional<std::int64_t> last = extreme("MAX");
  if (!first || !last || *first < 0 || *last == INT64_MAX) return std::nullopt;
  return FeatureRange{*first, *last + 1};
}

LayerCursor::LayerCursor(OGRLayerH layer, const std::optional<FeatureRange>& fids)
    : layer_(layer), fids_(fids) {
  OGR_L_ResetReading(layer);
  if (!fids || fids->first == 0) return;
  if (const std::string key = OGR_L_GetFIDColumn(layer); !key.empty()) {
    OGR_L_SetAttributeFilter(layer, fmt::format("{} >= {}", in_sql(key, '"'), fids->first).c_str());
  } else if (OGR_L_TestCapability(layer, OLCFastSetNextByIndex) != 0) {
    OGR_L_SetNextByIndex(layer, fids->first);
  } else {
    fetches_each_ = true;
  }
}

FeatureOwner LayerCursor::next() {
  if (!fids_) return FeatureOwner(OGR_L_GetNextFeature(layer_));
  if (fids_->first >= fids_->end) return nullptr;
  FeatureOwner feature(fetches_each_ ? OGR_L_GetFeature(layer_, fids_->first) : OGR_L_GetNextFeature(layer_));
  if (!feature && fetches_each_) CPLError(CE_Failure, CPLE_FileIO, "a feature is missing");
  if (!feature || OGR_F_GetFID(feature.get()) >= fids_->end) return nullptr;
  fids_->first = OGR_F_GetFID(feature.get()) + 1;
  return feature;
}

}  // namespace geoarc::io
