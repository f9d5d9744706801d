// One run of a command: it reads the inputs, takes them through the verb into a sink, and tells what
// happened.
#pragma once

#include <future>

#include "apps/cli/file_sink.h"
#include "apps/cli/progress.h"
#include "io/src/read/blocks/block_reader.h"

namespace geoarc::cli {

// The steps are public for apps/mpi, which takes them in several processes.
class Run {
 public:
  explicit Run(Command& parsed);

  // All of them, in one process.
  void run_alone();

  void check_targets() const;

  // Reads all inputs while the engine starts. Where it can, and that pays, it leaves the first in blocks for
  // work() to read.
  void read(const io::Team& team);

  // Does without the blocks after all.
  void read_whole();

  // Takes these ranges of the first input through the verb: of its blocks if the verb can take those one by
  // one, else of the first layer's features. Without shares, it takes all.
  void work(const Shares& shares, verbs::Sink& sink, bool shows_progress);

  // Writes any totals, puts the output in place and prints the summary.
  void finish();

  // Times a step for --timing, and shows a progress bar for it.
  void stage(const std::string& name, const std::function<void()>& step, bool shows_progress = true);

  Engine& engine() const { return *engine_.get(); }

  Command& command;
  Summary summary;
  FileSink files;
  std::vector<io::Layer> layers;            // The inputs, and then the overlays.
  std::unique_ptr<io::BlockReader> blocks;  // Then the first layer starts without features.
  std::string device_name;

 private:
  std::vector<io::Input> inputs() const;
  io::ReadContext read_context();
  verbs::Input second_or(const verbs::Input& first);
  void show_progress(double fraction);

  Clock::time_point start_ = Clock::now();
  std::shared_future<std::unique_ptr<Engine>> engine_;
  std::optional<Index> second_index_;
  Progress* bar_ = nullptr;           // The current stage's.
  double bar_from_ = 0, bar_to_ = 1;  // The part of it that the engine's call fills.
};

}  // namespace geoarc::cli
