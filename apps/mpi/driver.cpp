#include "apps/mpi/driver.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include "apps/cli/run.h"
#include "apps/mpi/halo.h"
#include "apps/mpi/ordered_output.h"
#include "apps/mpi/shares.h"
#include "io/src/read/files.h"

namespace geoarc::mpi {
namespace {

// Each rank formats its own rows, and the first writes them.
class RankSink final : public verbs::Sink {
 public:
  RankSink(cli::Run& run, OrderedOutput& output) : run_(run), output_(output) {}

  void take(const verbs::ResultBatch& batch) override {
    if (!run_.command.map_path.empty()) output_.add(Record::kMap, io::to_bytes(cli::shapes_of(batch)));
    if (batch.rows)
      run_.files.pack_rows(*batch.rows, [&](std::string_view pack) { output_.add(Record::kRows, pack); });
  }
  void report(const std::string& line) override { run_.files.report(line); }
  void notify(const std::string& notice) override { run_.files.notify(notice); }

 private:
  cli::Run& run_;
  OrderedOutput& output_;
};

// A path may lead to another file on each node.
void require_same_data(const cli::Run& run, const Ranks& ranks) {
  constexpr std::size_t kSamples = 1000;
  std::string sample = run.blocks ? io::to_bytes(run.blocks->bytes_before().back()) : "";
  for (const io::Layer& layer : run.layers) {
    io::pack(sample, io::size_of(layer));
    for (std::size_t vertex = 0; vertex < layer.vertices.size();
         vertex += layer.vertices.size() / kSamples + 1)
      io::pack(sample, layer.vertices[vertex]);
  }
  ranks.require_same(sample, "data in their inputs", "Every node must see the same files");
}

Schedule schedule_for(const cli::Run& run, int ranks) {
  if (!run.blocks) {
    const io::Layer& layer = run.layers.front();
    const Lines lines = layer.lines();
    return cut_shares(std::ssize(layer.fids), ranks, [&](std::int64_t feature) {
      if (lines.vertices.empty()) return feature;  // The cells of a grid.
      return lines.part_offsets[lines.feature_offsets.empty() ? feature : lines.feature_offsets[feature]];
    });
  }
  const std::vector<std::int64_t>& before = run.blocks->bytes_before();
  const std::int64_t count = std::ssize(before) - 1;
  return run.blocks->are_held_in_turn()
             ? shares_in_turn(count)
             : cut_shares(count, ranks, [&](std::int64_t block) { return before[block]; });
}

// Where the verb needs more than a block at a time, this also makes the first layer.
Schedule divide_work(cli::Run& run, const Ranks& ranks) {
  const verbs::Request& request = run.command.request;
  const std::optional<verbs::Reach>& reach = request.form().reach;
  if (!run.blocks || !reach) return schedule_for(run, ranks.size());
  std::optional<OwnFeatures> own;
  run.stage(
      "find halos",
      [&] {
        own = read_with_halo(*run.blocks, ranks.team(), run.engine(), request.sphere_for(run.layers.front()),
                             *reach);
      },
      false);
  if (own) {
    run.layers.front() = std::move(own->layer);
    return std::move(own->schedule);
  }
  run.stage(
      "read all", [&] { run.read_whole(); }, false);
  return schedule_for(run, ranks.size());
}

// Returns what this rank did, in words.
std::string work(cli::Run& run, Ranks& ranks) {
  Schedule schedule = divide_work(run, ranks);
  const cli::Clock::time_point start = cli::Clock::now();
  const auto deliver = [&](Record record, std::string_view bytes) {
    if (record == Record::kRows) return run.files.take_packed_rows(bytes);
    run.files.take_shapes(io::from_bytes<std::vector<cli::MapShapes>>(bytes));
  };
  std::optional<OrderedOutput> output(std::in_place, ranks, std::move(schedule), deliver);
  RankSink sink(run, *output);
  try {
    run.work([&] { return output->next_share(); }, sink, false);
  } catch (const std::exception&) {
    ranks.fail(cli::current_failure(fmt::format("geoarc {}", run.command.request.info().name)));
  }
  const std::size_t features = (run.blocks ? run.blocks->size() : io::size_of(run.layers.front())).features;
  std::string done =
      fmt::format("read {} of A, {} in {:.3f} s on {}", io::counted(features, "feature"),
                  io::counted(output->shares_taken(), "share"), cli::seconds_since(start), run.device_name);
  run.stage(
      "wait for other ranks", [&] { output.reset(); }, false);
  return done;
}

double peak_resident_mb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace

void run_on_ranks(cli::Command& command, Ranks& ranks) {
  verbs::Request& request = command.request;
  ranks.take_share_of_node(command);
  cli::Run run(command);
  if (request.form().scope == verbs::Scope::kJob) {
    if (ranks.is_first()) run.run_alone();
    return;
  }
  for (const std::string& name : command.input_names) {
    if (io::is_stream(name))
      throw UsageError(fmt::format("several ranks cannot all read '{}'. Save it to a file first", name));
  }
  if (ranks.is_first()) run.check_targets();
  run.files.outlast_reader();  // Ranks can only end well together.
  run.read(ranks.team());
  require_same_data(run, ranks);

  std::string done = work(run, ranks);
  done = fmt::format("peak {:.0f} MB, {:.1f} MB exchanged, {}", peak_resident_mb(),
                     static_cast<double>(ranks.bytes_exchanged()) / 1e6, done);
  run.summary.add_detail("rank 0: " + done);
  using Report = std::tuple<std::string, std::string, std::string>;
  const Report own = ranks.is_first() ? Report()
                                      : Report(done, request.totals_to_bytes(),
                                               run.blocks ? run.blocks->findings_to_bytes() : "");
  ranks.gather(io::to_bytes(own), [&](int rank, std::string_view bytes) {
    const auto [their_work, totals, findings] = io::from_bytes<Report>(bytes);
    run.summary.add_detail(fmt::format("rank {}: {}", rank, their_work));
    request.merge_totals(totals);
    if (run.blocks) run.blocks->merge_findings(findings);
  });
  run.device_name = fmt::format("{} ranks", ranks.size());
  if (ranks.is_first()) run.finish();
}

}  // namespace geoarc::mpi
