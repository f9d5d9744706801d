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

#include "geoarc/stream.h"
#include "ranks/ranks.h"
#include "ranks/spool.h"

namespace geoarc::cli {

enum class Record : std::uint8_t { kRows, kMap, kEndOfShare };

// Every rank makes one, with the same shares. It must not be destroyed before next() has given nothing: after
// a failure, call Ranks::fail().
class Relay {
 public:
  // Gets every rank's records, on a thread of the first rank.
  using Deliver = std::function<void(Record, std::string_view)>;

  Relay(Ranks& ranks, std::vector<FeatureRange> shares, Deliver deliver);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();  // Waits until this rank's records have left or, on the first, until all are delivered.

  // Ends this rank's last share, and gives its next.
  std::optional<FeatureRange> next();
  void add(Record record, std::string_view bytes);

  std::size_t shares_taken() const { return shares_taken_; }

 private:
  void collect();
  bool deliver_all(std::string_view message) const;
  void forward();

  Ranks& ranks_;
  std::vector<FeatureRange> shares_;
  Deliver deliver_;
  std::size_t shares_taken_ = 0;
  std::string message_;
  Spool spool_;
  std::thread carrier_;
};

}  // namespace geoarc::cli
