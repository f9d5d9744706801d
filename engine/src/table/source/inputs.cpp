#include "engine/src/table/source/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/src/table/columns/times.h"
#include "engine/src/table/equal_span.h"
#include "engine/src/table/geometry/coordinate_checks.h"
#include "engine/src/table/geometry/datum.h"
#include "engine/src/table/source/assembly.h"
#include "engine/src/table/source/orders.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr double kLeastEdgeErrorM = 1e-6;

void check_named(std::span<const InputFile> files) {
  std::map<std::string, bool> is_found;
  for (const InputFile& file : files) {
    for (const auto& [option, found] : file.raw.has_named) is_found[option] |= found;
  }
  for (const InputFile& file : files) {
    for (const auto& [option, found] : file.raw.has_named) {
      if (is_found[option]) continue;
      if (option.starts_with("--layer"))
        file.job.fail(option + " is not its layer. It has only one, so leave that out.");
      std::vector<std::string> names = file.raw.layer.column_names;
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

void order_alike(std::span<InputFile> files) {
  Orders all;
  for (const InputFile& file : files) all |= file.raw.orders;
  for (InputFile& file : files) {
    settle_orders(file.job, all, file.raw);
    apply_orders(file.raw);
  }
}

// An input of lines ignores the options for points, which may be meant for the other. But some input must use
// them.
void check_track_options(std::span<const InputFile> files, std::size_t outlined) {
  const auto check = [&](const char* option, const auto& is_given, bool suits_tracks) {
    const InputFile* ignoring = nullptr;
    for (std::size_t index = 0; index < files.size(); ++index) {
      const Layer& layer = files[index].raw.layer;
      if (!is_given(files[index].job.options.tracks)) continue;
      const bool is_empty = layer.fids.empty() && index >= outlined;
      if (is_empty || layer.kind == GeometryKind::kPoints || (suits_tracks && layer.has_times)) return;
      if (ignoring == nullptr) ignoring = &files[index];
    }
    if (ignoring == nullptr) return;
    ignoring->job.fail(
        fmt::format("{} is for points, but lines or polygons were read. Leave it out or, if the file has "
                    "points too, pick them with {} "
                    "or {} \"OGR_GEOMETRY = 'POINT'\".",
                    option, ignoring->job.option("layer"), ignoring->job.option("where")));
  };
  check(
      "--track-id", [](const TrackOptions& tracks) { return !tracks.id.empty(); }, false);
  check(
      "--single-track", [](const TrackOptions& tracks) { return tracks.single; }, false);
  check(
      "--time", [](const TrackOptions& tracks) { return !tracks.time.empty(); }, true);
}

// GeoJSON claims WGS 84 whatever its coordinates are.
bool has_credible_crs(InputFile& file) {
  const std::optional<Crs>& crs = file.raw.crs;
  return crs && (!crs->lonlat_degrees || fits_lonlat(file.raw, file.job.threads));
}

// A --crs for several files is meant for those that have none, if there are such.
void apply_crs_option(const ReadJob& job, std::span<InputFile> files) {
  const Crs given = crs_from_option(job);
  std::vector<InputFile*> named;
  for (InputFile& file : files) {
    if (file.job.options.crs == job.options.crs && !file.raw.layer.mesh) named.push_back(&file);
  }
  const bool all_have_one =
      std::ranges::all_of(named, [](InputFile* file) { return has_credible_crs(*file); });
  for (InputFile* file : named) {
    std::optional<Crs>& crs = file->raw.crs;
    const std::string own = crs && has_credible_crs(*file) ? crs->name : "";
    if (own.empty() || all_have_one) crs = given;
    if (own.empty() || own == given.name) continue;
    file->raw.notice(all_have_one
                         ? fmt::format("--crs replaces its own CRS, {}.", own)
                         : fmt::format("keeps its own CRS, {}; --crs is for the input that has none.", own));
  }
}

Crs settle_crs(std::span<InputFile> files) {
  std::set<std::string> applied = {""};
  for (const InputFile& file : files) {
    if (applied.insert(file.job.options.crs).second) apply_crs_option(file.job, files);
  }
  std::vector<const RawLayer*> raws;
  for (const InputFile& file : files) raws.push_back(&file.raw);
  Crs datum = choose_datum(*files.front().job.crs_library, raws);
  std::set<std::size_t> noticed;
  for (InputFile& file : files) {
    if (!file.raw.crs && !file.raw.names_lonlat && noticed.insert(file.input).second)
      file.raw.notice(
          fmt::format("has no CRS, and is taken for longitude and latitude on {}.", datum.datum_name));
  }
  return datum;
}

}  // namespace

void check_options(const ReadOptions& options) {
  const TrackOptions& tracks = options.tracks;
  if (tracks.single && !tracks.id.empty()) throw UsageError("Give --track-id or --single-track, not both.");
  if (!(tracks.max_gap_m.value_or(1) > 0) || !(tracks.max_gap_s.value_or(1) > 0))
    throw UsageError("--max-gap and --max-gap-time must be above 0.");
  if (!tracks.time_format.empty()) check_time_format(tracks.time_format);
  if (!(options.edge_error_m >= kLeastEdgeErrorM))
    throw UsageError("--edge-error must be at least a micrometre.");
}

Crs settle_inputs(std::span<InputFile> files, std::optional<double> radius_m, std::size_t outlined) {
  check_named(files);
  for (const InputFile& file : files) check_refusals(file.job, file.raw);
  check_track_options(files, outlined);
  for (std::size_t input = 0; input <= files.back().input; ++input)
    order_alike(equal_span(files, input, &InputFile::input));
  Crs datum = settle_crs(files);
  datum.radius_m = radius_m.value_or(datum.radius_m);
  return datum;
}

void check_gap_options(std::span<const ReadOptions> inputs, std::span<const Layer* const> layers,
                       bool has_outline) {
  const auto is_unused = [&](const auto& is_set, const auto& can_use) {
    bool is_given = false;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      if (!is_set(inputs[input].tracks)) continue;
      const bool is_empty = layers[input]->fids.empty() && (input > 0 || !has_outline);
      if (is_empty || can_use(*layers[input])) return false;
      is_given = true;
    }
    return is_given;
  };
  const auto has_tracks = [](const Layer& layer) { return layer.has_tracks; };
  if (is_unused([](const TrackOptions& tracks) { return !tracks.condition.empty(); }, has_tracks)) {
    throw UsageError(
        "--while keeps arcs of tracks, and no input has any. Make them with --track-id or --single-track, or "
        "pick features with --where.");
  }
  if (is_unused([](const TrackOptions& tracks) { return !std::isinf(tracks.max_gap_m.value_or(HUGE_VAL)); },
                has_tracks)) {
    throw UsageError(
        "--max-gap breaks tracks, and no input has any. Make them with --track-id or --single-track.");
  }
  if (is_unused([](const TrackOptions& tracks) { return !std::isinf(tracks.max_gap_s.value_or(HUGE_VAL)); },
                [](const Layer& layer) { return layer.has_tracks && layer.has_times; })) {
    throw UsageError("--max-gap-time needs tracks with times. Name their column with --time.");
  }
}

}  // namespace geoarc::io
