#include "geoarc/bin.h"

#include <algorithm>
#include <cstring>
#include <variant>

#include "engine/src/index/operand.h"
#include "engine/src/ops/bin/jobs.h"
#include "engine/src/ops/intersect/contact_batches.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/columns.h"
#include "geoarc/error.h"
#include "kernels/executor/key_totals.h"
#include "kernels/math/constants.h"

namespace geoarc {
namespace {

constexpr double kSecondsPerSortedPoint = 9e-9;
constexpr double kSecondsPerCountedPoint = 1.5e-9;
constexpr double kSecondsPerValue = 30e-9;
constexpr double kSecondsPerPiece = 70e-9;

// What to_bytes() gives ahead of the keys and the totals.
struct TotalsHeader {
  GridLayout grid;
  double flattening;
  std::uint64_t binned, size;
};

// The result has 16 bytes for each cell that the items may fill.
Workload workload_of(std::size_t items, double seconds_each, const Grid& grid, int round_trips) {
  return {.thread_seconds = seconds_each * static_cast<double>(items),
          .transfer_bytes = 16 * std::min<std::size_t>(items, grid.size()),
          .round_trips = round_trips};
}

// The totals so far, of one type, as a few sorted lists that are merged as they grow.
template <class Total>
class CellTotals {
 public:
  CellTotals(Engine& engine, const Grid& grid, double flattening)
      : engine_(&engine), job_{grid, engine.options().batch_size, flattening} {}

  // Adds pipeline(executor, job, slice) for each batch of the input.
  template <class Pipeline>
  void add(const Features& input, const BatchPlan& plan, const Shares& shares, const Pipeline& pipeline) {
    CellTotals added = *this;
    const auto compute = [&](Batch& batch) {
      const Slice& slice = batch.slice();
      return batch.run([&](auto& exec) { return pipeline(exec, job_, slice); });
    };
    in_batches(*engine_, input, plan, shares, compute,
               [&](const KeyTotals<Total>& part, const Slice&) { added.add(part); });
    *this = std::move(added);
  }

  void add_contacts(const IntersectJob& contacts, const Shares& shares) {
    CellTotals added = *this;
    const auto search = [&](Batch& batch, const IntersectJob& piece) {
      return batch.run([&](auto& exec) { return run_bin_contacts(exec, job_, piece); });
    };
    contacts_in_batches(*engine_, contacts, shares, false, search,
                        [&](const std::vector<KeyTotals<Total>>& parts, const FeatureRange&) {
                          for (const KeyTotals<Total>& part : parts) added.add(part);
                        });
    *this = std::move(added);
  }

  std::vector<std::byte> to_bytes(Binned binned) {
    const KeyTotals<Total> all = on_host();
    const TotalsHeader header{job_.grid.layout(), job_.flattening, static_cast<std::uint64_t>(binned),
                              all.size()};
    std::vector<std::byte> bytes;
    bytes.reserve(sizeof header + all.size() * kRowBytes);
    for (const auto part : {std::as_bytes(std::span(&header, 1)), std::as_bytes(std::span(all.keys)),
                            std::as_bytes(std::span(all.totals))}) {
      bytes.insert(bytes.end(), part.begin(), part.end());
    }
    return bytes;
  }

  void merge(Binned binned, std::span<const std::byte> bytes) {
    constexpr const char* kDamaged = "the bytes of a grid's totals are damaged or cut short";
    TotalsHeader header{};
    if (bytes.size() < sizeof header) throw InputError(kDamaged);
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.grid != job_.grid.layout() || header.flattening != job_.flattening ||
        header.binned != static_cast<std::uint64_t>(binned))
      throw UsageError("only equal grids that add up the same thing can be merged");
    bytes = bytes.subspan(sizeof header);
    if (bytes.size() % kRowBytes != 0 || bytes.size() / kRowBytes != header.size) throw InputError(kDamaged);
    const KeyTotals<Total> part{take<std::uint64_t>(bytes, header.size), take<Total>(bytes, header.size)};
    if (std::ranges::adjacent_find(part.keys, std::greater_equal()) != part.keys.end() ||
        !std::ranges::all_of(part.keys, [&](std::uint64_t key) { return is_key(key); })) {
      throw InputError(kDamaged);
    }
    add(part);
  }

  std::size_t occupied_cells() {
    return std::is_same_v<Total, ValueTotal> ? cells(kEarthRadiusM).size() : merged().size();
  }

