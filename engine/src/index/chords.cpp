#include "engine/src/index/chords.h"

#include <cmath>
#include <mutex>

#include "engine/src/index/operand.h"
#include "engine/src/runtime/arguments.h"

namespace geoarc {
namespace {

// A usual geodesic has half of the greatest curvature, which is the flattening: see
// kernels/ellipsoid/chords.h.
Workload cutting_workload(const Operand& input, const ChordRule& rule) {
  constexpr double kSecondsPerVertex = 5e-9;
  constexpr double kSecondsPerChord = 30e-9;
  const Lines& lines = input.lines();
  const double length = input.is_points() ? 0 : rough_length(lines);
  const double chords = length * std::sqrt(std::abs(rule.flattening) / (16 * rule.stray_rad));
  Workload workload{.thread_seconds = kSecondsPerVertex * static_cast<double>(lines.vertices.size()) +
                                      kSecondsPerChord * chords,
                    .transfer_bytes = sizeof(LonLat) * static_cast<std::size_t>(chords),
                    .round_trips = 8};
  workload.add_input(lines.vertices);
  return workload;
}

}  // namespace

Lines Chords::lines() const {
  Lines chords = job.source;
  if (!vertices.empty()) chords.vertices = vertices;
  if (!part_offsets.empty()) chords.part_offsets = part_offsets;
  return chords;
}

Chords cut_into_chords(Batch& batch, const ChordJob& job) {
  Chords chords = batch.run([&](auto& exec) { return run_cut(exec, job, true); });
  if (batch.device() == Device::kCpu)
    batch.hold(chords.vertices.size() * sizeof(LonLat) + chords.times.size() * sizeof(double));
  return chords;
}

struct SearchedOperand::Kept {
  Chords chords;
  std::optional<Index> index{};
};

const Chords* SearchedOperand::chords() const { return kept_ ? &kept_->chords : nullptr; }

SearchedOperand::SearchedOperand(Engine& engine, const Operand& given, int input, const ChordRule& rule,
                                 bool has_insides, std::span<const double> times)
    : operand_(given), times_(times) {
  if (rule.flattening == 0) return;
  const Polygons* const polygons = given.polygons();
  const auto with = [&](const Chords& chords) -> Operand {
    if (polygons == nullptr) return chords.lines();
    Polygons own = *polygons;
    own.rings = chords.lines();
    own.parallel_error_rad = authalic_parallel_error(rule);
    return own;
  };
  const IndexState* const keeper =
      given.index() != nullptr && times.empty() ? &state_of(*given.index()) : nullptr;
  if (keeper != nullptr) {
    const std::lock_guard lock(keeper->chords_mutex);
    kept_ = std::static_pointer_cast<const Kept>(keeper->chords);
  }
  if (!kept_ || kept_->chords.job.rule != rule) {
    const Lines& lines = given.lines();
    if (given.is_points()) {
      require_valid(Points{lines.vertices});
    } else {
      require_valid(lines);
    }
    if (polygons != nullptr) require_polygons(*polygons);
    const Workload workload = cutting_workload(given, rule);
    ChordJob job{lines, input, rule, times, has_insides && polygons != nullptr};
    if (polygons != nullptr) job.is_line = polygons->is_line;
    const bool stays = engine.options().device == Device::kGpu || lines.vertices.memory == Memory::kDevice;
    const auto made = std::make_shared<Kept>(
        Kept{state_of(engine).run(workload, [&](auto& exec) { return run_cut(exec, job, stays); })});
    kept_ = made;
    if (keeper != nullptr) {
      const Operand chords = with(made->chords);
      if (!made->chords.vertices.empty())
        made->index = polygons != nullptr ? Index(engine, *chords.polygons()) : Index(engine, chords.lines());
      const std::lock_guard lock(keeper->chords_mutex);
      keeper->chords = kept_;
    }
  }
  times_ = kept_->chords.vertex_times();
  if (!kept_->chords.vertices.empty()) operand_ = kept_->index ? Operand(*kept_->index) : with(kept_->chords);
}

ChordRule rule_for_areas(const Sphere& sphere, const Polygons& polygons) {
  return {.flattening = sphere.flattening,
          .use = ChordUse::kAreas,
          .parallel_error_rad = polygons.parallel_error_rad};
}

// How far an arc strays from its parallel goes with sin(2 lat), which the authalic latitude changes by under
// three flattenings.
double authalic_parallel_error(const ChordRule& rule) {
  return rule.parallel_error_rad * (1 + 3 * std::abs(rule.flattening));
}

}  // namespace geoarc
