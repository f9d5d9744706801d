#include "apps/cli/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "geoarc/memory.h"

namespace geoarc::cli {
namespace {

using verbs::Arity;
using verbs::Option;

int parse_threads(const std::string& text) {
  constexpr int kMaxThreads = 4096;
  const double threads = verbs::parse_number(text);
  if (threads < 0 || threads > kMaxThreads || threads != std::floor(threads))
    throw UsageError(fmt::format("'{}' is not a whole number from 0 to {}", text, kMaxThreads));
  return static_cast<int>(threads);
}

// An unset shell variable must not send a result to standard output, or drop a map.
std::string parse_file_name(const std::string& text) {
  if (text.empty()) throw UsageError("the file's name is empty");
  return text;
}

[[noreturn]] void refuse_option(const verbs::Options& options, const std::string& name) {
  std::string owners;
  for (const verbs::VerbEntry& verb : verbs::all_verbs()) {
    if (verbs::Request(verb).options().find(name) != nullptr)
      owners.append(owners.empty() ? "" : " and ").append(verb.info.name);
  }
  throw UsageError(
      fmt::format("--{} is {}{}", name,
                  owners.empty() ? "not an option" : "an option of " + owners + ", not of this verb",
                  options.suggestion_for(name)));
}

// An option's long name, and its value if that is in the same word, as in --kind=cross or -j4.
std::pair<std::string, std::optional<std::string>> split_option(const verbs::Options& options,
                                                                const std::string& word) {
  if (word.starts_with("--")) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) return {word.substr(2), std::nullopt};
    return {word.substr(2, equals - 2), word.substr(equals + 1)};
  }
  const std::string whole = word.substr(1);
  if (options.find(whole) != nullptr && whole.size() > 1)
    throw UsageError(fmt::format("{0} is not an option. Did you mean -{0}?", word));
  const auto found = std::ranges::find(options.all(), word[1], &Option::letter);
  if (found == options.all().end()) throw UsageError(word + " is not an option");
  return {std::string(found->name), word.size() > 2 ? std::optional(word.substr(2)) : std::nullopt};
}

}  // namespace

Command::Command(const verbs::VerbEntry& verb) : request(verb) {
  verbs::Options& options = request.options();
  options.set_group("Output");
  options
      .number("output", "FILE", "Such as .csv, .gpkg, .geojson or .shp. Default: CSV on standard output",
              output.path, parse_file_name)
      .letter = 'o';
  options.text("format", "NAME", "GDAL's name for the format, whatever the extension", output.format).letter =
      'f';
  options.flag("overwrite", "Replace an existing file or, in a GeoPackage, the one layer", output.overwrite);
  options.text("output-layer", "NAME", "The layer's name. Default: the file's", output.layer);
  options.value(
      "lco", "NAME=VALUE", "A layer creation option, as in GDAL. May be repeated",
      [this](const std::string& text) { output.creation_options.push_back(verbs::parse_assignment(text)); },
      Arity::kRepeated);
  options.number("map", "FILE.png", "Also draw the inputs and the results", map_path, parse_file_name);
  options.value(
      "overlay", "LAYER", "Draw this on a picture too, such as a coast. May be repeated",
      [this](const std::string& text) { overlays.push_back(text); }, Arity::kRepeated);
  if (verb.info.can_give_weights) {
    options.value("normalize", io::kNormalizations,
                  "Divide weights by a target cell's whole area, or its covered part. Default: destarea, but "
                  "fracarea for CDO",
                  [this](const std::string& word) {
                    normalization = io::Normalization(verbs::parse_choice(word, io::kNormalizations));
                  });
  }
  if (options.find("per-km2") != nullptr)
    options.text("show", "COLUMN", "What a grid's .png shows. Default: per_km2, mean, count or length",
                 shown_column);

  options.set_group("Running");
  options.choice("device", "auto|cpu|gpu", "Default: auto, whichever finishes first. All give the same bits",
                 engine.device);
  options
      .number("threads", "N", "CPU threads. Default: as many as the process may use", engine.threads,
              parse_threads)
      .letter = 'j';
  options.value("memory", "SIZE", "The most to use, such as 4G. Default: three quarters of the machine's",
                [](const std::string& text) { set_memory_cap(verbs::parse_size_bytes(text)); });
  options.flag("quiet", "No summary and no progress bar", quiet).letter = 'q';
  options.flag("timing", "Print the time that each stage took", engine.timing);
}

bool Command::parse(std::span<const std::string> arguments) {
  if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) return false;
  verbs::Options& options = request.options();
  bool takes_options = true;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::string& word = arguments[index];
    if (!takes_options || word.size() < 2 || word[0] != '-') {
      // An unset shell variable would otherwise turn a job on two inputs into one on a single input.
      if (word.empty()) throw UsageError("the name of an input is empty");
      input_names.push_back(word);
      continue;
    }
    takes_options = word != "--";
    if (!takes_options) continue;
    auto [name, value] = split_option(options, word);
    const Option* option = options.find(name);
    if (option == nullptr) refuse_option(options, name);
    if (option->arity == Arity::kFlag) {
      if (value) throw UsageError(fmt::format("--{} takes no value", name));
      options.set(name, {});
      continue;
    }
    if (!value && ++index == arguments.size())
      throw UsageError(fmt::format("--{} needs a value: {}", name, option->form));
    const std::string text = value ? *value : arguments[index];
    options.set(name, option->arity == Arity::kList ? verbs::parse_list(text) : std::vector{text});
  }
  const std::size_t most = request.info().inputs.size();
  if (input_names.size() > most) {
    throw UsageError(fmt::format(
        "'{}' is one input too many. To read many files as one input, quote their glob", input_names[most]));
  }
  request.prepare(input_names.size(), !quiet);
  output.threads = engine.threads;
  return true;
}

}  // namespace geoarc::cli
