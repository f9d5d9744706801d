#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <iterator>
#include <string_view>

#include "geoarc/error.h"
#include "layers.h"
#include "runner.h"

namespace geoarc::bench {
namespace {

std::vector<Job> all_jobs() {
  std::vector<Job> jobs;
  for (const auto verb_jobs : {
           intersect_jobs,
           split_jobs,
           measure_jobs,
           near_jobs,
           nearest_jobs,
           bin_jobs,
           snap_jobs,
           clip_jobs,
           overlay_jobs,
           ellipsoid_jobs,
           scale_jobs,
       }) {
    for (const Job& job : verb_jobs()) jobs.push_back(job);
  }
  return jobs;
}

constexpr const char* kUsage = R"(Usage: geoarc-bench [JOB or GROUP]... [options]

Times geoarc's C++ API beside its peers, from degrees in memory to sorted rows in host memory, and prints
a Markdown table. Exits with 1 if devices or peers disagree. With no names, it runs all but billion-arcs (40 GB).

  --layers DIR       where make_layers.py put the layers (build/layers)
  --device cpu|gpu   only this one (both, if there is a GPU)
  -j N               threads, for geoarc and its peers alike (all)
  --simd portable|avx2|avx512   the widest instructions to use
  --batch-size N     work items per step
  --repeats N        warm calls, of which the median counts (7)
  --no-peers         time geoarc alone
  --peer-limit S     stop a peer after this many seconds (60)
  --stages           also print the last call's stages, which slows the GPU
  --print-layer NAME only write a layer, such as ne30, in binary: its count of lines, offsets and vertices
)";

void print_help(const std::vector<Job>& jobs) {
  std::fputs(kUsage, stdout);
  std::string_view group;
  for (const Job& job : jobs) {
    if (job.group != group) std::printf("\nGroup %s:\n", job.group.c_str());
    group = job.group;
    std::printf("  %s\n", job.name.c_str());
  }
}

int positive(std::string_view text) {
  int value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() || value <= 0) {
    throw UsageError("'" + std::string(text) + "' is not a positive whole number");
  }
  return value;
}

int choice(std::string_view text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, text);
  if (found == choices.end()) throw UsageError("'" + std::string(text) + "' is not one of the choices");
  return static_cast<int>(found - choices.begin());
}

// Nothing for --help. Leaves `optind` at the first name.
std::optional<Settings> parse_options(int argc, char** argv) {
  constexpr option kOptions[] = {{"layers", 1, nullptr, 'l'},     {"device", 1, nullptr, 'd'},
                                 {"simd", 1, nullptr, 'v'},       {"batch-size", 1, nullptr, 'b'},
                                 {"repeats", 1, nullptr, 'r'},    {"no-peers", 0, nullptr, 'n'},
                                 {"peer-limit", 1, nullptr, 'p'}, {"stages", 0, nullptr, 's'},
                                 {"help", 0, nullptr, 'h'},       {}};
  Settings settings;
  for (int letter = 0; (letter = getopt_long(argc, argv, "j:h", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 'l': settings.layers = optarg; break;
      case 'd':
        settings.gpu = choice(optarg, {"cpu", "gpu"}) == 1;
        settings.cpu = !settings.gpu;
        break;
      case 'j': settings.engine.threads = positive(optarg); break;
      case 'v':
        settings.engine.max_simd = static_cast<Simd>(choice(optarg, {"portable", "avx2", "avx512"}));
        break;
      case 'b': settings.engine.batch_size = positive(optarg); break;
      case 'r': settings.repeats = positive(optarg); break;
      case 'n': settings.peers = false; break;
      case 'p': settings.peer_limit_s = positive(optarg); break;
      case 's': settings.stages = true; break;
      case 'h': return std::nullopt;
      default: throw UsageError("bad option");
    }
  }
  settings.gpu = settings.gpu && find_gpu();
  if (!settings.cpu && !settings.gpu) throw DeviceError("there is no GPU to use");
  return settings;
}

std::vector<Job> select(const std::vector<Job>& jobs, std::span<char*> names) {
  std::vector<Job> selected;
  if (names.empty()) std::ranges::remove_copy_if(jobs, std::back_inserter(selected), &Job::only_by_name);
  for (const std::string name : names) {
    const std::size_t before = selected.size();
    for (const Job& job : jobs) {
      if (job.name == name || job.group == name) selected.push_back(job);
    }
    if (selected.size() == before) throw UsageError("no job or group is named '" + name + "'");
  }
  return selected;
}

void print_layer(const BenchLayer& layer) {
  const std::int64_t count = std::ssize(layer.offsets) - 1;
  std::fwrite(&count, sizeof count, 1, stdout);
  std::fwrite(layer.offsets.data(), sizeof count, layer.offsets.size(), stdout);
  std::fwrite(layer.vertices.data(), sizeof(LonLat), layer.vertices.size(), stdout);
}

int run_command(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--print-layer") {
    print_layer(load_layer(Settings().layers, argv[2]));
    return 0;
  }
  const std::optional<Settings> settings = parse_options(argc, argv);
  if (!settings) {
    print_help(all_jobs());
    return 0;
  }
  const std::vector<Job> jobs = select(all_jobs(), {argv + optind, argv + argc});
  print_heading(*settings);
  bool agreed = true;
  for (const Job& job : jobs) agreed = run(job, *settings) && agreed;
  return agreed ? 0 : 1;
}

}  // namespace
}  // namespace geoarc::bench

int main(int argc, char** argv) {
  try {
    return geoarc::bench::run_command(argc, argv);
  } catch (const geoarc::UsageError& error) {
    std::fprintf(stderr, "geoarc-bench: %s; see --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "geoarc-bench: %s\n", error.what());
    return 1;
  }
}
