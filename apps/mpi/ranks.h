// The processes that run one job together. The first deals out the work, writes the result, and ends them
// all.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "apps/cli/command.h"
#include "apps/cli/failure.h"
#include "apps/mpi/launch.h"
#include "io/src/read/blocks/team.h"

namespace geoarc::mpi {

class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();  // Waits until the first rank has finished.

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_first() const { return rank_ == 0; }

  // Fills in the threads and device that the user left open.
  void take_share_of_node(cli::Command& command) const;

  // Shares are numbered from 0. Each rank starts with that of its own number, and then gets the next that
  // nobody has. It may be past the last.
  std::size_t next_share();
  // On the first rank. Waits until the share has been dealt.
  int owner_of(std::size_t share);

  void send_to_first(Tag tag, std::string_view bytes) const { launch_.link->send(0, tag, bytes); }
  std::string receive(int from, Tag tag) const;

  // All call it. On the first rank, `take` gets the bytes of each other one, in order.
  void gather(std::string_view own, const std::function<void(int, std::string_view)>& take) const;

  // For reading an input together.
  io::Team team() const;
  std::size_t bytes_exchanged() const { return bytes_exchanged_; }  // Sent to the others in that way.

  // All call it. Throws InputError, ending in `advice`, unless they give the same bytes.
  void require_same(std::string_view own, const std::string& what, const std::string& advice) const;

  // From any thread: ends every rank, with the first such message and without an output file.
  [[noreturn]] void fail(const cli::Failure& failure);

 private:
  std::vector<std::string> all_to_all(std::vector<std::string> given) const;
  std::size_t deal_to(int rank);
  void serve();
  void wait_for_end() const;
  void end_others(int status) const;
  void leave();

  Launch launch_;
  int rank_, size_;
  bool has_had_share_ = false;
  mutable std::size_t bytes_exchanged_ = 0;
  std::mutex dealing_, failing_;
  std::condition_variable dealt_;
  std::vector<int> owners_;
  std::atomic<bool> is_over_ = false;
  std::thread listener_;
};

}  // namespace geoarc::mpi
