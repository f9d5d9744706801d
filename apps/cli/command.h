// A command line: a verb's request, and the options that only the command has.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/src/table/mesh/weights.h"
#include "engine/src/verbs/common/request.h"
#include "geoarc/engine.h"
#include "geoarc/io/output.h"

namespace geoarc::cli {

// Its options point into it, so it stays where it is.
struct Command {
  explicit Command(const verbs::VerbEntry& verb);

  // False if the help was asked for. Throws UsageError.
  bool parse(std::span<const std::string> arguments);

  verbs::Request request;
  std::vector<std::string> input_names;
  io::Output output;
  std::string map_path;
  std::vector<std::string> overlays;
  std::string shown_column;
  std::optional<io::Normalization> normalization;
  EngineOptions engine;
  bool quiet = false;
};

}  // namespace geoarc::cli
