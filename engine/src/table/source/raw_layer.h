// A file on its way to becoming a layer, or a share of one.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "engine/src/table/columns/cell_order.h"
#include "engine/src/table/geometry/crs.h"
#include "engine/src/table/source/diagnostics.h"
#include "geoarc/io/layer.h"
#include "geoarc/io/read_options.h"
#include "geoarc/stream.h"

namespace geoarc::io {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kRadiansPerDegree = std::numbers::pi / 180;
inline constexpr std::size_t kMaxListedRefusals = 100;
inline constexpr const char* kPositionalColumns = "--columns";  // Its key in RawLayer::has_named.

// The two conditions in SQL: --where picks features, and --while the fixes between which a track has arcs.
enum Clause : std::uint8_t { kWhere, kWhile };
inline constexpr std::array kClauses = {kWhere, kWhile};

template <class T>
using ForEachClause = std::array<T, kClauses.size()>;

// What a condition makes of a column that a file lacks.
enum class LackedColumns : std::uint8_t {
  kRefused,     // The file is a whole input.
  kNull,        // It is one of a list.
  kAllAreNull,  // And others of the list are filtered, so it is too, even if it has none of the columns.
};

// What the cells of a column, or of a stretch of one, have in common.
struct ColumnType {
  FieldType type = FieldType::kText;
  bool is_void = true;    // All are null.
  bool fits_real = true;  // Its integers would read the same as reals.
};

// What became of a condition in one file.
struct ConditionUse {
  bool is_applied = false;
  std::vector<std::string> lacked{};                  // Columns that were taken for null, in lower case.
  std::optional<std::vector<ColumnType>> compared{};  // Of a range of a table: see TableContext.

  auto members() { return std::tie(is_applied, lacked, compared); }
};

// What a file's cells tell of the order within its dates and its positions.
struct Orders {
  OrderClues dates, positions;

  Orders& operator|=(const Orders& more) {
    dates |= more.dates;
    positions |= more.positions;
    return *this;
  }
};

struct TableLayout;

// What a stretch of a table needs to know of the rest.
struct TableContext {
  std::shared_ptr<const TableLayout> layout;
  std::int64_t rows_before = 0;
  std::size_t lines_before = 0;
  // The columns of each condition. Until they are known no row meets it, and the raw layer tells its own.
  ForEachClause<std::optional<std::vector<ColumnType>>> compared{};
};

// One file to read.
struct ReadJob {
  std::string name;  // For messages.
  std::string path;  // For GDAL, whose virtual paths reach into archives and memory.
  ReadOptions options;
  int threads = 1;
  std::function<void(double)> advance;  // Hears what further fraction of the file has been read.
  std::optional<FeatureRange> range{};  // Only these fids or, of a table, these bytes. See cuts.h.
  std::optional<TableContext> table{};  // With a range of a table.
  ForEachClause<LackedColumns> lacked_columns{};
  const CrsLibrary* crs_library = nullptr;
  std::string driver{};      // GDAL's, once it is known.
  bool reads_fixes = false;  // Its points are the vertices of another layer's tracks.

  // An option as it is spelt for this input alone, such as "--b-edges".
  std::string option(const char* option_name) const { return options.option_prefix + option_name; }
  [[noreturn]] void fail(const std::string& reason) const { throw InputError(name + ": " + reason); }
};

// How far the arcs of lines stray from edges that are straight in the source CRS, at worst, and on which arc.
struct Stray {
  double distance_m = 0;
  std::size_t vertex = 0;
  bool leaves_map =
      false;  // Some arc goes over the map's edge, so the lines cannot be meant as straight on it.

  Stray& operator+=(const Stray& more) {
    const bool is_worse = std::pair(more.distance_m, vertex) > std::pair(distance_m, more.vertex);
    const Stray& worst = is_worse ? more : *this;
    return *this = {worst.distance_m, worst.vertex, leaves_map || more.leaves_map};
  }
};

// What one pass over the vertices finds.
struct VertexScan {
  bool has_fault = false;
  bool may_span_map = false;  // Some line may be nothing but a step from -180 to 180.
  Stray along_parallels;
};

// A feature that could not be read.
struct Refusal {
  std::int64_t fid = 0;
  std::string reason;
  std::size_t text_offset = 0;  // Of a table's row.
};

enum class TrackSource : std::uint8_t {
  kNone,
  kColumn,    // Tracks of one name in several raw layers are one.
  kSegments,  // A file's segments, or the whole file.
  kLines,     // The features are tracks already.
};

struct RawLayer {
  Layer layer;  // In the file's own coordinates at first.
  std::optional<Crs> crs;
  std::optional<VertexScan> scan;  // If the reader made one in passing.
  bool names_lonlat = false;       // Its columns say that they hold longitude and latitude.
  bool declares_arcs = false;      // Its format says that edges are great circles.
  bool is_borrowed = false;        // Its vertices are the caller's, and must not be changed.
  bool has_loose_rings = false;    // Its format does not say which rings are holes.
  bool edges_are_drawn = true;     // False where nobody would expect them straight on a map.

  bool counted_west = false;  // Its header said so, and its longitudes were turned to count east.

  // Until apply_orders(), days and latitudes are taken to be first.
  Orders orders;
  Column<double>
      month_first_s;  // For each vertex, its time the other way round where that is open, or NaN. Or empty.
  std::string position_column;

  std::vector<ColumnType> cell_types;  // Of a table's fields, which are text until type_cells().

