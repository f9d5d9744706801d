// A queue of messages between two threads. A long one waits in a temporary file that has no name.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "engine/src/runtime/spill_file.h"

namespace geoarc::mpi {

class SpillQueue {
 public:
  // It never waits for the reader. Throws Error if the temporary folder is missing or full.
  void push(std::string message);
  void close();

  // Waits for the next message. Nothing once the queue is closed and empty.
  std::optional<std::string> pop();

 private:
  struct Entry {
    std::string held;
    std::size_t offset = 0, filed_bytes = 0;
  };

  Entry file(const std::string& message);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;
  std::size_t held_bytes_ = 0;
  bool is_closed_ = false;
  std::optional<SpillFile> file_;
  std::size_t file_bytes_ = 0;
};

}  // namespace geoarc::mpi
