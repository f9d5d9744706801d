// Threads for reading.
#pragma once

#include <cstddef>
#include <functional>

namespace geoarc::io {

// Runs task(0) to task(count - 1), starting them in order. Tasks may block, nest and throw.
// After an exception no more are started, and that of the first task in order is thrown here.
void run_tasks(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

// The same for [0, size), cut into ranges of `grain`.
void run_ranges(std::size_t size, std::size_t grain, int threads,
                const std::function<void(std::size_t begin, std::size_t end)>& task);

}  // namespace geoarc::io
