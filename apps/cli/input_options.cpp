#include "input_options.h"

#include <algorithm>
#include <utility>

#include "geoarc/error.h"

namespace geoarc::cli {

struct InputOptions::Option {
  const char* name;
  const char* form;  // Null for a flag.
  const char* help;
  void (*apply)(io::ReadOptions&, const std::string&);
  bool may_repeat = false;
};

namespace {

using Read = io::ReadOptions;
using Text = const std::string&;

constexpr const char* kEdges = "arc|linear";
constexpr const char* kTimeUnits = "ns|us|ms|s|min|h|d";

void add_items(std::vector<std::string>& list, Text text) {
  for (std::string& item : parse_list(text)) {
    if (std::ranges::find(list, item) == list.end()) list.push_back(std::move(item));
  }
}

constexpr InputOptions::Option kReading[] = {
    {"layer", "NAME", "The layer to read. Default: the one that suits the verb",
     [](Read& read, Text text) { read.layer = text; }},
    {"where", "SQL", "Read only features that meet this condition, such as \"depth > 200\"",
     [](Read& read, Text text) { read.where = text; }},
    {"crs", "CRS", "The input's CRS, such as EPSG:32633. Default: the file's own, else WGS 84",
     [](Read& read, Text text) { read.crs = text; }},
    {"fields", "A,B|all", "Attributes to copy, as a_NAME and b_NAME",
     [](Read& read, Text text) { add_items(read.fields, text); }, true},
    {"edges", kEdges,
     "arc: edges are great circles (the default). linear: they are straight in the input's CRS",
     [](Read& read, Text text) { read.edges = static_cast<io::Edges>(parse_choice(text, kEdges)); }},
    {"edge-error", "LENGTH", "How closely straight edges and arcs follow each other. Default: 1 m",
     [](Read& read, Text text) { read.edge_error_m = parse_positive_length_m(text); }},
    {"columns", "LIST",
     "Name a headerless table's first columns (lon,lat,depth), or map a header's (lon=X_DD)",
     [](Read& read, Text text) { read.columns = parse_list(text); }},
    {"nodata", "VALUE", "A cell that means \"missing\", such as -99. May be repeated",
     [](Read& read, Text text) { read.nodata.push_back(text); }, true},
    {"oo", "NAME=VALUE", "An open option, as in GDAL. May be repeated",
     [](Read& read, Text text) { read.open_options.push_back(parse_assignment(text)); }, true},
    {"skip-invalid", nullptr, "Go on past refused features, and list them",
     [](Read& read, Text) { read.skip_invalid = true; }},
    {"allow-network", nullptr, "Let GDAL fetch an address, or what a file links to",
     [](Read& read, Text) { read.allow_network = true; }},
};

constexpr InputOptions::Option kTracks[] = {
    {"track-id", "COLUMN", "Join points into one line for each value of this column",
     [](Read& read, Text text) { read.tracks.id = text; }},
    {"single-track", nullptr, "Join all points into one line",
     [](Read& read, Text) { read.tracks.single = true; }},
    {"time", "COLUMN", "The time of each point, which orders its track. Default: the order in the file",
     [](Read& read, Text text) { read.tracks.time = text; }},
    {"time-unit", kTimeUnits, "The unit of times that are numbers, counted from 1970",
     [](Read& read, Text text) {
       read.tracks.time_unit = static_cast<io::TimeUnit>(parse_choice(text, kTimeUnits));
     }},
    {"values", "A,B", "Numeric columns to interpolate along each track",
     [](Read& read, Text text) { add_items(read.values, text); }, true},
    {"max-gap", "LENGTH", "Break a track at any longer step. Default: never",
     [](Read& read, Text text) { read.tracks.max_gap_m = parse_positive_length_m(text); }},
    {"max-gap-time", "DURATION", "Break a track at any step that takes longer. Default: never",
     [](Read& read, Text text) { read.tracks.max_gap_s = parse_duration_s(text); }},
};

}  // namespace

InputOptions::InputOptions(Options& options, std::vector<VerbInput> inputs) : inputs_(std::move(inputs)) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const std::string forms = i > 0 ? "" : ". A file, - for standard input, a quoted glob or @list.txt";
    options.positional(inputs_[i].name, inputs_[i].help + forms, names_.at(i), inputs_[i].required);
  }
  const std::string spellings = inputs_.size() > 1 ? " (both inputs, or one as --a-NAME or --b-NAME)" : "";
  for (const Option& option : kReading) declare(options, option, "Reading" + spellings);
  for (const Option& option : kTracks) declare(options, option, "Tracks from points" + spellings);
}

void InputOptions::declare(Options& options, const Option& option, const std::string& heading) {
  const std::pair<const char*, std::vector<Given>*> spellings[] = {
      {"--", &shared_}, {"--a-", &own_.front()}, {"--b-", &own_.back()}};
  for (const auto& [prefix, list] : spellings) {
    options.set_group(list == &shared_ ? heading : "");
    const auto keep = [&option, given = list](Text text) {
      Read trial;
      option.apply(trial, text);  // So that a bad value is reported under its option's name.
      given->push_back({.option = &option, .text = text});
    };
    const std::string name = prefix + std::string(option.name);
    if (option.form == nullptr) {
      options.flag(name, option.help, [keep] { keep(""); });
    } else {
      options.value(name, option.form, option.help, keep, option.may_repeat);
    }
  }
}

std::vector<io::Input> InputOptions::resolve() const {
  if (names_[1].empty() && !own_[1].empty()) {
    throw UsageError(std::string("--b-") + own_[1].front().option->name + " needs a second input");
  }
  std::vector<io::Input> inputs;
  for (std::size_t i = 0; i < names_.size() && !names_.at(i).empty(); ++i) {
    Read read{.wanted = inputs_[i].wanted};
    for (const Given& given : shared_) given.option->apply(read, given.text);
    for (const Given& given : own_.at(i)) {
      const std::string name = given.option->name;
      if (read.wanted == io::Wanted::kPoints && (name == "track-id" || name == "single-track")) {
        throw UsageError(std::string(i == 0 ? "--a-" : "--b-") + name +
                         " makes lines, but that input must be points. To copy a column, use --fields");
      }
      given.option->apply(read, given.text);
    }
    if (std::ranges::find(read.fields, "all") != read.fields.end()) read.fields = {"all"};
    inputs.push_back({.name = names_.at(i), .options = std::move(read)});
  }
  return inputs;
}

}  // namespace geoarc::cli
