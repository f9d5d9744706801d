#include "geoarc/io/write.h"

#include <optional>
#include <utility>

#include "io/src/write/csv_text.h"
#include "io/src/write/packing.h"
#include "io/src/write/sink.h"
#include "io/src/write/watched_files.h"

namespace geoarc::io {

void check_table_target(const Output& output, std::span<const std::string> input_paths) {
  if (table_format(output).is_csv()) {
    csv_style(output);
  } else {
    install_file_watch();
  }
  check_target(output, input_paths);
}

struct TableWriter::State {
  Output output;
  std::optional<Table> first_batch;  // Only its headings, type of geometry and CRS are read.
  bool finished = false;             // Committed, or failed part of the way through a batch.
  std::unique_ptr<Sink> sink;

  // Opened as late as possible, when it is known whether there are any rows.
  Sink& open_sink(bool has_rows) {
    if (sink) return *sink;
    const Format format = table_format(output);
    sink = format.is_csv() ? make_csv_sink(output, *first_batch)
                           : make_gdal_sink(output, format, *first_batch, has_rows);
    return *sink;
  }
};

TableWriter::TableWriter(Output output) : state_(std::make_unique<State>()) {
  state_->output = std::move(output);
  check_table_target(state_->output);
}

TableWriter::~TableWriter() = default;

void TableWriter::write(const Table& batch, const WriteProgress& progress) {
  State& state = *state_;
  if (std::exchange(state.finished, true)) throw UsageError("this writer has failed or been committed");
  if (!state.first_batch) state.first_batch = batch;
  if (batch.headings() != state.first_batch->headings() ||
      batch.shape_type() != state.first_batch->shape_type()) {
    throw UsageError("every batch must have the columns and the type of geometry of the first");
  }
  if (batch.rows() > 0) state.open_sink(true).write(batch, progress);
  state.finished = false;
}

std::size_t write_pack(TableWriter& writer, std::string_view pack) {
  ByteReader reader(pack);
  const auto rows = reader.next<std::size_t>();
  if (rows == 0) {
    writer.write(reader.next<Table>());
    return 0;
  }
  TableWriter::State& state = *writer.state_;
  if (std::exchange(state.finished, true) || !state.first_batch)
    throw UsageError(
        "only a writer that has taken a batch's first pack, and has not failed, takes its others");
  state.open_sink(true).write_pack(*state.first_batch, rows, reader);
  state.finished = false;
  return rows;
}

void TableWriter::commit() {
  if (std::exchange(state_->finished, true) || !state_->first_batch) {
    throw UsageError("only a writer that has taken a batch, and has not failed, can be committed, once");
  }
  state_->open_sink(false).commit();
  state_->sink.reset();
}

void write_table(const Table& table, const Output& output, const WriteProgress& progress) {
  TableWriter writer(output);
  writer.write(table, progress);
  writer.commit();
}

}  // namespace geoarc::io
