#include <mpi.h>

#include <algorithm>
#include <mutex>
#include <string>
#include <thread>

#include "apps/mpi/link.h"

namespace geoarc::mpi {
namespace {

// Without kernel help, MPI moves a long message in fragments, each of which needs both ranks awake. So a long
// one is first offered, by its size. Both may sleep until the offer is taken, and neither does after that.
constexpr std::size_t kLongestShortMessage = 2048;
constexpr char kShort = 's';
constexpr char kOffer = 'o';
constexpr std::size_t kPieceBytes = std::size_t{1} << 30;  // MPI counts in ints.

int body_tag(Tag tag) { return static_cast<int>(tag) + 256; }

enum class Wait : std::uint8_t { kAsleep, kAwake };

// Only messages between pairs of ranks, which work over every network, and one call at a time.
class MpiLink final : public Link {
 public:
  MpiLink() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  ~MpiLink() override { MPI_Finalize(); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int to, Tag tag, std::string_view bytes) override {
    const bool is_short = bytes.size() <= kLongestShortMessage;
    const std::string head = is_short ? kShort + std::string(bytes) : kOffer + std::to_string(bytes.size());
    complete(Wait::kAsleep, [&](MPI_Request* request) {
      (is_short ? MPI_Isend : MPI_Issend)(head.data(), static_cast<int>(head.size()), MPI_BYTE, to,
                                          static_cast<int>(tag), MPI_COMM_WORLD, request);
    });
    for (std::size_t first = 0; !is_short && first < bytes.size(); first += kPieceBytes) {
      const std::string_view piece = bytes.substr(first, kPieceBytes);
      complete(Wait::kAwake, [&](MPI_Request* request) {
        MPI_Isend(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to, body_tag(tag), MPI_COMM_WORLD,
                  request);
      });
    }
  }

  std::optional<Message> try_receive(int from, Tag tag) override {
    std::optional<Message> message = try_receive_head(from == kAnyRank ? MPI_ANY_SOURCE : from, tag);
    if (!message) return std::nullopt;
    std::string& bytes = message->bytes;
    const bool is_short = bytes.front() == kShort;
    bytes.erase(0, 1);
    if (is_short) return message;
    bytes.resize(std::stoull(bytes));
    for (std::size_t first = 0; first < bytes.size(); first += kPieceBytes) {
      const auto count = static_cast<int>(std::min(kPieceBytes, bytes.size() - first));
      complete(Wait::kAwake, [&](MPI_Request* request) {
        MPI_Irecv(&bytes[first], count, MPI_BYTE, message->from, body_tag(tag), MPI_COMM_WORLD, request);
      });
    }
    return message;
  }

  std::vector<std::string> exchange_on_node(std::string_view bytes) override {
    const std::scoped_lock lock(mutex_);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    int ranks = 0;
    MPI_Comm_size(node, &ranks);
    std::string all(bytes.size() * static_cast<std::size_t>(ranks), '\0');
    const auto count = static_cast<int>(bytes.size());
    MPI_Allgather(bytes.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, node);
    MPI_Comm_free(&node);
    std::vector<std::string> each;
    for (std::size_t first = 0; first < all.size(); first += bytes.size())
      each.push_back(all.substr(first, bytes.size()));
    return each;
  }

 private:
  template <class Start>
  void complete(Wait wait, const Start& start) {
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(mutex_);
      start(&request);
    }
    const auto is_done = [&] {
      const std::scoped_lock lock(mutex_);
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    };
    if (wait == Wait::kAsleep) return sleep_until(is_done);
    while (!is_done()) std::this_thread::yield();
  }

  std::optional<Message> try_receive_head(int from, Tag tag) {
    Message message{.from = from, .bytes = {}};
    MPI_Message piece = MPI_MESSAGE_NULL;
    int count = 0;
    {
      const std::scoped_lock lock(mutex_);
      int found = 0;
      MPI_Status status;
      // Open MPI fetches new messages only after a probe has found none.
      for (int probe = 0; probe < 2 && found == 0; ++probe)
        MPI_Improbe(message.from, static_cast<int>(tag), MPI_COMM_WORLD, &found, &piece, &status);
      if (found == 0) return std::nullopt;
      message.from = status.MPI_SOURCE;
      MPI_Get_count(&status, MPI_BYTE, &count);
    }
    message.bytes.resize(static_cast<std::size_t>(count));
    complete(Wait::kAwake, [&](MPI_Request* request) {
      MPI_Imrecv(message.bytes.data(), count, MPI_BYTE, &piece, request);
    });
    return message;
  }

  std::mutex mutex_;
  int rank_ = 0, size_ = 1;
};

}  // namespace
}  // namespace geoarc::mpi

extern "C" geoarc::mpi::Link* geoarc_open_link() {
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  return level < MPI_THREAD_SERIALIZED ? nullptr : new geoarc::mpi::MpiLink;
}
