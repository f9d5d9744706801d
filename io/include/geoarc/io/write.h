// Writes tables as CSV or in GDAL's vector formats. docs/output.md says what each format keeps.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "geoarc/io/output.h"
#include "geoarc/io/table.h"

namespace geoarc::io {

// Hears the fraction of a table that has been written, from any thread but one at a time.
using WriteProgress = std::function<void(double)>;

// check_target(), and that the format and its options are known. Throws UsageError or OutputError.
void check_table_target(const Output& output, std::span<const std::string> input_paths = {});

// Takes a result in batches. Unless commit() returns, the target stays as it was.
class TableWriter {
 public:
  explicit TableWriter(Output output);
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  ~TableWriter();

  // The first batch, which may be empty, fixes the columns, the type of geometry and the CRS.
  void write(const Table& batch, const WriteProgress& progress = {});
  void commit();

 private:
  friend std::size_t write_pack(TableWriter& writer, std::string_view pack);
  struct State;
  std::unique_ptr<State> state_;
};

void write_table(const Table& table, const Output& output, const WriteProgress& progress = {});

}  // namespace geoarc::io
