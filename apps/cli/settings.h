// The options that every verb takes.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/engine.h"
#include "geoarc/io/output.h"
#include "geoarc/io/read.h"
#include "verb.h"

namespace geoarc::cli {

struct Settings {
  std::vector<io::Input> inputs;  // Those that were given.
  io::Output output;
  std::string map_path;
  EngineOptions engine;
  std::optional<double> radius_m;
  std::optional<double> snap_m;                     // Of both inputs together.
  std::array<std::optional<double>, 2> own_snap_m;  // Of each alone, which comes first.
  AngleUnit unit = AngleUnit::kDegrees;
  bool quiet = false;
};

// Also fills in the verb's own options. Nothing if the help was asked for, and has been printed.
std::optional<Settings> parse_settings(Verb& verb, std::span<const std::string> arguments);

}  // namespace geoarc::cli
