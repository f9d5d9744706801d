// The pipelines that the calls of bin.h hand over to. Each back end instantiates them for its executor.
#pragma once

#include <vector>

#include "engine/src/jobs.h"
#include "geoarc/bin.h"
#include "kernels/executor/key_totals.h"
#include "kernels/grid/value_total.h"
#include "kernels/math/fixed_angle.h"

namespace geoarc {

// Unrounded totals by cell or, for values, by cell and slot.
template <class Total>
struct Partial {
  KeyTotals<Total> by_key;
  Memory memory = Memory::kHost;
};

template <class Total>
using Partials = std::vector<Partial<Total>>;

// Merging only when the later parts are as large as the first keeps its cost in step with what was added.
template <class Total>
bool worth_merging(const Partials<Total>& parts) {
  std::size_t later = 0;
  for (std::size_t part = 1; part < parts.size(); ++part) later += parts[part].by_key.size();
  return parts.size() > 1 && later >= parts.front().by_key.size();
}

struct BinJob {
  Grid grid;
  std::size_t batch_size;  // The engine's option.

  // How many items to take at a time.
  std::size_t step(std::size_t usual) const {
    return batch_size == 0 ? usual : std::min(usual / 16, batch_size) * 16;
  }
  template <class Total>
  std::uint64_t key_limit() const {
    return grid.size() << (std::is_same_v<Total, ValueTotal> ? kSlotBits : 0);
  }
};

// Totals are left in the executor's memory.
template <class Exec>
KeyTotals<std::uint64_t> run_bin_points(Exec& exec, const BinJob& job, const Points& points);

template <class Exec>
KeyTotals<std::uint64_t> run_bin_contacts(Exec& exec, const BinJob& job, const IntersectJob& contacts);

template <class Exec>
KeyTotals<ValueTotal> run_bin_values(Exec& exec, const BinJob& job, const Points& points,
                                     View<const double> values);

template <class Exec>
KeyTotals<FixedAngle> run_bin_lines(Exec& exec, const BinJob& job, const Lines& lines);

// The parts may be on the host or in the executor's memory.
template <class Exec, class Total>
KeyTotals<Total> run_merge(Exec& exec, const BinJob& job, const Partials<Total>& parts);

template <class Exec>
Cells run_length_cells(Exec& exec, const KeyTotals<FixedAngle>& lengths, double radius_m);

// On the host, with `allocator`'s memory and threads.
Cells value_cells(Engine& allocator, const KeyTotals<ValueTotal>& slots);

}  // namespace geoarc
