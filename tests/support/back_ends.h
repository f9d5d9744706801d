// TEST_P(EveryBackEnd, Name) runs once for each way that an engine can do its work.
#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "geoarc/engine.h"

namespace geoarc::test {

struct BackEnd {
  const char* name;
  EngineOptions options;
};

void PrintTo(const BackEnd& back_end, std::ostream* stream);

// All back ends run in one process, so a function-local static holds an oracle's answer for them all.
class EveryBackEnd : public testing::TestWithParam<BackEnd> {
 protected:
  // Skips the test if this machine lacks the back end.
  void SetUp() override;

  Engine& engine() { return engine_.value(); }
  static bool on_gpu() { return GetParam().options.device == Device::kGpu; }

 private:
  std::optional<Engine> engine_;
};

// One thread at its fastest, whose bits every back end must give.
Engine reference_engine();

// In its last call. Requires an engine with `timing`.
bool had_stage(const Engine& engine, const char* name);

}  // namespace geoarc::test
