// Which format an output is in, and what its GDAL driver needs so that nothing is lost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/table/columns/distinct_names.h"
#include "geoarc/io/output.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

// Which CRSs a format can name. Its readers take a file that names none for WGS 84.
enum class CrsRecord : std::uint8_t { kNone, kByEpsgCode, kByCode, kAny };

// What surrounds a format's text, and so which text and names its driver would damage.
enum class Syntax : std::uint8_t {
  kBinary,
  kJson,
  kKml,    // XML with names in attributes, which GDAL does not escape.
  kSheet,  // XML with names in cells.
  kGpx,    // XML with names as tags. GDAL writes text that looks like XML as XML, and drops line ends.
  kGmt,    // GDAL neither reads back quotes and backslashes, nor escapes names.
  kOther,  // Taken for XML with names as tags, as GML is.
};

struct Format {
  std::string driver;
  CrsRecord crs_record = CrsRecord::kNone;
  Syntax syntax = Syntax::kOther;
  std::vector<std::string> layer_options{};  // The user's own replace these.
  bool keeps_all_digits = false;

  bool is_csv() const { return driver == "CSV"; }
  // A SQLite file: it reports failed writes itself, and may hold other layers.
  bool is_database() const { return driver == "GPKG" || driver == "SQLite"; }
  bool is_flatgeobuf() const { return driver == "FlatGeobuf"; }
  bool is_shapefile() const { return driver == "ESRI Shapefile"; }

  // Whether it would read back the same, bar white space that XML's readers drop.
  bool holds_text(std::string_view text) const;
  // Whether a name can have only letters, digits and underscores, and no digit first.
  bool needs_plain_names() const { return syntax >= Syntax::kGpx; }
  // Times that a driver prints itself have decimals in some rows only, which many readers refuse.
  bool takes_times_as_text() const {
    return is_shapefile() || syntax == Syntax::kJson || syntax == Syntax::kKml;
  }
};

// Throws UsageError if there is no such format, or if it cannot be written to a file.
Format table_format(const Output& output);

// NAME=VALUE options, followed by those defaults whose names they lack.
std::vector<std::string> with_defaults(std::vector<std::string> options,
                                       const std::vector<std::string>& defaults);

// Names that the format can hold, and that differ from each other whatever their case. Each change is a
// notice.
std::vector<std::string> distinct_names(const Output& output, const Format& format,
                                        const std::vector<Heading>& headings);

// Throws OutputError if the output's format would drop rows without geometry. Writing one throws the same,
// but later.
void check_takes_rows_without_geometry(const Output& output);

}  // namespace geoarc::io
