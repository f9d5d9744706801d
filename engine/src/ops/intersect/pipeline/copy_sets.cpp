#include "engine/src/ops/intersect/pipeline/copy_sets.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Shorter chunks are more to sort. With longer ones, lines are compared arc by arc for longer where they
// part.
int chunk_spacing_log2(const Executor& exec) { return exec.longest_walk() < 16 ? 1 : 4; }

struct MarkChunkStarts {
  LinesView lines;
  int spacing_log2;
  std::uint64_t* words;

  GEOARC_INLINE std::uint64_t operator()(std::size_t index) const {
    const auto first = static_cast<VertexIndex>(64 * index);
    const VertexIndex count = min<VertexIndex>(64, lines.vertex_count - first);
    std::uint64_t word = 0;
    for (VertexIndex nth = 0; nth < count;) {
      const Line line = lines.line(lines.part_of(first + nth));
      for (; nth < count && first + nth <= line.last; ++nth)
        word |= std::uint64_t{starts_chunk(line, first + nth, spacing_log2) ? 1U : 0U} << nth;
    }
    words[index] = word;
    return count_bits(word);
  }
};

struct ReadContents {
  LayerPair layers;
  const double *a_times, *b_times;
  bool by_feature;

  GEOARC_INLINE ChunkContents operator()(const Chunk& chunk) const {
    return {chunk.is_in_a ? layers.a : layers.b, chunk.is_in_a ? a_times : b_times, by_feature, chunk};
  }
};

// Lists the chunks that start in one word.
struct ListChunks {
  LinesView lines;
  ChunkStarts starts;
  ReadContents contents_of;
  PartRange in_a, in_b;
  Chunk* chunks;

  GEOARC_INLINE void operator()(std::size_t index) const {
    Chunk* out = chunks + starts.chunks_before[index];
    std::uint64_t word = starts.words[index];
    if (word == 0) return;
    for (std::uint32_t part = lines.part_of(first_in(index, word)); word != 0; ++out) {
      const VertexIndex first = first_in(index, word);
      if (first > lines.line(part).last) part = lines.part_of(first);
      word &= word - 1;
      const VertexIndex end = next_start(index, word, lines.line(part).last);
      Chunk chunk{0, first, end - first, part, in_a.has(part), in_b.has(part), false};
      const ChunkContents contents = contents_of(chunk);
      chunk.hash = contents.hash();
      chunk.is_read_backward = contents.is_read_backward();
      *out = chunk;
    }
  }

 private:
  static GEOARC_INLINE VertexIndex first_in(std::size_t index, std::uint64_t word) {
    return static_cast<VertexIndex>(64 * index + lowest_bit(word));
  }

  // In what is left of a word or in a later one, but at most `last`.
  GEOARC_INLINE VertexIndex next_start(std::size_t index, std::uint64_t word, VertexIndex last) const {
    while (word == 0 && index < last / 64) word = starts.words[++index];
    return word == 0 ? last : min(first_in(index, word), last);
  }
};

// Within a set, each side's chunks are together. Their parts come in an order that looks random but is the
// same for all sets. So one part is the representative for as long as it lasts, and among n lines on a path
// that changes only about log n times.
struct ChunkKey {
  GEOARC_INLINE SortKey operator()(const Chunk& chunk) const {
    const std::uint64_t priority = add_to_hash(1, std::uint64_t{chunk.part}) >> 34;
    const std::uint64_t sides = chunk.is_in_b ? (chunk.is_in_a ? 1 : 2) : 0;
    return {chunk.hash, sides << 62 | priority << 32 | chunk.first};
  }
};

struct StartsSet {
  const Chunk* members;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    return i == 0 || members[i].hash != members[i - 1].hash ? 1 : 0;
  }
};

// It goes through the chunks in the order of their layers, which reads the vertices in sequence.
struct CountCollisions {
  CopySetsView view;
  ReadContents contents_of;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const {
    const Chunk& first = *view.copies_of(view.copies_of(0, i).count != 0 ? 0 : 1, i).chunks;
    return contents_of(view.chunks[i]).is_copy_of(contents_of(first)) ? 0 : 1;
  }
};

