// The zones that hold each point.
#include "engine/src/index/pipeline/zones.h"
#include "engine/src/ops/clip/jobs.h"

namespace geoarc {

template <class Exec>
PointsInZones run_clip_points(Exec& exec, const Points& points, const Operand& polygons) {
  const LoadedPoints layer(exec, points, 0);
  IndexedZones zones = indexed_zones(exec, polygons, 1);
  std::optional<PointsInZones> found = locate(exec, zones, layer.view(), Holders::kZones);
  if (!found) layer.check(exec);
  PointsInZones& rows = found.value();
  start_results(exec, rows.point, rows.zone);
  exec.wait();
  exec.end_stage("download");
  keep_zones(exec, polygons, zones);
  return rows;
}

template PointsInZones run_clip_points(Executor&, const Points&, const Operand&);

}  // namespace geoarc
