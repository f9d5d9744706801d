// What a verb's file gives the benchmark: jobs, each a function that times one call.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"

namespace geoarc::bench {

// One contender's turn at a job.
class Trial {
 public:
  using Clock = std::chrono::steady_clock;

  // Calls `call` once cold and then warm, and returns its last result. All else in a job goes untimed.
  template <class Call>
  auto time(Call call) {
    std::optional<decltype(call())> result;
    while (wants_another()) {
      result.reset();
      started_ = Clock::now();
      result.emplace(call());
      seconds.push_back(elapsed_s());
    }
    return std::move(*result);
  }

  // A peer that may go quadratic polls this, and gives up.
  bool out_of_time() const { return elapsed_s() > limit_s; }

  Engine* engine = nullptr;  // Null for a peer.
  int threads = 1;
  std::vector<Lines> inputs;                   // In the memory under test.
  std::vector<std::span<const double>> times;  // Of each input, on the host.
  bool is_pageable = true;                     // Neither page-locked nor on the device.
  bool wants_comparable = false;               // If so, the inputs are in host memory.

  int repeats = 1;
  double limit_s = 0;
  std::vector<double> seconds;

 private:
  bool wants_another() const;
  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

  Clock::time_point started_;
};

// Of every bit of geoarc's result, which all devices must share.
struct Checksum {
  std::uint64_t hash = 0;
  std::size_t bytes = 0;

  void add(View<const std::byte> more);
};

struct Outcome {
  std::uint64_t rows = 0;
  Checksum checksum{};
  double comparable = 0;  // A count or total that peers must share, to within Job::tolerance.
};

using Contender = std::function<Outcome(Trial&)>;

struct Peer {
  std::string name;
  Contender run;
};

struct Job {
  std::string name;
  std::string group;
  std::vector<std::string> layers;  // Names that load_layer() knows.
  Contender run;
  std::vector<Peer> peers{};
  double tolerance = 0;         // Relative.
  std::size_t kept_layers = 0;  // How many of the last layers are indexed beforehand, and not read.
  bool is_optional = false;     // Passed over unless the user has added its last layer to the folder.
  bool only_by_name = false;    // Too large to run unasked.
};

template <class... Columns>
Checksum checksum_of(const Columns&... columns) {
  Checksum checksum;
  (checksum.add({std::as_bytes(std::span(columns.data(), columns.size())), memory_of(columns)}), ...);
  return checksum;
}

// One function for each verb, listed in main.cpp.
std::vector<Job> bin_jobs();
std::vector<Job> clip_jobs();
std::vector<Job> ellipsoid_jobs();
std::vector<Job> intersect_jobs();
std::vector<Job> measure_jobs();
std::vector<Job> near_jobs();
std::vector<Job> nearest_jobs();
std::vector<Job> overlay_jobs();
std::vector<Job> scale_jobs();
std::vector<Job> snap_jobs();
std::vector<Job> split_jobs();

}  // namespace geoarc::bench