  Cells cells([[maybe_unused]] double radius_m) {
    if constexpr (std::is_same_v<Total, ValueTotal>) {
      return value_cells(*engine_, on_host());
    } else if constexpr (!std::is_same_v<Total, std::uint64_t>) {
      const KeyTotals<Total> all = merged();
      if (all.size() == 0) return {};
      return finish(all.keys.memory(), "round",
                    [&](auto& exec) { return run_length_cells(exec, all, radius_m); });
    } else {
      const KeyTotals<Total> all = engine_->options().result_memory == Memory::kHost ? on_host() : merged();
      Cells counts;
      counts.id = all.keys;
      counts.count = all.totals;
      return counts;
    }
  }

 private:
  static constexpr std::size_t kRowBytes = sizeof(std::uint64_t) + sizeof(Total);

  // Runs where the totals are.
  template <class Pipeline>
  auto finish(Memory memory, const char* stage, const Pipeline& pipeline) {
    const Workload workload{.bound_to = memory == Memory::kDevice ? Device::kGpu : Device::kCpu,
                            .continues = true};
    return state_of(*engine_).run(workload, [&](auto& exec) {
      auto result = pipeline(exec);
      exec.end_stage(stage);
      return result;
    });
  }

  // On a copy of the list, so that a failure leaves the totals as they were.
  void add(const KeyTotals<Total>& part) {
    std::vector<KeyTotals<Total>> parts = parts_;
    if (part.size() > 0) parts.push_back(part);
    while (worth_merging(parts)) merge_last_two(parts);
    parts_ = std::move(parts);
  }

  void merge_last_two(std::vector<KeyTotals<Total>>& parts) {
    KeyTotals<Total>& before = parts[parts.size() - 2];
    const Memory memory = std::max(before.keys.memory(), parts.back().keys.memory());
    before = finish(memory, "merge", [&](auto& exec) { return run_merge(exec, before, parts.back()); });
    parts.pop_back();
  }

  KeyTotals<Total> merged() {
    while (parts_.size() > 1) merge_last_two(parts_);
    return parts_.empty() ? KeyTotals<Total>() : parts_.front();
  }

  KeyTotals<Total> on_host() {
    KeyTotals<Total> all = merged();
    if (all.keys.memory() == Memory::kHost) return all;
    return finish(all.keys.memory(), "download", [&](auto& exec) {
      return KeyTotals<Total>{exec.start_download(all.keys), exec.download(all.totals)};
    });
  }

  template <class T>
  Column<T> take(std::span<const std::byte>& bytes, std::size_t count) {
    Column<T> column = engine_->allocate<T>(count);
    std::ranges::copy(bytes.first(count * sizeof(T)), reinterpret_cast<std::byte*>(column.data()));
    bytes = bytes.subspan(count * sizeof(T));
    return column;
  }

  bool is_key(std::uint64_t key) const {
    return key < job_.key_limit<Total>() &&
           (!std::is_same_v<Total, ValueTotal> || key % (1U << kBucketBits) <= kNanBucket);
  }

  Engine* engine_;
  BinJob job_;
  std::vector<KeyTotals<Total>> parts_;
};

// In the order of Binned.
using AnyCellTotals = std::variant<CellTotals<std::uint64_t>, CellTotals<ValueTotal>, CellTotals<FixedAngle>,
                                   CellTotals<LengthAndDuration>>;

AnyCellTotals make_totals(Engine& engine, const Grid& grid, Binned binned, const Sphere& sphere) {
  require_valid(sphere);
  if (binned == Binned::kCounts) return CellTotals<std::uint64_t>(engine, grid, sphere.flattening);
  if (binned == Binned::kValues) return CellTotals<ValueTotal>(engine, grid, sphere.flattening);
  if (binned == Binned::kLengths) return CellTotals<FixedAngle>(engine, grid, sphere.flattening);
  return CellTotals<LengthAndDuration>(engine, grid, sphere.flattening);
}

template <class Total>
void add_lines(CellTotals<Total>& totals, const Grid& grid, const Lines& lines, View<const double> times_s,
               const Shares& shares) {
  require_offsets(lines);
  const double cells_crossed = rough_length(lines) * degrees_per_radian().hi / grid.cell_deg();
  const std::size_t pieces = lines.vertices.size() + static_cast<std::size_t>(std::min(cells_crossed, 1e15));
  BatchPlan plan{.whole = workload_of(pieces, kSecondsPerPiece, grid, 10),
                 .bytes_per_weight = 64 + 2 * sizeof(Total)};
  plan.whole.add_input(lines.vertices);
  plan.whole.add_input(times_s);
  totals.add(lines, plan, shares, [&](auto& exec, const BinJob& job, const Slice& slice) {
    return run_bin_lines<Total>(exec, job, slice.lines(), slice.part_of(times_s));
  });
}

}  // namespace

