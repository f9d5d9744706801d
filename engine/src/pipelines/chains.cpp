#include "engine/src/pipelines/chains.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

OverlapPoint point_at(const StretchEnd& end, bool exchanged = false) {
  return exchanged ? OverlapPoint{end.b, end.a, {end.spot.on_b, end.spot.on_a}}
                   : OverlapPoint{end.a, end.b, end.spot};
}

auto place_of(const OverlapPoint& point) {
  return std::tuple(point.a, point.spot.on_a, point.b, point.spot.on_b);
}

// A vertex belongs to the arc that starts there, which at a ring's close is its first.
auto start_as_reported(const Stretch& stretch) {
  const StretchEnd& from = stretch.from;
  const bool moves_on = from.spot.on_b == Site::kEnd && from.next_a != kNoVertex;
  return place_of(moves_on ? OverlapPoint{from.a, from.next_b, {from.spot.on_a, Site::kStart}}
                           : point_at(from));
}

// A way into a stretch. With one layer, a stretch calls the earlier pass A, so the two passes can exchange
// names where one goes round a ring's close.
struct Entry {
  std::size_t stretch;
  bool at_to;
  bool exchanged;  // Compared with where the walk began.

  Entry far_end() const { return {stretch, !at_to, exchanged}; }
};

class Joiner {
 public:
  Joiner(std::vector<Stretch> cut, bool one_layer, Chains& result)
      : stretches_(std::move(cut)), one_layer_(one_layer), result_(result), joined_(stretches_.size()) {
    // A whole ring starts with whichever of its stretches comes first, which is then at A's close.
    std::ranges::sort(stretches_, {}, start_as_reported);
    for (std::size_t i = 0; i < stretches_.size(); ++i) {
      for (const bool at_to : {false, true}) {
        const StretchEnd& end = end_at({i, at_to, false});
        if (end.next_a != kNoVertex) doors_.emplace_back(Door{end.a, end.b, at_to}, i);
      }
    }
    std::ranges::sort(doors_);
  }

  void join_all() {
    for (const bool rings : {false, true}) {
      for (std::size_t i = 0; i < stretches_.size(); ++i) {
        for (const bool at_to : {false, true}) {
          const Entry entry{i, at_to, false};
          if (!joined_[i] && (rings || !beyond(entry))) join_from(entry);
        }
      }
    }
  }

 private:
  using Door = std::tuple<VertexIndex, VertexIndex, bool>;  // A piece, and which of its ends.

  const StretchEnd& end_at(const Entry& entry) const {
    return entry.at_to ? stretches_[entry.stretch].to : stretches_[entry.stretch].from;
  }

  // The way into the stretch that adjoins this end.
  std::optional<Entry> beyond(const Entry& exit) const {
    const StretchEnd& end = end_at(exit);
    if (end.next_a == kNoVertex) return std::nullopt;
    const bool exchange = one_layer_ && end.next_a > end.next_b;
    const bool at_to = exchange && stretches_[exit.stretch].way < 0 ? exit.at_to : !exit.at_to;
    const Door door = exchange ? Door{end.next_b, end.next_a, at_to} : Door{end.next_a, end.next_b, at_to};
    const auto found = std::ranges::lower_bound(doors_, door, {}, &std::pair<Door, std::size_t>::first);
    if (found == doors_.end() || found->first != door) return std::nullopt;
    return Entry{found->second, at_to, exit.exchanged != exchange};
  }

  void add_leg(const Entry& entry, const std::optional<Entry>& previous) {
    const Leg leg = leg_of(stretches_[entry.stretch]);
    const bool same_pass = previous && previous->exchanged == entry.exchanged;
    if (same_pass && !entry.at_to && result_.legs.back().to.a <= leg.from.a) {
      result_.legs.back().to = leg.to;
    } else if (same_pass && entry.at_to && leg.to.a <= result_.legs.back().from.a) {
      result_.legs.back().from = leg.from;
    } else {
      result_.legs.push_back(leg);
    }
  }

  void join_from(const Entry& first) {
    const std::size_t first_leg = result_.legs.size();
    std::optional<Entry> last;
    std::optional<Entry> next = first;
    for (; next && !joined_[next->stretch]; next = beyond(last->far_end())) {
      joined_[next->stretch] = true;
      add_leg(*next, last);
      last = next;
    }
    const std::int8_t way = stretches_[first.stretch].way;
    Chain chain{point_at(end_at(first)), point_at(end_at(first)), first_leg, result_.legs.size(), way,
                next.has_value()};
    if (chain.whole_ring) {
      chain.end = point_at(end_at(last->far_end()), last->exchanged);
    } else {
      choose_start(first, last->far_end(), chain);
    }
    result_.chains.push_back(chain);
  }

  // Of the ends where a pass heads forward into the overlap, the earliest starts it, and that pass is A.
  void choose_start(const Entry& one, const Entry& other, Chain& chain) const {
    bool chosen = false;
    for (const auto& [start, end] : {std::pair(one, other), std::pair(other, one)}) {
      if (start.at_to && !(one_layer_ && chain.way < 0)) continue;
      const OverlapPoint point = point_at(end_at(start), start.at_to);
      if (chosen && place_of(chain.start) <= place_of(point)) continue;
      chosen = true;
      chain.start = point;
      chain.end = point_at(end_at(end), start.at_to != (start.exchanged != end.exchanged));
    }
  }

  std::vector<Stretch> stretches_;
  bool one_layer_;
  Chains& result_;
  std::vector<bool> joined_;
  std::vector<std::pair<Door, std::size_t>> doors_;
};

}  // namespace

Chains join_stretches(std::span<const Stretch> stretches, bool one_layer) {
  Chains result;
  Joiner({stretches.begin(), stretches.end()}, one_layer, result).join_all();
  return result;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
