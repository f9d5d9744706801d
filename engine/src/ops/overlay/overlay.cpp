#include "engine/src/index/chords.h"
#include "engine/src/index/operand.h"
#include "engine/src/ops/overlay/jobs.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/batches.h"
#include "engine/src/runtime/columns.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerVertex = 150e-9;
constexpr double kSecondsPerCell = 50e-9;
constexpr std::size_t kBytesPerVertex = 100;  // Of a layer's boundaries and their index.
constexpr std::size_t kRowBytes = 36;

// One input of a call.
class Side {
 public:
  // Errors name it as this input. Adds its work.
  Side(Engine& engine, const AreaLayer& layer, int input, const Sphere& sphere, Workload& workload)
      : input_(input), sphere_(sphere), threads_(engine.threads()) {
    if (const auto* cells = std::get_if<LonLatGrid>(&layer)) {
      workload.thread_seconds +=
          kSecondsPerCell * static_cast<double>(grid.emplace(*cells, sphere.flattening).cells());
      workload.transfer_bytes += kRowBytes * grid->cells();
      return;
    }
    Operand operand = std::get<Operand>(layer);
    if (operand.polygons() == nullptr)
      throw UsageError("an overlay needs polygons, or an index that was made from them");
    polygons_ = *operand.polygons();
    require_area_polygons(polygons_);
    if (input == 1) {
      require_valid(polygons_.rings);
      operand = searched_.emplace(engine, operand, input, rule_for_areas(sphere, polygons_), true).operand();
      polygons_ = *operand.polygons();
    }
    index_ = input == 1 ? operand.index() : nullptr;
    add_operand(workload, engine, index_ != nullptr ? operand : Operand(polygons_));
    workload.thread_seconds += kSecondsPerVertex * static_cast<double>(polygons_.rings.vertices.size());
    workload.transfer_bytes += 2 * kRowBytes * polygons_.rings.feature_count();
  }

  Features features() const {
    return grid ? Features(static_cast<std::int64_t>(grid->cells())) : polygons_.rings;
  }
  std::size_t bytes() const { return kBytesPerVertex * polygons_.rings.vertices.size(); }

  PolygonsToMeasure polygons_in(Batch& batch) const { return {batch, polygons_, sphere_, threads_}; }

  // They are made for the first batch on each device.
  KeptBoundaries& boundaries(Batch& batch) {
    KeptBoundaries& kept = index_ != nullptr ? state_of(*index_).on(batch.device()).boundaries
                                             : own_[batch.device() == Device::kGpu ? 1 : 0];
    if (kept == nullptr)
      kept = batch.run_for_all_batches([&](auto& exec) {
        return run_boundaries(exec, {polygons_.rings, polygons_, 0, input_, threads_});
      });
    if (batch.device() == Device::kCpu) batch.hold(std::min(bytes(), batch.budget() / 2));
    return kept;
  }

  std::optional<GridAxes> grid;

 private:
  int input_;
  Sphere sphere_;
  int threads_;
  std::optional<SearchedOperand> searched_;
  Polygons polygons_;
  const Index* index_ = nullptr;
  KeptBoundaries own_[2];
};

Overlay overlay_batch(Batch& batch, const Side& a, Side& b, bool one_layer, double radius_m) {
  const auto run = [&](auto&&... inputs) {
    return batch.run([&](auto& exec) { return run_overlay(exec, inputs..., radius_m); });
  };
  if (a.grid) {
    const CellBatch cells{*a.grid, batch.features()};
    return b.grid ? run(cells, *b.grid) : run(cells, b.boundaries(batch));
  }
  if (b.grid) return run(a.polygons_in(batch).batch(), *b.grid);
  return run(a.polygons_in(batch).batch(), b.boundaries(batch), one_layer);
}

// With one layer, `b_layer` is null.
void overlay_layers(Engine& engine, const AreaLayer& a_layer, const AreaLayer* b_layer, const Sphere& sphere,
                    const Stream<Overlay>& stream, bool streams) {
  require_valid(sphere);
  Workload workload{.round_trips = 100};
  const Side a(engine, a_layer, 0, sphere, workload);
  try {
    Side b(engine, b_layer != nullptr ? *b_layer : a_layer, 1, sphere, workload);
    const std::size_t bytes_per_vertex = (b.grid ? 4 : 1) * kBytesPerVertex;  // A grid cuts every edge.
    const BatchPlan plan{workload, a.grid ? 4 * kRowBytes : bytes_per_vertex, b.bytes(), 2 * b.bytes(),
                         streams};
    const auto compute = [&](Batch& batch) {
      return overlay_batch(batch, a, b, b_layer == nullptr, radius_for_areas_m(sphere));
    };
    in_batches(engine, a.features(), plan, stream.shares, compute,
               [&](const Overlay& rows, const Slice& slice) {
                 shift(engine, rows.a, slice.features().first);
                 stream.take(as_result(engine, rows), slice.features());
               });
  } catch (const CoordinateError& error) {
    if (b_layer != nullptr) throw;
    throw CoordinateError(0, error.place(), error.reason());
  }
}

Overlay all_rows(Engine& engine, const AreaLayer& a, const AreaLayer* b, const Sphere& sphere) {
  std::vector<Overlay> batches;
  overlay_layers(engine, a, b, sphere, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

}  // namespace

Overlay overlay(Engine& engine, const AreaLayer& a, const AreaLayer& b, const Sphere& sphere) {
  return all_rows(engine, a, &b, sphere);
}

Overlay overlay(Engine& engine, const Operand& a, const Sphere& sphere) {
  return all_rows(engine, a, nullptr, sphere);
}

void overlay(Engine& engine, const AreaLayer& a, const AreaLayer& b, const Sphere& sphere,
             const Stream<Overlay>& stream) {
  overlay_layers(engine, a, &b, sphere, stream, true);
}

void overlay(Engine& engine, const Operand& a, const Sphere& sphere, const Stream<Overlay>& stream) {
  overlay_layers(engine, a, nullptr, sphere, stream, true);
}

}  // namespace geoarc
