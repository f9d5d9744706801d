#include "apps/cli/run.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "geoarc/io/read.h"
#include "geoarc/memory.h"

namespace geoarc::cli {
namespace {

// Binary formats take 16 bytes for a vertex, and text a little more.
std::size_t expected_vertices(std::span<const io::Input> inputs) {
  std::size_t bytes = 0;
  for (const io::Input& input : inputs) {
    for (const std::string& file : io::input_files(input.name)) {
      std::error_code error;
      const std::uintmax_t size = std::filesystem::file_size(file, error);
      if (!error && !file.ends_with(".dbf")) bytes += size;
    }
  }
  return bytes / sizeof(LonLat);
}

// Rows that go to standard output may reach the terminal, through a pager too, where a bar would garble them.
bool rows_leave_room_for_bar(const io::Output& output) {
  std::error_code error;
  return !output.is_standard_output() || std::filesystem::is_regular_file("/dev/stdout", error);
}

}  // namespace

Run::Run(Command& parsed) : command(parsed), summary(parsed.quiet), files(parsed, summary) {
  command.engine.progress = [this](double fraction) { show_progress(fraction); };
  command.request.settings().read_other = [](const std::string& name, const io::ReadOptions& options) {
    return io::read_layer(name, options);
  };
}

void Run::run_alone() {
  check_targets();
  read(io::Team());
  Shares shares;
  if (blocks) {
    shares = [this, rest = FeatureRange{
                        0, std::ssize(blocks->bytes_before()) - 1}]() mutable -> std::optional<FeatureRange> {
      if (rest.first == rest.end) return std::nullopt;
      const FeatureRange next = blocks->first_of(rest);
      rest.first = next.end;
      return next;
    };
  }
  work(shares, files, rows_leave_room_for_bar(command.output));
  finish();
}

std::vector<io::Input> Run::inputs() const {
  const verbs::Settings& settings = command.request.settings();
  std::vector<io::Input> all;
  for (const std::string& name : command.input_names) all.push_back({name, settings.inputs[all.size()]});
  for (const std::string& name : command.overlays)
    all.push_back(
        {name, {.wanted = io::Wanted::kLinesOrPoints, .table_unit = settings.unit, .is_only_drawn = true}});
  return all;
}

void Run::check_targets() const {
  std::vector<std::string> names = command.request.settings().other_inputs;
  std::vector<std::string> paths;
  for (const io::Input& input : inputs()) {
    names.push_back(input.name);
    if (!input.options.crs.empty()) paths.push_back(input.options.crs);  // It may name a .prj file.
  }
  for (const std::string& name : names) std::ranges::move(io::input_files(name), std::back_inserter(paths));
  files.check_targets(paths);
}

io::ReadContext Run::read_context() {
  const auto on_progress = [this](double fraction) {
    show_progress(fraction);
    // A GPU that is missing ends the reading early.
    if (engine_.wait_for(Clock::duration::zero()) == std::future_status::ready) engine_.get();
  };
  return {.threads = command.engine.threads,
          .radius_m = command.request.settings().radius_m,
          .progress = on_progress};
}

void Run::read_whole() {
  blocks.reset();
  layers.clear();
  layers = io::read_layers(inputs(), read_context());
  files.set_layers(layers);
}

void Run::read(const io::Team& team) {
  const std::vector<io::Input> all = inputs();
  engine_ = std::async(std::launch::async, [options = command.engine, vertices = expected_vertices(all)] {
    auto engine = std::make_unique<Engine>(options);
    engine->prepare(vertices);
    return engine;
  });
  stage("read", [&] {
    const verbs::ResultForm& form = command.request.form();
    const bool takes_halo = form.reach && team.size > 1;
    if ((form.scope == verbs::Scope::kFeature || takes_halo) && (command.map_path.empty() || form.grid))
      blocks = io::BlockReader::open(all, read_context(), layers, team);
    if (!blocks || (takes_halo && blocks->has_rings())) read_whole();
  });
  files.set_layers(layers);
  stage("wait for the device", [&] { engine_.get(); });
  if (command.request.settings().snaps())
    stage("snap", [&] {
      verbs::snap_inputs(command.request.settings(), engine(),
                         std::span(layers).first(command.input_names.size()), files);
    });
}

verbs::Input Run::second_or(const verbs::Input& first) {
  return command.input_names.size() < 2 ? first : verbs::Input(layers[1], blocks ? &second_index_ : nullptr);
}

void Run::work(const Shares& shares, verbs::Sink& sink, bool shows_progress) {
  std::size_t batches = 0;
  const auto run_on = [&](const io::Layer& layer, const Shares& features) {
    files.check_fits(layer);
    const verbs::Input first(layer);
    command.request.run(engine(), first, second_or(first), features, sink);
    batches += engine().last_call().batches;
  };
  const auto run_on_all = [&] {
    if (!blocks || command.request.form().reach) return run_on(layers.front(), shares);
    const std::vector<std::int64_t>& before = blocks->bytes_before();
    while (const std::optional<FeatureRange> range = shares()) {
      bar_from_ = static_cast<double>(before[range->first]) / static_cast<double>(before.back());
      bar_to_ = static_cast<double>(before[range->end]) / static_cast<double>(before.back());
      run_on(blocks->read(*range), {});
    }
  };
  stage(command.request.info().name, run_on_all, shows_progress);

  const CallReport report = engine().last_call();
  device_name = batches > 1 ? fmt::format("{}, in {} batches", report.device_name, io::grouped(batches))
                            : report.device_name;
  if (blocks) return;  // The report is of the last range alone.
  for (const StageTime& time : report.stages) summary.add_time("  " + time.name, time.seconds);
}

void Run::finish() {
  if (blocks) layers.front() = blocks->outline();
  for (std::size_t input = layers.size(); input-- > 0;)
    summary.add_input(layers[input], input == 0 && blocks ? blocks->size() : io::size_of(layers[input]));
  // A pipe that closes must not turn a failure into success.
  if (!command.request.failure().empty()) files.outlast_reader();
  std::optional<std::string> written;
  const auto write = [&] {
    const verbs::Input first(layers.front());
    command.request.finish(engine(), first, second_or(first), files);
    written = files.commit(engine());
  };
  stage("finish", write, rows_leave_room_for_bar(command.output));
  const double seconds = seconds_since(start_);
  summary.add_time("write", files.writing_s());
  summary.add_time("total", seconds);
  if (written) {
    summary.add(fmt::format("Wrote {} in {:.2f} s{}{}", *written, seconds, device_name.empty() ? "" : " on ",
                            device_name));
    summary.print(command.engine.timing);
  }
  if (!command.request.failure().empty()) throw Error(command.request.failure());
}

void Run::stage(const std::string& name, const std::function<void()>& step, bool shows_progress) {
  const Clock::time_point start = Clock::now();
  const double writing_before_s = files.writing_s();
  Progress progress(name, start_, shows_progress && !command.quiet);
  bar_ = &progress;
  step();
  bar_ = nullptr;
  // Writing has a line of its own, whichever stage it was part of.
  summary.add_time(name, std::max(0.0, seconds_since(start) - (files.writing_s() - writing_before_s)));
}

void Run::show_progress(double fraction) {
  if (bar_ != nullptr) bar_->set(std::lerp(bar_from_, bar_to_, fraction));
}

}  // namespace geoarc::cli
