// The pipelines that the calls of index.h and intersect.h hand over to. Each back end instantiates them for
// its executor.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "geoarc/index.h"
#include "geoarc/intersect.h"

namespace geoarc {

struct Index::State {
  Lines lines;
  std::uint64_t engine_id;
  Device device;
  std::shared_ptr<const void> indexed;  // The back end's IndexedLines.
};

struct IndexJob {
  const Lines& lines;
  int input;  // For messages.
  bool with_slabs;
};

struct Workload;
Index make_index(Engine::State& engine, const Workload& workload, const IndexJob& job);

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

struct OrderedContacts {
  Contacts rows;
  Column<std::uint64_t> order;  // Along A's arc, if they will be merged.
};

template <class Exec>
std::shared_ptr<const void> run_index(Exec& exec, const IndexJob& job);

template <class Exec>
OrderedContacts run_intersect(Exec& exec, const IntersectJob& job);

template <class Exec>
ContactCounts run_count_contacts(Exec& exec, const IntersectJob& job);

}  // namespace geoarc
