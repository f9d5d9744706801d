// What a verb is. To add one, write verbs/NAME.cpp, and name it in verbs.h, verbs.cpp and CMakeLists.txt.
#pragma once

#include <string>
#include <vector>

#include "geoarc/io/read.h"

namespace geoarc::cli {

class Job;
class Options;

struct VerbInput {
  std::string name;  // As in the usage line, such as "A" or "ZONES".
  std::string help;
  io::Wanted wanted = io::Wanted::kLines;
  bool required = true;
};

struct VerbInfo {
  std::string name;
  std::string alias{};
  std::string purpose;  // One line, for the list of verbs.
  std::string details;  // What a row is, and its columns.
  std::string example;
  std::vector<VerbInput> inputs;  // One or two.
  bool has_map = false;           // It takes --map, and calls Job::draw().
  bool is_shared = true;          // Among ranks. Otherwise the first runs it alone.
};

class Verb {
 public:
  Verb() = default;
  Verb(const Verb&) = delete;
  Verb& operator=(const Verb&) = delete;
  virtual ~Verb() = default;

  virtual VerbInfo info() const = 0;
  // Its own options. Those of every verb are added after them.
  virtual void declare(Options& options) = 0;
  // Checks those options, then calls read() on the job, and stream() or add_up() and write().
  virtual void run(Job& job) = 0;
};

}  // namespace geoarc::cli
