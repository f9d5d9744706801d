#include "read/screen.h"

#include <algorithm>
#include <cmath>

#include "geoarc/check.h"
#include "read/edges.h"
#include "read/tasks.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kVerticesPerTask = std::size_t{1} << 18;

// Under this step in longitude, an arc stays within a metre of its parallel.
constexpr double kLongEdgeDeg = 0.09;

// How far the middle of an arc lies from the parallel through its ends.
double bulge_m(LonLat from, LonLat to) {
  const double half_step = std::remainder(to.lon - from.lon, 360) / 2 * kRadiansPerDegree;
  const double latitude = std::abs(from.lat) * kRadiansPerDegree;
  return kEarthRadiusM *
         (std::atan2(std::sin(latitude), std::cos(latitude) * std::cos(half_step)) - latitude);
}

bool is_long_step(LonLat from, LonLat to) { return !(std::abs(to.lon - from.lon) <= kLongEdgeDeg); }

// A step across the map's edge that is shorter than this is taken to be meant so.
constexpr double kShortCrossingDeg = 10;

// Whether the edge may be meant to run right across a flat map, where its arc goes round the back.
bool may_span_map(std::span<const LonLat> vertices, std::size_t index, bool is_level) {
  const double step = vertices[index + 1].lon - vertices[index].lon;
  if (std::abs(step) != 360)
    return is_level && std::abs(step) > 180 && std::abs(step) <= 360 - kShortCrossingDeg;
  // A line that passes through, as in 179, 180, -180, -179, only names one place twice.
  const auto leads_across = [&](std::size_t edge) {
    const double onward = (vertices[edge].lon - vertices[edge + 1].lon) * step / 360;
    return onward > 0 && onward < kShortCrossingDeg;
  };
  return index == 0 || index + 2 == vertices.size() || !leads_across(index - 1) || !leads_across(index + 1);
}

std::string hint(const Piece& piece, Screening screening, LonLat vertex) {
  const bool is_finite = std::isfinite(vertex.lon) && std::isfinite(vertex.lat);
  if (screening == Screening::kProjected) {
    return is_finite ? ""
                     : " It lies outside its CRS: if that is the wrong one, give the right one with --crs.";
  }
  if (!is_finite || !check_points({&vertex, 1}, piece.layer.unit)) return "";
  if (piece.layer.unit == AngleUnit::kRadians) return " If these are degrees, leave out --radians.";
  if (std::abs(vertex.lon) <= 90 && std::abs(vertex.lat) <= 360) {
    return " Are the axes swapped? Longitude comes first; --columns maps a table's, and --crs gives a "
           "projection.";
  }
  return " If the coordinates are projected, give their CRS with --crs.";
}

// The message for a feature's first fault.
std::optional<std::string> find_fault(const Piece& piece, Screening screening, std::size_t feature) {
  const Layer& layer = piece.layer;
  for (std::size_t part = first_part(layer, feature); part < first_part(layer, feature + 1); ++part) {
    const std::span<const LonLat> vertices = part_vertices(layer, part);
    const std::optional<Fault> fault = screening == Screening::kVertices ? check_points(vertices, layer.unit)
                                                                         : check_part(vertices, layer.unit);
    if (!fault) continue;
    const Place place{static_cast<std::int64_t>(feature),
                      static_cast<std::int64_t>(part - first_part(layer, feature)),
                      static_cast<std::int64_t>(fault->vertex)};
    return layer.describe(place) + ": " + fault->reason + (fault->reason.ends_with('.') ? "" : ".") +
           hint(piece, screening, vertices[fault->vertex]);
  }
  return std::nullopt;
}

}  // namespace

void survey_part(std::span<const LonLat> vertices, std::size_t first, AngleUnit unit, Survey& survey) {
  survey.has_fault = survey.has_fault || check_part(vertices, unit).has_value();
  if (unit != AngleUnit::kDegrees) return;
  // A digitised border wavers. But a lone arc, such as a route, ends near its start's latitude by chance.
  const double most_slope = vertices.size() > 2 ? 1e-4 : 0;
  for (std::size_t index = 0; index + 1 < vertices.size(); ++index) {
    const LonLat from = vertices[index];
    const LonLat to = vertices[index + 1];
    if (!is_long_step(from, to)) continue;
    const bool is_level = std::abs(to.lat - from.lat) <= most_slope * std::abs(to.lon - from.lon);
    const bool spans_map = may_span_map(vertices, index, is_level);
    if (!is_level && !spans_map) continue;
    const LonLat middle{(from.lon + to.lon) / 2, (from.lat + to.lat) / 2};
    const double distance_m =
        spans_map ? kEarthRadiusM * distance_to_arc_rad(middle, from, to) : bulge_m(from, to);
    if (distance_m > survey.along_parallels.distance_m) survey.along_parallels = {distance_m, first + index};
  }
}

Survey merge_surveys(std::span<const Survey> surveys) {
  Survey merged;
  for (const auto& [has_fault, stray] : surveys) {
    merged.has_fault |= has_fault;
    const Stray& worst = merged.along_parallels;
    if (std::pair(stray.distance_m, worst.vertex) > std::pair(worst.distance_m, stray.vertex))
      merged.along_parallels = stray;
  }
  return merged;
}

const Survey& survey(Piece& piece, int threads) {
  if (piece.survey) return *piece.survey;
  const Layer& layer = piece.layer;
  std::vector<Survey> surveys(layer.vertices.size() / kVerticesPerTask + 1);
  run_ranges(layer.vertices.size(), kVerticesPerTask, threads, [&](std::size_t begin, std::size_t end) {
    Survey& own = surveys[begin / kVerticesPerTask];
    if (layer.kind == GeometryKind::kPoints) {
      own.has_fault = check_points({layer.vertices.data() + begin, end - begin}, layer.unit).has_value();
      return;
    }
    const auto* first = std::ranges::lower_bound(layer.part_offsets, static_cast<std::int64_t>(begin));
    for (auto part = static_cast<std::size_t>(first - layer.part_offsets.begin());
         first_vertex(layer, part) < end; ++part) {
      survey_part(part_vertices(layer, part), first_vertex(layer, part), layer.unit, own);
    }
  });
  return piece.survey.emplace(merge_surveys(surveys));
}

bool fits_lonlat(Piece& piece, int threads) {
  if (piece.layer.vertices.empty()) return !piece.exceeds_lonlat;
  return !survey(piece, threads).has_fault || !check_points(piece.layer.vertices, piece.layer.unit);
}

void screen(const FileJob& job, Screening screening, Piece& piece) {
  if (!survey(piece, job.threads).has_fault) return;
  const std::size_t most_listed = piece.skipped.size() + kMaxListedRefusals;
  BigVector<std::uint8_t> keep(piece.layer.feature_count(), 1);
  for (std::size_t feature = 0; feature < keep.size(); ++feature) {
    std::optional<std::string> fault = find_fault(piece, screening, feature);
    if (!fault) continue;
    if (!job.options.skip_invalid) throw InputError(*fault);
    keep[feature] = 0;
    ++piece.layer.omitted.invalid;
    if (piece.skipped.size() < most_listed)
      piece.skipped.push_back({piece.layer.fids[feature], *std::move(fault)});
  }
  keep_features(piece, keep);
  piece.survey.reset();
}

}  // namespace geoarc::io
