// A queue of messages between two threads. A long one waits in a temporary file that has no name.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

namespace geoarc::cli {

class Spool {
 public:
  Spool() = default;
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // It never waits for the reader. Throws OutputError if the temporary folder is missing or full.
  void push(std::string message);
  void close();

  // Waits for the next message. Nothing once the spool is closed and empty.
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
  int descriptor_ = -1;
  std::size_t file_bytes_ = 0;
};

}  // namespace geoarc::cli
