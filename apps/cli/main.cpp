#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "failure.h"
#include "geoarc/engine.h"
#include "geoarc/error.h"
#include "geoarc/io/bytes.h"
#include "job.h"
#include "ranks/ranks.h"
#include "settings.h"
#include "signals.h"
#include "verbs.h"

namespace geoarc::cli {
namespace {

std::string overview() {
  std::string text =
      "geoarc finds where great-circle arcs meet, exactly, on CPU threads or a GPU.\n\n"
      "Usage: geoarc VERB INPUT... [OPTIONS]\n\nVerbs:\n";
  for (const auto& verb : all_verbs())
    text += fmt::format("  {:<12}{}\n", verb->info().name, verb->info().purpose);
  return text +
         "\nThe world is a sphere. Longitude comes first, angles are degrees and lengths are metres.\n"
         "`geoarc VERB --help` lists a verb's options, and `geoarc --version` the GPU.\n\nExample:\n  " +
         all_verbs().front()->info().example;
}

void print_version() {
  const std::string gpu =
      built_with_cuda() ? "built in; GPU: " + find_gpu().value_or("none found") : "not built in";
  fmt::print("geoarc {}\nCUDA: {}\n", version(), gpu);
}

std::unique_ptr<Verb> find_verb(const std::string& name) {
  std::string names;
  for (auto& verb : all_verbs()) {
    const VerbInfo info = verb->info();
    if (name == info.name || (name == info.alias && !name.empty())) return std::move(verb);
    names += (names.empty() ? "" : ", ") + info.name;
  }
  throw UsageError(fmt::format("'{}' is not a verb. The first word is one of: {}", name, names));
}

// Sets `command` to the one whose help fits a UsageError.
void run(std::vector<std::string> arguments, Ranks* ranks, std::string& command) {
  const bool is_first = ranks == nullptr || ranks->is_first();
  if (!is_first) std::ignore = std::freopen("/dev/null", "w", stdout);  // One copy of the help is enough.
  if (arguments.front() == "--version") return print_version();
  if (arguments.front() == "--help" || arguments.front() == "-h" || arguments.front() == "help") {
    if (arguments.size() == 1) return fmt::print("{}\n", overview());
    arguments = {arguments[1], "--help"};
  }
  const std::unique_ptr<Verb> verb = find_verb(arguments.front());
  command += " " + verb->info().name;
  std::optional<Settings> settings = parse_settings(*verb, std::span(arguments).subspan(1));
  if (!settings) return;
  if (ranks != nullptr) ranks->take_share_of_node(*settings);
  if (!is_first && !verb->info().is_shared) return;
  Job job(verb->info().name, std::move(*settings), verb->info().is_shared ? ranks : nullptr);
  verb->run(job);
  job.finish();
}

void join_ranks(std::optional<Ranks>& ranks, const std::vector<std::string>& arguments) {
  ranks.emplace();
  std::string words;
  for (const std::string& argument : arguments) io::put_array(words, argument);
  ranks->require_same(words, "arguments", "To run them as separate jobs, set GEOARC_MPI=off");
}

int exit_status(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    print_message(overview());
    return kBadUsage;
  }
  std::string command = "geoarc";
  std::optional<Ranks> ranks;
  try {
    if (is_one_of_several_ranks()) join_ranks(ranks, arguments);
    run(arguments, ranks ? &*ranks : nullptr, command);
    return kSuccess;
  } catch (const io::OutputClosed&) {
    return kSuccess;
  } catch (const std::exception&) {
    const Failure failure = current_failure(command);
    if (ranks) ranks->fail(failure);
    print_message(failure.message);
    return failure.status;
  }
}

}  // namespace
}  // namespace geoarc::cli

int main(int argc, char** argv) {
  geoarc::cli::handle_signals();
  return geoarc::cli::exit_status({argv + 1, argv + argc});
}