class Bins::State {
 public:
  Engine& engine;
  Grid grid;
  double radius_m;
  AnyCellTotals any;

  Binned binned() const { return static_cast<Binned>(any.index()); }

  template <class Total>
  CellTotals<Total>& totals() {
    if (auto* wanted = std::get_if<CellTotals<Total>>(&any)) return *wanted;
    throw UsageError(
        "a grid adds up counts, values, lengths, or lengths and durations: only the one that it was made "
        "for");
  }
};

Bins::Bins(Engine& engine, const Grid& grid, Binned binned, const Sphere& sphere)
    : state_(std::make_unique<State>(
          State{engine, grid, sphere.radius_m, make_totals(engine, grid, binned, sphere)})) {}
Bins::Bins(Bins&&) noexcept = default;
Bins& Bins::operator=(Bins&&) noexcept = default;
Bins::~Bins() = default;

void Bins::add(const Points& points, const Shares& shares) {
  const bool has_few_cells = counts_in_tables(points.size(), state_->grid.size());
  BatchPlan plan{
      .whole = workload_of(points.size(), has_few_cells ? kSecondsPerCountedPoint : kSecondsPerSortedPoint,
                           state_->grid, 4),
      .bytes_per_weight = 32};
  plan.whole.add_input(points.coordinates);
  state_->totals<std::uint64_t>().add(points, plan, shares,
                                      [](auto& exec, const BinJob& job, const Slice& slice) {
                                        return run_bin_points(exec, job, slice.points());
                                      });
}

void Bins::add(const Points& points, View<const double> values, const Shares& shares) {
  if (values.size() != points.size()) throw UsageError("there must be one value for each point");
  BatchPlan plan{.whole = workload_of(points.size(), kSecondsPerValue, state_->grid, 5),
                 .bytes_per_weight = 128};
  plan.whole.add_input(points.coordinates);
  plan.whole.add_input(values);
  state_->totals<ValueTotal>().add(points, plan, shares,
                                   [&](auto& exec, const BinJob& job, const Slice& slice) {
                                     return run_bin_values(exec, job, slice.points(), slice.part_of(values));
                                   });
}

void Bins::add(const Lines& lines, const Shares& shares) {
  add_lines(state_->totals<FixedAngle>(), state_->grid, lines, {}, shares);
}

void Bins::add(const Lines& lines, std::span<const double> times_s, const Shares& shares) {
  if (times_s.size() != lines.vertices.size()) throw UsageError("there must be one time for each vertex");
  require_vertex_times(times_s, lines);
  add_lines(state_->totals<LengthAndDuration>(), state_->grid, lines, times_s, shares);
}

void Bins::add_contacts(const Operand& a, const Operand& b, const IntersectOptions& options,
                        const Shares& shares) {
  state_->totals<std::uint64_t>().add_contacts({a, &b, options}, shares);
}

void Bins::add_contacts(const Operand& a, const IntersectOptions& options, const Shares& shares) {
  state_->totals<std::uint64_t>().add_contacts({a, nullptr, options}, shares);
}

std::vector<std::byte> Bins::to_bytes() {
  return std::visit([&](auto& totals) { return totals.to_bytes(state_->binned()); }, state_->any);
}

void Bins::merge(std::span<const std::byte> bytes) {
  std::visit([&](auto& totals) { totals.merge(state_->binned(), bytes); }, state_->any);
}

std::size_t Bins::occupied_cells() {
  return std::visit([](auto& totals) { return totals.occupied_cells(); }, state_->any);
}

Cells Bins::cells(std::optional<double> given_radius_m) {
  const double radius_m = given_radius_m.value_or(state_->radius_m);
  require_valid(Sphere{.radius_m = radius_m});
  return as_result(state_->engine,
                   std::visit([&](auto& totals) { return totals.cells(radius_m); }, state_->any));
}

Cells bin(Engine& engine, const Points& points, const Grid& grid) {
  Bins bins(engine, grid, Binned::kCounts);
  bins.add(points);
  return bins.cells();
}

Cells bin(Engine& engine, const Points& points, View<const double> values, const Grid& grid) {
  Bins bins(engine, grid, Binned::kValues);
  bins.add(points, values);
  return bins.cells();
}

Cells bin(Engine& engine, const Lines& lines, const Grid& grid, double radius_m) {
  return bin(engine, lines, grid, Sphere{radius_m});
}

Cells bin(Engine& engine, const Lines& lines, const Grid& grid, const Sphere& sphere) {
  Bins bins(engine, grid, Binned::kLengths, sphere);
  bins.add(lines);
  return bins.cells();
}

}  // namespace geoarc
