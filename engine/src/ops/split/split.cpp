#include "geoarc/split.h"

#include "engine/src/ops/intersect/contact_batches.h"
#include "engine/src/ops/split/jobs.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/columns.h"

namespace geoarc {
namespace {

void find_pieces(Engine& engine, const Operand& a, const Operand* b, const SplitOptions& options,
                 const Stream<Pieces>& stream, bool streams) {
  require_vertex_times(options.times_s, a.lines());
  const IntersectJob job{.a = a,
                         .b = b,
                         .options = {.sphere = options.sphere,
                                     .cross = options.cross,
                                     .touch = options.touch,
                                     .overlap = options.overlap,
                                     .pairs = options.pairs,
                                     .measures = true},  // So that batches leave room for the arcs' lengths.
                         .wants_earlier = b == nullptr};
  SplitPoints found;
  Pieces rows;
  // On an ellipsoid, a batch's own slice is of chords.
  std::optional<Slice> of_source;
  const auto slice_of = [&](Batch& batch) -> const Slice& {
    return options.sphere.flattening == 0 ? batch.slice() : of_source.emplace(a.lines(), batch.features());
  };
  const auto search = [&](Batch& batch, const IntersectJob& piece) {
    const std::size_t before = found.size();
    const Slice& slice = slice_of(batch);
    batch.run([&](auto& exec) { run_find_split_points(exec, piece, slice, found); });
    if (batch.device() == Device::kCpu) batch.hold((found.size() - before) * sizeof(SplitPoint));
  };
  const auto make_pieces = [&](Batch& batch) {
    const Slice& slice = slice_of(batch);
    rows = batch.run([&](auto& exec) { return run_make_pieces(exec, slice, options, found); });
  };
  run_contact_batches(
      engine, job, stream.shares, streams, [&] { found = {}; }, search,
      [&](Batch& batch) { stream.take(as_result(engine, std::exchange(rows, {})), batch.features()); },
      make_pieces);
}

Pieces all_pieces(Engine& engine, const Operand& a, const Operand* b, const SplitOptions& options) {
  std::vector<Pieces> batches;
  find_pieces(engine, a, b, options, collect_in(batches), false);
  return joined(engine, std::move(batches));
}

}  // namespace

Pieces split(Engine& engine, const Operand& a, const Operand& b, const SplitOptions& options) {
  return all_pieces(engine, a, &b, options);
}

Pieces split(Engine& engine, const Operand& a, const SplitOptions& options) {
  return all_pieces(engine, a, nullptr, options);
}

void split(Engine& engine, const Operand& a, const Operand& b, const SplitOptions& options,
           const Stream<Pieces>& stream) {
  find_pieces(engine, a, &b, options, stream, true);
}

void split(Engine& engine, const Operand& a, const SplitOptions& options, const Stream<Pieces>& stream) {
  find_pieces(engine, a, nullptr, options, stream, true);
}

}  // namespace geoarc
