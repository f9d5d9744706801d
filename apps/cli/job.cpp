#include "job.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "geoarc/io/read.h"
#include "geoarc/io/write.h"
#include "ranks/relay.h"
#include "snapping.h"

namespace geoarc::cli {
namespace {

constexpr const char* kWrite = "write";

// Binary formats take about this much for a vertex, and text a little more.
constexpr std::size_t kFileBytesPerVertex = sizeof(LonLat);

std::size_t expected_vertices(const std::vector<std::string>& files) {
  std::size_t bytes = 0;
  for (const std::string& file : files) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (!error && !file.ends_with(".dbf")) bytes += size;
  }
  return bytes / kFileBytesPerVertex;
}

bool is_stream(const std::string& input) {
  std::error_code error;
  return input == "-" || std::filesystem::is_other(input, error);
}

std::string short_name(const io::Layer& layer) {
  const std::string file = std::filesystem::path(layer.name).filename().string();
  const bool names_layer = layer.sources.size() == 1 && !layer.sources.front().layer.empty();
  return names_layer ? file + ": " + layer.sources.front().layer : file;
}

}  // namespace

Job::Job(std::string verb, Settings settings, Ranks* ranks)
    : verb_(std::move(verb)),
      settings_(std::move(settings)),
      ranks_(ranks),
      has_b_(settings_.inputs.size() > 1),
      summary_(settings_.quiet) {
  settings_.output.on_notice = [this](const std::string& notice) { summary_.add_notice(notice); };
  settings_.engine.progress = [this](double fraction) {
    if (bar_ != nullptr) bar_->set(fraction);
  };
}

Job::~Job() = default;

void Job::read(Writes writes) {
  std::vector<std::string> files;
  for (const io::Input& input : settings_.inputs) {
    if (ranks_ != nullptr && is_stream(input.name))
      throw UsageError(
          fmt::format("several ranks cannot all read '{}'. Save it to a file first", input.name));
    for (std::string& file : io::input_files(input.name)) files.push_back(std::move(file));
    if (!input.options.crs.empty()) files.push_back(input.options.crs);  // It may name a .prj file.
  }
  if (is_first_rank()) check_targets(writes, files);

  engine_ = std::async(std::launch::async, [options = settings_.engine, vertices = expected_vertices(files)] {
    auto engine = std::make_unique<Engine>(options);
    engine->prepare(vertices);
    return engine;
  });
  run_stage("read", [&](Progress& progress) {
    const auto on_progress = [&](double fraction) {
      progress.set(fraction);
      // A GPU that is missing ends the reading early.
      if (engine_.wait_for(Clock::duration::zero()) == std::future_status::ready) engine_.get();
    };
    const io::ReadContext context{
        .threads = settings_.engine.threads, .radius_m = settings_.radius_m, .progress = on_progress};
    if (open_ranges(context)) return;
    layers_.clear();
    layers_ = io::read_layers(settings_.inputs, context);
  });
  for (std::size_t i = layers_.size(); i-- > (ranges_ ? 1 : 0);)
    summary_.add_input(layers_[i], size_of(layers_[i]));
  if (ranks_ != nullptr) check_ranks_agree();
  run_stage("wait for the device", [&](Progress&) { engine_.get(); });
  const std::span named = std::span(layers_).first(has_b_ ? 2 : 1);
  for (std::size_t i = 0; i < named.size(); ++i) snap(named.subspan(i, 1), settings_.own_snap_m.at(i));
  snap(named, settings_.snap_m);
}

void Job::snap(std::span<io::Layer> layers, std::optional<double> distance_m) {
  if (!distance_m) return;
  run_stage("snap", [&](Progress&) { snap_layers(*engine_.get(), layers, *distance_m, summary_); });
}

void Job::check_targets(Writes writes, const std::vector<std::string>& input_files) const {
  std::vector<std::string> files = input_files;
  files.emplace_back("/dev/stdin");  // It stands for the file in `geoarc VERB - < FILE`.
  if (writes == Writes::kTableOrRaster && io::is_raster(settings_.output)) {
    io::check_raster_target(settings_.output, files);
  } else {
    io::check_table_target(settings_.output, files);
  }
  if (!settings_.map_path.empty()) io::check_map_target(map_output(), files);
}

io::Output Job::map_output() const {
  return {.path = settings_.map_path, .overwrite = settings_.output.overwrite};
}

std::string Job::output_name() const {
  return settings_.output.is_standard_output() ? "standard output" : settings_.output.path;
}

void Job::run_stage(const std::string& name, const std::function<void(Progress&)>& work, bool with_bar) {
  const Clock::time_point start = Clock::now();
  Progress progress(name, start_, with_bar && !settings_.quiet);
  const double writing_before_s = writing_s_;
  bar_ = &progress;
  work(progress);
  bar_ = nullptr;
  // Writing has a line of its own, whichever stage it was part of.
  if (name != kWrite) summary_.add_time(name, seconds_since(start) - (writing_s_ - writing_before_s));
}

