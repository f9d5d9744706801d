#include "read/track_roll.h"

#include <string_view>
#include <unordered_map>

#include "geoarc/io/bytes.h"

namespace geoarc::io {
namespace {

// The ids that it is given must outlive it.
class Numbering {
 public:
  std::int64_t number_of(std::string_view id) {
    const auto [known, is_new] = numbers_.try_emplace(id, std::ssize(roll.fixes));
    if (is_new) {
      roll.ids.push_back(id);
      roll.fixes.push_back(0);
    }
    return known->second;
  }

  TrackRoll roll;

 private:
  std::unordered_map<std::string_view, std::int64_t> numbers_;
};

// A name may belong to no fix that is left, so the fixes give the order.
std::string number_own_tracks(std::span<FixBlock> blocks) {
  Numbering own;
  for (const FixBlock& block : blocks) {
    const std::vector<std::string>& names = block.piece.track_names;
    std::vector<std::int64_t> numbers(names.size(), -1);
    for (std::int64_t& code : block.piece.track_codes) {
      std::int64_t& number = numbers[static_cast<std::size_t>(code)];
      if (number < 0) number = own.number_of(names[static_cast<std::size_t>(code)]);
      code = number;
      ++own.roll.fixes[static_cast<std::size_t>(number)];
    }
  }
  std::string bytes;
  for (std::size_t track = 0; track < own.roll.fixes.size(); ++track) {
    put_array(bytes, own.roll.ids[track]);
    put_value(bytes, own.roll.fixes[track]);
  }
  return bytes;
}

}  // namespace

TrackRoll call_roll(std::span<FixBlock> blocks, const Team& team) {
  const std::vector<std::string> rolls = team.exchange(number_own_tracks(blocks));
  Numbering all;
  BigVector<std::int64_t> numbers;  // Of this member's tracks.
  for (int member = 0; member < team.size; ++member) {
    for (ByteReader roll(rolls[static_cast<std::size_t>(member)]); !roll.rest().empty();) {
      const std::int64_t number = all.number_of(roll.text());
      all.roll.fixes[static_cast<std::size_t>(number)] += roll.value<std::int64_t>();
      if (member == team.member) numbers.push_back(number);
    }
  }
  for (FixBlock& block : blocks) {
    for (std::int64_t& code : block.piece.track_codes) code = numbers[static_cast<std::size_t>(code)];
    block.piece.track_names = std::vector<std::string>();
  }
  return std::move(all.roll);
}

}  // namespace geoarc::io
