// How an input is read. docs/input.md says what each option means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::io {

// The geometry that a job needs. It picks among a file's layers, and among a mixed layer's features.
enum class Wanted : std::uint8_t {
  kLines,  // Polygon rings too.
  kPoints,
  kPolygons,
  kLinesOrPoints,  // Points only if there are no lines or polygons.
  kPointsOrLines,  // Lines and polygons only if there are no points.
};

// Then points are not joined into tracks either.
inline bool prefers_points(Wanted wanted) {
  return wanted == Wanted::kPoints || wanted == Wanted::kPointsOrLines;
}

enum class Edges : std::uint8_t {
  kAuto,  // Arcs, but polygons follow their parallels or, if they are projected, their straight edges.
  kArc,
  kLinear,  // Straight in the input's CRS.
};

enum class TimeUnit : std::uint8_t {
  kNanoseconds,
  kMicroseconds,
  kMilliseconds,
  kSeconds,
  kMinutes,
  kHours,
  kDays
};

// How points become lines. An input that holds lines already ignores all this.
struct TrackOptions {
  std::string id{};                     // The column that tells tracks apart.
  bool single = false;                  // All points are one track.
  std::string time{};                   // The column that orders each track, or several, as in "day,clock".
  std::optional<TimeUnit> time_unit{};  // Of times that are numbers, counted from 1970.
  // A longer step breaks a track. With neither, tracks that seem to have gaps are refused: give infinity to
  // join those.
  std::optional<double> max_gap_m{}, max_gap_s{};
  std::string time_format{};  // As for strptime(), for times in no usual form.
  std::string condition{};    // In OGR SQL. Only the arcs whose two fixes meet it are kept.

  friend bool operator==(const TrackOptions&, const TrackOptions&) = default;
};

struct ReadOptions {
  Wanted wanted = Wanted::kLines;
  std::string layer{};
  std::string where{};                      // An OGR SQL condition.
  std::string crs{};                        // Replaces the file's own.
  std::vector<std::string> fields{};        // Attributes to keep, or the one word "all".
  std::vector<std::string> values{};        // Numeric columns to keep for each vertex, of tracks or points.
  std::vector<std::string> columns{};       // Such as {"lon", "lat", "depth"} or {"lon=X_DD", "lat=Y_DD"}.
  std::vector<std::string> nodata{};        // Cells that mean "missing".
  std::vector<std::string> open_options{};  // NAME=VALUE, for GDAL's driver.
  AngleUnit table_unit = AngleUnit::kDegrees;  // Of a table's coordinates. Other files say their own.
  Edges edges = Edges::kAuto;
  double edge_error_m = 1;
  bool keep_zm = false;                  // Fill Layer::z and Layer::m.
  bool keep_points_among_lines = false;  // As lines of one vertex.
  bool checks_rings = false;  // Give a notice that names the polygons with a ring that crosses itself.
  bool skip_invalid = false;
  bool allow_network = false;
  TrackOptions tracks{};

  // What a verb or the command knows besides.
  std::string option_prefix = "--";  // For advice in messages: "--a-" or "--b-" where a job has two inputs.
  std::string values_option = "--values";        // The option that named those.
  std::vector<std::string> fields_if_present{};  // More to keep, as far as the input has them.
  bool keeps_empty_features = false;  // Those without geometry stay, with no parts. Fixes of tracks do not.
  bool finds_variety = false;         // Fill Layer::variety.
  bool returns_own_rows = false;  // `fields` is "all" only so that the result has the input's own columns.
  bool takes_grids = false;       // A longitude-latitude grid need not become polygons.
  bool keeps_repeated_cells = false;  // Of a mesh, as the target of an overlay does.
  bool is_only_drawn = false;         // It is an overlay, which has no part in the results.
  bool takes_antipodes = false;  // As ends of an arc, of which only the length on an ellipsoid is wanted.
  std::optional<Ellipsoid> ellipsoid{};  // For max_gap_m, and for the arcs that skip_invalid leaves out.

  friend bool operator==(const ReadOptions&, const ReadOptions&) = default;
};

}  // namespace geoarc::io
