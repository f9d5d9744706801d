#include "engine/src/ops/intersect/pipeline/contact_query.h"

#include <cmath>

#include "engine/src/index/jobs.h"
#include "engine/src/runtime/slice.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

bool has_tree(const Operand& operand, const IntersectOptions& options) {
  if (!std::isinf(options.max_dt)) return has_timed_index(operand);
  return operand.index() != nullptr && options.pairs != Pairs::kWithin;
}

Buffer<const double> times_if_limited(Executor& exec, const Operand& operand, std::span<const double> times,
                                      const IntersectOptions& options) {
  return std::isinf(options.max_dt) ? Buffer<const double>() : loaded_times(exec, operand, times);
}

}  // namespace

ContactQuery::ContactQuery(Executor& exec, const IntersectJob& job)
    : options(job.options),
      a_times(times_if_limited(exec, job.a, options.a_times, options)),
      b_times(job.b != nullptr ? times_if_limited(exec, *job.b, options.b_times, options) : a_times),
      a_chords(job.a_chords),
      b_chords(job.b_chords),
      a_base(job.a_base),
      b_base(job.b_base) {
  if (job.a.index() != nullptr) a = indexed(exec, job.a, 0);
  if (job.b != nullptr) b = job.b->index() != nullptr ? indexed(exec, *job.b, 1) : IndexedLines();
  const auto add_layer = [&](int input) {
    const Operand& operand = input == 0 ? job.a : *job.b;
    if (operand.index() == nullptr) (input == 0 ? a : *b).layer = LoadedLines(exec, operand.lines(), input);
  };
  const auto add_tree = [&](int input, const WantedRuns& wanted) {
    if (has_tree(input == 0 ? job.a : *job.b, options)) return;
    IndexedLines& side = input == 0 ? a : *b;
    side.layer.index_repeats(exec);
    side.tree = Tree(exec, side.layer, {(input == 0 ? a_times : b_times).data(), options.max_dt}, wanted);
  };
  if (job.b == nullptr) {
    add_layer(0);
    add_tree(0, {.by_feature = options.pairs == Pairs::kWithin});
    if (!job.only) return;
    b = a;
    a_is_part_of_b = true;
    const Features features(a.layer.lines());
    const auto first_part = [&](std::int64_t feature) {
      return static_cast<std::uint32_t>(features.first_part(feature));
    };
    a.tree = Tree(exec, a.layer, {a_times.data(), options.max_dt},
                  {first_part(job.only->first), first_part(job.only->end)});
    return;
  }
  // The tree that is less work goes first, and is made while the other layer is on its way.
  const auto work = [&](const Operand& operand) {
    return has_tree(operand, options) ? 0 : operand.lines().vertices.size();
  };
  const int first = work(*job.b) < work(job.a) ? 1 : 0;
  add_layer(first);
  exec.overlap([&] { add_layer(1 - first); }, [&] { add_tree(first, {}); });
  add_tree(1 - first,
           first == 0 ? runs_near(exec, a.tree, job.b->lines()) : runs_near(exec, b->tree, job.a.lines()));
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
