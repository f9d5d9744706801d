// One run of a verb: its inputs, its engine, its output and its summary.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/intersect.h"
#include "geoarc/io/bytes.h"
#include "geoarc/io/layer.h"
#include "geoarc/io/map.h"
#include "geoarc/io/merge.h"
#include "geoarc/io/ranges.h"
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

// What the engine cuts a layer of points into, where a feature may hold several.
enum class Cut : std::uint8_t { kPoints, kFeatures };

class Ranks;
class Relay;

// With several ranks, each runs the whole verb. Their parts differ only inside stream() and add_up(), and
// only the first is heard outside them.
class Job {
 public:
  Job(std::string verb, Settings settings, Ranks* ranks);  // Null for a plain run.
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

  // Ranks read only their shares of A where they can. Then a() holds one share at a time inside stream() and
  // add_up(), and no features outside them.
  io::LayerSize a_size() const { return ranges_ ? ranges_->size() : size_of(a()); }  // After that work.
  Operand searched_b();  // B's lines, or an index of them that serves every share.

  // For one input against itself, before read(). Where ranks read it in shares, each share is worked on alone
  // and then with each later one as b(), so that a rank holds only two. The work then has two inputs at
  // times.
  void pair_shares() { pairs_shares_ = true; }
  bool merges_rows() const { return pairs_shares_ && ranges_; }
  bool has_two_layers() const { return has_b_ || later_share_; }
  Operand searched_a();  // A's lines, or an index of them that serves every later share.

  const io::Layer& input(std::size_t index) const { return layers_.at(index); }
  const io::Layer& a() const { return input(0); }
  const io::Layer& b() const { return later_share_ ? *later_share_ : input(has_b_ ? 1 : 0); }  // Or a().
  Engine& engine() const { return *engine_.get(); }
  Sphere sphere() const { return {.radius_m = a().radius_m, .unit = settings_.unit}; }

  // Returns `work(engine)`, timed, with a refused coordinate explained by its file and feature.
  template <class Work>
  auto compute(Work&& work) {
    std::optional<std::invoke_result_t<Work, Engine&>> result;
    run_engine([&](Engine& engine) { result.emplace(work(engine)); }, true);
    return std::move(*result);
  }

  // The same for work on A that ranks can share: it passes the shares on to a call of the engine, and may be
  // called many times. Under stream() it hands its rows to write() and draw() as it goes.
  using SharedWork = std::function<void(Engine&, const Shares&)>;
  void stream(const SharedWork& work, Cut cut = Cut::kPoints) { share(work, cut, rows_leave_room_for_bar()); }
  void add_up(const SharedWork& work) { share(work, Cut::kPoints, true); }

  // For work that pays a fixed cost for each share: how many of A's vertices would hide it.
  void want_shares_of(std::size_t vertices) { share_vertices_ = static_cast<std::int64_t>(vertices); }

  bool is_first_rank() const;

  // After shared work, gives the first rank's merge() each other rank's to_bytes(). A plain run calls
  // neither.
  void gather(const std::function<std::string()>& to_bytes,
              const std::function<void(std::string_view)>& merge) const;

  // The same for a plain value that has +=.
  template <class Tally>
  void gather(Tally& tally) const {
    gather([&] { return io::bytes_of(tally); },
           [&](std::string_view bytes) { tally += io::ByteReader(bytes).value<Tally>(); });
  }

  // A table without columns, in the job's CRS and unit.
  io::Table table(std::size_t rows) const;

  // The whole result, or inside stream() the rows of these features. No file changes before finish().
  void write(const io::Table& table);
  void write(const io::Table& batch, const FeatureRange& features);
  // In place of that where merges_rows(): the keys give the rows their order within a share.
  void merge(const io::Table& batch, const std::function<io::PackMerger::Key(std::size_t row)>& key_of);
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
  void use_writer(const std::function<std::size_t(io::TableWriter&)>& write);
  void write_map();
  void share(const SharedWork& work, Cut cut, bool with_bar);
  void share_among_ranks(const SharedWork& work, Cut cut);
  bool open_ranges(const io::ReadContext& context);
  std::vector<FeatureRange> shares(Cut cut) const;
  void work_on_later_shares(const SharedWork& work, Engine& engine, std::int64_t first_record);
  void work_on_shares(const SharedWork& work, Engine& engine);
  void check_ranks_agree() const;
  void report_ranks();
  void run_engine(const std::function<void(Engine&)>& work, bool with_bar);
  void run_stage(const std::string& name, const std::function<void(Progress&)>& work, bool with_bar = true);

  std::string verb_;
  Settings settings_;
  Ranks* ranks_;
  Relay* relay_ = nullptr;  // While ranks share work.
  std::string own_work_;    // What this rank did of it, in words.
  bool has_b_;
  Summary summary_;
  Clock::time_point start_ = Clock::now();
  std::shared_future<std::unique_ptr<Engine>> engine_;
  std::vector<io::Layer> layers_;
  std::int64_t share_vertices_ = 0;
  bool pairs_shares_ = false;
  std::unique_ptr<io::RangeReader> ranges_;  // Where A is read share by share.
  std::optional<io::Layer> later_share_;
  std::optional<io::PackMerger> merger_;
  std::optional<Index> a_index_, b_index_;
  std::string device_name_;
  Progress* bar_ = nullptr;  // The current stage's.
  MapLayers map_;
  std::optional<io::TableWriter> writer_;
  std::size_t rows_written_ = 0;
  double writing_s_ = 0;
  bool output_is_closed_ = false;
};

}  // namespace geoarc::cli
