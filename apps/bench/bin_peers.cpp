#include <algorithm>
#include <cstdio>
#include <memory>

#include "bin.h"

namespace geoarc::bench {
namespace {

// It prints the number of occupied cells, and then each call's seconds.
constexpr const char* kBincount = R"("${GEOARC_BENCH_PYTHON:-python3}" -c '
import sys, timeit, numpy
cells = numpy.fromfile(sys.stdin.buffer, numpy.uint32).astype(numpy.intp)
seconds = timeit.repeat(lambda: numpy.bincount(cells), number=1, repeat=max(6, 2000000 // cells.size))
print(numpy.count_nonzero(numpy.bincount(cells)), *seconds)
' </dev/fd/)";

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
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(cells.data(), sizeof cells[0], cells.size(), file.get()) != cells.size())
    return {};
  if (std::fseek(file.get(), 0, SEEK_SET) != 0) return {};
  const std::string command = kBincount + std::to_string(fileno(file.get()));
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> python(popen(command.c_str(), "r"), pclose);
  double rows = 0;
  if (!python || std::fscanf(python.get(), "%lf", &rows) != 1) return {};
  for (double seconds = 0; std::fscanf(python.get(), "%lf", &seconds) == 1;) trial.seconds.push_back(seconds);
  return {.rows = static_cast<std::uint64_t>(rows), .comparable = rows};
}

}  // namespace geoarc::bench
