// Where the command's results go: a table, raster or file of weights, a map, and the summary.
#pragma once

#include "apps/cli/command.h"
#include "apps/cli/summary.h"
#include "geoarc/io/write.h"

namespace geoarc::cli {

// All the shapes under one label on a map.
struct MapShapes {
  std::string label;
  io::Shape parts{};
  std::vector<std::size_t> row_ends{};  // In parts.
  std::vector<std::int64_t> zones{};    // One for each row, or none.

  auto members() { return std::tie(label, parts, row_ends, zones); }
};

std::vector<MapShapes> shapes_of(const verbs::ResultBatch& batch);

// No file changes before commit().
class FileSink final : public verbs::Sink {
 public:
  FileSink(Command& command, Summary& summary);

  // Finds, before any work is done, what would stop the results from being written.
  void check_targets(std::vector<std::string> input_files) const;

  // The same once the first input, or a part of it, is known.
  void check_fits(const io::Layer& first) const;

  // The inputs, and then the overlays, for pictures. They must outlive this.
  void set_layers(std::span<const io::Layer> layers);

  void take(const verbs::ResultBatch& batch) override;
  void report(const std::string& line) override { summary_.add(line); }
  void notify(const std::string& notice) override { summary_.add_notice(notice); }

  // Rows as bytes, which one process makes and another takes.
  void pack_rows(const io::Table& rows, const std::function<void(std::string_view)>& take) const;
  void take_packed_rows(std::string_view pack);
  void take_shapes(const std::vector<MapShapes>& more);

  // Goes on quietly if the reader of a pipe stops, rather than throw OutputClosed.
  void outlast_reader() { outlasts_reader_ = true; }

  // Draws the map and puts the output in place. Returns what was written, in words, or nothing if the reader
  // has stopped.
  std::optional<std::string> commit(Engine& engine);

  double writing_s() const { return writing_s_; }

 private:
  void use_writer(const std::function<std::size_t(io::TableWriter&)>& write);
  void write_raster(const verbs::ResultBatch& batch, const io::Output& output);
  void write_map() const;
  io::Output map_output() const {
    return {.path = command_.map_path, .overwrite = command_.output.overwrite};
  }
  bool writes_raster() const;
  bool writes_weights() const;

  Command& command_;
  Summary& summary_;
  std::span<const io::Layer> layers_;
  std::optional<io::TableWriter> writer_;
  std::vector<io::WeightRows> weight_rows_;
  std::vector<MapShapes> shapes_;
  std::size_t rows_ = 0;
  double writing_s_ = 0;
  bool outlasts_reader_, reader_has_stopped_ = false;
};

}  // namespace geoarc::cli
