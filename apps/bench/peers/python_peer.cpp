#include "peers/python_peer.h"

#include <cstdio>
#include <memory>

namespace geoarc::bench {

Outcome run_in_python(Trial& trial, const std::string& script,
                      const std::vector<std::span<const std::byte>>& arrays) {
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  const File file(std::tmpfile(), std::fclose);
  std::string sizes;
  for (const std::span<const std::byte> array : arrays) {
    if (!file || std::fwrite(array.data(), 1, array.size(), file.get()) != array.size()) return {};
    sizes += std::to_string(array.size()) + ",";
  }
  if (std::fseek(file.get(), 0, SEEK_SET) != 0) return {};
  const std::string command = "OMP_NUM_THREADS=" + std::to_string(trial.threads) +
                              " \"${GEOARC_BENCH_PYTHON:-python3}\" -c 'import sys, timeit, numpy\n"
                              "arrays = [sys.stdin.buffer.read(size) for size in [" +
                              sizes + "]]\n" + script + "' </dev/fd/" + std::to_string(fileno(file.get()));
  const File python(popen(command.c_str(), "r"), pclose);
  double rows = 0;
  double comparable = 0;
  if (!python || std::fscanf(python.get(), "%lf %lf", &rows, &comparable) != 2) return {};
  for (double seconds = 0; std::fscanf(python.get(), "%lf", &seconds) == 1;) trial.seconds.push_back(seconds);
  return {.rows = static_cast<std::uint64_t>(rows), .comparable = comparable};
}

}  // namespace geoarc::bench
