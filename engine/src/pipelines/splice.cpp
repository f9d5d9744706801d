#include "engine/src/pipelines/splice.h"

#include <unordered_set>

#include "engine/src/pipelines/layer.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

GEOARC_INLINE std::uint64_t key_of(VertexIndex a, VertexIndex b) { return std::uint64_t{a} << 32 | b; }

GEOARC_INLINE bool is_cut_for_walk(const StretchEnd& end) {
  return end.next_a != kNoVertex && !passes_close(end.a, end.spot.on_a, end.next_a) &&
         !passes_close(end.b, end.spot.on_b, end.next_b);
}

// Finds the stretch that holds each pair's piece.
struct FindStretches {
  LayerPair layers;
  std::uint32_t longest_walk;
  const ArcPair* pairs;
  Stretch* stretches;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const ArcPair pair = pairs[i];
    const TwoLines lines{layers.a.line(pair.a_part), layers.b.line(pair.b_part), layers.one_layer,
                         longest_walk};
    Piece piece{pair.a, pair.b, meet(ends_of(lines.a, pair.a), ends_of(lines.b, pair.b))};
    Stretch stretch{{}, {}, pair.a_part, pair.b_part, 0};
    for (Piece before; !follow_stretch(lines, piece, stretch); piece = before)
      lines.find_piece_beyond(piece, piece.meeting.from, before);
    stretches[i] = stretch;
  }
};

// For each stretch, the last of those that follow it. Each round doubles the distance covered.
Buffer<std::size_t> last_in_line(Executor& exec, const Stretch* sorted, const std::uint64_t* keys,
                                 std::size_t count) {
  auto last = exec.allocate<std::size_t>(count);
  auto further = exec.allocate<std::size_t>(count);
  std::size_t* const next = last.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        const StretchEnd& end = sorted[i].to;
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

Buffer<Stretch> missing_stretches(Executor& exec, const LayerPair& layers,
                                  std::span<const Buffer<Stretch>> cut) {
  std::vector<Stretch> all;
  std::unordered_set<std::uint64_t> end_pieces;
  const auto add_new = [&](const Buffer<Stretch>& stretches) {
    for (const Stretch& stretch : exec.download(stretches)) {
      if (end_pieces.insert(key_of(stretch.from.a, stretch.from.b)).second) all.push_back(stretch);
      end_pieces.insert(key_of(stretch.to.a, stretch.to.b));
    }
  };
  for (const Buffer<Stretch>& piece : cut) add_new(piece);
  const std::size_t given = all.size();
  for (std::size_t done = 0; done < all.size();) {
    std::vector<ArcPair> loose;
    for (; done < all.size(); ++done) {
      for (const StretchEnd& end : {all[done].from, all[done].to}) {
        ArcPair next{end.next_a, end.next_b, all[done].a_part, all[done].b_part};
        if (layers.one_layer && next.a > next.b) std::swap(next.a, next.b);
        if (end.next_a != kNoVertex && !end_pieces.contains(key_of(next.a, next.b))) loose.push_back(next);
      }
    }
    const auto pairs = exec.input<ArcPair>(loose);
    const auto found = exec.allocate<Stretch>(loose.size());
    exec.for_each(found.size(), FindStretches{layers, walk_between_cuts(exec), pairs.data(), found.data()},
                  kHeavyGrain);
    add_new(found);
  }
  return copy_to_executor<Stretch>(exec, std::span(all).subspan(given));
}

Buffer<Stretch> splice_stretches(Executor& exec, std::span<const Buffer<Stretch>> cut, Queue<Leg>& whole) {
  std::size_t count = 0;
  for (const Buffer<Stretch>& piece : cut) count += piece.size();
  if (count == 0) return {};
  const auto sorted_buffer = exec.allocate<Stretch>(count);
  const auto key_buffer = exec.allocate<std::uint64_t>(count);
  Stretch* const sorted = sorted_buffer.data();
  std::uint64_t* const keys = key_buffer.data();
  exec.sort(
      cut,
      GEOARC_LAMBDA(const Stretch& stretch) {
        return SortKey{key_of(stretch.from.a, stretch.from.b), 0};
      },
      {.major = 64, .minor = 0},
      GEOARC_LAMBDA(std::size_t rank, const Stretch& stretch) {
        sorted[rank] = stretch;
        keys[rank] = key_of(stretch.from.a, stretch.from.b);
      });
  const auto last_buffer = last_in_line(exec, sorted, keys, count);
  const std::size_t* const last = last_buffer.data();
  Queue<Stretch> closing;
  closing.make_room(exec, count);
  whole.make_room(exec, count / 2);
  exec.emit(
      count,
      GEOARC_LAMBDA(std::size_t i, const Sink<Leg>& legs, const Sink<Stretch>& stretches) {
        Stretch stretch = sorted[i];
        stretch.to = sorted[last[i]].to;
        if (!is_cut_for_walk(stretch.from)) hand_on(stretch, legs, stretches);
      },
      whole, closing);
  return closing.take();
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
