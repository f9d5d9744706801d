// Lets a rank ask others for what they hold, while they work.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "geoarc/io/ranges.h"
#include "ranks/link.h"

namespace geoarc::cli {

// Every rank makes one, and keeps it until none has any more to ask.
class Questions {
 public:
  // Answers on a thread of its own, which calls `fail` while it handles an exception.
  Questions(Link& link, io::Team::Answer answer, std::function<void()> fail);

  // From any thread. The answers are in the order of the ranks, which must differ.
  std::vector<std::string> ask(const std::vector<int>& ranks, const std::string& question);

 private:
  void answer_until(const std::stop_token& stop) const;

  Link& link_;
  io::Team::Answer answer_;
  std::mutex asking_;
  std::jthread answerer_;
};

}  // namespace geoarc::cli
