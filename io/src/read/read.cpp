#include "geoarc/io/read.h"

#include <fmt/core.h>

#include <climits>
#include <cmath>
#include <mutex>

#include "geoarc/engine.h"
#include "read/assembly.h"
#include "read/crs.h"
#include "read/equal_span.h"
#include "read/formats.h"
#include "read/outline.h"
#include "read/placement.h"
#include "read/screen.h"
#include "read/tasks.h"
#include "text.h"

namespace geoarc::io {
namespace {

constexpr double kLeastEdgeErrorM = 1e-6;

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

struct InputFile {
  std::size_t input = 0;
  FileJob job;
  Piece piece{};
};

void check_options(const ReadOptions& options) {
  const TrackOptions& tracks = options.tracks;
  if (tracks.single && !tracks.id.empty()) throw UsageError("Give --track-id or --single-track, not both.");
  if (!(tracks.max_gap_m > 0) || !(tracks.max_gap_s > 0))
    throw UsageError("--max-gap and --max-gap-time must be above 0.");
  if (!(options.edge_error_m >= kLeastEdgeErrorM))
    throw UsageError("--edge-error must be at least a micrometre.");
}

std::vector<InputFile> list_jobs(std::span<const Input> inputs, int threads, Progress& progress,
                                 std::vector<bool>& is_list) {
  if (std::ranges::count(inputs, "-", &Input::name) > 1)
    throw UsageError("Only one input can be standard input.");
  std::vector<InputFile> files;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const GdalSession session(inputs[input].options.allow_network);
    const FileList list = list_files(inputs[input].name);
    is_list.push_back(list.is_list);
    for (FileJob& job : jobs_for(list.paths, inputs[input].options, threads)) {
      job.advance = progress.add_file(
          static_cast<double>(is_remote(job.path) ? 1 : file_size(job.path).value_or(0) + 1));
      files.push_back({input, std::move(job)});
    }
  }
  return files;
}

// Many files are one input, so --where filters all of them or none, and a column need only be in one.
void filter_alike(std::span<InputFile> files, int threads) {
  const auto is_filtered = [](const InputFile& file) { return file.piece.is_filtered; };
  if (std::ranges::none_of(files, is_filtered)) return;
  run_tasks(files.size(), threads, [&](std::size_t index) {
    InputFile& file = files[index];
    if (is_filtered(file)) return;
    file.job.lacked_columns = LackedColumns::kAllAreNull;
    file.job.advance = [advance = file.job.advance](double) { advance(0); };
    file.piece = read_file(file.job);
  });
  InputFile& first = *std::ranges::find_if(files, is_filtered);
  for (const std::string& name : first.piece.lacked_in_where) {
    const auto has_it = [&](const InputFile& file) {
      const std::vector<std::string>& lacked = file.piece.lacked_in_where;
      return is_filtered(file) && std::ranges::find(lacked, name) == lacked.end();
    };
    if (std::ranges::any_of(files, has_it)) continue;
    first.job.fail(fmt::format("cannot apply --where {}: no file of this input has a column {}.",
                               in_quotes(first.job.options.where), in_quotes(name)));
  }
}

void check_named(const std::vector<InputFile>& files) {
  std::map<std::string, bool> is_found;
  for (const InputFile& file : files) {
    for (const auto& [option, found] : file.piece.has_named) is_found[option] |= found;
  }
  for (const InputFile& file : files) {
    for (const auto& [option, found] : file.piece.has_named) {
      if (is_found[option]) continue;
      if (option.starts_with("--layer"))
        file.job.fail(option + " is not its layer. It has only one, so leave that out.");
      std::vector<std::string> names = file.piece.column_names;
      std::erase(names, "");
      const std::string columns =
          names.empty() ? "It has none." : "Its columns are " + quoted_list(names) + ".";
      if (option == kPositionalColumns) {
        file.job.fail(
            "has a header, which --columns contradicts. Map its names, as in --columns lon=NAME,lat=NAME. " +
            columns);
      }
      file.job.fail(fmt::format("{} names no column of an input. {}", option, columns));
    }
  }
}

// GeoJSON claims WGS 84 whatever its coordinates are.
bool has_credible_crs(InputFile& file) {
  const std::optional<Crs>& crs = file.piece.crs;
  return crs && (!crs->lonlat_degrees || fits_lonlat(file.piece, file.job.threads));
}

// A --crs for several files is meant for those that have none, if there are such.
void apply_crs_option(const ReadOptions& options, std::vector<InputFile>& files) {
  const Crs given = crs_from_option(options);
  std::vector<InputFile*> named;
  for (InputFile& file : files) {
    if (file.job.options.crs == options.crs) named.push_back(&file);
  }
  const bool all_have_one =
      std::ranges::all_of(named, [](InputFile* file) { return has_credible_crs(*file); });
  for (InputFile* file : named) {
    std::optional<Crs>& crs = file->piece.crs;
    const std::string own = crs && has_credible_crs(*file) ? crs->name : "";
    if (own.empty() || all_have_one) crs = given;
    if (own.empty() || own == given.name) continue;
    file->piece.notice(
        all_have_one ? fmt::format("--crs replaces its own CRS, {}.", own)
                     : fmt::format("keeps its own CRS, {}; --crs is for the input that has none.", own));
  }
}

Crs settle_crs(std::span<const Input> inputs, std::vector<InputFile>& files) {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const ReadOptions& options = inputs[input].options;
    const auto has_same = [&](const Input& earlier) { return earlier.options.crs == options.crs; };
    if (!options.crs.empty() && std::ranges::none_of(inputs.first(input), has_same))
      apply_crs_option(options, files);
  }
  std::vector<const Piece*> pieces;
  pieces.reserve(files.size());
  for (const InputFile& file : files) pieces.push_back(&file.piece);
  Crs datum = choose_datum(pieces);

