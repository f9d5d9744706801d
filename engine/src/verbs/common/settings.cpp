#include "engine/src/verbs/common/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/src/table/geometry/crs.h"
#include "engine/src/table/text.h"
#include "geoarc/error.h"

namespace geoarc::verbs {

struct SharedOptions::InputOption {
  const char* name;
  const char* form;
  const char* help;
  void (*apply)(io::ReadOptions&, Values);
  Arity arity = Arity::kOne;
};

namespace {

using Read = io::ReadOptions;

constexpr const char* kEdges = "auto|arc|linear";
constexpr const char* kTimeUnits = "ns|us|ms|s|min|h|d";

void add_new(std::vector<std::string>& list, Values items) {
  for (const std::string& item : items) {
    if (std::ranges::find(list, item) == list.end()) list.push_back(item);
  }
}

constexpr SharedOptions::InputOption kReading[] = {
    {"fields", "A,B|all", "Attributes to copy, as a_NAME and b_NAME",
     [](Read& read, Values given) { add_new(read.fields, given); }, Arity::kList},
    {"where", "SQL", "Only features that meet this, such as \"depth > 200\"",
     [](Read& read, Values given) { read.where = given[0]; }},
    {"layer", "NAME", "The layer. Default: the one that suits the verb",
     [](Read& read, Values given) { read.layer = given[0]; }},
    {"crs", "CRS", "Such as EPSG:32633. Default: the input's own, else WGS 84",
     [](Read& read, Values given) { read.crs = given[0]; }},
    {"edges", kEdges, "Default: auto, arcs except for polygons' parallels and projections",
     [](Read& read, Values given) { read.edges = static_cast<io::Edges>(parse_choice(given[0], kEdges)); }},
    {"edge-error", "LENGTH", "How closely arcs and other edges follow each other. Default: 1 m",
     [](Read& read, Values given) { read.edge_error_m = parse_positive_length_m(given[0]); }},
    {"columns", "LIST", "Name a table's columns (lon,lat,depth), or map them (lon=X_DD)",
     [](Read& read, Values given) { read.columns.assign(given.begin(), given.end()); }, Arity::kList},
    {"nodata", "VALUE", "A cell that means \"missing\", such as -99. May be repeated",
     [](Read& read, Values given) { add_new(read.nodata, given); }, Arity::kRepeated},
    {"oo", "NAME=VALUE", "An open option, as in GDAL. May be repeated",
     [](Read& read, Values given) { read.open_options.push_back(parse_assignment(given[0])); },
     Arity::kRepeated},
    {"skip-invalid", "", "Go on past refused features, and list them",
     [](Read& read, Values) { read.skip_invalid = true; }, Arity::kFlag},
    {"allow-network", "", "Let GDAL fetch an address, or what a file links to",
     [](Read& read, Values) { read.allow_network = true; }, Arity::kFlag},
};

constexpr SharedOptions::InputOption kTracks[] = {
    {"track-id", "COLUMN", "Join points into one line for each value of this column",
     [](Read& read, Values given) { read.tracks.id = given[0]; }},
    {"single-track", "", "Join all points into one line",
     [](Read& read, Values) { read.tracks.single = true; }, Arity::kFlag},
    {"time", "COLUMN", "Each point's time, which orders its track. Or DAY,CLOCK",
     [](Read& read, Values given) { read.tracks.time = given[0]; }},
    {"time-unit", kTimeUnits, "The unit of times that are numbers, counted from 1970",
     [](Read& read, Values given) {
       read.tracks.time_unit = static_cast<io::TimeUnit>(parse_choice(given[0], kTimeUnits));
     }},
    {"time-format", "FORMAT", "How times are written, as for strptime: \"%d/%m/%Y %H:%M\"",
     [](Read& read, Values given) { read.tracks.time_format = given[0]; }},
    {"values", "A,B", "Numeric columns to interpolate along each track",
     [](Read& read, Values given) { add_new(read.values, given); }, Arity::kList},
    {"max-gap", "LENGTH|none", "Break a track at any longer step. Default: refuse likely gaps",
     [](Read& read, Values given) {
       read.tracks.max_gap_m = given[0] == "none" ? HUGE_VAL : parse_positive_length_m(given[0]);
     }},
    {"max-gap-time", "DURATION", "Break a track at any step that takes longer",
     [](Read& read, Values given) { read.tracks.max_gap_s = parse_duration_s(given[0]); }},
    {"while", "SQL", "Only arcs whose two fixes meet this, such as \"wind >= 64\"",
     [](Read& read, Values given) { read.tracks.condition = given[0]; }},
};

}  // namespace

std::string surface_in_words(const Sphere& sphere) {
  const Ellipsoid ellipsoid{sphere.radius_m, sphere.flattening};
  if (ellipsoid == kWgs84) return "WGS 84";
  if (ellipsoid == kGrs80) return "GRS 80";
  const std::string radius = io::length_in_words(sphere.radius_m);
  if (sphere.flattening == 0) return "a sphere of radius " + radius;
  return fmt::format("an ellipsoid of radius {} and flattening 1/{:.12g}", radius, 1 / sphere.flattening);
}

SharedOptions::SharedOptions(Options& options) {
  options.set_group("Reading");
  declare(options, kReading);
  options.add({.name = "snap",
               .form = "LENGTH",
               .help = "First merge vertices this close, such as 1mm for rounding noise",
               .set =
                   [this](Values given, Side side) {
                     settings_.snap_m.at(static_cast<std::size_t>(side)) = parse_length_m(given[0]);
                   },
               .is_per_input = true});
  options.set_group("Tracks from points");
  declare(options, kTracks);
  options.set_group("The globe");
  options.number("radius", "LENGTH", "The sphere's. Default: 6371008.8 m, or that of the CRS's body",
                 settings_.radius_m, parse_positive_length_m);
  options.value("ellipsoid", "WGS84|GRS80|A,1/F",
                "Follow and measure geodesics on it, in place of the sphere",
                [this](const std::string& text) { settings_.ellipsoid = parse_ellipsoid(text); });
  options.add({"radians", "", "Angles in tables, in and out, are radians", Arity::kFlag,
               [this](Values, Side) { settings_.unit = AngleUnit::kRadians; }});
}

void SharedOptions::declare(Options& options, std::span<const InputOption> table) {
  for (const InputOption& option : table) {
    const auto keep = [this, &option](Values values, Side side) {
      Read trial;
      option.apply(trial, values);  // So that a bad value is reported under its option's name.
      given_.push_back({&option, side, {values.begin(), values.end()}});
    };
    options.add({option.name, option.form, option.help, option.arity, keep, true});
  }
}

Settings SharedOptions::settle(std::span<const io::Wanted> inputs) const {
  const auto of_b = std::ranges::find(given_, Side::kB, &Given::side);
  if (inputs.size() < 2 && (of_b != given_.end() || settings_.snap_m[2]))
    throw UsageError(
        fmt::format("--b-{} needs a second input", of_b != given_.end() ? of_b->option->name : "snap"));
  Settings settings = settings_;
  if (const std::optional<Ellipsoid>& ellipsoid = settings.ellipsoid) {
    if (settings.radius_m) throw UsageError("give either --radius or --ellipsoid");
    const double mean_radius_m = ellipsoid->equatorial_radius_m * (1 - ellipsoid->flattening / 3);
    if (!io::is_same_body(mean_radius_m, kEarthRadiusM)) settings.radius_m = mean_radius_m;
  }
  for (const io::Wanted wanted : inputs) {
    const Side own = settings.inputs.empty() ? Side::kA : Side::kB;
    Read& read = settings.inputs.emplace_back(Read{.wanted = wanted, .table_unit = settings.unit});
    if (inputs.size() > 1) read.option_prefix = own == Side::kA ? "--a-" : "--b-";
    for (const Side side : {Side::kBoth, own}) {
      for (const Given& given : given_) {
        if (given.side != side) continue;
        const std::string_view name = given.option->name;
        // Points that are preferred become tracks only if no other input can be meant.
        const bool joins_it =
            (side == own || inputs.size() == 1) && (name == "track-id" || name == "single-track");
        if (joins_it && wanted == io::Wanted::kPointsOrLines) read.wanted = io::Wanted::kLinesOrPoints;
        if (joins_it && wanted == io::Wanted::kPoints)
          throw UsageError(
              fmt::format("{}{} makes lines, but that input must be points. To copy a column, use --fields",
                          read.option_prefix, name));
        given.option->apply(read, given.values);
      }
    }
    if (std::ranges::find(read.fields, "all") != read.fields.end()) read.fields = {"all"};
    // Otherwise a layer that was kept serves either shape.
    if (read.skip_invalid || std::isfinite(read.tracks.max_gap_m.value_or(HUGE_VAL)))
      read.ellipsoid = settings.ellipsoid;
  }
  return settings;
}

}  // namespace geoarc::verbs
