#include "read/assembly.h"

#include <cpl_string.h>
#include <fmt/core.h>

#include <numeric>

#include "read/buffer.h"
#include "read/track_layer.h"
#include "text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kMaxNotices = 30;

bool is_ascii(std::string_view text) {
  return (std::accumulate(text.begin(), text.end(), char{0}, std::bit_or<char>()) & 0x80) == 0;
}

template <class Strings>
void check_utf8(const FileJob& job, const Strings& texts, const std::string& column) {
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = texts[row];
    if (text.empty() || CPLIsUTF8(text.data(), static_cast<int>(text.size())) != 0) continue;
    job.fail(column + " holds text that is not UTF-8. Name the encoding, as in --oo ENCODING=CP1252.");
  }
}

void check_alike(const FileJob& job, const std::vector<Piece>& pieces) {
  const Piece* first = nullptr;
  for (const Piece& piece : pieces) {
    if (piece.layer.fids.empty()) continue;
    if (first == nullptr) first = &piece;
    if (piece.layer.kind != first->layer.kind || piece.track_source != first->track_source ||
        piece.layer.unit != first->layer.unit) {
      job.fail(fmt::format(
          "{} and {} differ in their kind of geometry, track column or angle unit, and cannot be one input.",
          first->layer.name, piece.layer.name));
    }
  }
}

void check_kind(const FileJob& job, Layer& layer) {
  const Wanted wanted = job.options.wanted;
  const bool is_empty = layer.fids.empty() && layer.omitted.other_geometry == 0;
  const bool has_points = layer.kind == GeometryKind::kPoints;
  if (is_empty) {
    if (wanted == Wanted::kPoints) layer.kind = GeometryKind::kPoints;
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
    job.fail("holds points or lines, where polygons are needed.");
  }
}

}  // namespace

void find_polygons(Layer& layer) {
  if (layer.fids.empty() || !std::ranges::all_of(layer.part_roles, is_ring)) return;
  Buffer<std::int64_t> offsets;
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    if (layer.part_roles[part] == PartRole::kOuterRing) offsets.push_back(static_cast<std::int64_t>(part));
  }
  offsets.push_back(static_cast<std::int64_t>(layer.part_roles.size()));
  layer.polygon_offsets = offsets.release();
  layer.kind = GeometryKind::kPolygons;
}

void check_some_are_valid(const Piece& piece, std::size_t features) {
  if (features == 0 && piece.layer.omitted.invalid > 1)
    throw InputError(piece.skipped.front().reason + " No feature of this input is valid.");
}

void note_omissions(Piece& piece) {
  std::vector<std::string>& notices = piece.layer.notices;
  if (notices.size() > kMaxNotices) {
    const std::int64_t more = std::ssize(notices) - static_cast<std::int64_t>(kMaxNotices);
    notices.resize(kMaxNotices);
    piece.notice("its files gave " + counted(more, "more notice") + ".");
  }
  const Omissions omitted = piece.layer.omitted;
  if (omitted.without_geometry > 0) {
    piece.notice("left out " + counted(omitted.without_geometry, "feature") +
                 " with null or empty geometry.");
  }
  if (omitted.other_geometry > 0) {
    piece.notice("left out " + counted(omitted.other_geometry, "feature") +
                 " with another kind of geometry.");
  }
  if (omitted.invalid == 0) return;
  const bool lists_all = std::cmp_less_equal(omitted.invalid, kMaxListedRefusals);
  piece.skipped.resize(std::min(piece.skipped.size(), kMaxListedRefusals));
  piece.notice("skipped " + counted(omitted.invalid, "invalid feature") +
               (lists_all ? ":" : ", among them:"));
  for (const Refusal& refusal : piece.skipped) notices.push_back(refusal.reason);
}

void check_attributes(const FileJob& job, const Piece& piece) {
  if (!piece.skipped.empty() && !job.options.skip_invalid) {
    const std::int64_t count = piece.layer.omitted.invalid;
    throw InputError(fmt::format("{} --skip-invalid passes over {}.", piece.skipped.front().reason,
                                 count == 1 ? "it" : fmt::format("all {} that are refused", count)));
  }
  check_utf8(job, piece.track_names, "the track id");
  for (const Field& field : piece.layer.fields) {
    check_utf8(job, std::span(&field.name, 1), "a column's name");
    if (!is_ascii(field.texts.joined())) check_utf8(job, field.texts, "column " + in_quotes(field.name));
  }
}

Piece join_files(const FileJob& job, std::vector<Piece> pieces, const Crs& datum) {
  check_alike(job, pieces);
  for (Piece& piece : pieces) {
    word_remarks(std::exchange(piece.remarks, {}), piece.layer);
    std::ranges::sort(piece.skipped, {}, &Refusal::fid);
  }
  Piece piece = concatenate(std::move(pieces), job.threads);
  Layer& layer = piece.layer;
  layer.name = job.name;
  layer.crs_wkt = datum.datum_wkt;
  layer.radius_m = datum.radius_m;
  const auto fill = [&](bool is_had, Column<double>& column) {
    if (is_had && column.empty()) column = make_column(layer.vertices.size(), kMissing);
  };
  fill(layer.has_z, layer.z);
  fill(layer.has_m, layer.m);
  fill(layer.has_times, layer.times_s);
  return piece;
}

Layer assemble_layer(const FileJob& job, std::vector<Piece> pieces, const Crs& datum) {
  Piece piece = join_files(job, std::move(pieces), datum);
  Layer& layer = piece.layer;
  check_some_are_valid(piece, layer.feature_count());
  assemble_tracks(job, piece);
  find_polygons(layer);
  check_kind(job, layer);
  if (job.options.keep_points_among_lines) layer.variety = variety_of(layer);
  note_omissions(piece);
  return std::move(layer);
}

}  // namespace geoarc::io
