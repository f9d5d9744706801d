// The pipelines that the calls of index.h and intersect.h hand over to. Each back end instantiates them for
// its executor.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "geoarc/index.h"
#include "geoarc/intersect.h"

namespace geoarc {

struct IndexJob {
  Lines lines;
  int input;  // For messages.
  bool with_slabs;
};

// Only a call that has its turn on the engine makes a copy.
struct Index::State {
  struct Copy {
    std::shared_ptr<const void> indexed;  // The back end's IndexedLines.
    std::atomic<bool> is_made = false, did_not_fit = false;
  };

  IndexJob job;
  std::uint64_t engine_id;
  mutable Copy on_cpu{}, on_gpu{};

  Copy& on(Device device) const { return device == Device::kGpu ? on_gpu : on_cpu; }
};

struct Workload;
Index make_index(Engine::State& engine, const Workload& workload, const IndexJob& job);

// Makes its copy there, if it has none yet. False if the GPU lacks the room.
bool bring_index(Engine::State& engine, const Index& index, Device device);

struct IntersectJob {
  Operand a;
  const Operand* b;  // Null for contacts within a.
  IntersectOptions options;

  // For a piece of a larger job:
  std::optional<FeatureRange> only{};  // Within a kept index, the features whose rows are wanted.
  std::int64_t a_base = 0;             // The whole inputs' numbers of these inputs' first vertices.
  std::int64_t b_base = 0;
  bool is_one_of_several = false;  // Its rows will be merged with others.
};

template <class Exec>
void run_index(Exec& exec, const Index& index);

template <class Exec>
Contacts run_intersect(Exec& exec, const IntersectJob& job);

template <class Exec>
ContactCounts run_count_contacts(Exec& exec, const IntersectJob& job);

}  // namespace geoarc
