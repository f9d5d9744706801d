#include "engine/src/ops/total/jobs.h"

#include <bit>

#include "engine/src/runtime/state.h"
#include "kernels/math/exact_sum.h"

namespace geoarc {

Total& Total::operator+=(double value) {
  ExactSum one{};
  one.add(value);
  return *this += std::bit_cast<Total>(one);
}

Total& Total::operator+=(const Total& other) {
  auto sum = std::bit_cast<ExactSum>(*this);
  sum.merge(std::bit_cast<ExactSum>(other));
  return *this = std::bit_cast<Total>(sum);
}

double Total::value() const { return std::bit_cast<ExactSum>(*this).total(); }

Total total(Engine& engine, View<const double> values) {
  constexpr double kSecondsPerValue = 0.7e-9;
  Workload workload{.thread_seconds = kSecondsPerValue * static_cast<double>(values.size())};
  workload.add_input(values);
  return state_of(engine).run(workload, [&](auto& exec) { return run_total(exec, values); });
}

}  // namespace geoarc
