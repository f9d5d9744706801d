// What a format's writer does.
#pragma once

#include <cstddef>
#include <memory>

#include "engine/src/table/bytes.h"
#include "geoarc/io/write.h"
#include "io/src/write/format.h"

namespace geoarc::io {

// The cells of a block stay in the second-level cache. Rows with lines or polygons may each be large.
inline std::size_t rows_per_block(const Table& table, bool with_shapes) {
  return with_shapes && table.shape_type() > ShapeType::kPoint ? 64 : 2048;
}

class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  virtual void write(const Table& batch, const WriteProgress& progress) = 0;
  // From a pack that was made for the same output.
  virtual void write_pack(const Table& schema, std::size_t rows, ByteReader pack) = 0;
  virtual void commit() = 0;
};

// The output must outlive the sink. No row of `schema` is written.
std::unique_ptr<Sink> make_csv_sink(const Output& output, const Table& schema);
std::unique_ptr<Sink> make_gdal_sink(const Output& output, Format format, const Table& schema, bool has_rows);

}  // namespace geoarc::io
