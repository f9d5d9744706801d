#include "read/placement.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "read/crs.h"
#include "read/edges.h"
#include "read/screen.h"
#include "read/tasks.h"
#include "text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kFewestVerticesPerThread = 50'000;  // To repay setting up its transformation.

constexpr double kNotableStray = 100;  // Times the edge error.

void convert_to_degrees(Piece& piece) {
  if (piece.layer.unit == AngleUnit::kDegrees) return;
  for (LonLat& vertex : piece.layer.vertices)
    vertex = {vertex.lon * 180 / std::numbers::pi, vertex.lat * 180 / std::numbers::pi};
  piece.layer.unit = AngleUnit::kDegrees;
}

void report_stray(const FileJob& job, const Stray& stray, bool is_projected, Piece& piece) {
  if (!piece.edges_are_drawn || stray.distance_m <= kNotableStray * job.options.edge_error_m) return;
  const Place place = Locator(piece.layer.lines())(static_cast<std::int64_t>(stray.vertex));
  const double from = piece.layer.vertices[stray.vertex].lon;
  const double to = piece.layer.vertices[stray.vertex + 1].lon;
  const auto remark = [&](std::string text) {
    piece.remarks.push_back({Topic::kStray, std::move(text), stray.distance_m});
  };
  if (!is_projected && std::abs(to - from) > 180) {
    remark(fmt::format(
        "{}: the arc from longitude {} to {} takes the short way, of {:g} degrees. If the edge spans {:g} "
        "degrees, as on a flat map, give --edges linear.",
        piece.layer.describe(place), from, to, std::abs(std::remainder(to - from, 360)),
        std::abs(to - from)));
    return;
  }
  remark(
      fmt::format("{}: the arc strays {} from its {}, the furthest of any. If edges are straight on the map, "
                  "give --edges linear.",
                  piece.layer.describe(place), length_in_words(stray.distance_m),
                  is_projected ? "projected edge" : "parallel"));
}

void transform(const FileJob& job, const Crs& source, const Crs& datum, const Column<LonLat>& vertices) {
  const std::size_t share =
      std::max(vertices.size() / static_cast<std::size_t>(job.threads) + 1, kFewestVerticesPerThread);
  run_ranges(vertices.size(), share, job.threads, [&](std::size_t begin, std::size_t end) {
    const GdalSession session(job.options.allow_network);
    const Projection project(job, source, datum);
    for (; begin < end; begin += kFewestVerticesPerThread) {
      project({vertices.data() + begin, std::min(end - begin, kFewestVerticesPerThread)});
      job.advance(0);
    }
  });
}

// The same ones however the file is cut into ranges.
std::vector<LonLat> sample_vertices(const Layer& layer) {
  constexpr std::int64_t kStride = 61;  // A prime, since fids may go in round steps.
  std::vector<LonLat> sample;
  for (std::size_t feature = 0; feature < layer.feature_count(); ++feature) {
    if (layer.fids[feature] > kStride && layer.fids[feature] % kStride != 0) continue;
    const std::size_t begin = first_vertex(layer, first_part(layer, feature));
    const std::size_t end = first_vertex(layer, first_part(layer, feature + 1));
    for (std::size_t vertex = begin; vertex < end; vertex += (end - begin) / kStride + 1)
      sample.push_back(layer.vertices[vertex]);
  }
  return sample;
}

void move_vertices(const FileJob& job, const Crs* source, const Crs& datum, bool follows_edges,
                   Piece& piece) {
  const GdalSession session(job.options.allow_network);
  std::optional<ProjOffline> offline;
  if (source != nullptr && !job.options.allow_network) offline.emplace();
  Layer& layer = piece.layer;
  convert_to_degrees(piece);
  if (source != nullptr && source->radius_m == kEarthRadiusM &&
      is_ballpark(job, *source, datum, sample_vertices(layer))) {
    piece.remark(
        Topic::kNoDatumShift,
        fmt::format("PROJ knows no datum shift from {} to {} here, and applies none. Positions may be "
                    "hundreds of metres off.",
                    source->name, datum.datum_name));
  }
  if (follows_edges) {
    follow_edges(job, source != nullptr ? Projection(job, *source, datum) : Projection(), datum.radius_m,
                 layer);
  } else if (source != nullptr) {
    if (source->metres_per_unit > 0 && layer.kind != GeometryKind::kPoints) {
      const Stray stray =
          measure_stray(layer, *source, Projection(job, *source, datum), job.options.edge_error_m);
      report_stray(job, stray, true, piece);
    }
    transform(job, *source, datum, layer.vertices);
  }
  piece.survey.reset();
}

}  // namespace

void follow_track_edges(const FileJob& job, Piece& piece) {
  convert_to_degrees(piece);
  follow_edges(job, Projection(), piece.layer.radius_m, piece.layer);
  piece.survey.reset();
}

void place_on_datum(const FileJob& job, const Crs& datum, Piece& piece) {
  if (piece.layer.vertices.empty()) return;
  const Crs* crs = piece.crs ? &*piece.crs : nullptr;
  const bool is_lonlat = crs == nullptr || crs->lonlat_degrees;
  const bool changes_datum = crs != nullptr && !is_on_datum(*crs, datum);
  const bool is_linear = job.options.edges == Edges::kLinear;
  const bool has_tracks = piece.track_source != TrackSource::kNone;
  if (is_linear && has_tracks && !is_lonlat)
    job.fail("--edges linear cannot follow tracks that are projected. Leave it out for this input.");
  const bool follows_edges = is_linear && !has_tracks && piece.layer.kind != GeometryKind::kPoints;
  if (is_lonlat) {
    screen(job, follows_edges ? Screening::kVertices : Screening::kArcs, piece);
    Stray stray = survey(piece, job.threads).along_parallels;
    stray.distance_m *= datum.radius_m / kEarthRadiusM;
    if (!follows_edges) report_stray(job, stray, false, piece);
  } else if (piece.layer.unit == AngleUnit::kRadians) {
    job.fail(fmt::format("its CRS, {}, is not longitude and latitude in degrees. Leave out --radians.",
                         crs->name));
  }
  const bool is_transformed = !is_lonlat || changes_datum;
  if (!is_transformed && !follows_edges) return;
  move_vertices(job, is_transformed ? crs : nullptr, datum, follows_edges, piece);
  screen(job, is_transformed ? Screening::kProjected : Screening::kArcs, piece);
  if (is_transformed)
    piece.remark(Topic::kTransformed, fmt::format("transformed from {} to longitude and latitude on {}.",
                                                  crs->name, datum.datum_name));
}

}  // namespace geoarc::io
