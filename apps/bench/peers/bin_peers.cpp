#include <algorithm>

#include "bin.h"
#include "peers/python_peer.h"

namespace geoarc::bench {
namespace {

constexpr const char* kBincount = R"(
cells = numpy.frombuffer(arrays[0], numpy.uint32).astype(numpy.intp)
seconds = timeit.repeat(lambda: numpy.bincount(cells), number=1, repeat=max(6, 2000000 // cells.size))
occupied = numpy.count_nonzero(numpy.bincount(cells))
print(occupied, occupied, *seconds)
)";

}  // namespace

Outcome outcome_of_sorted(std::vector<std::uint32_t>& cells) {
  const auto rows = static_cast<std::uint64_t>(std::unique(cells.begin(), cells.end()) - cells.begin());
  return {.rows = rows, .comparable = static_cast<double>(rows)};
}

Outcome bin_with_std_sort(Trial& trial, const std::vector<std::uint32_t>& cells) {
  std::vector<std::uint32_t> sorted = trial.time([&] {
    std::vector<std::uint32_t> copy = cells;
    std::sort(copy.begin(), copy.end());
    return copy;
  });
  return outcome_of_sorted(sorted);
}

Outcome bin_with_numpy(Trial& trial, const std::vector<std::uint32_t>& cells) {
  return run_in_python(trial, kBincount, {std::as_bytes(std::span(cells))});
}

}  // namespace geoarc::bench
