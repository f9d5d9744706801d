#include "ranks/relay.h"

#include <utility>

#include "geoarc/io/bytes.h"

namespace geoarc::cli {
namespace {

constexpr std::size_t kMessageBytes = std::size_t{2} << 20;

}  // namespace

Relay::Relay(Ranks& ranks, std::vector<FeatureRange> shares, Deliver deliver)
    : ranks_(ranks), shares_(std::move(shares)), deliver_(std::move(deliver)), carrier_([this] {
        try {
          ranks_.is_first() ? collect() : forward();
        } catch (const std::exception&) {
          ranks_.fail(current_failure());
        }
      }) {}

Relay::~Relay() {
  spool_.close();
  carrier_.join();
}

std::optional<FeatureRange> Relay::next() {
  if (shares_taken_ > 0) add(Record::kEndOfShare, "");
  const std::size_t share = ranks_.next_share();
  if (share >= shares_.size()) return std::nullopt;
  ++shares_taken_;
  return shares_[share];
}

void Relay::add(Record record, std::string_view bytes) {
  io::put_value(message_, record);
  io::put_array(message_, bytes);
  if (record == Record::kEndOfShare || message_.size() >= kMessageBytes) {
    spool_.push(message_);  // A copy has no spare room, and this keeps its own.
    message_.clear();
  }
}

// A rank's shares ascend, so its next message is always the one that is due.
void Relay::collect() {
  for (std::size_t share = 0; share < shares_.size(); ++share) {
    const int owner = ranks_.owner_of(share);
    for (bool ended = false; !ended;)
      ended = deliver_all(owner == 0 ? spool_.pop().value() : ranks_.receive(owner, Tag::kResults));
  }
}

// Whether the message ends its share.
bool Relay::deliver_all(std::string_view message) const {
  for (io::ByteReader records(message); !records.rest().empty();) {
    const auto record = records.value<Record>();
    if (record == Record::kEndOfShare) return true;
    deliver_(record, records.text());
  }
  return false;
}

void Relay::forward() {
  while (const std::optional<std::string> message = spool_.pop())
    ranks_.send_to_first(Tag::kResults, *message);
}

}  // namespace geoarc::cli
