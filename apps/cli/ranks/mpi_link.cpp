#include <mpi.h>

#include <mutex>

#include "ranks/link.h"

namespace geoarc::cli {
namespace {

// MPI counts in ints. A message goes in pieces of this size and one shorter, which may be empty.
constexpr std::size_t kPieceBytes = std::size_t{1} << 30;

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
    for (std::size_t first = 0; first <= bytes.size(); first += kPieceBytes) {
      const std::string_view piece = bytes.substr(first, kPieceBytes);
      complete([&](MPI_Request* request) {
        MPI_Isend(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to, static_cast<int>(tag),
                  MPI_COMM_WORLD, request);
      });
    }
  }

  std::optional<Message> try_receive(int from, Tag tag) override {
    Message message{.from = from == kAnyRank ? MPI_ANY_SOURCE : from, .bytes = {}};
    std::optional<std::size_t> piece_bytes = try_append(message, tag);
    if (!piece_bytes) return std::nullopt;
    while (piece_bytes == kPieceBytes) sleep_until([&] { return (piece_bytes = try_append(message, tag)); });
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
  void complete(const Start& start) {
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(mutex_);
      start(&request);
    }
    sleep_until([&] {
      const std::scoped_lock lock(mutex_);
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
  }

  // The size of the piece, if one had come.
  std::optional<std::size_t> try_append(Message& message, Tag tag) {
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
    const std::size_t first = message.bytes.size();
    message.bytes.resize(first + static_cast<std::size_t>(count));
    complete([&](MPI_Request* request) {
      MPI_Imrecv(message.bytes.data() + first, count, MPI_BYTE, &piece, request);
    });
    return count;
  }

  std::mutex mutex_;
  int rank_ = 0, size_ = 1;
};

}  // namespace
}  // namespace geoarc::cli

extern "C" geoarc::cli::Link* geoarc_open_link() {
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
  return level < MPI_THREAD_SERIALIZED ? nullptr : new geoarc::cli::MpiLink;
}
