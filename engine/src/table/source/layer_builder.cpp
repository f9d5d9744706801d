#include "engine/src/table/source/layer_builder.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/src/table/text.h"

namespace geoarc::io {

LayerBuilder::LayerBuilder(const ReadJob& job, const ColumnPlan& plan, std::span<const FieldType> field_types,
                           GeometryKind kind)
    : job_(job),
      plan_(plan),
      missing_(job.options.nodata, plan.decimal_mark),
      time_style_{job.options.tracks.time_unit, job.options.tracks.time_format, plan.decimal_mark} {
  raw_.layer.name = job.name;
  raw_.layer.kind = kind;
  raw_.has_named = plan.has_named;
  raw_.layer.column_names = plan.names;
  for (const std::size_t column : plan.fields) {
    raw_.layer.fields.push_back({plan.names[column], field_types[column], {}, {}, {}, {}});
  }
  if (plan.ends_with_label) raw_.layer.fields.back().name.clear();
  part_offsets_.push_back(0);
  if (kind != GeometryKind::kPoints) return;
  raw_.layer.has_times = !plan.time.empty();
  values_.resize(plan.values.size());
  row_values_.resize(plan.values.size());
  if (plan.track_id && !prefers_points(job.options.wanted)) raw_.track_source = TrackSource::kColumn;
  if (job.options.tracks.single && !prefers_points(job.options.wanted)) {
    raw_.track_source = TrackSource::kSegments;
  }
}

void LayerBuilder::start_with_points_of(const LayerBuilder& points) {
  const auto copy = [&](auto member) {
    (this->*member).truncate(0);
    (this->*member).append({(points.*member).data(), (points.*member).size()});
  };
  copy(&LayerBuilder::vertices_);
  copy(&LayerBuilder::part_offsets_);
  copy(&LayerBuilder::feature_offsets_);
  copy(&LayerBuilder::fids_);
  copy(&LayerBuilder::z_);
  copy(&LayerBuilder::m_);
  part_roles_.append(points.part_roles_.size(), PartRole::kLine);
  raw_.layer.fields = points.raw_.layer.fields;
  empty_features_ = points.empty_features_;
}

void LayerBuilder::start_segment(std::string_view name) {
  if (prefers_points(job_.options.wanted) || raw_.track_source == TrackSource::kColumn) return;
  raw_.track_source = TrackSource::kSegments;
  track_code_ = static_cast<std::int64_t>(raw_.track_names.size());
  raw_.track_names.emplace_back(name);
}

// A date without its time of day is not midnight, but missing.
std::string_view LayerBuilder::time_text(const Record& record) {
  if (plan_.time.size() == 1) return record.text(plan_.time[0]);
  joined_time_.clear();
  for (const std::size_t column : plan_.time) {
    const std::string_view cell = trimmed(record.text(column));
    if (cell.empty() || (!is_digit(cell.front()) && missing_.has(cell))) return "";
    joined_time_.append(joined_time_.empty() ? "" : " ").append(cell);
  }
  return joined_time_;
}

std::optional<std::string> LayerBuilder::read_time(std::string_view cell) {
  const std::optional<ParsedTime> time = parse_time(cell, time_style_);
  const bool is_missing = (!time || (time_style_.unit && !job_.options.nodata.empty())) && missing_.has(cell);
  if (is_missing ? makes_tracks() : !time) {
    // Advice takes far longer than reading, and a column that is wrong is so in every row.
    if (raw_.refusals.size() == kMaxListedRefusals) return "";
    return explain_time(is_missing ? "" : cell, time_style_, job_.options.option_prefix);
  }
  time_ = time && !is_missing ? *time : ParsedTime{kMissing};
  raw_.orders.dates.note(time_.order, cell);
  return std::nullopt;
}

void LayerBuilder::pass_over(const Record& record) {
  if (!plan_.time.empty()) read_time(time_text(record));
}

std::optional<std::string> LayerBuilder::read_values(const Record& record) {
  for (std::size_t index = 0; index < row_values_.size(); ++index) {
    const std::optional<double> stored = record.stored_number(plan_.values[index], FieldType::kReal);
    const std::string_view cell = stored && std::isfinite(*stored) ? "" : record.text(plan_.values[index]);
    const std::optional<double> value = stored ? stored : parse_number(cell, plan_.decimal_mark);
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

std::optional<std::string> LayerBuilder::read_track_id(std::string_view cell) {
  cell = trimmed(cell);
  constexpr int kRecentBits = 14;
  std::uint64_t last_bytes = 0;
  for (const char byte : cell) last_bytes = last_bytes << 8U | static_cast<unsigned char>(byte);
  recent_codes_.resize(1U << kRecentBits, -1);
  std::int32_t& recent = recent_codes_[last_bytes * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
  if (recent >= 0 && raw_.track_names[recent] == cell) {
    track_code_ = recent;
    return std::nullopt;
  }
  auto known = codes_by_name_.find(cell);
  if (known == codes_by_name_.end()) {
    if (missing_.has(cell)) return "the track id is missing";
    // As a spreadsheet writes a long number, and as one that is stored as a real is printed.
    if (cell.find('+') != std::string_view::npos && is_digit(cell.front()) &&
        parse_number(cell, plan_.decimal_mark))
      return fmt::format("the track id {} may have lost digits, and so stand for several tracks",
                         in_quotes(cell));
    known = codes_by_name_.emplace(cell, raw_.track_names.size()).first;
    raw_.track_names.emplace_back(cell);
  }
  track_code_ = known->second;
  recent = static_cast<std::int32_t>(track_code_);
  return std::nullopt;
}

bool LayerBuilder::add_fixes(std::int64_t fid, const Record& record, std::size_t count) {
  std::optional<std::string> fault = read_values(record);
  if (const auto stored_s =
          plan_.time.size() == 1 ? record.stored_number(plan_.time[0], FieldType::kDateTime) : std::nullopt) {
    time_ = {*stored_s};
  } else if (!fault && !plan_.time.empty()) {
    fault = read_time(time_text(record));
  }
  if (!fault && plan_.track_id && raw_.track_source == TrackSource::kColumn) {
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
  if (plan_.tests_fixes) meets_while_.append(count, record.meets_while ? 1 : 0);
  if (time_.order == CellOrder::kOpen) {
    month_first_s_.append(times_s_.size() - month_first_s_.size(), kMissing);
    month_first_s_.append(count, time_.month_first_s);
  }
  if (!plan_.time.empty()) times_s_.append(count, time_.time_s);
  for (std::size_t index = 0; index < values_.size(); ++index)
    values_[index].append(count, row_values_[index]);
  return true;
}

LonLat* LayerBuilder::add_part(std::size_t count, PartRole role) {
  part_offsets_.push_back(static_cast<std::int64_t>(vertices_.size() + count));
  part_roles_.push_back(role);
  return vertices_.extend(count);
}

double* LayerBuilder::add_ordinates(Buffer<double>& ordinates) {
  const auto begin = static_cast<std::size_t>(part_offsets_[part_offsets_.size() - 2]);
  ordinates.append(begin - ordinates.size(), kMissing);
  return ordinates.extend(vertices_.size() - begin);
}

void LayerBuilder::end_feature(std::int64_t fid, const Record& record) {
  fids_.push_back(fid);
  // Offsets are kept from the first feature that is not one part.
  if (feature_offsets_.size() > 0 || part_roles_.size() != fids_.size()) {
    while (feature_offsets_.size() < fids_.size()) {
      feature_offsets_.push_back(static_cast<std::int64_t>(feature_offsets_.size()));
    }
    feature_offsets_.push_back(static_cast<std::int64_t>(part_roles_.size()));
  }
  for (std::size_t index = 0; index < plan_.fields.size(); ++index) {
    record.append_to(raw_.layer.fields[index], plan_.fields[index]);
  }
}

bool LayerBuilder::add_empty(std::int64_t fid, const Record& record) {
  if (!job_.options.keeps_empty_features || makes_tracks()) return false;
  end_feature(fid, record);
  ++empty_features_;
  return true;
}

void LayerBuilder::refuse(std::int64_t fid, const Record& record, std::string reason) {
  ++raw_.layer.omitted.invalid;
  if (raw_.refusals.size() == kMaxListedRefusals) return;
  raw_.refusals.push_back({fid, std::move(reason), record.text_offset()});
}

RawLayer LayerBuilder::finish() {
  for (Buffer<double>* ordinates : {&z_, &m_, &month_first_s_}) {
    if (ordinates->size() > 0) ordinates->append(vertices_.size() - ordinates->size(), kMissing);
  }
  Layer& layer = raw_.layer;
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
  raw_.month_first_s = month_first_s_.release();
  raw_.track_codes = track_codes_.release();
  raw_.meets_while = meets_while_.release();
  return std::move(raw_);
}

}  // namespace geoarc::io
