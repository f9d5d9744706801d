// Reads the rows of a source in memory.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/src/runtime/arguments.h"
#include "engine/src/table/columns/cell_text.h"
#include "engine/src/table/geometry/coordinate_checks.h"
#include "engine/src/table/source/condition.h"
#include "engine/src/table/source/coordinate_columns.h"
#include "engine/src/table/source/memory_source.h"
#include "engine/src/table/source/part_sorter.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr std::size_t kMostVerticesToScan = 100'000;

// One row of the columns that have been loaded.
class MemoryRecord final : public Record {
 public:
  explicit MemoryRecord(const MemorySource& source) : source_(source), columns_(source.column_names.size()) {}

  Field& load(std::size_t column) {
    return columns_[column] ? *columns_[column] : columns_[column].emplace(source_.column(column));
  }

  std::string_view text(std::size_t column) const override {
    const Field& field = *columns_[column];
    if (field.is_null[row] != 0) return "";
    if (!field.texts.empty()) return field.texts[row];
    const auto put = field.type == FieldType::kDateTime ? put_time : put_real;
    return {text_.data(), field.reals.empty() ? put_integer(text_.data(), field.integers[row])
                                              : put(text_.data(), field.reals[row])};
  }

  std::optional<double> stored_number(std::size_t column, FieldType type) const override {
    const Field& field = *columns_[column];
    const bool fits =
        field.texts.empty() && (field.type == FieldType::kDateTime) == (type == FieldType::kDateTime);
    return fits && field.is_null[row] == 0 ? std::optional(number_at(field, row)) : std::nullopt;
  }

  void append_to(Field& field, std::size_t column) const override {
    append_cell(field, cell_of(*columns_[column], row));
  }

  std::size_t row = 0;

 private:
  const MemorySource& source_;
  std::vector<std::optional<Field>> columns_;
  mutable std::array<char, kMaxValueText> text_{};
};

