// Areas and overlays. Each ring is a polygon. regrid.py has the peers, which work on files.
#include "geoarc/overlay.h"

#include "job.h"

namespace geoarc::bench {
namespace {

Outcome timed_overlay(Trial& trial, const AreaLayer& b) {
  const Overlay rows = trial.time([&] { return overlay(*trial.engine, Polygons{trial.inputs[0]}, b); });
  return {rows.size(), checksum_of(rows.a, rows.b, rows.area_m2, rows.a_share, rows.b_share)};
}

Outcome with_polygons(Trial& trial) { return timed_overlay(trial, Polygons{trial.inputs[1]}); }

Outcome with_quarter_degrees(Trial& trial) {
  std::vector<double> edges;
  for (int i = -720; i <= 720; ++i) edges.push_back(i / 4.0);
  return timed_overlay(trial, LonLatGrid{edges, std::span(edges).subspan(360, 721)});
}

Outcome areas(Trial& trial) {
  const Areas rows = trial.time([&] { return area(*trial.engine, Polygons{trial.inputs[0]}); });
  return {rows.size(), checksum_of(rows.area_m2)};
}

}  // namespace

std::vector<Job> overlay_jobs() {
  return {{"area-ico7", "overlay", {"ico7"}, areas},
          {"area-land", "overlay", {"land"}, areas},
          {"ico7-to-ne120", "overlay", {"ico7", "ne120"}, with_polygons},
          {"ne120-to-ne30", "overlay", {"ne120", "ne30"}, with_polygons},
          {"ne120-to-grid", "overlay", {"ne120"}, with_quarter_degrees},
          {"land-to-sectors", "overlay", {"land", "sectors"}, with_polygons},
          {"land-to-grid", "overlay", {"land"}, with_quarter_degrees},
          {.name = "25M-cells-to-4M",
           .group = "scale",
           .layers = {"ne2048", "ne817"},
           .run = with_polygons,
           .only_by_name = true}};
}

}  // namespace geoarc::bench
