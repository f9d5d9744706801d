#include "engine/src/runtime/batches.h"

#include <algorithm>

namespace geoarc {
namespace {

// A batch this large hides its fixed costs, and a smaller one reuses memory and overlaps uploads better.
constexpr std::size_t kAmpleWeight = std::size_t{1} << 25;
// The same in bytes, for the CPU, where fresh pages can cost more than the work that is done in them.
constexpr std::size_t kAmpleHostBytes = std::size_t{1} << 29;
// On the GPU a batch also holds its vertices, and the next one's.
constexpr std::size_t kUploadBytesPerWeight = 2 * sizeof(LonLat);

// How large the next batch should be: it grows while there is room, but stays under what last failed.
class BatchSizer {
 public:
  explicit BatchSizer(std::size_t most) : most_(static_cast<double>(most)), ceiling_(most_), weight_(most_) {}

  std::size_t weight() const { return static_cast<std::size_t>(weight_); }

  void failed(std::size_t weight) {
    ceiling_ = 0.7 * static_cast<double>(weight);
    weight_ = ceiling_ / 3;
  }

  void succeeded(double fullness) {
    constexpr double kAim = 0.8;
    if (fullness < kAim) ceiling_ = std::min(most_, (ceiling_ + 1) * (fullness < kAim / 2 ? 1.5 : 1.05));
    weight_ = std::min(ceiling_, (weight_ + 1) * std::clamp(kAim / std::max(fullness, 0.01), 1.25, 4.0));
  }

 private:
  double most_, ceiling_, weight_;
};

}  // namespace

class Scheduler {
 public:
  Scheduler(Engine& engine, const Features& input, const BatchPlan& plan, bool shared,
            const std::function<void(Batch&)>& attempt, const std::function<void(Batch&)>& deliver)
      : engine_(engine), input_(input), plan_(plan), shared_(shared), attempt_(attempt), deliver_(deliver) {
    move_to(state_of(engine).device_for(plan.whole));
  }

  void run(FeatureRange rest) {
    if (rest.first < 0 || rest.first > rest.end || rest.end > input_.all().end) {
      throw UsageError("a share must be a range of the first input's features");
    }
    for (bool done = false; !done;) {
      Batch batch(state_of(engine_), input_);
      if (!try_start_of(rest, batch)) continue;
      deliver_(batch);
      rest.first = batch.features().end;
      done = rest.first == rest.end;
      if (engine_.options().progress) engine_.options().progress(fraction_before(rest.first));
    }
  }

 private:
  double fraction_before(std::int64_t feature) const {
    const std::size_t all = input_.weight(input_.all());
    return all == 0 ? 1 : static_cast<double>(input_.weight({0, feature})) / static_cast<double>(all);
  }

  void move_to(Device device) {
    // The GPU cannot spill, but repeats work at a tenth of the cost.
    const bool lacks_room =
        state_of(engine_).budget(device) < plan_.least_budget / 10 && !plan_.whole.bound_to;
    device = device_ = lacks_room ? Device::kCpu : device;
    for (const auto& bring_index : plan_.whole.indexes_to_bring) {
      if (bring_index(device)) continue;
      if (plan_.whole.bound_to)
        throw GpuFull("out of GPU memory: no room for a kept index. Keep the inputs on the host");
      return move_to(Device::kCpu);
    }
    host_limit_ = std::max(state_of(engine_).budget(Device::kCpu), plan_.least_budget);
    budget_ = device == Device::kGpu ? state_of(engine_).budget(device) : host_limit_;
    std::size_t most = (budget_ - std::min(plan_.shared_bytes, budget_ / 2)) /
                       (plan_.bytes_per_weight + (device == Device::kGpu ? kUploadBytesPerWeight : 0));
    const std::size_t ample = device == Device::kGpu
                                  ? kAmpleWeight
                                  : std::min(kAmpleWeight, kAmpleHostBytes / plan_.bytes_per_weight);
    // Each batch pays again for something of the other input, so it should be no smaller than that.
    if (!plan_.prefers_one_batch && (plan_.streams || device == Device::kGpu) &&
        input_.vertices({}).memory == Memory::kHost)
      most = std::min(most, std::max(ample, plan_.shared_bytes / plan_.bytes_per_weight));
    const std::size_t without_rows =
        plan_.shared_bytes + plan_.bytes_per_weight * std::min(most, input_.weight(input_.all()));
    if (plan_.streams) host_limit_ = std::min(host_limit_, plan_.ample_row_bytes + 2 * without_rows);
    sizer_ = BatchSizer(most);
  }

