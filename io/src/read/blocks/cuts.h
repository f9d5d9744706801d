// Where a file can be cut into blocks that are read apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/src/table/source/raw_layer.h"

namespace geoarc::io {

struct FileBlock {
  std::size_t file = 0;
  std::optional<FeatureRange> range;  // As in ReadJob. Nothing for a whole file.
  std::int64_t bytes = 0;
  std::int64_t rows_before = 0;  // In a table, once a schema scan has counted them.
  std::size_t lines_before = 0;
};

// Adds a file's blocks, of about `block_bytes` each, and readies the job to read them. It cuts a shapefile
// that has its .shx, a table in UTF-8, a GeoPackage's table and a FlatGeobuf with an index. Any other is one
// block. A table is cut where a row seems to start; if that is within quotes, reading the block before it
// fails.
void cut_file(ReadJob& job, std::size_t file, std::int64_t block_bytes, std::vector<FileBlock>& blocks);

std::vector<FeatureRange> cut_evenly(const FeatureRange& fids, std::int64_t count);

// The job that reads a file from one block to another, inclusive.
ReadJob job_for_blocks(ReadJob job, const FileBlock& first, const FileBlock& last);

}  // namespace geoarc::io
