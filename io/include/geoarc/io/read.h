// Reads vector files and tables. docs/input.md says what is understood and what is refused.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/io/layer.h"

namespace geoarc::io {

// The geometry that a job needs. It picks among a file's layers, and among a mixed layer's features.
enum class Wanted : std::uint8_t {
  kLines,  // Polygon rings too.
  kPoints,
  kPolygons,
  kLinesOrPoints,  // Points only if there are no lines or polygons.
};

enum class Edges : std::uint8_t { kArc, kLinear };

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
  std::string time{};                   // The column that orders each track.
  std::optional<TimeUnit> time_unit{};  // Of times that are numbers, counted from 1970.
  double max_gap_m = std::numeric_limits<double>::infinity();
  double max_gap_s = std::numeric_limits<double>::infinity();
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
  Edges edges = Edges::kArc;
  double edge_error_m = 1;
  bool keep_zm = false;                  // Fill Layer::z and Layer::m.
  bool keep_points_among_lines = false;  // As lines of one vertex.
  bool skip_invalid = false;
  bool allow_network = false;
  TrackOptions tracks{};
};

struct Input {
  std::string name;  // A path, "-" for standard input, a glob, or "@" and a file that lists paths.
  ReadOptions options{};
};

// What the inputs of one job share.
struct ReadContext {
  int threads = 0;                   // 0: as many as the process may use.
  std::optional<double> radius_m{};  // Replaces the radius of the CRS's body.
  // Hears the fraction read so far, from any thread but one at a time. What it throws ends the reading.
  std::function<void(double)> progress{};
};

// Reads all inputs at once, and brings them to the datum that they share, or else to WGS 84. A column that
// the options name must exist in at least one of the inputs that it is named for. Throws InputError for a
// file that is missing, damaged or ambiguous, and UsageError for senseless options.
std::vector<Layer> read_layers(std::span<const Input> inputs, const ReadContext& context = {});

Layer read_layer(const std::string& name, const ReadOptions& options = {}, const ReadContext& context = {});

// The existing files that an input consists of, with sidecars and any list file. It opens none as data.
std::vector<std::string> input_files(const std::string& name);

}  // namespace geoarc::io
