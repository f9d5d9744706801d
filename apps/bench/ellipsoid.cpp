// Jobs of the groups intersect and clip again, on WGS 84.
#include <GeographicLib/Geodesic.hpp>
#include <GeographicLib/GeodesicLine.hpp>

#if __has_include(<GeographicLib/Intersect.hpp>)  // From version 2.3.
#include <GeographicLib/Intersect.hpp>
#define GEOARC_BENCH_INTERSECT
#endif

#include "geoarc/clip.h"
#include "geoarc/intersect.h"
#include "job.h"

namespace geoarc::bench {
namespace {

Outcome contacts(Trial& trial) {
  const std::vector<Lines>& in = trial.inputs;
  const IntersectOptions options{.sphere = kWgs84};
  const Contacts rows = trial.time([&] {
    return in.size() == 1 ? intersect(*trial.engine, in[0], options)
                          : intersect(*trial.engine, in[0], in[1], options);
  });
  Outcome outcome{rows.size(), checksum_of(rows.kind, rows.a_vertex, rows.b_vertex, rows.lon, rows.lat,
                                           rows.overlaps.length_m)};
  for (std::size_t row = 0; trial.wants_comparable && row < rows.size(); ++row)
    outcome.comparable += rows.kind[row] == ContactKind::kCross ? 90 + rows.lat[row] : 0;
  return outcome;
}

Outcome visits(Trial& trial) {
  const Visits rows =
      trial.time([&] { return clip(*trial.engine, trial.inputs[0], Polygons{trial.inputs[1]}, kWgs84); });
  return {rows.size(), checksum_of(rows.zone, rows.length_m, rows.entry.lon, rows.entry.lat, rows.exit.lon,
                                   rows.exit.lat)};
}

#ifdef GEOARC_BENCH_INTERSECT
// It has no index, so the pairs that cross come free.
Outcome contacts_with_geographiclib(Trial& trial) {
  using GeographicLib::Intersect;
  const Lines& lines = trial.inputs[0];
  Engine engine({.device = Device::kCpu});
  const Contacts pairs = intersect(engine, lines, {.sphere = kWgs84, .touch = false, .overlap = false});
  const GeographicLib::Geodesic& body = GeographicLib::Geodesic::WGS84();
  const double sum = trial.time([&] {
    std::vector<GeographicLib::GeodesicLine> arcs;
    for (std::size_t vertex = 0; vertex + 1 < lines.vertices.size(); ++vertex) {
      const LonLat from = lines.vertices[vertex];
      const LonLat to = lines.vertices[vertex + 1];
      arcs.push_back(body.InverseLine(from.lat, from.lon, to.lat, to.lon, Intersect::LineCaps));
    }
    double latitudes = 0;
#pragma omp parallel num_threads(trial.threads) reduction(+ : latitudes)
    {
      const Intersect solver(body);  // It counts its steps, so threads cannot share one.
#pragma omp for schedule(dynamic, 4096)
      for (std::size_t row = 0; row < pairs.size(); ++row) {
        if (trial.out_of_time()) continue;
        const GeographicLib::GeodesicLine& a = arcs[pairs.a_vertex[row]];
        int mode = 0;
        LonLat at;
        a.Position(solver.Segment(a, arcs[pairs.b_vertex[row]], mode).first, at.lat, at.lon);
        latitudes += 90 + at.lat;
      }
    }
    return latitudes;
  });
  return {.rows = pairs.size(), .comparable = sum};
}
#endif

}  // namespace

std::vector<Job> ellipsoid_jobs() {
  std::vector<Peer> of_routes;
#ifdef GEOARC_BENCH_INTERSECT
  of_routes.push_back({"GeographicLib, given the pairs", contacts_with_geographiclib});
#endif
  return {{"rivers-x-coast-wgs84", "ellipsoid", {"rivers", "coast"}, contacts},
          {"routes-x-coast-wgs84", "ellipsoid", {"routes", "coast"}, contacts},
          {"routes-wgs84", "ellipsoid", {"routes"}, contacts, of_routes, 1e-9},
          {"coast-wgs84", "ellipsoid", {"coast"}, contacts},
          {"tracks-wgs84", "ellipsoid", {"tracks"}, contacts},
          {"routes-in-sectors-wgs84", "ellipsoid", {"routes", "sectors"}, visits},
          {.name = "routes-in-airspaces-wgs84",
           .group = "ellipsoid",
           .layers = {"routes", "airspaces"},
           .run = visits,
           .is_optional = true}};
}

}  // namespace geoarc::bench
