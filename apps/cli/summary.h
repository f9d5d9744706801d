// What a job tells its user on standard error when it ends.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/src/table/source/raw_layer.h"
#include "engine/src/table/text.h"
#include "geoarc/engine.h"

namespace geoarc::cli {

using io::counted;
using io::grouped;
using io::length_in_words;

// Shows control characters from a file as escapes, so that they cannot drive the terminal.
void print_message(std::string_view line);

class Summary {
 public:
  explicit Summary(bool quiet) : quiet_(quiet) {}

  // A line that -q hides.
  void add(std::string line);
  // Something left out or changed, which is told even under -q.
  void add_notice(const std::string& notice) { lines_.push_back("note: " + notice); }
  // The first line names the inputs, and their notices follow it. So the last input is added first.
  void add_input(const io::Layer& layer, const io::LayerSize& size);
  void add_time(std::string stage, double seconds) { times_.push_back({std::move(stage), seconds}); }
  // A line that follows the times.
  void add_detail(std::string line) { details_.push_back(std::move(line)); }

  void print(bool with_times) const;

 private:
  bool quiet_;
  std::vector<std::string> inputs_, lines_, details_;
  std::string datum_name_;
  std::vector<StageTime> times_;
};

}  // namespace geoarc::cli
