// Puts rows in order after they have been packed, so that the layers behind them need not be held meanwhile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "geoarc/io/output.h"
#include "geoarc/io/table.h"
#include "geoarc/memory.h"

namespace geoarc::io {

// What it holds spills past the memory cap.
class PackMerger {
 public:
  using Key = std::pair<std::int64_t, std::uint64_t>;

  explicit PackMerger(Output output);

  // The batch's keys must not decrease. All batches must have the same columns.
  void add(const Table& batch, const std::function<Key(std::size_t row)>& key_of);

  // Gives what pack_table() would for all rows so far, ordered by key and then as they came. It forgets them.
  void drain(const std::function<void(std::string_view)>& take);

 private:
  struct Run {
    BigVector<Key> keys;
    BigVector<char> rows;
  };

  Output output_;
  bool is_csv_;
  std::string schema_;
  std::vector<Run> runs_;
};

}  // namespace geoarc::io
