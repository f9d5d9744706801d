#include "runner.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "layers.h"

#ifdef GEOARC_BENCH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace geoarc::bench {
namespace {

enum class Placement : std::uint8_t { kPageable, kPageLocked, kDevice };

// A copy of a layer's vertices, with whatever keeps it alive.
struct Placed {
  View<const LonLat> vertices;
  std::shared_ptr<void> owner;
};

Placed place(Engine& engine, std::span<const LonLat> vertices, Placement placement) {
  if (placement == Placement::kPageLocked) {
    const auto column = std::make_shared<Column<LonLat>>(engine.allocate<LonLat>(vertices.size()));
    std::ranges::copy(vertices, column->begin());
    return {std::span<const LonLat>(column->data(), column->size()), column};
  }
#ifdef GEOARC_BENCH_CUDA
  if (placement == Placement::kDevice) {
    void* block = nullptr;
    if (cudaMalloc(&block, vertices.size_bytes()) != cudaSuccess ||
        cudaMemcpy(block, vertices.data(), vertices.size_bytes(), cudaMemcpyHostToDevice) != cudaSuccess) {
      throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
    }
    return {on_device(static_cast<const LonLat*>(block), vertices.size()), {block, cudaFree}};
  }
#endif
  return {vertices, nullptr};
}

double warm_median_s(std::vector<double> seconds) {
  if (seconds.size() > 1) seconds.erase(seconds.begin());
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

// The smallest jobs are not held to the bound: their memory is all fixed cost.
void print_memory(std::size_t peak_bytes, std::size_t bound_bytes) {
  const double peak_mb = static_cast<double>(peak_bytes) / 1e6;
  const double bound_mb = static_cast<double>(bound_bytes) / 1e6;
  std::printf(" %.1f / %.1f%s |", peak_mb, bound_mb, peak_mb > std::max(bound_mb, 1.0) ? " **over**" : "");
}

EngineOptions options_for(Device device, const Settings& settings) {
  EngineOptions options = settings.engine;
  options.device = device;
  options.timing = settings.stages;
  return options;
}

class JobRun {
 public:
  JobRun(const Job& job, const Settings& settings) : job_(job), settings_(settings) {
    for (const std::string& name : job.layers) layers_.push_back(load_layer(settings.layers, name));
  }

  void run_geoarc(const char* name, Device device, Placement placement) {
    Engine engine(options_for(device, settings_));
    Trial trial = new_trial(engine.threads());
    trial.engine = &engine;
    trial.wants_comparable = !first_ && settings_.peers && !job_.peers.empty();
    std::vector<Placed> copies;
    std::size_t vertices = 0;
    for (Lines& lines : trial.inputs) {
      lines.vertices = copies.emplace_back(place(engine, lines.vertices, placement)).vertices;
      vertices += lines.vertices.size();
    }
    const Outcome outcome = job_.run(trial);
    if (!first_) first_ = {outcome, warm_median_s(trial.seconds), engine.threads()};

    const CallReport report = engine.last_call();
    print_times(name, trial, outcome);
    print_memory(report.peak_bytes, 64 * vertices + 128 * outcome.rows);
    std::printf(" %016" PRIx64 "%s |\n", outcome.checksum,
                verdict(outcome.checksum == first_->outcome.checksum));
    for (const StageTime& stage : report.stages) {
      std::printf("| | - %s | | | %.3f | | | |\n", stage.name.c_str(), 1e3 * stage.seconds);
    }
    std::fflush(stdout);
  }

  void run_peer(const Peer& peer) {
    const First& first = first_.value();
    Trial trial = new_trial(first.threads);
    trial.wants_comparable = true;
    const Outcome outcome = peer.run(trial);
    if (trial.seconds.empty()) {
      std::printf("| %s | %s | | | | | | cannot run here |\n", job_.name.c_str(), peer.name.c_str());
      return;
    }
    print_times(peer.name.c_str(), trial, outcome);
    if (trial.seconds.back() > trial.limit_s) {
      std::printf(" | stopped unfinished |\n");
    } else {
      const double want = first.outcome.comparable;
      std::printf(" | %.15g against %.15g%s |\n", outcome.comparable, want,
                  verdict(std::abs(outcome.comparable - want) <= job_.tolerance * std::abs(want)));
    }
    std::fflush(stdout);
  }

  bool agreed() const { return agreed_; }

 private:
  struct First {
    Outcome outcome;
    double seconds;
    int threads;
  };

  Trial new_trial(int threads) const {
    Trial trial;
    trial.threads = threads;
    trial.repeats = settings_.repeats;
    trial.limit_s = settings_.peer_limit_s;
    for (const Layer& layer : layers_) trial.inputs.push_back(layer.lines());
    return trial;
  }

  void print_times(const char* contender, const Trial& trial, const Outcome& outcome) const {
    const double seconds = warm_median_s(trial.seconds);
    std::printf("| %s | %s | %" PRIu64 " | %.3f | %.*f | %.3gx |", job_.name.c_str(), contender, outcome.rows,
                1e3 * trial.seconds.front(), seconds < 1e-4 ? 4 : 2, 1e3 * seconds,
                seconds / first_.value().seconds);
  }

  const char* verdict(bool same) {
    agreed_ = agreed_ && same;
    return same ? "" : " **DIFFERS**";
  }

  const Job& job_;
  const Settings& settings_;
  std::vector<Layer> layers_;
  std::optional<First> first_;
  bool agreed_ = true;
};

}  // namespace

bool Trial::wants_another() const {
  if (seconds.empty()) return true;
  const double total_s = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  // Warming up makes no odds to a peer that takes a second. Very short calls need more samples.
  if (engine == nullptr && total_s > 1) return false;
  return std::ssize(seconds) <= repeats || (total_s < 0.02 && seconds.size() < 2000);
}

std::uint64_t mix_bytes(std::uint64_t checksum, std::span<const std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min<std::size_t>(8, bytes.size() - at));
    checksum = (checksum + word + 1) * 0x9e3779b97f4a7c15;
    checksum ^= checksum >> 29;
  }
  return checksum;
}

void print_heading(const Settings& settings) {
  std::printf("geoarc %s, %d threads, %s.\n\n", version(),
              Engine(options_for(Device::kCpu, settings)).threads(),
              settings.gpu ? find_gpu().value().c_str() : "no GPU");
  std::printf(
      "| job | contender | rows | first call, ms | warm median, ms | against the job's first row "
      "| peak / bound, MB | check |\n|---|---|--:|--:|--:|--:|--:|---|\n");
}

bool run(const Job& job, const Settings& settings) {
  if (job.is_optional && !std::filesystem::exists(settings.layers / (job.layers.back() + ".shp"))) {
    std::printf("| %s | passed over: no %s.shp | | | | | | |\n", job.name.c_str(), job.layers.back().c_str());
    return true;
  }
  JobRun job_run(job, settings);
  if (settings.cpu) job_run.run_geoarc("CPU", Device::kCpu, Placement::kPageable);
  if (settings.gpu) {
    job_run.run_geoarc("GPU, page-locked", Device::kGpu, Placement::kPageLocked);
    job_run.run_geoarc("GPU, pageable", Device::kGpu, Placement::kPageable);
#ifdef GEOARC_BENCH_CUDA
    job_run.run_geoarc("GPU, input on device", Device::kGpu, Placement::kDevice);
#endif
  }
  if (settings.peers) {
    for (const Peer& peer : job.peers) job_run.run_peer(peer);
  }
  return job_run.agreed();
}

}  // namespace geoarc::bench
