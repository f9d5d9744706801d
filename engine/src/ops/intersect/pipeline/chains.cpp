#include "engine/src/ops/intersect/pipeline/chains.h"

#include <algorithm>
#include <optional>
#include <tuple>

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

OverlapPoint point_at(const SectionEnd& end, bool exchanged = false) {
  return exchanged ? OverlapPoint{end.b, end.a, {end.spot.on_b, end.spot.on_a}}
                   : OverlapPoint{end.a, end.b, end.spot};
}

auto place_of(const OverlapPoint& point) {
  return std::tuple(point.a, point.spot.on_a, point.b, point.spot.on_b);
}

// A vertex belongs to the arc that starts there, which at a ring's close is its first.
auto start_as_reported(const OverlapSection& section) {
  const SectionEnd& from = section.from;
  const bool moves_on = from.spot.on_b == Site::kEnd && from.next_a != kNoVertex;
  return place_of(moves_on ? OverlapPoint{from.a, from.next_b, {from.spot.on_a, Site::kStart}}
                           : point_at(from));
}

// One end of a section, by which a walk along the overlap enters or leaves it. With one layer, a section
// calls the earlier pass A, so the two passes can exchange names where one goes round a ring's close.
struct Entry {
  std::size_t section;
  bool at_to;
  bool exchanged;  // Compared with where the walk began.

  Entry far_end() const { return {section, !at_to, exchanged}; }
};

class Joiner {
 public:
  Joiner(std::vector<OverlapSection> cut, bool one_layer, Chains& result)
      : sections_(std::move(cut)), one_layer_(one_layer), result_(result), joined_(sections_.size()) {
    // A whole ring starts with whichever of its sections comes first, which is then at A's close.
    std::ranges::sort(sections_, {}, start_as_reported);
    for (std::size_t i = 0; i < sections_.size(); ++i) {
      for (const bool at_to : {false, true}) {
        const SectionEnd& end = end_at({i, at_to, false});
        if (end.next_a != kNoVertex) cut_ends_.emplace_back(EndKey{end.a, end.b, at_to}, i);
      }
    }
    std::ranges::sort(cut_ends_);
  }

  void join_all() {
    for (const bool rings : {false, true}) {
      for (std::size_t i = 0; i < sections_.size(); ++i) {
        for (const bool at_to : {false, true}) {
          const Entry entry{i, at_to, false};
          if (!joined_[i] && (rings || !beyond(entry))) join_from(entry);
        }
      }
    }
  }

 private:
  using EndKey = std::tuple<VertexIndex, VertexIndex, bool>;  // The arcs at a section's end, and `at_to`.

  const SectionEnd& end_at(const Entry& entry) const {
    return entry.at_to ? sections_[entry.section].to : sections_[entry.section].from;
  }

  // The way into the section that adjoins this end.
  std::optional<Entry> beyond(const Entry& exit) const {
    const SectionEnd& end = end_at(exit);
    if (end.next_a == kNoVertex) return std::nullopt;
    const bool exchange = one_layer_ && end.next_a > end.next_b;
    const bool at_to = exchange && sections_[exit.section].way < 0 ? exit.at_to : !exit.at_to;
    const EndKey key =
        exchange ? EndKey{end.next_b, end.next_a, at_to} : EndKey{end.next_a, end.next_b, at_to};
    const auto found = std::ranges::lower_bound(cut_ends_, key, {}, &std::pair<EndKey, std::size_t>::first);
    if (found == cut_ends_.end() || found->first != key) return std::nullopt;
    return Entry{found->second, at_to, exit.exchanged != exchange};
  }

  void add_leg(const Entry& entry, const std::optional<Entry>& previous) {
    const Leg leg = leg_of(sections_[entry.section]);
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
    for (; next && !joined_[next->section]; next = beyond(last->far_end())) {
      joined_[next->section] = true;
      add_leg(*next, last);
      last = next;
    }
    const std::int8_t way = sections_[first.section].way;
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

  std::vector<OverlapSection> sections_;
  bool one_layer_;
  Chains& result_;
  std::vector<bool> joined_;
  std::vector<std::pair<EndKey, std::size_t>> cut_ends_;
};

}  // namespace

Chains join_sections(std::span<const OverlapSection> sections, bool one_layer) {
  Chains result;
  Joiner({sections.begin(), sections.end()}, one_layer, result).join_all();
  return result;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