void Job::run_engine(const std::function<void(Engine&)>& work, bool with_bar) {
  Engine& engine = *engine_.get();
  try {
    run_stage(
        verb_, [&](Progress&) { work(engine); }, with_bar);
  } catch (const CoordinateError& error) {
    throw InputError((error.input() == 0 ? a() : b()).explain(error));
  }
  const CallReport report = engine.last_call();
  device_name_ = report.device_name;
  if (ranges_) return;  // The report is of the last range alone.
  if (report.batches > 1) device_name_ += fmt::format(", in {} batches", grouped(report.batches));
  for (const StageTime& stage : report.stages) summary_.add_time("  " + stage.name, stage.seconds);
}

io::Table Job::table(std::size_t rows) const {
  io::Table table(rows);
  table.crs_wkt = a().crs_wkt;
  table.unit = settings_.unit;
  return table;
}

// Rows that go to standard output may reach the terminal, through a pager too, where a bar would garble them.
bool Job::rows_leave_room_for_bar() const {
  std::error_code error;
  return !settings_.output.is_standard_output() || std::filesystem::is_regular_file("/dev/stdout", error);
}

void Job::write(const io::Table& table) {
  run_stage(
      kWrite, [&](Progress&) { write_rows(table, 0, 1); }, rows_leave_room_for_bar());
}

void Job::write(const io::Table& batch, const FeatureRange& features) {
  const std::size_t all = a().kind == io::GeometryKind::kPoints ? a().vertices.size() : a().feature_count();
  const auto fraction = [&](std::int64_t feature) {
    return static_cast<double>(feature) / static_cast<double>(all + 1);
  };
  write_rows(batch, fraction(features.first), fraction(features.end));
}

void Job::write_rows(const io::Table& rows, double from_fraction, double to_fraction) {
  const Clock::time_point start = Clock::now();
  if (relay_ != nullptr) {
    io::pack_table(rows, settings_.output, [&](std::string_view pack) { relay_->add(Record::kRows, pack); });
  } else if (is_first_rank()) {
    use_writer([&](io::TableWriter& writer) {
      writer.write(rows, [&](double done) { bar_->set(std::lerp(from_fraction, to_fraction, done)); });
      return rows.rows();
    });
  }
  writing_s_ += seconds_since(start);
}

void Job::use_writer(const std::function<std::size_t(io::TableWriter&)>& write) {
  if (output_is_closed_) return;
  if (!writer_) writer_.emplace(settings_.output);
  try {
    rows_written_ += write(*writer_);
  } catch (const io::OutputClosed&) {
    output_is_closed_ = true;
    // `| head` has had enough, but a map still needs every row, and ranks can only end well together.
    if (settings_.map_path.empty() && ranks_ == nullptr) throw;
  }
}

void Job::write(io::Raster raster) {
  if (!is_first_rank()) return;
  raster.crs_wkt = a().crs_wkt;
  if (raster.title.empty()) raster.title = fmt::format("geoarc {} {}", verb_, short_name(a()));
  run_stage("write raster", [&](Progress&) { io::write_raster(raster, settings_.output); });
  summary_.add(fmt::format("Wrote {} to {}", counted(raster.cells, "occupied cell"), output_name()));
}

void Job::draw(const std::vector<io::MapResult>& results) {
  if (settings_.map_path.empty()) return;
  if (relay_ == nullptr) return map_.add(results);
  MapLayers batch;
  batch.add(results);
  relay_->add(Record::kMap, batch.to_bytes());
}

void Job::write_map() {
  io::Map map{.title = "geoarc " + verb_, .results = map_.results(), .result_unit = settings_.unit};
  map.inputs.push_back({.label = short_name(a()), .lines = a().lines()});
  if (has_b_) map.inputs.push_back({.label = short_name(b()), .lines = b().lines()});
  run_stage("map", [&](Progress&) { io::write_map(map, map_output()); });
  summary_.add("Drew " + settings_.map_path);
}

void Job::finish() {
  if (ranks_ != nullptr) report_ranks();
  if (!is_first_rank()) return;
  if (!settings_.map_path.empty()) write_map();
  if (output_is_closed_) return;
  if (writer_) {
    const Clock::time_point start = Clock::now();
    run_stage(
        kWrite, [&](Progress&) { writer_->commit(); }, rows_leave_room_for_bar());
    summary_.add_time(kWrite, writing_s_ + seconds_since(start));
    summary_.add(fmt::format("Wrote {} to {}", counted(rows_written_, "row"), output_name()));
  }
  const double seconds = seconds_since(start_);
  summary_.add(fmt::format("Took {:.2f} s{}{}", seconds, device_name_.empty() ? "" : " on ", device_name_));
  summary_.add_time("total", seconds);
  summary_.print(settings_.engine.timing);
}

}  // namespace geoarc::cli
