#include "engine/src/ops/intersect/pipeline/splice.h"

#include <unordered_set>

#include "engine/src/runtime/pipeline/loaded_lines.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

GEOARC_INLINE std::uint64_t key_of(VertexIndex a, VertexIndex b) { return std::uint64_t{a} << 32 | b; }

GEOARC_INLINE bool is_cut_for_walk(const SectionEnd& end) {
  return end.next_a != kNoVertex && !passes_close(end.a, end.spot.on_a, end.next_a) &&
         !passes_close(end.b, end.spot.on_b, end.next_b);
}

// Finds the section that holds each pair's piece.
struct FindSections {
  LayerPair layers;
  std::uint32_t longest_walk;
  const ArcPair* pairs;
  OverlapSection* sections;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const ArcPair pair = pairs[i];
    const TwoLines lines = TwoLines::of(layers, pair, longest_walk);
    SharedArc piece{pair.a, pair.b, meet(ends_of(lines.a, pair.a), ends_of(lines.b, pair.b))};
    OverlapSection section{{}, {}, pair.a_part, pair.b_part, 0};
    for (SharedArc before; !follow_section(lines, piece, section); piece = before)
      lines.find_piece_beyond(piece, piece.meeting.from, before);
    sections[i] = section;
  }
};

// For each section, the last of those that follow it. Each round doubles the distance covered.
Buffer<std::size_t> last_in_line(Executor& exec, const OverlapSection* sorted, const std::uint64_t* keys,
                                 std::size_t count) {
  auto last = exec.allocate<std::size_t>(count);
  auto further = exec.allocate<std::size_t>(count);
  std::size_t* const next = last.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        const SectionEnd& end = sorted[i].to;
        next[i] = is_cut_for_walk(end) ? range_holding(keys, count, key_of(end.next_a, end.next_b)) : i;
      });
  for (std::size_t covered = 1; covered < count; covered *= 2, std::swap(last, further)) {
    const std::size_t* const from = last.data();
    std::size_t* const to = further.data();
    exec.for_each(
        count, GEOARC_LAMBDA(std::size_t i) { to[i] = from[from[i]]; });
  }
  return last;
}

}  // namespace

Buffer<OverlapSection> missing_sections(Executor& exec, const LayerPair& layers,
                                        std::span<const Buffer<OverlapSection>> cut) {
  std::vector<OverlapSection> all;
  std::unordered_set<std::uint64_t> end_pieces;
  const auto add_new = [&](const Buffer<OverlapSection>& sections) {
    for (const OverlapSection& section : exec.download(sections)) {
      if (end_pieces.insert(key_of(section.from.a, section.from.b)).second) all.push_back(section);
      end_pieces.insert(key_of(section.to.a, section.to.b));
    }
  };
  for (const Buffer<OverlapSection>& piece : cut) add_new(piece);
  const std::size_t given = all.size();
  for (std::size_t done = 0; done < all.size();) {
    std::vector<ArcPair> loose;
    for (; done < all.size(); ++done) {
      for (const SectionEnd& end : {all[done].from, all[done].to}) {
        ArcPair next{end.next_a, end.next_b, all[done].a_part, all[done].b_part};
        if (layers.one_layer && next.a > next.b) std::swap(next.a, next.b);
        if (end.next_a != kNoVertex && !end_pieces.contains(key_of(next.a, next.b))) loose.push_back(next);
      }
    }
    const auto pairs = exec.input<ArcPair>(loose);
    const auto found = exec.allocate<OverlapSection>(loose.size());
    exec.for_each(found.size(), FindSections{layers, walk_between_cuts(exec), pairs.data(), found.data()},
                  kHeavyGrain);
    add_new(found);
  }
  return copy_to_executor<OverlapSection>(exec, std::span(all).subspan(given));
}

Buffer<OverlapSection> splice_sections(Executor& exec, std::span<const Buffer<OverlapSection>> cut,
                                       Queue<Leg>& whole) {
  std::size_t count = 0;
  for (const Buffer<OverlapSection>& piece : cut) count += piece.size();
  if (count == 0) return {};
  const auto sorted_buffer = exec.allocate<OverlapSection>(count);
  const auto key_buffer = exec.allocate<std::uint64_t>(count);
  OverlapSection* const sorted = sorted_buffer.data();
  std::uint64_t* const keys = key_buffer.data();
  exec.sort(
      cut,
      GEOARC_LAMBDA(const OverlapSection& section) {
        return SortKey{key_of(section.from.a, section.from.b), 0};
      },
      {.major = 64, .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const OverlapSection& section) {
        sorted[rank] = section;
        keys[rank] = key_of(section.from.a, section.from.b);
      });
  const auto last_buffer = last_in_line(exec, sorted, keys, count);
  const std::size_t* const last = last_buffer.data();
  Queue<OverlapSection> closing;
  closing.make_room(exec, count);
  whole.make_room(exec, count / 2);
  exec.emit(
      count,
      GEOARC_LAMBDA(std::size_t i, const Sink<Leg>& legs, const Sink<OverlapSection>& sections) {
        OverlapSection section = sorted[i];
        section.to = sorted[last[i]].to;
        if (!is_cut_for_walk(section.from)) hand_on(section, legs, sections);
      },
      whole, closing);
  return closing.take();
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
