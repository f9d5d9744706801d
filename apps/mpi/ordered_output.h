// Deals a job's shares to the ranks as they come free, and brings their results to the first in the order of
// the shares, while the work goes on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "apps/mpi/ranks.h"
#include "apps/mpi/shares.h"
#include "apps/mpi/spill_queue.h"
#include "geoarc/stream.h"

namespace geoarc::mpi {

enum class Record : std::uint8_t { kRows, kMap, kEndOfShare };

// Every rank makes one, with the same shares. It must not be destroyed before next_share() has given nothing:
// after a failure, call Ranks::fail().
class OrderedOutput {
 public:
  // Gets every rank's records, on a thread of the first rank.
  using Deliver = std::function<void(Record, std::string_view)>;

  OrderedOutput(Ranks& ranks, Schedule schedule, Deliver deliver);
  OrderedOutput(const OrderedOutput&) = delete;
  OrderedOutput& operator=(const OrderedOutput&) = delete;
  ~OrderedOutput();  // Waits until this rank's records have left or, on the first, until all are delivered.

  // Ends this rank's last share, and gives its next.
  std::optional<FeatureRange> next_share();
  void add(Record record, std::string_view bytes);

  std::size_t shares_taken() const { return shares_taken_; }

 private:
  void collect();
  bool deliver_all(std::string_view message) const;
  void forward();

  Ranks& ranks_;
  Schedule schedule_;
  Deliver deliver_;
  std::size_t shares_taken_ = 0;
  std::string message_;
  SpillQueue queue_;
  std::thread carrier_;
};

}  // namespace geoarc::mpi
