// The inputs' names, and the options that say how to read both or, spelt --a-NAME or --b-NAME, one.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "geoarc/io/read.h"
#include "options.h"
#include "verb.h"

namespace geoarc::cli {

class InputOptions {
 public:
  InputOptions(Options& options, std::vector<VerbInput> inputs);
  InputOptions(const InputOptions&) = delete;
  InputOptions& operator=(const InputOptions&) = delete;

  // After parsing. An input's own options replace the shared ones, or add to those that are lists.
  std::vector<io::Input> resolve() const;

  struct Option;

 private:
  struct Given {
    const Option* option;
    std::string text;
  };

  void declare(Options& options, const Option& option, const std::string& heading);

  std::vector<VerbInput> inputs_;
  std::array<std::string, 2> names_;
  std::vector<Given> shared_;
  std::array<std::vector<Given>, 2> own_;
};

}  // namespace geoarc::cli
