#include "geoarc/index.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "engine/src/index/operand.h"
#include "engine/src/runtime/arguments.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

// Offsets that end where they would may still have an empty item, and a longer one to make up for it.
bool has_one_each(std::span<const std::int64_t> offsets) {
  if (!offsets.empty() && offsets.back() + 1 != std::ssize(offsets)) return false;
  return std::ranges::adjacent_find(offsets) == offsets.end();
}

// It is on no device yet.
Index unbuilt_index(const EngineState& engine, const IndexJob& job) {
  if (std::max({job.lines.vertices.size(), job.lines.part_count(), job.lines.feature_count()}) >
      kMaxVertices) {
    throw InputError("an index holds at most " + std::to_string(kMaxVertices) +
                     " vertices, parts or features");
  }
  // NOLINTNEXTLINE(modernize-make-shared): it is an aggregate that cannot move.
  return IndexState::wrap(std::shared_ptr<const IndexState>(new IndexState{
      job, engine.id(), has_one_each(job.lines.part_offsets), has_one_each(job.lines.feature_offsets)}));
}

bool bring_index(EngineState& engine, const Index& index, Device device) {
  IndexState::Copy& copy = state_of(index).on(device);
  try {
    if (!copy.is_made)
      engine.run({.bound_to = device, .continues = true}, [&](auto& exec) { run_index(exec, index); });
  } catch (const GpuFull&) {
    copy.did_not_fit = true;
  }
  return copy.is_made;
}

}  // namespace

Index::Index(Engine& engine, const Lines& lines) {
  Workload workload;
  add_operand(workload, engine, lines);
  *this = unbuilt_index(state_of(engine), {lines, 0, true});
  state_of(engine).run(workload, [&](auto& exec) { run_index(exec, *this); });
}

Index Index::of_polygons(Engine& engine, const Polygons& polygons) {
  Workload workload{.thread_seconds = zone_index_seconds(polygons), .round_trips = 10};
  add_operand(workload, engine, polygons);
  Index index = unbuilt_index(state_of(engine), {polygons.rings, 0, true, polygons});
  state_of(engine).run(workload, [&](auto& exec) { run_index_zones(exec, index); });
  return index;
}

const Lines& Index::lines() const { return state_->job.lines; }

const Polygons* Index::polygons() const { return state_->job.polygons ? &*state_->job.polygons : nullptr; }

void add_operand(Workload& workload, const Engine& engine, const Operand& operand) {
  if (const Index* index = operand.index()) {
    if (state_of(*index).engine_id != state_of(engine).id())
      throw UsageError("an index serves only the engine that built it");
    const Device lacking = state_of(*index).on_gpu.is_made ? Device::kCpu : Device::kGpu;
    if (state_of(*index).on(lacking).is_made) return;
    if (engine.options().device != Device::kAuto || operand.lines().vertices.memory == Memory::kDevice ||
        state_of(*index).on(lacking).did_not_fit)
      return workload.bind(lacking == Device::kCpu ? Device::kGpu : Device::kCpu);
    workload.indexes_to_bring.emplace_back([&state = state_of(engine), index = *index](Device device) {
      return bring_index(state, index, device);
    });
    (lacking == Device::kCpu ? workload.to_index_on_cpu : workload.to_index_on_gpu) +=
        operand.lines().vertices.size();
    return;
  }
  if (!operand.is_points()) require_offsets(operand.lines());
  if (operand.polygons() != nullptr) require_polygons(*operand.polygons());
  workload.add_input(operand.lines().vertices);
  workload.thread_seconds += kIndexSecondsPerVertex * static_cast<double>(operand.lines().vertices.size());
  workload.round_trips += 4;
}

double rough_length(const Lines& lines) {
  constexpr std::size_t kSamples = 64;
  const std::size_t count = lines.vertices.size();
  if (count < kFewToSample || lines.vertices.memory == Memory::kDevice) return 0;
  const double radians = lines.unit == AngleUnit::kDegrees ? std::numbers::pi / 180 : 1;
  double sum = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    const std::size_t at = sample * (count - 2) / kSamples + sample % 2;
    if (std::ranges::binary_search(lines.part_offsets, static_cast<std::int64_t>(at + 1))) continue;
    const LonLat from = lines.vertices[at];
    const LonLat to = lines.vertices[at + 1];
    const double east = std::remainder((to.lon - from.lon) * radians, 2 * std::numbers::pi);
    sum += std::hypot(east * std::cos(from.lat * radians), (to.lat - from.lat) * radians);
  }
  return sum < 4.0 * kSamples ? sum * static_cast<double>(count) / kSamples
                              : 0;  // Bad coordinates come later.
}

bool has_rings(const Operand& layer) {
  const Polygons* const polygons = layer.polygons();
  if (polygons == nullptr) return false;
  const std::span<const std::uint8_t> is_line = polygons->is_line;
  return is_line.empty() ? layer.lines().part_count() > 0 : std::ranges::find(is_line, 0) != is_line.end();
}

bool has_only_points(const Operand& layer) {
  const Index* const index = layer.index();
  return (index != nullptr ? state_of(*index).has_one_vertex_each
                           : has_one_each(layer.lines().part_offsets)) &&
         !has_rings(layer);
}

bool has_one_point_each(const Operand& layer) {
  const Index* const index = layer.index();
  return has_only_points(layer) && (index != nullptr ? state_of(*index).has_one_part_each
                                                     : has_one_each(layer.lines().feature_offsets));
}

Operand SharedOperand::for_batch(Batch& batch) {
  const bool is_timed = !times_.values.empty();
  if ((operand_.index() != nullptr && !is_timed) || batch.is_whole_job()) return operand_;
  if (!index_ || !state_of(*index_).on(batch.device()).is_made) {
    IndexJob job{operand_.lines(), input_, false, std::nullopt, times_};
    if (operand_.polygons() != nullptr) job.polygons = *operand_.polygons();
    index_ = unbuilt_index(batch.engine(), job);
    batch.run_for_all_batches([&](auto& exec) { run_index(exec, *index_); });
  }
  // The batch that first needs the zones' part of the index builds it, within its own limit.
  const bool has_zones = state_of(*index_).on(batch.device()).zones != nullptr;
  std::size_t bytes = has_zones ? zone_index_bytes(operand_) : index_bytes(operand_.lines());
  if (is_timed) bytes += bytes * kTimeBytesPerWeight / kIndexBytesPerWeight;
  if (batch.device() == Device::kCpu) batch.hold(std::min(bytes, batch.budget() / 2));
  return *index_;
}

std::size_t index_bytes(const Features& input) {
  return kIndexBytesPerWeight * input.weight(input.all()) *
         (input.lines().part_offsets.empty() ? kWeightOfPoint : 1);
}

std::size_t zone_index_bytes(const Operand& polygons) { return 200 * polygons.lines().vertices.size(); }

double zone_index_seconds(const Operand& polygons) {
  return polygons.index() != nullptr ? 0 : 250e-9 * static_cast<double>(polygons.lines().vertices.size());
}

}  // namespace geoarc
