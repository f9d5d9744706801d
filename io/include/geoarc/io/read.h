// Reads vector files and tables. docs/input.md says what is understood and what is refused.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geoarc/geometry.h"
#include "geoarc/io/layer.h"
#include "geoarc/io/read_options.h"

namespace geoarc::io {

struct Input {
  std::string name;  // A path, "-" for standard input, a glob, or "@" and a file that lists paths.
  ReadOptions options{};
};

// What the inputs of one job share.
struct ReadContext {
  int threads = 0;                   // 0: as many as the process may use.
  std::optional<double> radius_m{};  // Replaces the radius of the CRS's body.
  // Hears the fraction read so far, from any thread but one at a time. What it throws ends the reading.
  std::function<void(double)> progress{};
};

// Reads all inputs at once, and brings them to the datum that they share, or else to WGS 84. A column that
// the options name must exist in at least one of the inputs that it is named for. Throws InputError for a
// file that is missing, damaged or ambiguous, and UsageError for senseless options.
std::vector<Layer> read_layers(std::span<const Input> inputs, const ReadContext& context = {});

Layer read_layer(const std::string& name, const ReadOptions& options = {}, const ReadContext& context = {});

// The existing files that an input consists of, with sidecars and any list file. It opens none as data.
std::vector<std::string> input_files(const std::string& name);

}  // namespace geoarc::io
