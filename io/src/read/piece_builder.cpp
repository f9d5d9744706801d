#include "read/piece_builder.h"

#include <fmt/core.h>

#include <cmath>

#include "text.h"

namespace geoarc::io {

PieceBuilder::PieceBuilder(const FileJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types,
                           GeometryKind kind)
    : job_(job), plan_(plan), missing_(job.options.nodata, plan.decimal_mark) {
  piece_.layer.name = job.name;
  piece_.layer.kind = kind;
  piece_.has_named = plan.has_named;
  piece_.column_names = plan.names;
  for (const std::size_t column : plan.fields) {
    piece_.layer.fields.push_back({plan.names[column], field_types[column], {}, {}, {}, {}});
  }
  part_offsets_.push_back(0);
  if (kind != GeometryKind::kPoints) return;
  piece_.layer.has_times = plan.time.has_value();
  values_.resize(plan.values.size());
  row_values_.resize(plan.values.size());
  if (plan.track_id && job.options.wanted != Wanted::kPoints) piece_.track_source = TrackSource::kColumn;
  if (job.options.tracks.single && job.options.wanted != Wanted::kPoints) {
    piece_.track_source = TrackSource::kSegments;
  }
}

void PieceBuilder::start_with_points_of(const PieceBuilder& points) {
  const auto copy = [&](auto member) {
    (this->*member).truncate(0);
    (this->*member).append({(points.*member).data(), (points.*member).size()});
  };
  copy(&PieceBuilder::vertices_);
  copy(&PieceBuilder::part_offsets_);
  copy(&PieceBuilder::feature_offsets_);
  copy(&PieceBuilder::fids_);
  copy(&PieceBuilder::z_);
  copy(&PieceBuilder::m_);
  part_roles_.append(points.part_roles_.size(), PartRole::kLine);
  piece_.layer.fields = points.piece_.layer.fields;
}

void PieceBuilder::start_segment(std::string_view name) {
  if (job_.options.wanted == Wanted::kPoints || piece_.track_source == TrackSource::kColumn) return;
  piece_.track_source = TrackSource::kSegments;
  track_code_ = static_cast<std::int64_t>(piece_.track_names.size());
  piece_.track_names.emplace_back(name);
}

std::optional<std::string> PieceBuilder::read_time(std::string_view cell) {
  const std::optional<TimeUnit> unit = job_.options.tracks.time_unit;
  const std::optional<double> time_s = parse_time(cell, unit, plan_.decimal_mark);
  const bool is_missing = (!time_s || (unit && !job_.options.nodata.empty())) && missing_.has(cell);
  if (is_missing && makes_tracks()) return explain_time("", plan_.decimal_mark);
  if (!is_missing && !time_s) return explain_time(cell, plan_.decimal_mark);
  time_s_ = is_missing ? kMissing : time_s.value_or(kMissing);
  return std::nullopt;
}

std::optional<std::string> PieceBuilder::read_values(const Record& record) {
  for (std::size_t index = 0; index < row_values_.size(); ++index) {
    const std::string_view cell = record.text(plan_.values[index]);
    const std::optional<double> value = parse_number(cell, plan_.decimal_mark);
    if (value ? missing_.has_number(*value) : missing_.has(cell)) {
      row_values_[index] = kMissing;
    } else if (value && std::isfinite(*value)) {
      row_values_[index] = *value;
    } else {
      return fmt::format("{} in column {} is not a number like 1234{}5: correct it, or name it with --nodata",
                         in_quotes(cell), in_quotes(plan_.names[plan_.values[index]]), plan_.decimal_mark);
    }
  }
  return std::nullopt;
}

std::optional<std::string> PieceBuilder::read_track_id(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.empty()) return "the track id is missing";
  if (track_code_ >= 0 && piece_.track_names[static_cast<std::size_t>(track_code_)] == cell)
    return std::nullopt;
  auto known = codes_by_name_.find(cell);
  if (known == codes_by_name_.end()) {
    known = codes_by_name_.emplace(cell, piece_.track_names.size()).first;
    piece_.track_names.emplace_back(cell);
  }
  track_code_ = known->second;
  return std::nullopt;
}

bool PieceBuilder::add_fixes(std::int64_t fid, const Record& record, std::size_t count) {
  std::optional<std::string> fault = read_values(record);
  if (!fault && plan_.time) fault = read_time(record.text(*plan_.time));
  if (!fault && plan_.track_id && piece_.track_source == TrackSource::kColumn) {
    fault = read_track_id(record.text(*plan_.track_id));
  }
  if (fault) {
    refuse(fid, record, *std::move(fault));
    return false;
  }
  if (makes_tracks()) {
    if (track_code_ < 0) start_segment("");
    track_codes_.append(count, track_code_);
  }
  if (plan_.time) times_s_.append(count, time_s_);
  for (std::size_t index = 0; index < values_.size(); ++index)
    values_[index].append(count, row_values_[index]);
  return true;
}

LonLat* PieceBuilder::add_part(std::size_t count, PartRole role) {
  part_offsets_.push_back(static_cast<std::int64_t>(vertices_.size() + count));
  part_roles_.push_back(role);
  return vertices_.extend(count);
}

double* PieceBuilder::add_ordinates(Buffer<double>& ordinates) {
  const auto begin = static_cast<std::size_t>(part_offsets_[part_offsets_.size() - 2]);
  ordinates.append(begin - ordinates.size(), kMissing);
  return ordinates.extend(vertices_.size() - begin);
}

void PieceBuilder::end_feature(std::int64_t fid, const Record& record) {
  fids_.push_back(fid);
  if (part_roles_.size() != fids_.size()) {  // Offsets are kept from the first feature with several parts.
    while (feature_offsets_.size() < fids_.size()) {
      feature_offsets_.push_back(static_cast<std::int64_t>(feature_offsets_.size()));
    }
    feature_offsets_.push_back(static_cast<std::int64_t>(part_roles_.size()));
  }
  for (std::size_t index = 0; index < plan_.fields.size(); ++index) {
    record.append_to(piece_.layer.fields[index], plan_.fields[index]);
  }
}

void PieceBuilder::refuse(std::int64_t fid, const Record& record, std::string reason) {
  ++piece_.layer.omitted.invalid;
  if (piece_.refusals.size() == kMaxListedRefusals) return;
  piece_.refusals.push_back({fid, std::move(reason), record.text_offset()});
}

Piece PieceBuilder::finish() {
  for (Buffer<double>* ordinates : {&z_, &m_}) {
    if (ordinates->size() > 0) ordinates->append(vertices_.size() - ordinates->size(), kMissing);
  }
  Layer& layer = piece_.layer;
  layer.vertices = vertices_.release();
  layer.part_offsets = part_offsets_.release();
  layer.feature_offsets = feature_offsets_.release();
  layer.part_roles = part_roles_.release();
  layer.fids = fids_.release();
  layer.z = z_.release();
  layer.m = m_.release();
  layer.has_z = !layer.z.empty();
  layer.has_m = !layer.m.empty();
  layer.times_s = times_s_.release();
  for (std::size_t index = 0; index < values_.size(); ++index) {
    layer.values.push_back({plan_.names[plan_.values[index]], values_[index].release()});
  }
  piece_.track_codes = track_codes_.release();
  return std::move(piece_);
}

}  // namespace geoarc::io
