#include "engine/src/index/chords.h"
#include "engine/src/ops/area/grid_axes.h"
#include "engine/src/ops/area/jobs.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/batches.h"
#include "engine/src/runtime/columns.h"
#include "kernels/area/fixed_area.h"
#include "kernels/ellipsoid/authalic.h"

namespace geoarc {
namespace {

void measure(Engine& engine, const Polygons& polygons, const Sphere& sphere, const Stream<Areas>& stream,
             bool streams) {
  require_area_polygons(polygons);
  require_valid(sphere);
  const Lines& rings = polygons.rings;
  BatchPlan plan{
      .whole = {.thread_seconds = kBoundarySecondsPerVertex * static_cast<double>(rings.vertices.size()),
                .transfer_bytes = sizeof(double) * rings.feature_count() + rings.part_offsets.size_bytes(),
                .round_trips = 25},
      .bytes_per_weight = 80,
      .streams = streams};
  plan.whole.add_input(rings.vertices);
  const auto compute = [&](Batch& batch) {
    const PolygonsToMeasure some(batch, polygons, sphere, engine.threads());
    return batch.run([&](auto& exec) { return run_area(exec, some.batch(), radius_for_areas_m(sphere)); });
  };
  in_batches(engine, rings, plan, stream.shares, compute, [&](const Areas& areas, const Slice& slice) {
    stream.take(as_result(engine, areas), slice.features());
  });
}

}  // namespace

double radius_for_areas_m(const Sphere& sphere) {
  return sphere.radius_m * AuthalicSphere(sphere.flattening).radius();
}

PolygonsToMeasure::PolygonsToMeasure(Batch& batch, const Polygons& polygons, const Sphere& sphere,
                                     int threads)
    : whole_(polygons), batch_{batch.slice().lines(), whole_, batch.features().first, 0, threads} {
  if (sphere.flattening == 0) return;
  const ChordRule rule = rule_for_areas(sphere, polygons);
  const auto chords = std::make_shared<Chords>(
      cut_into_chords(batch, {.source = batch_.rings, .input = 0, .rule = rule, .are_rings = true}));
  chords_ = chords;
  batch_.rings = chords->lines();
  whole_.parallel_error_rad = authalic_parallel_error(rule);
}

void require_area_polygons(const Polygons& polygons) {
  require_offsets(polygons.rings);
  require_polygons(polygons);
  require_only_rings(polygons);
  if (!(polygons.parallel_error_rad >= 0)) throw UsageError("parallel_error_rad must be 0 or more");
}

Areas area(Engine& engine, const Polygons& polygons, const Sphere& sphere) {
  std::vector<Areas> batches;
  measure(engine, polygons, sphere, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

void area(Engine& engine, const Polygons& polygons, const Sphere& sphere, const Stream<Areas>& stream) {
  measure(engine, polygons, sphere, stream, true);
}

// Each is one product, which is less work than a copy from the GPU.
Areas area(Engine& engine, const LonLatGrid& grid, const Sphere& sphere) {
  require_valid(sphere);
  const GridAxes axes(grid, sphere.flattening);
  const LonLatGridView view{axes.shape, axes.meridians.data(), axes.parallels.data(), axes.sines.data()};
  const Dd<double> sphere_m2 = sphere_area_m2(radius_for_areas_m(sphere));
  const Areas areas{{state_of(engine).allocate(grid.size() * sizeof(double)), grid.size()}};
  run_jobs(engine.threads(), view.rows, [&](std::size_t row, int) {
    double area_m2 = 0;
    Dd<double> width{0, 0};
    for (int column = 0; column < view.columns; ++column) {
      const Dd<double> last = std::exchange(width, view.width_deg(column));
      if (width.hi != last.hi || width.lo != last.lo)
        area_m2 = rounded(view.area_of(static_cast<int>(row), width) * sphere_m2);
      areas.area_m2[view.cell_at(static_cast<int>(row), column)] = area_m2;
    }
  });
  return as_result(engine, areas);
}

}  // namespace geoarc
