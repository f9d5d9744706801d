// Points, their values and contacts, by grid cell.
#include "engine/src/ops/bin/pipeline/bin_merge.h"
#include "engine/src/ops/intersect/pipeline/contact_search.h"
#include "engine/src/runtime/pipeline/loaded_points.h"
#include "kernels/executor/by_key.h"
#include "kernels/grid/point_keys.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Steps are large, since each one more costs a merge.
constexpr std::size_t kPointsPerStep = std::size_t{1} << 28;
constexpr std::size_t kValuesPerStep = std::size_t{1} << 25;
constexpr std::size_t kContactsPerStep = std::size_t{1} << 18;

KeyTotals<std::uint64_t> count_points(Executor& exec, const PointKeys& keys) {
  const std::uint64_t cells = keys.grid.size();
  return cells < INT32_MAX ? count_by_key<std::uint32_t, kLanes>(exec, keys.count, cells, keys)
                           : count_by_key<std::uint64_t, kLanes>(exec, keys.count, cells, keys);
}

struct WriteValueKeys {
  PointKeys cells;
  const double* values;
  std::uint64_t* keys;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, cells.count);
    std::uint64_t ids[kLanes];
    cells(group_index, ids);
    const std::uint64_t size = cells.grid.size();
    for (int i = 0; i < group.count; ++i) {
      keys[group.first + i] = ids[i] < size ? ids[i] << kBucketBits | bucket_of(values[group.first + i])
                                            : (size << kBucketBits) + (ids[i] - size);
    }
  }
};

struct ValueAt {
  const double* values;

  GEOARC_INLINE ValueTotal operator()(std::size_t i) const { return total_of_value(values[i]); }
  GEOARC_INLINE void look_ahead(std::size_t i) const { prefetch(values + i); }
};

// Merges total_of_step(keys of some points, index of the first) over all the points.
template <class Total, class TotalOfStep>
KeyTotals<Total> bin_in_steps(Executor& exec, const BinJob& job, const LoadedPoints& layer, std::size_t step,
                              const TotalOfStep& total_of_step) {
  const PointsView& points = layer.view();
  const GridView grid(job.grid.layout(), points.unit);
  TotalsMerger<Total> merger;
  for (std::size_t first = 0; first < points.count; first += step) {
    const KeyTotals<Total> part =
        total_of_step(PointKeys{grid, points.coordinates + first, min(step, points.count - first)}, first);
    if (part.passed_limit) layer.check(exec);
    merger.add(exec, part);
  }
  KeyTotals<Total> all = merger.merged(exec);
  exec.end_stage("bin");
  return all;
}

struct CopyPositions {
  const Contact* contacts;
  LonLat* positions;

  GEOARC_INLINE void operator()(std::size_t i) const { positions[i] = contacts[i].at; }
};

// Counts one worker's contacts. They come a few at a time, so they wait until there are enough for a sort.
struct ContactCounter {
  GridView grid;
  std::size_t step;
  TotalsMerger<std::uint64_t> counted{};
  Queue<LonLat> waiting{};

  void add(Executor& worker, const Buffer<Contact>& batch) {
    waiting.make_room(worker, batch.size());
    worker.for_each(batch.size(), CopyPositions{batch.data(), waiting.storage.data() + waiting.size});
    waiting.size += batch.size();
    if (waiting.size >= step) count_waiting(worker);
  }

  void count_waiting(Executor& worker) {
    counted.add(worker, count_points(worker, {grid, waiting.data(), std::exchange(waiting.size, 0)}));
  }
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
KeyTotals<std::uint64_t> run_bin_points(Exec& exec, const BinJob& job, const Points& points) {
  return bin_in_steps<std::uint64_t>(
      exec, job, LoadedPoints(exec, points, 0), job.step(kPointsPerStep),
      [&](const PointKeys& keys, std::size_t) { return count_points(exec, keys); });
}

template <class Exec>
KeyTotals<ValueTotal> run_bin_values(Exec& exec, const BinJob& job, const Points& points,
                                     View<const double> values) {
  const Buffer<const double> all_values = exec.input(values);
  const auto total_of_step = [&](const PointKeys& cells, std::size_t first) {
    const auto keys = exec.template allocate<std::uint64_t>(cells.count);
    exec.for_each(lane_groups(cells.count), WriteValueKeys{cells, all_values.data() + first, keys.data()});
    return total_by_key<ValueTotal>(exec, keys, job.key_limit<ValueTotal>(),
                                    ValueAt{all_values.data() + first});
  };
  return bin_in_steps<ValueTotal>(exec, job, LoadedPoints(exec, points, 0), job.step(kValuesPerStep),
                                  total_of_step);
}

template <class Exec>
KeyTotals<std::uint64_t> run_bin_contacts(Exec& exec, const BinJob& job, const IntersectJob& contacts) {
  ContactQuery query(exec, contacts);
  const GridView grid(job.grid.layout(), contacts.options.sphere.unit);
  std::vector<ContactCounter> counters(exec.workers(), {grid, job.step(kContactsPerStep)});
  find_contacts(exec, query, Positions::kNeeded, [&](Executor& worker, const Buffer<Contact>& batch) {
    counters[worker.worker_number()].add(worker, batch);
  });
  exec.for_each_worker([&](Executor& worker) { counters[worker.worker_number()].count_waiting(worker); });
  TotalsMerger<std::uint64_t> merger;
  for (ContactCounter& counter : counters) merger.add(exec, counter.counted.merged(exec));
  KeyTotals<std::uint64_t> all = merger.merged(exec);
  exec.end_stage("bin");
  return all;
}

template KeyTotals<std::uint64_t> run_bin_points(Executor&, const BinJob&, const Points&);
template KeyTotals<ValueTotal> run_bin_values(Executor&, const BinJob&, const Points&, View<const double>);
template KeyTotals<std::uint64_t> run_bin_contacts(Executor&, const BinJob&, const IntersectJob&);
template KeyTotals<std::uint64_t> run_merge(Executor&, const KeyTotals<std::uint64_t>&,
                                            const KeyTotals<std::uint64_t>&);
template KeyTotals<ValueTotal> run_merge(Executor&, const KeyTotals<ValueTotal>&,
                                         const KeyTotals<ValueTotal>&);

}  // namespace geoarc
