// The options that every verb takes, whichever driver runs it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/src/verbs/common/options.h"
#include "geoarc/io/layer.h"
#include "geoarc/io/read_options.h"

namespace geoarc::verbs {

struct Settings {
  std::vector<io::ReadOptions> inputs;  // One for each that was given.
  std::optional<double> radius_m;       // For an ellipsoid that is not the Earth's size, its mean radius.
  std::optional<Ellipsoid> ellipsoid;
  AngleUnit unit = AngleUnit::kDegrees;
  std::array<std::optional<double>, 3> snap_m;  // By Side: of both inputs together, after that of each alone.
  bool wants_summary = true;                    // Without, a verb skips what it counts only for that.

  // Inputs that a verb's own options name, and the driver's way to read one.
  std::vector<std::string> other_inputs;
  std::function<io::Layer(const std::string& name, const io::ReadOptions&)> read_other;

  bool snaps() const { return snap_m[0] || snap_m[1] || snap_m[2]; }
};

// Such as "WGS 84" or "a sphere of radius 6,371 km".
std::string surface_in_words(const Sphere& sphere);

// Collects what is given for them. It must stay where it is.
class SharedOptions {
 public:
  explicit SharedOptions(Options& options);
  SharedOptions(const SharedOptions&) = delete;
  SharedOptions& operator=(const SharedOptions&) = delete;

  // For inputs that should hold this geometry. An input's own options replace the shared ones, or add to
  // those that are lists.
  Settings settle(std::span<const io::Wanted> inputs) const;

  struct InputOption;

 private:
  struct Given {
    const InputOption* option;
    Side side;
    std::vector<std::string> values;
  };

  void declare(Options& options, std::span<const InputOption> table);

  Settings settings_;
  std::vector<Given> given_;
};

}  // namespace geoarc::verbs
