// Results batch by batch, for those too large to hold, and jobs that several processes share.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace geoarc {

// Features `first` to `end` - 1 of a call's first input. Each point counts as a feature.
struct FeatureRange {
  std::int64_t first = 0;
  std::int64_t end = 0;
  friend bool operator==(const FeatureRange&, const FeatureRange&) = default;
};

// Gives the features whose rows a call should find next, and nothing when there are no more. It is asked
// again only once all rows of the last range have been handed over. Without one, a call finds all rows.
using Shares = std::function<std::optional<FeatureRange>()>;

template <class Rows>
struct Stream {
  // Gets the rows of these features, batch by batch in their final order. Each share has at least one batch,
  // which may be empty. Numbers of vertices and points are those of the whole inputs. It runs on the calling
  // thread, and may use the engine.
  std::function<void(Rows, const FeatureRange&)> take;
  Shares shares{};
};

}  // namespace geoarc
