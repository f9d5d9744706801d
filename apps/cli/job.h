// One run of a verb: its inputs, its engine, its output and its summary.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/io/layer.h"
#include "geoarc/io/map.h"
#include "geoarc/io/raster.h"
#include "geoarc/io/table.h"
#include "geoarc/io/write.h"
#include "geoarc/stream.h"
#include "map_layers.h"
#include "progress.h"
#include "settings.h"
#include "summary.h"

namespace geoarc::cli {

enum class Writes : std::uint8_t { kTable, kTableOrRaster };

class Job {
 public:
  Job(std::string verb, Settings settings);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job();

  // Before read(), a verb may change how its inputs are read, or append others such as an overlay.
  Settings& settings() { return settings_; }
  Summary& summary() { return summary_; }

  // Whether a second input was named on the command line.
  bool has_b() const { return has_b_; }

  // Checks the targets, then reads all inputs at once while the engine starts, and snaps them if asked to.
  void read(Writes writes = Writes::kTable);

  const io::Layer& input(std::size_t index) const { return layers_.at(index); }
  const io::Layer& a() const { return input(0); }
  const io::Layer& b() const { return input(has_b_ ? 1 : 0); }  // With one input, the same as a().
  Sphere sphere() const { return {.radius_m = a().radius_m, .unit = settings_.unit}; }

  // Returns `work(engine)`, timed, with a refused coordinate explained by its file and feature.
  template <class Work>
  auto compute(Work&& work) {
    std::optional<std::invoke_result_t<Work, Engine&>> result;
    run_engine([&](Engine& engine) { result.emplace(work(engine)); }, true);
    return std::move(*result);
  }

  // The same for work that hands its rows to write() and draw() as it goes.
  void stream(const std::function<void(Engine&)>& work) { run_engine(work, rows_leave_room_for_bar()); }

  // A table without columns, in the job's CRS and unit.
  io::Table table(std::size_t rows) const;

  // The whole result, or inside stream() the rows of these features. No file changes before finish().
  void write(const io::Table& table);
  void write(const io::Table& batch, const FeatureRange& features);
  void write(io::Raster raster);  // Where io::is_raster(settings().output) holds.

  // Adds to what --map will show, if it was given.
  void draw(const std::vector<io::MapResult>& results);

  // Draws the map, puts the output in place and prints the summary.
  void finish();

 private:
  void check_targets(Writes writes, const std::vector<std::string>& input_files) const;
  void snap(std::span<io::Layer> layers, std::optional<double> distance_m);
  io::Output map_output() const;
  std::string output_name() const;
  bool rows_leave_room_for_bar() const;
  void write_rows(const io::Table& rows, double from_fraction, double to_fraction);
  void write_map();
  void run_engine(const std::function<void(Engine&)>& work, bool with_bar);
  void run_stage(const std::string& name, const std::function<void(Progress&)>& work, bool with_bar = true);

  std::string verb_;
  Settings settings_;
  bool has_b_;
  Summary summary_;
  Clock::time_point start_ = Clock::now();
  std::shared_future<std::unique_ptr<Engine>> engine_;
  std::vector<io::Layer> layers_;
  std::string device_name_;
  Progress* bar_ = nullptr;  // The current stage's.
  MapLayers map_;
  std::optional<io::TableWriter> writer_;
  std::size_t rows_written_ = 0;
  double writing_s_ = 0;
  bool output_is_closed_ = false;
};

}  // namespace geoarc::cli
