#include "runner.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <numeric>

#include "floor.h"
#include "layers.h"

namespace geoarc::bench {
namespace {

enum class Placement : std::uint8_t { kPageable, kPageLocked, kDevice };

// Copies of a layer's arrays. Offsets and times are always on the host.
class Placed {
 public:
  Placed(Engine& engine, const Lines& lines, std::span<const double> times, Placement placement)
      : vertices_(placement == Placement::kDevice ? engine.copy(lines.vertices, Memory::kDevice)
                                                  : page_locked(engine, lines.vertices)),
        offsets_(page_locked(engine, lines.part_offsets)),
        times_(page_locked(engine, times)) {}

  Lines lines() const { return {vertices_, offsets_}; }
  std::span<const double> times() const { return times_; }

 private:
  template <class T>
  static Column<T> page_locked(Engine& engine, std::span<const T> elements) {
    const Column<T> column = engine.allocate<T>(elements.size());
    std::ranges::copy(elements, column.begin());
    return column;
  }

  Column<LonLat> vertices_;
  Column<std::int64_t> offsets_;
  Column<double> times_;
};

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

  void run_geoarc(std::string name, Device device, Placement placement) {
    EngineOptions options = options_for(device, settings_);
    if (placement == Placement::kDevice) options.result_memory = Memory::kDevice;
    Engine engine(options);
    engine.prepare(std::size_t{1} << 40);  // An engine that has been at work has started its GPU.
    Trial trial = new_trial(engine.threads());
    trial.engine = &engine;
    trial.is_pageable = placement == Placement::kPageable;
    trial.wants_comparable = !first_ && settings_.peers && !job_.peers.empty();
    std::vector<Placed> copies;
    for (std::size_t i = 0; placement != Placement::kPageable && i < trial.inputs.size(); ++i) {
      const Placed& copy = copies.emplace_back(engine, trial.inputs[i], trial.times[i], placement);
      trial.inputs[i] = copy.lines();
      trial.times[i] = copy.times();
    }
    const Outcome outcome = job_.run(trial);
    const double seconds = warm_median_s(trial.seconds);
    if (!first_) first_ = {outcome, seconds, engine.threads()};

    const CallReport report = engine.last_call();
    if (device == Device::kAuto) {
      name += report.device == Device::kGpu ? ": GPU" : ": CPU";
      if (seconds > 1.2 * best_pageable_s_) name += " **behind**";
    } else if (placement == Placement::kPageable) {
      best_pageable_s_ = std::min(best_pageable_s_, seconds);
    }
    print_times(name.c_str(), trial, outcome);
    const std::size_t read_bytes = sizeof(LonLat) * vertices_in(layers_.size() - job_.kept_layers);
    std::printf(" %.3g |",
                1e3 * floor_s(engine, read_bytes, trial.inputs[0].vertices.memory, outcome.checksum.bytes));
    print_memory(report.peak_bytes, 64 * vertices_in(layers_.size()) + 128 * outcome.rows);
    std::printf(" %016" PRIx64 "%s |\n", outcome.checksum.hash,
                verdict(outcome.checksum.hash == first_->outcome.checksum.hash));
    for (const StageTime& stage : report.stages) {
      std::printf("| | - %s | | | %.3f | | | | |\n", stage.name.c_str(), 1e3 * stage.seconds);
    }
    if (report.longest_launch_s > 0)
      std::printf("| | longest launch | | | %.3f | | | | |\n", 1e3 * report.longest_launch_s);
    std::fflush(stdout);
  }

  void run_peer(const Peer& peer) {
    const First& first = first_.value();
    Trial trial = new_trial(first.threads);
    trial.wants_comparable = true;
    const Outcome outcome = peer.run(trial);
    if (trial.seconds.empty()) {
      std::printf("| %s | %s | | | | | | | cannot run here |\n", job_.name.c_str(), peer.name.c_str());
      return;
    }
    print_times(peer.name.c_str(), trial, outcome);
    if (trial.seconds.back() > trial.limit_s) {
      std::printf(" | | stopped unfinished |\n");
    } else {
      const double want = first.outcome.comparable;
      std::printf(" | | %.15g against %.15g%s |\n", outcome.comparable, want,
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

  std::size_t vertices_in(std::size_t layers) const {
    std::size_t vertices = 0;
    for (const BenchLayer& layer : std::span(layers_).first(layers)) vertices += layer.vertices.size();
    return vertices;
  }

  Trial new_trial(int threads) const {
    Trial trial;
    trial.threads = threads;
    trial.repeats = settings_.repeats;
    trial.limit_s = settings_.peer_limit_s;
    for (const BenchLayer& layer : layers_) {
      trial.inputs.push_back(layer.lines());
      trial.times.emplace_back(layer.times);
    }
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
  std::vector<BenchLayer> layers_;
  std::optional<First> first_;
  double best_pageable_s_ = HUGE_VAL;
  bool agreed_ = true;
};

}  // namespace

bool Trial::wants_another() const {
  if (seconds.empty()) return true;
  const double total_s = std::accumulate(seconds.begin(), seconds.end(), 0.0);
  // Warming up makes no odds to a peer that takes a second. Very short calls need more samples.
  if (engine == nullptr && total_s > 1) return false;
  // An engine that chooses its device may first have to see that a move pays.
  const double least_s = engine != nullptr && engine->options().device == Device::kAuto ? 0.15 : 0.02;
  return std::ssize(seconds) <= repeats || (total_s < least_s && seconds.size() < 4000);
}

void Checksum::add(View<const std::byte> more) {
  if (more.memory == Memory::kDevice) {
    static Engine downloader;
    return add(downloader.copy(more, Memory::kHost));
  }
  for (std::size_t at = 0; at < more.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &more[at], std::min<std::size_t>(8, more.size() - at));
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  bytes += more.size();
}

void print_heading(const Settings& settings) {
  std::printf("geoarc %s, %d threads, %s.\n\n", version(),
              Engine(options_for(Device::kCpu, settings)).threads(),
              settings.gpu ? find_gpu().value().c_str() : "no GPU");
  std::printf(
      "| job | contender | rows | first call, ms | warm median, ms | against the job's first row "
      "| floor, ms | peak / bound, MB | check |\n|---|---|--:|--:|--:|--:|--:|--:|---|\n");
}

bool run(const Job& job, const Settings& settings) {
  if (job.is_optional && !std::filesystem::exists(settings.layers / (job.layers.back() + ".shp"))) {
    std::printf("| %s | passed over: no %s.shp | | | | | | | |\n", job.name.c_str(),
                job.layers.back().c_str());
    return true;
  }
  JobRun job_run(job, settings);
  if (settings.cpu) job_run.run_geoarc("CPU", Device::kCpu, Placement::kPageable);
  if (settings.gpu) {
    job_run.run_geoarc("GPU, page-locked", Device::kGpu, Placement::kPageLocked);
    job_run.run_geoarc("GPU, pageable", Device::kGpu, Placement::kPageable);
    job_run.run_geoarc("GPU, all on the device", Device::kGpu, Placement::kDevice);
  }
  if (settings.cpu && settings.gpu) job_run.run_geoarc("auto", Device::kAuto, Placement::kPageable);
  if (settings.peers) {
    for (const Peer& peer : job.peers) job_run.run_peer(peer);
  }
  return job_run.agreed();
}

}  // namespace geoarc::bench
