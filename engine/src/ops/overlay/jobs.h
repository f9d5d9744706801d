// The pipelines that the calls of overlay.h hand over to. Each back end instantiates them for its executor.
// In their rows, A's features count from the batch's first.
#pragma once

#include <memory>
#include <tuple>

#include "engine/src/ops/area/grid_axes.h"
#include "engine/src/ops/area/jobs.h"
#include "geoarc/overlay.h"

namespace geoarc {

// A back end's IndexedBoundaries, which all batches share. A search may replace it with one that has more
// bounds.
using KeptBoundaries = std::shared_ptr<const void>;

// Some consecutive cells of a grid.
struct CellBatch {
  const GridAxes& grid;
  FeatureRange cells;
};

template <class Exec>
KeptBoundaries run_boundaries(Exec& exec, const PolygonBatch& all);

// With `one_layer`, the batch is a part of B, and only later features of that count.
template <class Exec>
Overlay run_overlay(Exec& exec, const PolygonBatch& a_batch, KeptBoundaries& kept, bool one_layer,
                    double radius_m);

template <class Exec>
Overlay run_overlay(Exec& exec, const PolygonBatch& a, const GridAxes& b, double radius_m);

template <class Exec>
Overlay run_overlay(Exec& exec, const CellBatch& a, const KeptBoundaries& b, double radius_m);

template <class Exec>
Overlay run_overlay(Exec& exec, const CellBatch& a, const GridAxes& b, double radius_m);

inline auto columns_of(Overlay& rows) {
  return std::tie(rows.a, rows.b, rows.area_m2, rows.a_share, rows.b_share);
}

}  // namespace geoarc