struct DescribeSets {
  CopySetsView view;
  const std::uint64_t* sets_before;
  std::size_t count;
  CopySetsView::Set* sets;
  std::uint32_t* set_of;

  GEOARC_INLINE void operator()(std::size_t index) const {
    const auto i = static_cast<std::uint32_t>(index);
    const Chunk& member = view.members[i];
    const auto set = static_cast<std::uint32_t>(sets_before[i + 1] - 1);
    const bool is_first = sets_before[i] == set;
    const bool is_last = i + 1 == count || sets_before[i + 2] != set + 1;
    set_of[view.chunk_of(member.is_in_a ? 0 : 1, member.first)] = set;
    for (int side = 0; side < 2; ++side) {
      if (!member.is_on(side)) continue;
      if (is_first || !view.members[i - 1].is_on(side)) sets[set].first[side] = i;
      if (is_last || !view.members[i + 1].is_on(side)) sets[set].end[side] = i + 1;
    }
  }
};

void cut_into_chunks(Executor& exec, const ContactQuery& query, const ReadContents& contents_of,
                     CopySets& found) {
  const LinesView lines[] = {contents_of.layers.a, contents_of.layers.b};
  const bool one_layer = contents_of.layers.one_layer;
  const int layers = one_layer ? 1 : 2;
  for (int side = 0; side < layers; ++side) {
    const auto words = exec.allocate<std::uint64_t>(ceil_div(lines[side].vertex_count, 64));
    const Ranges ranges =
        make_ranges(exec, words.size(), MarkChunkStarts{lines[side], chunk_spacing_log2(exec), words.data()},
                    kHeavyGrain);
    for (int same = side; same < 2; ++same) {
      found.start_words[same] = words;
      found.chunks_before[same] = ranges.offsets;
      found.chunk_count[same] = ranges.items;
    }
  }
  found.first_chunk[1] = one_layer ? 0 : found.chunk_count[0];
  found.chunks = exec.allocate<Chunk>(found.first_chunk[1] + found.chunk_count[1]);
  for (int side = 0; side < layers; ++side) {
    const PartRange in_a = side == 0 ? query.a.tree.parts() : PartRange();
    const PartRange in_b = side == layers - 1 ? (query.b ? *query.b : query.a).tree.parts() : PartRange();
    exec.for_each(found.start_words[side].size(),
                  ListChunks{lines[side], found.view().starts[side], contents_of, in_a, in_b,
                             found.chunks.data() + found.first_chunk[side]},
                  kHeavyGrain);
  }
}

}  // namespace

CopySetsView CopySets::view() const {
  return {
      {{start_words[0].data(), chunks_before[0].data()}, {start_words[1].data(), chunks_before[1].data()}},
      {first_chunk[0], first_chunk[1]},
      chunks.data(),
      set_of.data(),
      sets.data(),
      members.data()};
}

std::optional<CopySets> find_copy_sets(Executor& exec, const ContactQuery& query) {
  const ReadContents contents_of{query.layers(), query.a_times.data(), query.b_times.data(),
                                 query.options.pairs == Pairs::kWithin};
  CopySets found;
  cut_into_chunks(exec, query, contents_of, found);

  const std::size_t count = found.chunks.size();
  found.members = exec.allocate<Chunk>(count);
  Chunk* const members = found.members.data();
  exec.sort(
      std::span<const Buffer<Chunk>>(&found.chunks, 1), ChunkKey(), {},
      GEOARC_LAMBDA(std::size_t rank, const Chunk& chunk) { members[rank] = chunk; });
  const Ranges sets = make_ranges(exec, count, StartsSet{members});
  found.sets = filled(exec, sets.items, CopySetsView::Set{});
  found.set_of = exec.allocate<std::uint32_t>(count);
  exec.for_each(
      count, DescribeSets{found.view(), sets.offsets.data(), count, found.sets.data(), found.set_of.data()});
  if (exec.reduce(count, std::uint64_t{0}, CountCollisions{found.view(), contents_of}) != 0)
    return std::nullopt;
  return found;
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
