#include "settings.h"

#include <cmath>

#include "geoarc/error.h"
#include "geoarc/memory.h"
#include "input_options.h"
#include "options.h"

namespace geoarc::cli {
namespace {

constexpr int kMaxThreads = 4096;

int parse_threads(const std::string& text) {
  const double threads = parse_number(text);
  if (threads < 0 || threads > kMaxThreads || threads != std::floor(threads)) {
    throw UsageError("'" + text + "' is not a whole number from 0 to " + std::to_string(kMaxThreads));
  }
  return static_cast<int>(threads);
}

// An unset shell variable must not send a result to standard output, or drop a map.
Setter file_name(std::string& variable) {
  return [&variable](const std::string& text) {
    if (text.empty()) throw UsageError("the file's name is empty");
    variable = text;
  };
}

void declare_output(Options& options, Settings& settings, const VerbInfo& info) {
  io::Output& output = settings.output;
  options.set_group("Output");
  options.value("-o,--output", "FILE",
                "Where the rows go; the extension picks the format, such as .csv, .gpkg, .fgb, .geojson or "
                ".shp. Default: CSV on standard output",
                file_name(output.path));
  options.text("-f,--format", "NAME", "GDAL's name for the format, whatever the extension", output.format);
  options.value(
      "--lco", "NAME=VALUE", "A layer creation option, as in GDAL. May be repeated",
      [&output](const std::string& text) { output.creation_options.push_back(parse_assignment(text)); },
      true);
  options.text("--output-layer", "NAME", "The layer's name. Default: the file's", output.layer);
  options.flag("--overwrite", "Replace an existing file or, in a GeoPackage, the one layer",
               output.overwrite);
  if (info.has_map) {
    options.value("--map", "FILE.png", "Also draw the inputs and the results", file_name(settings.map_path));
  }
}

void declare_snapping(Options& options, Settings& settings) {
  constexpr const char* kHelp =
      "First move vertices within this length of each other to one of them, such as 1mm for borders that "
      "differ by rounding noise. Default: none";
  options.set_group("");
  options.number("--a-snap", "LENGTH", kHelp, settings.own_snap_m[0], parse_length_m);
  options.number("--b-snap", "LENGTH", kHelp, settings.own_snap_m[1], parse_length_m);
  options.set_group("Cleaning");
  options.number("--snap", "LENGTH", kHelp, settings.snap_m, parse_length_m);
}

void declare_running(Options& options, Settings& settings) {
  options.set_group("Sphere and units");
  options.number("--radius", "LENGTH", "The sphere's radius. Default: 6371008.8 m, or that of the CRS's body",
                 settings.radius_m, parse_positive_length_m);
  options.flag("--radians", "Angles in tables, in and out, are radians. Default: degrees",
               [&settings] { settings.unit = AngleUnit::kRadians; });
  options.set_group("Running");
  options.choice("--device", "auto|cpu|gpu",
                 "Default: auto, whichever finishes first. All give the same bits", settings.engine.device);
  options.value("-j,--threads", "N", "CPU threads. Default: 0, as many as the process may use",
                [&settings](const std::string& text) { settings.engine.threads = parse_threads(text); });
  options.value("--memory", "SIZE",
                "The most memory to use, such as 512M or 4G. What does not fit goes to TMPDIR. Default: "
                "three quarters of the machine's or container's",
                [](const std::string& text) { set_memory_cap(parse_size_bytes(text)); });
  options.flag("-q,--quiet", "No summary and no progress bar", settings.quiet);
  options.flag("--timing", "Print the time that each stage took", settings.engine.timing);
}

std::string footer(const VerbInfo& info) {
  return "Longitude comes first. Lengths are on a sphere.\n"
         "LENGTH is in metres, or has a unit: mm, cm, m, km, ft, mi, nmi.\n"
         "DURATION is in seconds, or has a unit: ms, s, min, h, d.\n\nExample:\n  " +
         info.example;
}

}  // namespace

std::optional<Settings> parse_settings(Verb& verb, std::span<const std::string> arguments) {
  const VerbInfo info = verb.info();
  Settings settings;
  Options options("geoarc " + info.name, info.purpose + ". " + info.details, footer(info));
  verb.declare(options);
  declare_output(options, settings, info);
  InputOptions inputs(options, info.inputs);
  declare_snapping(options, settings);
  declare_running(options, settings);
  if (!options.parse(arguments)) return std::nullopt;

  settings.inputs = inputs.resolve();
  if (settings.own_snap_m[1] && settings.inputs.size() < 2) throw UsageError("--b-snap needs a second input");
  for (io::Input& input : settings.inputs) input.options.table_unit = settings.unit;
  settings.output.threads = settings.engine.threads;
  return settings;
}

}  // namespace geoarc::cli