  bool try_start_of(const FeatureRange& rest, Batch& batch) {
    batch.features_ = sent_.valid() ? sent_range_ : input_.start_of(rest, sizer_.weight());
    batch.is_whole_job_ = !shared_ && batch.features_ == input_.all();
    batch.budget_ = budget_;
    batch.workload_ = {.bound_to = device_,
                       .continues = std::exchange(started_, true),
                       .host_limit = unlimited_ ? SIZE_MAX : host_limit_,
                       .done_before = fraction_before(rest.first),
                       .peak_bytes = &batch.peak_bytes_};
    try {
      if (sent_.valid()) batch.uploaded_ = sent_.get();
      send_ahead({batch.features_.end, rest.end});
      attempt_(batch);
    } catch (const OverLimit&) {
      make_smaller(batch, false);
      return false;
    } catch (const GpuFull&) {
      if (batch.features_.end - batch.features_.first <= 1 && plan_.whole.bound_to) throw;
      make_smaller(batch, true);
      return false;
    }
    state_of(engine_).count_batch();
    const std::size_t peak = batch.peak_bytes_;
    // If the other input is what did not fit, cutting this one finer would only make more batches.
    if (std::exchange(unlimited_, false)) host_limit_ = std::max(host_limit_, 2 * peak);
    sizer_.succeeded(static_cast<double>(peak) /
                     static_cast<double>(device_ == Device::kGpu ? budget_ : host_limit_));
    return true;
  }

  void make_smaller(const Batch& batch, bool gpu_is_full) {
    sent_ = {};
    if (batch.features_.end - batch.features_.first > 1) {
      sizer_.failed(input_.weight(batch.features_));
    } else if (gpu_is_full) {
      move_to(Device::kCpu);
    } else {
      unlimited_ = true;
    }
  }

  // Uploads the next batch while this one is at work.
  void send_ahead(const FeatureRange& rest) {
    if (device_ != Device::kGpu || plan_.prefers_one_batch || rest.first == rest.end) return;
    sent_range_ = input_.start_of(rest, sizer_.weight());
    const View<const LonLat> vertices = input_.vertices(sent_range_);
    if (vertices.memory == Memory::kHost && vertices.size() <= sizer_.weight())
      sent_ = state_of(engine_).start_upload(vertices);
  }

  Engine& engine_;
  const Features& input_;
  const BatchPlan& plan_;
  bool shared_;
  const std::function<void(Batch&)>&attempt_, &deliver_;
  Device device_ = Device::kCpu;
  std::size_t budget_ = 0, host_limit_ = 0;
  bool started_ = false, unlimited_ = false;
  BatchSizer sizer_{0};
  FeatureRange sent_range_;
  std::future<Column<LonLat>> sent_;  // Waits for the upload when it is dropped.
};

void run_batches(Engine& engine, const Features& input, const BatchPlan& plan, const Shares& shares,
                 const std::function<void(Batch&)>& attempt, const std::function<void(Batch&)>& deliver) {
  Scheduler scheduler(engine, input, plan, shares != nullptr, attempt, deliver);
  if (!shares) return scheduler.run(input.all());
  while (const std::optional<FeatureRange> share = shares()) scheduler.run(*share);
}

const Slice& Batch::slice() {
  if (slice_) return *slice_;
  if (uploaded_.empty()) return slice_.emplace(whole_, features_);
  return slice_.emplace(whole_, features_, uploaded_);
}

void Batch::hold(std::size_t bytes) {
  if (workload_.host_limit == SIZE_MAX) return;
  if (bytes > workload_.host_limit) throw OverLimit();
  workload_.host_limit -= bytes;
}

}  // namespace geoarc