Column<std::int64_t> counting(std::size_t count) {
  const Column<std::int64_t> numbers = make_column<std::int64_t>(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Points or arcs. It renames the columns as the options say.
Layer geometry_from_columns(const ReadJob& job, AngleUnit unit, MemoryRecord& record,
                            std::vector<std::string>& names, std::map<std::string, bool>& has_named) {
  std::vector<std::string> roles;
  std::vector<GeometryColumns> readings = map_header(job, find_geometry_columns, names, roles, has_named);
  std::erase_if(readings, [](const GeometryColumns& reading) { return reading.size() == 1; });
  if (readings.empty()) {
    job.fail(fmt::format(
        "has no geometry, and no columns such as lon and lat among {}. Name them with {} lon=NAME,lat=NAME.",
        quoted_list(names), job.option("columns")));
  }
  if (readings.size() > 1) ask_which_geometry(job, readings, names);
  const GeometryColumns& columns = readings.front();
  for (const std::size_t column : columns) record.load(column);
  const std::size_t rows = record.load(columns[0]).is_null.size();
  std::vector<std::string> first_row(names.size());
  for (std::size_t column = 0; column < names.size() && rows > 0; ++column) {
    if (!is_hemisphere_name(names[column])) continue;
    record.load(column);
    first_row[column] = record.text(column);
  }
  const CoordinateColumns meanings(job, columns, names, roles, {&first_row, 1});
  const MissingValues missing(job.options.nodata, '.');

  Buffer<LonLat> vertices;
  vertices.reserve(rows * columns.size() / 2);
  Layer layer;
  layer.unit = meanings.unit().value_or(unit);
  layer.feature_offsets = make_column<std::int64_t>(rows + 1, 0);
  for (std::size_t& row = record.row = 0; row < rows; ++row) {
    std::array<double, 4> numbers{};
    bool is_missing = true;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const std::optional<double> stored = record.stored_number(columns[index], FieldType::kReal);
      numbers.at(index) =
          stored ? *stored : parse_coordinate(record.text(columns[index]), axis_at(index)).value_or(kMissing);
      is_missing =
          is_missing && (stored ? missing.has_number(*stored) : missing.has(record.text(columns[index])));
    }
    for (std::size_t index = 0; index < columns.size() && !is_missing && !meanings.is_plain(); ++index) {
      const std::optional<std::size_t> hemisphere = meanings.hemisphere_column(index);
      const std::string cell(record.text(columns[index]));
      if (const auto fault =
              meanings.orient(index, cell, hemisphere ? record.text(*hemisphere) : "", numbers.at(index)))
        job.fail(fmt::format("feature {}: {}.", row, *fault));
    }
    for (std::size_t index = 0; index < columns.size() && !is_missing; index += 2)
      vertices.push_back({numbers.at(index), numbers.at(index + 1)});
    layer.feature_offsets[row + 1] = layer.feature_offsets[row] + (is_missing ? 0 : 1);
  }
  const std::size_t parts = layer.feature_offsets[rows];
  if (parts == rows) layer.feature_offsets = {};
  layer.vertices = vertices.release();
  layer.part_offsets = counting(parts + 1);
  for (std::int64_t& offset : layer.part_offsets) offset *= std::ssize(columns) / 2;
  layer.part_roles = make_column(parts, columns.size() == 2 ? PartRole::kPoint : PartRole::kLine);
  return layer;
}

// Whether PartSorter would keep all of it as it is.
bool needs_no_sorting(const Layer& layer, Wanted wanted) {
  const auto has_empty = [](const Column<std::int64_t>& offsets) {
    return std::ranges::adjacent_find(offsets) != offsets.end();
  };
  const auto count = [&](PartRole role) {
    return static_cast<std::size_t>(std::ranges::count(layer.part_roles, role));
  };
  const std::size_t parts = layer.part_roles.size();
  const std::size_t points = count(PartRole::kPoint);
  if (parts == 0 || has_empty(layer.feature_offsets)) return false;
  if (points > 0) return points == parts && parts == layer.vertices.size() && wanted != Wanted::kPolygons;
  const std::size_t lines = count(PartRole::kLine);
  if (wanted == Wanted::kPoints || (wanted == Wanted::kPolygons && lines > 0) ||
      has_empty(layer.part_offsets))
    return false;
  for (std::size_t part = 0; part < parts && lines < parts; ++part) {
    if (is_ring(layer.part_roles[part]) &&
        part_vertices(layer, part).front() != part_vertices(layer, part).back())
      return false;
  }
  return true;
}

// The engine refuses all that a scan does, but for a line that only steps from -180 to 180.
VertexScan scan_single_arcs(const Layer& layer) {
  VertexScan scan;
  for (std::size_t part = 0; layer.kind != GeometryKind::kPoints && part < layer.part_roles.size(); ++part) {
    const std::span<const LonLat> line = part_vertices(layer, part);
    scan.may_span_map |= line.size() == 2 && std::abs(line[1].lon - line[0].lon) == 360;
  }
  return scan;
}

// Nothing if some rows must be left out or changed.
std::optional<RawLayer> borrow(const ReadJob& job, const MemorySource& source, const Layer& shapes,
                               const ColumnPlan& plan, MemoryRecord& record, bool skips_scan) {
  const bool are_wanted_points =
      source.has_lone_points && !shapes.vertices.empty() && job.options.wanted != Wanted::kPolygons;
  if (!are_wanted_points && !needs_no_sorting(shapes, job.options.wanted)) return std::nullopt;
  const bool has_points = shapes.part_roles[0] == PartRole::kPoint;
  if (has_points && (plan.track_id || job.options.tracks.single || !plan.time.empty())) return std::nullopt;
  RawLayer raw;
  Layer& layer = raw.layer = shapes;
  layer.kind = has_points ? GeometryKind::kPoints : GeometryKind::kLines;
  const std::size_t rows = layer.lines().feature_count();
  layer.fids = has_points ? Column<std::int64_t>(layer.part_offsets.block(), rows) : counting(rows);
  layer.has_z = !layer.z.empty();
  if (skips_scan && layer.vertices.size() > kMostVerticesToScan &&
      (has_points || std::ranges::none_of(layer.part_roles, is_ring)))
    raw.scan = scan_single_arcs(layer);
  // AIS has a position for "no position".
  if (has_points && scan_vertices(raw, job.threads).has_fault) return std::nullopt;
  for (const std::size_t column : std::span(plan.values).first(has_points ? plan.values.size() : 0)) {
    const Field& field = record.load(column);
    const bool is_plain =
        field.type == FieldType::kReal && rows == layer.vertices.size() && job.options.nodata.empty();
    if (!is_plain || std::ranges::any_of(field.reals, [](double value) { return std::isinf(value); }))
      return std::nullopt;
    layer.values.push_back({plan.names[column], make_column<double>(rows)});
    for (std::size_t row = 0; row < rows; ++row) layer.values.back().values[row] = number_at(field, row);
  }
  for (const std::size_t column : plan.fields)
    layer.fields.emplace_back(record.load(column)).name = plan.names[column];
  if (plan.ends_with_label) layer.fields.back().name.clear();
  raw.has_named = plan.has_named;
  layer.column_names = plan.names;
  raw.is_borrowed = true;
  return raw;
}

using RowFlags = std::vector<std::uint8_t>;

// Nothing if the condition is not for this source.
std::optional<RowFlags> test_rows(const ReadJob& job, Clause clause, const MemorySource& source,
                                  const ColumnPlan& plan, std::size_t rows, MemoryRecord& record) {
  const std::optional<std::vector<std::size_t>> compared = columns_in_condition(job, clause, plan.names);
  if (!compared) return std::nullopt;
  std::vector<Field> fields;
  for (const std::size_t column : *compared)
    fields.emplace_back(record.load(column)).name = plan.names[column];
  return source.select(sql_of(job, clause), fields, rows);
}

RawLayer sort_rows(const ReadJob& job, const Layer& shapes, const ColumnPlan& plan,
                   const ForEachClause<std::optional<RowFlags>>& met, MemoryRecord& record) {
  std::vector<FieldType> types(plan.names.size());
  for (const std::vector<std::size_t>* columns : {&plan.fields, &plan.values, &plan.time}) {
    for (const std::size_t column : *columns) types[column] = record.load(column).type;
  }
  if (plan.track_id) types[*plan.track_id] = record.load(*plan.track_id).type;
  PartSorter sorter(job, plan, types);
  std::vector<SourcePart> parts;
  for (std::size_t& row = record.row = 0; row < shapes.lines().feature_count(); ++row) {
    parts.clear();
    for (std::size_t part = first_part(shapes, row); part < first_part(shapes, row + 1); ++part) {
      const double* z = shapes.z.empty() ? nullptr : shapes.z.data() + first_vertex(shapes, part);
      if (!part_vertices(shapes, part).empty())
        parts.push_back({shapes.part_roles[part], part_vertices(shapes, part), z});
    }
    record.meets_while = met[kWhile] && (*met[kWhile])[row] != 0;
    if (!met[kWhere] || (*met[kWhere])[row] != 0) {
      sorter.add(static_cast<std::int64_t>(row), parts, record);
    } else if (!parts.empty()) {
      sorter.pass_over(parts.front().role == PartRole::kPoint);
      sorter.pass_over(record);
    }
  }
  RawLayer raw = sorter.finish();
  name_refusals(job, raw);
  raw.layer.track_ids_are_numbers = plan.track_id && types[*plan.track_id] < FieldType::kReal;
  return raw;
}

}  // namespace

