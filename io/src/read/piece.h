// A file on its way to becoming a layer, or a share of one.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "geoarc/io/layer.h"
#include "geoarc/io/read.h"
#include "geoarc/stream.h"
#include "read/remarks.h"

namespace geoarc::io {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kRadiansPerDegree = std::numbers::pi / 180;
inline constexpr std::size_t kMaxListedRefusals = 100;
inline constexpr const char* kPositionalColumns = "--columns";  // Its key in Piece::has_named.

// What --where makes of a column that a file lacks.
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

struct TableLayout;

// What a stretch of a table needs to know of the rest.
struct TableContext {
  std::shared_ptr<const TableLayout> layout;
  std::int64_t rows_before = 0;
  std::size_t lines_before = 0;
  // The columns of --where. Until they are known no row is selected, and the piece tells its own.
  std::optional<std::vector<ColumnType>> compared{};
};

// One file to read.
struct FileJob {
  std::string name;  // For messages.
  std::string path;  // For GDAL, whose virtual paths reach into archives and memory.
  ReadOptions options;
  int threads = 1;
  std::function<void(double)> advance;  // Hears what further fraction of the file has been read.
  std::optional<FeatureRange> range{};  // Only these fids or, of a table, these bytes. See cuts.h.
  std::optional<TableContext> table{};  // With a range of a table.
  LackedColumns lacked_columns = LackedColumns::kRefused;

  [[noreturn]] void fail(const std::string& reason) const { throw InputError(name + ": " + reason); }
};

// What matters of a CRS, as plain values that may pass between threads.
struct Crs {
  std::string name;
  std::string wkt;
  std::vector<int> axes;        // GDAL's mapping from the data's axes to the CRS's.
  bool lonlat_degrees = false;  // East and north, from Greenwich or the body's own prime meridian.
  double metres_per_unit = 0;   // 0 unless projected.
  std::string datum_name;  // A CRS in such degrees on the same body, and on the same datum if it has one.
  std::string datum_wkt;
  double radius_m = kEarthRadiusM;
};

// How far the arcs stray from edges that are straight in the source CRS, at worst, and on which arc.
struct Stray {
  double distance_m = 0;
  std::size_t vertex = 0;
};

// What one pass over the vertices finds.
struct Survey {
  bool has_fault = false;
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
  kColumn,    // Tracks of one name in several pieces are one.
  kSegments,  // A file's segments, or the whole file.
  kLines,     // The features are tracks already.
};

struct Piece {
  Layer layer;  // In the file's own coordinates at first.
  std::optional<Crs> crs;
  std::optional<Survey> survey;  // If the reader made one in passing.
  bool edges_are_drawn = true;   // False where nobody would expect them straight on a map.

  TrackSource track_source = TrackSource::kNone;
  Column<std::int64_t> track_codes;  // For each point, an index into track_names.
  std::vector<std::string> track_names;

  std::int64_t first_fid = 0;  // The range of the file's fids, those of omitted features included.
  std::int64_t end_fid = 0;

  std::vector<Refusal> refusals;  // The first few.
  std::vector<Refusal> skipped;   // The same as whole messages, with those refused for their coordinates.
  std::map<std::string, bool> has_named;  // For each thing that an option names, such as "--time 't'".
  std::vector<std::string> column_names;
  bool is_filtered = false;                  // By --where.
  std::vector<std::string> lacked_in_where;  // Columns that were taken for null, in lower case.
  std::vector<Remark> remarks;

  // Of a range of a table.
  std::size_t line_ends = 0;
  std::optional<std::vector<ColumnType>> compared;

  bool exceeds_lonlat = false;  // Known of vertices that it does not hold.

  void notice(const std::string& text) { layer.notices.push_back(layer.name + ": " + text); }
  void remark(Topic topic, const std::string& text) { remarks.push_back({topic, layer.name + ": " + text}); }
  void tally(Topic topic, std::int64_t count) {
    if (count > 0) remarks.push_back({topic, "", static_cast<double>(count)});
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

Variety variety_of(const Layer& layer);

// Joins pieces in order, with fids that run on. What is not in columns is the first one's, or summed.
Piece concatenate(std::vector<Piece> pieces, int threads);

// A stretch of points alone takes itself for a layer of them, though the rest of its file may have lines.
inline bool tells_kind(const Layer& layer, std::size_t features) {
  return features > 0 || (layer.omitted.invalid > 0 && layer.kind == GeometryKind::kPoints);
}

// The same as concatenate() for stretches of one file. Nothing if they do not agree on a kind of geometry.
std::optional<Piece> join_stretches(std::vector<Piece> pieces, int threads);

// Removes the features that `keep` marks with 0.
void keep_features(Piece& piece, const BigVector<std::uint8_t>& keep);

}  // namespace geoarc::io
