#include "apps/mpi/ordered_output.h"

#include <utility>

#include "engine/src/table/bytes.h"

namespace geoarc::mpi {
namespace {

constexpr std::size_t kMessageBytes = std::size_t{2} << 20;

}  // namespace

OrderedOutput::OrderedOutput(Ranks& ranks, Schedule schedule, Deliver deliver)
    : ranks_(ranks), schedule_(std::move(schedule)), deliver_(std::move(deliver)), carrier_([this] {
        try {
          ranks_.is_first() ? collect() : forward();
        } catch (const std::exception&) {
          ranks_.fail(cli::current_failure());
        }
      }) {}

OrderedOutput::~OrderedOutput() {
  queue_.close();
  carrier_.join();
}

std::optional<FeatureRange> OrderedOutput::next_share() {
  if (shares_taken_ > 0) add(Record::kEndOfShare, "");
  const std::size_t share =
      schedule_.is_in_turn ? shares_taken_ * ranks_.size() + ranks_.rank() : ranks_.next_share();
  if (share >= schedule_.shares.size()) return std::nullopt;
  ++shares_taken_;
  return schedule_.shares[share];
}

void OrderedOutput::add(Record record, std::string_view bytes) {
  io::pack(message_, std::pair(record, bytes));
  if (record == Record::kEndOfShare || message_.size() >= kMessageBytes) {
    queue_.push(message_);  // A copy has no spare room, and this keeps its own.
    message_.clear();
  }
}

// A rank's shares ascend, so its next message is always the one that is due.
void OrderedOutput::collect() {
  for (std::size_t share = 0; share < schedule_.shares.size(); ++share) {
    const int owner = schedule_.is_in_turn ? static_cast<int>(share % ranks_.size()) : ranks_.owner_of(share);
    for (bool ended = false; !ended;)
      ended = deliver_all(owner == 0 ? queue_.pop().value() : ranks_.receive(owner, Tag::kResults));
  }
}

// Whether the message ends its share.
bool OrderedOutput::deliver_all(std::string_view message) const {
  for (io::ByteReader records(message); !records.rest().empty();) {
    const auto record = records.next<Record>();
    if (record == Record::kEndOfShare) return true;
    deliver_(record, records.next<std::string_view>());
  }
  return false;
}

void OrderedOutput::forward() {
  while (const std::optional<std::string> message = queue_.pop())
    ranks_.send_to_first(Tag::kResults, *message);
}

}  // namespace geoarc::mpi
