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
    run_engine([&](Engine& engine) { result.emplace(work(engine)); });
    return std::move(*result);
  }

  // A table without columns, in the job's CRS and unit.
  io::Table table(std::size_t rows) const;

  void write(const io::Table& table);
  void write(io::Raster raster);  // Where io::is_raster(settings().output) holds.

  // Draws the inputs and these results, if --map was given. Call it before write(), which `| head` cuts
  // short.
  void draw(std::vector<io::MapResult> results);

  // Prints the summary.
  void finish();

 private:
  void check_targets(Writes writes, const std::vector<std::string>& input_files) const;
  void snap(std::span<io::Layer> layers, std::optional<double> distance_m);
  io::Output map_output() const;
  std::string output_name() const;
  void run_engine(const std::function<void(Engine&)>& work);
  void run_stage(const std::string& name, const std::function<void(Progress&)>& work, bool with_bar = true);

  std::string verb_;
  Settings settings_;
  bool has_b_;
  Summary summary_;
  Clock::time_point start_ = Clock::now();
  std::shared_future<std::unique_ptr<Engine>> engine_;
  std::vector<io::Layer> layers_;
  std::string device_name_;
};

}  // namespace geoarc::cli
