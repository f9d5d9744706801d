// All that geoarc asks of MPI. It lives in a module of its own, which a plain run never loads.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace geoarc::mpi {

// Messages with one tag from one rank arrive in order.
enum class Tag : std::uint8_t { kAsk, kShare, kResults, kGather, kFailed, kEnd };

inline constexpr int kAnyRank = -1;

struct Message {
  int from = 0;
  std::string bytes;
};

// Any thread may call it. If a call fails, MPI ends the job.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;  // Waits for every rank to get here.

  virtual int rank() const = 0;
  virtual int size() const = 0;

  // A large message waits for its receiver.
  virtual void send(int to, Tag tag, std::string_view bytes) = 0;
  virtual std::optional<Message> try_receive(int from, Tag tag) = 0;

  // What each rank of this node gave, in order of rank. All call it, with equally many bytes.
  virtual std::vector<std::string> exchange_on_node(std::string_view bytes) = 0;
};

// The module's one symbol is a `Link* ()` of this name. It gives null if MPI cannot serve several threads.
inline constexpr const char* kOpenLink = "geoarc_open_link";

// MPI's own waits spin, which takes a core from the ranks that have work.
template <class Condition>
void sleep_until(const Condition& holds) {
  using std::chrono::microseconds;
  for (microseconds pause(10); !holds(); pause = std::min(pause + pause / 4, microseconds(250)))
    std::this_thread::sleep_for(pause);
}

}  // namespace geoarc::mpi
