// Which format an output is in, and what its GDAL driver needs so that nothing is lost.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "geoarc/io/output.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

struct Format {
  std::string driver;
  std::vector<std::string> layer_options{};  // The user's own replace these.
  bool keeps_all_digits = false;
  bool is_database = false;  // A SQLite file: it reports failed writes itself, and may hold other layers.

  bool is_csv() const { return driver == "CSV"; }
  bool is_flatgeobuf() const { return driver == "FlatGeobuf"; }
  bool is_shapefile() const { return driver == "ESRI Shapefile"; }
};

// Throws UsageError if there is no such format, or if it cannot be written to a file.
Format table_format(const Output& output);

// NAME=VALUE options, followed by those defaults whose names they lack.
std::vector<std::string> with_defaults(std::vector<std::string> options,
                                       const std::vector<std::string>& defaults);

// Names that differ from each other whatever their case, in at most max_bytes. Each change is a notice.
std::vector<std::string> distinct_names(const Output& output, const std::vector<Heading>& headings,
                                        std::size_t max_bytes = std::string::npos);

// `name`, or that with a number added, so that it is none of `taken`.
std::string unused_name(const std::string& name, const std::vector<std::string>& taken,
                        std::size_t max_bytes = std::string::npos);

}  // namespace geoarc::io