  TrackSource track_source = TrackSource::kNone;
  Column<std::int64_t> track_codes;  // For each point, an index into track_names.
  std::vector<std::string> track_names;
  Column<std::uint8_t> meets_while;  // For each fix, if that condition is applied.

  std::int64_t first_fid = 0;  // The range of the file's fids, those of omitted features included.
  std::int64_t end_fid = 0;

  std::vector<Refusal> refusals;  // The first few.
  std::vector<Refusal> skipped;   // The same as whole messages, with those refused for their coordinates.
  std::map<std::string, bool> has_named;  // For each thing that an option names, such as "--time 't'".
  ForEachClause<ConditionUse> conditions;
  std::vector<Diagnostic> diagnostics;

  std::size_t line_ends = 0;  // Of a range of a table.

  bool exceeds_lonlat = false;  // Known of vertices that it does not hold.

  void notice(const std::string& text) { layer.notices.push_back(layer.name + ": " + text); }
  void diagnose(Topic topic, const std::string& text) {
    diagnostics.push_back({topic, layer.name + ": " + text});
  }
  void tally(Topic topic, std::int64_t count) {
    if (count > 0) diagnostics.push_back({topic, "", static_cast<double>(count)});
  }
};

// Calls `visit` on each of a layer's columns that hold a number for each vertex.
template <class AnyLayer, class Visit>
void for_each_vertex_column(AnyLayer& layer, const Visit& visit) {
  for (auto* column : {&layer.z, &layer.m, &layer.times_s}) {
    if (!column->empty()) visit(*column);
  }
  for (auto& named : layer.values) visit(named.values);
}

inline std::size_t first_part(const Layer& layer, std::size_t feature) {
  return layer.feature_offsets.empty() ? feature : static_cast<std::size_t>(layer.feature_offsets[feature]);
}

inline std::size_t first_vertex(const Layer& layer, std::size_t part) {
  return static_cast<std::size_t>(layer.part_offsets[part]);
}

inline std::span<const LonLat> part_vertices(const Layer& layer, std::size_t part) {
  return {layer.vertices.data() + layer.part_offsets[part],
          layer.vertices.data() + layer.part_offsets[part + 1]};
}

struct LayerSize {
  std::size_t features = 0, vertices = 0;
};

inline LayerSize size_of(const Layer& layer) { return {layer.feature_count(), layer.vertices.size()}; }

Variety variety_of(const Layer& layer);

// Joins raw layers in order, with fids that run on. What is not in columns is the first one's, or summed.
RawLayer concatenate(std::vector<RawLayer> raws, int threads);

// A stretch of points alone takes itself for a layer of them, though the rest of its file may have lines.
inline bool tells_kind(const Layer& layer, std::size_t features) {
  return features > 0 || (layer.omitted.invalid > 0 && layer.kind == GeometryKind::kPoints);
}

// The same as concatenate() for stretches of one file. Nothing if they do not agree on a kind of geometry.
std::optional<RawLayer> join_ranges(std::vector<RawLayer> raws, int threads);

// Keeps only these features, in this order. Its sources stay right if they ascend.
void keep_features(RawLayer& raw, std::span<const std::size_t> features);

// Keeps only these parts, which ascend, and the features that have any of them.
void keep_parts(RawLayer& raw, std::span<const std::size_t> parts);

// keep_features() as a copy, which is cheap for a few of many. `raw` ends as it was.
RawLayer select_features(RawLayer& raw, std::span<const std::size_t> features);

// Some consecutive vertices of one part.
struct VertexSpan {
  std::int64_t first = 0, last = 0;
};

// A copy whose parts are these spans, which ascend. Its stored_part and stored_vertex tell where they were.
RawLayer select_spans(RawLayer& raw, std::span<const VertexSpan> spans);

// What travels between ranks: see bytes.h.
inline auto members(Field& field) {
  return std::tie(field.name, field.type, field.is_null, field.integers, field.reals, field.texts);
}
inline auto members(VertexValues& column) { return std::tie(column.name, column.values); }
inline auto members(Source& source) {
  return std::tie(source.path, source.layer, source.first_feature, source.fid_shift);
}
inline auto members(Refusal& refusal) { return std::tie(refusal.fid, refusal.reason); }
inline auto members(Diagnostic& diagnostic) {
  return std::tie(diagnostic.topic, diagnostic.text, diagnostic.amount);
}
inline auto members(OrderClues& clues) { return std::tie(clues.open, clues.usual, clues.swapped); }
inline auto members(Orders& orders) { return std::tie(orders.dates, orders.positions); }
inline auto members(Layer& layer) {
  return std::tie(layer.name, layer.kind, layer.unit, layer.has_times, layer.has_z, layer.has_m,
                  layer.has_fields_per_fix, layer.variety, layer.vertices, layer.part_offsets,
                  layer.feature_offsets, layer.part_roles, layer.fids, layer.fields, layer.track_ids, layer.z,
                  layer.m, layer.times_s, layer.values, layer.stored_vertex, layer.stored_part,
                  layer.column_names, layer.sources, layer.omitted, layer.notices);
}
inline auto members(RawLayer& raw) {
  return std::tie(raw.layer, raw.crs, raw.track_source, raw.track_codes, raw.track_names, raw.first_fid,
                  raw.end_fid, raw.has_named, raw.conditions[kWhere], raw.conditions[kWhile], raw.meets_while,
                  raw.cell_types, raw.orders, raw.position_column, raw.line_ends, raw.exceeds_lonlat,
                  raw.names_lonlat);
}

}  // namespace geoarc::io