  std::vector<bool> is_noticed(inputs.size());
  for (InputFile& file : files) {
    if (file.piece.crs || is_noticed[file.input]) continue;
    is_noticed[file.input] = true;
    file.piece.notice(
        fmt::format("has no CRS, and is taken for longitude and latitude on {}.", datum.datum_name));
  }
  if (!is_wgs84(datum))
    files[0].piece.notice(fmt::format("positions are on {}, as in the input.", datum.datum_name));
  return datum;
}

void check_gap_options(std::span<const Input> inputs, const std::vector<Layer>& layers, bool has_outline) {
  const auto is_unused = [&](double TrackOptions::*limit, const auto& can_use) {
    bool is_given = false;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (std::isinf(inputs[input].options.tracks.*limit)) continue;
      const bool is_empty = layers[input].fids.empty() && (input > 0 || !has_outline);
      if (is_empty || can_use(layers[input])) return false;
      is_given = true;
    }
    return is_given;
  };
  if (is_unused(&TrackOptions::max_gap_m, [](const Layer& layer) { return layer.has_tracks; })) {
    throw UsageError(
        "--max-gap breaks tracks, and no input has any. Make them with --track-id or --single-track.");
  }
  if (is_unused(&TrackOptions::max_gap_s,
                [](const Layer& layer) { return layer.has_tracks && layer.has_times; })) {
    throw UsageError("--max-gap-time needs tracks with times. Name their column with --time.");
  }
}

}  // namespace

std::vector<FileJob> jobs_for(std::span<const std::string> paths, const ReadOptions& options, int threads) {
  check_options(options);
  const int share = std::max(1, threads / static_cast<int>(std::min<std::size_t>(paths.size(), INT_MAX)));
  std::vector<FileJob> jobs;
  for (const std::string& path : paths) {
    jobs.push_back({path == "-" ? "standard input" : path, path, options, share, [](double) {}});
    if (paths.size() > 1) jobs.back().lacked_columns = LackedColumns::kNull;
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
    file.piece = index < outlined ? outline->pieces[index] : read_file(file.job);
  });
  for (std::size_t input = 0; input < inputs.size(); ++input)
    filter_alike(equal_span(files, input, &InputFile::input), threads);
  check_named(files);
  for (const InputFile& file : files) check_attributes(file.job, file.piece);

  Crs datum = settle_crs(inputs, files);
  datum.radius_m = context.radius_m.value_or(datum.radius_m);
  run_tasks(files.size(), threads,
            [&](std::size_t index) { place_on_datum(files[index].job, datum, files[index].piece); });
  for (std::size_t index = 0; index < outlined; ++index) {
    outline->jobs[index] = files[index].job;
    outline->pieces[index] = files[index].piece;
    outline->datum = datum;
  }

  std::vector<Layer> layers;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    std::vector<Piece> pieces;
    for (InputFile& file : files) {
      if (file.input == input) pieces.push_back(std::move(file.piece));
    }
    const std::string name = is_list[input] ? inputs[input].name : pieces[0].layer.name;
    layers.push_back(assemble_layer({name, name, inputs[input].options, threads, [](double) {}},
                                    std::move(pieces), datum));
    layers.back().from_file_list = is_list[input];
  }
  check_gap_options(inputs, layers, outline != nullptr);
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
