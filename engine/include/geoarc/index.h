// A spatial index of lines, to keep and query many times.
#pragma once

#include <memory>
#include <utility>

#include "geoarc/engine.h"
#include "geoarc/geometry.h"

namespace geoarc {

// The arrays behind `lines` must outlive the index, unchanged. It serves calls on the engine that built it.
// With Device::kAuto, it is built again for the other device once calls have shown that this pays. Copies
// share one index.
class Index {
 public:
  Index(Engine& engine, const Lines& lines);

  const Lines& lines() const;

  struct State;
  explicit Index(std::shared_ptr<const State> built) : state_(std::move(built)) {}
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace geoarc