RawLayer read_memory(const ReadJob& job, const MemorySource& source, Checks checks) {
  if (source.mesh) return read_mesh(job, *source.mesh, source.select);
  if (!source.grid.empty()) return read_grid(job, source.grid, source.select);
  const ReadOptions& options = job.options;
  MemoryRecord record(source);
  std::vector<std::string> names = source.column_names;
  std::map<std::string, bool> has_named;
  const AngleUnit unit = source.unit.value_or(options.table_unit);
  Layer shapes = source.geometry ? source.geometry(options.keep_zm)
                                 : geometry_from_columns(job, unit, record, names, has_named);
  // Where each point is a part and a feature, the offsets only count, and a pass over them would cost as much
  // as some jobs.
  if (!source.has_lone_points) require_offsets(shapes.lines());
  std::optional<Crs> crs;
  if (!source.crs.empty())
    crs = source.crs == "EPSG:4326" ? wgs84() : job.crs_library->describe(source.crs, options.allow_network);
  if (source.geometry) shapes.unit = crs ? AngleUnit::kDegrees : unit;

  ColumnPlan plan = plan_columns(job, names);
  const bool makes_tracks = joins_points(job, plan);
  if (options.returns_own_rows && source.keeps_own_columns && !makes_tracks &&
      options.fields_if_present.empty()) {
    plan.fields.clear();
    plan.ends_with_label = false;
  }
  plan.has_named.merge(has_named);
  if (!options.layer.empty()) plan.has_named["--layer " + in_quotes(options.layer)] = false;
  const std::size_t rows = shapes.lines().feature_count();
  const ForEachClause<std::optional<RowFlags>> met = {
      test_rows(job, kWhere, source, plan, rows, record),
      makes_tracks ? test_rows(job, kWhile, source, plan, rows, record) : std::nullopt};
  plan.tests_fixes = met[kWhile].has_value();

  const bool skips_scan = checks == Checks::kWhereCheap && !options.skip_invalid && options.crs.empty() &&
                          (!crs || is_wgs84(*crs));
  std::optional<RawLayer> borrowed =
      met[kWhere] ? std::nullopt : borrow(job, source, shapes, plan, record, skips_scan);
  RawLayer raw = borrowed ? *std::move(borrowed) : sort_rows(job, shapes, plan, met, record);
  const std::vector<std::string> none_lacked;
  for (const Clause clause : kClauses) note_condition(job, clause, met[clause] ? &none_lacked : nullptr, raw);
  raw.layer.name = job.name;
  raw.layer.unit = shapes.unit;
  raw.layer.sources = {{job.name, ""}};
  raw.end_fid = static_cast<std::int64_t>(rows);
  raw.crs = std::move(crs);
  raw.names_lonlat = true;  // In memory, to have no CRS is usual.
  raw.declares_arcs = source.declares_arcs;
  return raw;
}

}  // namespace geoarc::io
