// Sums that are rounded only when read, so that order, grouping, threads and device change no bit.
#pragma once

#include <array>
#include <cstdint>

#include "geoarc/engine.h"

namespace geoarc {

// The exact sum of doubles of any size. It starts at zero, and can be copied as bytes between processes.
class Total {
 public:
  Total& operator+=(double value);
  Total& operator+=(const Total& other);

  // Correctly rounded. NaN if a value was, or if both infinities were among them.
  double value() const;

 private:
  std::array<std::int64_t, 76> words_{};
};

// The values may be in host or device memory.
Total total(Engine& engine, View<const double> values);

}  // namespace geoarc
