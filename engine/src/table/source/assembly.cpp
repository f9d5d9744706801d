#include "engine/src/table/source/assembly.h"

#include <fmt/core.h>

#include <numeric>

#include "engine/src/table/buffer.h"
#include "engine/src/table/columns/cell_types.h"
#include "engine/src/table/geometry/parallels.h"
#include "engine/src/table/geometry/ring_crossings.h"
#include "engine/src/table/source/track_layer.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kMaxNotices = 30;

void check_alike(const ReadJob& job, const std::vector<RawLayer>& raws) {
  const RawLayer* first = nullptr;
  for (const RawLayer& raw : raws) {
    if (raw.layer.fids.empty()) continue;
    if (first == nullptr) first = &raw;
    if (raw.layer.kind != first->layer.kind || raw.track_source != first->track_source ||
        raw.layer.unit != first->layer.unit) {
      job.fail(fmt::format(
          "{} and {} differ in their kind of geometry, track column or angle unit, and cannot be one input.",
          first->layer.name, raw.layer.name));
    }
  }
}

}  // namespace

void check_kind(const ReadJob& job, Layer& layer) {
  const Wanted wanted = job.options.wanted;
  const bool is_empty = layer.vertices.empty() && layer.omitted.other_geometry == 0;
  const bool has_points = layer.kind == GeometryKind::kPoints;
  if (is_empty) {
    if (prefers_points(wanted)) layer.kind = GeometryKind::kPoints;
    if (wanted == Wanted::kLines) layer.kind = GeometryKind::kLines;
    if (wanted == Wanted::kPolygons) layer.kind = GeometryKind::kPolygons;
  } else if (wanted == Wanted::kLines && has_points) {
    job.fail(
        "holds points, where lines are needed. Join them into tracks with --track-id COLUMN or "
        "--single-track, "
        "and order those with --time COLUMN.");
  } else if (wanted == Wanted::kPoints && (!has_points || layer.fids.empty())) {
    job.fail("holds lines or polygons, where points are needed.");
  } else if (wanted == Wanted::kPolygons && layer.kind != GeometryKind::kPolygons) {
    const bool is_second = job.options.option_prefix == "--b-";
    job.fail(std::string("holds points or lines, where polygons are needed.") +
             (is_second ? " If the first input has the zones, give it last." : ""));
  }
}

void find_polygons(Layer& layer) {
  if (layer.kind == GeometryKind::kPoints) return;
  const auto rings = static_cast<std::size_t>(std::ranges::count_if(layer.part_roles, is_ring));
  if (rings == 0) return;
  Buffer<std::int64_t> offsets;
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    if (layer.part_roles[part] != PartRole::kInnerRing) offsets.push_back(static_cast<std::int64_t>(part));
  }
  offsets.push_back(static_cast<std::int64_t>(layer.part_roles.size()));
  layer.polygon_offsets = offsets.release();
  if (rings == layer.part_roles.size()) {
    layer.kind = GeometryKind::kPolygons;
    return;
  }
  layer.is_line = make_column<std::uint8_t>(layer.part_roles.size());
  std::ranges::transform(layer.part_roles, layer.is_line.begin(), std::not_fn(is_ring));
}

void check_some_are_valid(const RawLayer& raw, std::size_t features) {
  if (features == 0 && raw.layer.omitted.invalid > 1)
    throw InputError(raw.skipped.front().reason + " No feature of this input is valid.");
}

void note_omissions(RawLayer& raw) {
  std::vector<std::string>& notices = raw.layer.notices;
  if (notices.size() > kMaxNotices) {
    const std::int64_t more = std::ssize(notices) - static_cast<std::int64_t>(kMaxNotices);
    notices.resize(kMaxNotices);
    raw.notice("its files gave " + counted(more, "more notice") + ".");
  }
  const Omissions omitted = raw.layer.omitted;
  if (omitted.without_geometry > 0) {
    raw.notice("left out " + counted(omitted.without_geometry, "feature") + " with null or empty geometry.");
  }
  if (omitted.other_geometry > 0) {
    raw.notice("left out " + counted(omitted.other_geometry, "feature") + " with another kind of geometry.");
  }
  if (omitted.invalid == 0) return;
  const bool lists_all = std::cmp_less_equal(omitted.invalid, kMaxListedRefusals);
  raw.skipped.resize(std::min(raw.skipped.size(), kMaxListedRefusals));
  raw.notice("skipped " + counted(omitted.invalid, "invalid feature") + (lists_all ? ":" : ", among them:"));
  for (const Refusal& refusal : raw.skipped) notices.push_back(refusal.reason);
}

void check_refusals(const ReadJob& job, const RawLayer& raw) {
  if (!raw.skipped.empty() && !job.options.skip_invalid) {
    const std::int64_t count = raw.layer.omitted.invalid;
    throw InputError(fmt::format("{} --skip-invalid passes over {}.", raw.skipped.front().reason,
                                 count == 1 ? "it" : fmt::format("all {} that are refused", count)));
  }
}

RawLayer join_files(const ReadJob& job, std::vector<RawLayer> raws, const Crs& datum) {
  check_alike(job, raws);
  type_cells(raws, job.threads);
  for (RawLayer& raw : raws) {
    word_diagnostics(std::exchange(raw.diagnostics, {}), raw.layer);
    std::ranges::sort(raw.skipped, {}, &Refusal::fid);
  }
  RawLayer raw = concatenate(std::move(raws), job.threads);
  Layer& layer = raw.layer;
  layer.name = job.name;
  layer.end_fid = raw.end_fid;
  layer.crs_wkt = datum.datum_wkt;
  layer.datum_name = is_wgs84(datum) ? "" : datum.datum_name;
  layer.radius_m = datum.radius_m;
  const auto fill = [&](bool is_had, Column<double>& column) {
    if (is_had && column.empty()) column = make_column(layer.vertices.size(), kMissing);
  };
  fill(layer.has_z, layer.z);
  fill(layer.has_m, layer.m);
  fill(layer.has_times, layer.times_s);
  return raw;
}

Layer assemble_layer(const ReadJob& job, std::vector<RawLayer> raws, const Crs& datum) {
  RawLayer raw = join_files(job, std::move(raws), datum);
  Layer& layer = raw.layer;
  check_some_are_valid(raw, layer.feature_count());
  assemble_tracks(job, raw);
  find_polygons(layer);
  check_kind(job, layer);
  if (job.options.finds_variety) layer.variety = variety_of(layer);
  add_own_to_parallels(layer, job.threads);
  if (job.options.checks_rings && !layer.mesh) note_ring_crossings(job.threads, raw);
  note_omissions(raw);
  return std::move(layer);
}

}  // namespace geoarc::io
