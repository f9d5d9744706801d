// What near, nearest and on-arc share: how their first input and its times reach the engine.
#pragma once

#include "engine/src/verbs/common/verb.h"

namespace geoarc::verbs {

// The first input. Points go to the engine one by one, unless it must know which are of one multipoint.
class SearchedFeatures {
 public:
  explicit SearchedFeatures(const Inputs& inputs);

  bool are_points() const { return are_points_; }
  Operand operand() const;
  Shares shares() const { return are_points_ ? inputs_.point_shares() : inputs_.shares; }

  // From the engine's range, which may count points.
  FeatureRange features(const FeatureRange& range) const {
    return are_points_ ? inputs_.features_of_points(range) : range;
  }

 private:
  const Inputs& inputs_;
  bool are_points_;
};

// The layer's times, if it has any. Under a finite max_dt, throws unless each vertex has one.
std::span<const double> times_for_search(const io::Layer& layer, double max_dt);

}  // namespace geoarc::verbs
