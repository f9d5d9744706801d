#include "geoarc/io/read.h"

#include <fmt/core.h>

#include <climits>
#include <cmath>
#include <mutex>

#include "engine/src/table/equal_span.h"
#include "engine/src/table/geometry/parallels.h"
#include "engine/src/table/geometry/placement.h"
#include "engine/src/table/source/assembly.h"
#include "engine/src/table/source/condition.h"
#include "engine/src/table/source/inputs.h"
#include "engine/src/table/tasks.h"
#include "engine/src/table/text.h"
#include "geoarc/engine.h"
#include "io/src/read/blocks/outline.h"
#include "io/src/read/formats.h"
#include "io/src/read/gdal/crs.h"

namespace geoarc::io {
namespace {

class Progress {
 public:
  explicit Progress(const std::function<void(double)>& listener) : listener_(listener) {}

  // Adds a file, and returns what its reader tells of each further fraction.
  std::function<void(double)> add_file(double bytes) {
    total_bytes_ += bytes;
    return [this, bytes](double fraction) { advance(fraction * bytes); };
  }

  void finish() { advance(total_bytes_); }

 private:
  void advance(double bytes) {
    if (!listener_) return;
    const std::scoped_lock lock(mutex_);
    read_bytes_ += bytes;
    listener_(std::min(read_bytes_ / total_bytes_, 1.0));
  }

  const std::function<void(double)>& listener_;
  std::mutex mutex_;
  double total_bytes_ = 0;
  double read_bytes_ = 0;
};

std::vector<InputFile> list_jobs(std::span<const Input> inputs, int threads, Progress& progress,
                                 std::vector<bool>& is_list) {
  if (std::ranges::count(inputs, "-", &Input::name) > 1)
    throw UsageError("Only one input can be standard input.");
  std::vector<InputFile> files;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const GdalSession session(inputs[input].options.allow_network);
    const FileList list = list_files(inputs[input].name);
    is_list.push_back(list.is_list);
    for (ReadJob& job : jobs_for(list.paths, inputs[input].options, threads)) {
      job.advance = progress.add_file(
          static_cast<double>(is_remote(job.path) ? 1 : file_size(job.path).value_or(0) + 1));
      files.push_back({input, std::move(job)});
    }
  }
  return files;
}

// Many files are one input, so a condition filters all of them or none, and a column need only be in one.
void filter_alike(std::span<InputFile> files, Clause clause, int threads) {
  const auto is_filtered = [clause](const InputFile& file) { return file.raw.conditions[clause].is_applied; };
  if (std::ranges::none_of(files, is_filtered)) return;
  run_tasks(files.size(), threads, [&](std::size_t index) {
    InputFile& file = files[index];
    if (is_filtered(file)) return;
    file.job.lacked_columns[clause] = LackedColumns::kAllAreNull;
    file.job.advance = [advance = file.job.advance](double) { advance(0); };
    file.raw = read_file(file.job);
  });
  InputFile& first = *std::ranges::find_if(files, is_filtered);
  for (const std::string& name : first.raw.conditions[clause].lacked) {
    const auto has_it = [&](const InputFile& file) {
      const std::vector<std::string>& lacked = file.raw.conditions[clause].lacked;
      return is_filtered(file) && std::ranges::find(lacked, name) == lacked.end();
    };
    if (std::ranges::any_of(files, has_it)) continue;
    first.job.fail(fmt::format("cannot apply {}: no file of this input has a column {}.",
                               as_option(first.job, clause), in_quotes(name)));
  }
}

}  // namespace

std::vector<ReadJob> jobs_for(std::span<const std::string> paths, const ReadOptions& options, int threads) {
  check_options(options);
  const int share = std::max(1, threads / static_cast<int>(std::min<std::size_t>(paths.size(), INT_MAX)));
  std::vector<ReadJob> jobs;
  for (const std::string& path : paths) {
    jobs.push_back({path == "-" ? "standard input" : path, path, options, share, [](double) {}});
    jobs.back().crs_library = &gdal_crs_library();
    if (paths.size() > 1) jobs.back().lacked_columns.fill(LackedColumns::kNull);
  }
  return jobs;
}

std::vector<Layer> read_inputs(std::span<const Input> inputs, const ReadContext& context, Outline* outline) {
  if (inputs.empty()) return {};
  const int threads = context.threads > 0 ? context.threads : available_threads();
  Progress progress(context.progress);
  std::vector<bool> is_list;
  std::vector<InputFile> files = list_jobs(inputs, threads, progress, is_list);
  const auto outlined =
      static_cast<std::size_t>(outline == nullptr ? 0 : std::ranges::count(files, 0, &InputFile::input));
  if (outline != nullptr && outlined != outline->jobs.size())
    throw InputError(inputs[0].name + ": its files have changed while they were read.");
  run_tasks(files.size(), threads, [&](std::size_t index) {
    InputFile& file = files[index];
    if (index < outlined) file.job = outline->jobs[index];
    file.raw = index < outlined ? outline->raws[index] : read_file(file.job);
  });
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (const Clause clause : kClauses)
      filter_alike(equal_span(files, input, &InputFile::input), clause, threads);
  }
  const Crs datum = settle_inputs(files, context.radius_m, outlined);
  run_tasks(files.size(), threads,
            [&](std::size_t index) { place_on_datum(files[index].job, datum, files[index].raw); });
  for (std::size_t index = 0; index < outlined; ++index) {
    outline->jobs[index] = files[index].job;
    outline->raws[index] = files[index].raw;
    outline->datum = datum;
  }

  std::vector<Layer> layers;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    std::vector<RawLayer> raws;
    for (InputFile& file : files) {
      if (file.input == input) raws.push_back(std::move(file.raw));
    }
    const std::string name = is_list[input] ? inputs[input].name : raws[0].layer.name;
    layers.push_back(
        assemble_layer({name, name, inputs[input].options, threads, [](double) {}}, std::move(raws), datum));
    layers.back().from_file_list = is_list[input];
  }
  std::vector<ReadOptions> options;
  std::vector<const Layer*> searched;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].options.is_only_drawn) layers[input].notices.clear();
    if (inputs[input].options.is_only_drawn) continue;
    options.push_back(inputs[input].options);
    searched.push_back(&layers[input]);
  }
  check_gap_options(options, searched, outline != nullptr);
  for (Layer& layer : std::span(layers).first(searched.size())) {
    for (const Layer* other : searched) {
      if (other != &layer) add_to_parallels(vertices_near_parallels(layer, *other, threads), layer);
    }
  }
  progress.finish();
  return layers;
}

std::vector<Layer> read_layers(std::span<const Input> inputs, const ReadContext& context) {
  return read_inputs(inputs, context, nullptr);
}

Layer read_layer(const std::string& name, const ReadOptions& options, const ReadContext& context) {
  const Input input{name, options};
  return std::move(read_layers({&input, 1}, context)[0]);
}

}  // namespace geoarc::io
