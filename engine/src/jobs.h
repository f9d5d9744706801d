// The pipelines that the calls of index.h and intersect.h hand over to. Each back end instantiates them for
// its executor.
#pragma once

#include <cstdint>
#include <memory>

#include "geoarc/index.h"
#include "geoarc/intersect.h"

namespace geoarc {

struct Index::State {
  Lines lines;
  std::uint64_t engine_id;
  Device device;
  std::shared_ptr<const void> indexed;  // The back end's IndexedLines.
};

struct IntersectJob {
  const Operand& a;
  const Operand* b;  // Null for contacts within a.
  const IntersectOptions& options;
};

template <class Exec>
std::shared_ptr<const void> run_index(Exec& exec, const Lines& lines);

template <class Exec>
Contacts run_intersect(Exec& exec, const IntersectJob& job);

template <class Exec>
ContactCounts run_count_contacts(Exec& exec, const IntersectJob& job);

}  // namespace geoarc
