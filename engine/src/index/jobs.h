// What an Index holds, and the pipeline that builds it. Each back end instantiates that for its executor.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "geoarc/index.h"

namespace geoarc {

// An index with times serves only the search that it was made for. Its runs sort by period.
struct IndexTimes {
  std::span<const double> values{};  // None, or one for each vertex.
  double max_dt = 0;
  bool stays = false;  // As in WantedRuns.
};

struct IndexJob {
  Lines lines;
  int input;  // For messages.
  bool with_oriented_boxes;
  std::optional<Polygons> polygons{};  // Whose rings the lines are.
  IndexTimes times{};
};

// An index has a copy for each device that has used it. Only a call that holds the engine makes one.
struct IndexState {
  struct Copy {
    std::shared_ptr<const void> indexed;     // The back end's IndexedLines.
    std::shared_ptr<const void> zones;       // Its IndexedZones, once a call has needed them.
    std::shared_ptr<const void> boundaries;  // Likewise its IndexedBoundaries, for overlay.
    std::atomic<bool> is_made = false, did_not_fit = false;
  };

  IndexJob job;
  std::uint64_t engine_id;
  bool has_one_vertex_each, has_one_part_each;  // Its parts, and its features.
  mutable Copy on_cpu{}, on_gpu{};

  // What SearchedOperand keeps for calls on an ellipsoid.
  mutable std::shared_ptr<const void> chords{};
  mutable std::mutex chords_mutex{};

  Copy& on(Device device) const { return device == Device::kGpu ? on_gpu : on_cpu; }

  static Index wrap(std::shared_ptr<const IndexState> state) { return Index(std::move(state)); }
};

inline const IndexState& state_of(const Index& index) { return *index.state_; }

inline bool has_timed_index(const Operand& operand) {
  return operand.index() != nullptr && !state_of(*operand.index()).job.times.values.empty();
}

template <class Exec>
void run_index(Exec& exec, const Index& index);

// Adds what locating points takes, to an index of polygons.
template <class Exec>
void run_index_zones(Exec& exec, const Index& index);

}  // namespace geoarc
