// The command's entry point. It picks the driver: one process, or several ranks.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <tuple>

#include "apps/cli/failure.h"
#include "apps/cli/help.h"
#include "apps/cli/run.h"
#include "apps/cli/signals.h"
#include "apps/mpi/driver.h"

namespace geoarc::cli {
namespace {

// Starting a GPU is slow, so an engine is asked only for the reason why there is none.
std::string describe_gpu() try {
  if (std::optional<std::string> name = find_gpu()) return *std::move(name);
  const Engine engine({.device = Device::kGpu});
  return "none found";
} catch (const DeviceError& error) {
  return error.what();
}

// Sets `name` to the command whose help fits a UsageError.
void run(std::vector<std::string> arguments, mpi::Ranks* ranks, std::string& name) {
  if (ranks != nullptr && !ranks->is_first())
    std::ignore = std::freopen("/dev/null", "w", stdout);  // One copy of the help is enough.
  const std::string first = arguments.front();
  if (first == "--version")
    return fmt::print("geoarc {}\nCUDA: {}\n", version(),
                      built_with_cuda() ? "built in; GPU: " + describe_gpu() : "not built in");
  if (first == "--man") return fmt::print("{}", man_page());
  if (first == "--completion") return fmt::print("{}", bash_completion());
  if (first == "--help" || first == "-h" || first == "help") {
    if (arguments.size() == 1) return fmt::print("{}\n", overview());
    arguments = {arguments[1], "--help"};
  } else if (first.starts_with('-')) {
    throw UsageError(fmt::format("the verb comes before the options, as in: geoarc VERB {} ...", first));
  }
  const verbs::VerbEntry& verb = verbs::find_verb(arguments.front());
  Command command(verb);
  name.append(" ").append(command.request.info().name);
  if (!command.parse(std::span(arguments).subspan(1))) return fmt::print("{}", help_for(verb));
  if (ranks != nullptr) return mpi::run_on_ranks(command, *ranks);
  Run(command).run_alone();
}

int exit_status(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    print_message(overview());
    return kBadUsage;
  }
  std::string name = "geoarc";
  std::optional<mpi::Ranks> ranks;
  try {
    if (mpi::is_one_of_several_ranks())
      ranks.emplace().require_same(io::to_bytes(arguments), "arguments",
                                   "To run them as separate jobs, set GEOARC_MPI=off");
    run(arguments, ranks ? &*ranks : nullptr, name);
    return kSuccess;
  } catch (const io::OutputClosed&) {
    return kSuccess;
  } catch (const std::exception&) {
    const Failure failure = current_failure(name);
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
