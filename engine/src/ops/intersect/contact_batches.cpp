#include "engine/src/ops/intersect/contact_batches.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/src/index/chords.h"
#include "engine/src/ops/intersect/workloads.h"

namespace geoarc {
namespace {

using SearchPiece = std::function<void(Batch&, const IntersectJob&)>;

// Whole features lie in one batch and one tile, so no contact, overlap or distance along a feature spans two.
class Tiling {
 public:
  Tiling(const IntersectJob& job, const SearchPiece& search)
      : job_(job), searched_(job.b != nullptr ? *job.b : job.a), b_(searched_.lines()), search_(search) {}

  std::size_t bytes_per_weight() const {
    return kIndexBytesPerWeight + (job_.options.measures ? sizeof(__uint128_t) : 0);
  }

  void search(Batch& batch) {
    const std::size_t upload = batch.device() == Device::kGpu ? sizeof(LonLat) : 0;
    const std::size_t tile_weight =
        searched_.index() != nullptr ? SIZE_MAX : batch.budget() / 2 / (bytes_per_weight() + upload);
    const bool fits = b_.start_of(b_.all(), tile_weight) == b_.all();
    if (batch.is_whole_job() && (fits || job_.b == nullptr)) {
      std::ignore = Slice(b_, b_.all());  // Checks its size.
      return search_(batch, job_);
    }
    if (fits) return search_kept(batch);

    if (job_.b != nullptr) return search_tiles(batch, b_.all(), tile_weight, false);
    search_piece(batch, nullptr);
    if (job_.options.pairs == Pairs::kWithin) return;
    search_tiles(batch, {batch.features().end, b_.all().end}, tile_weight, false);
    if (job_.wants_earlier) search_tiles(batch, {0, batch.features().first}, tile_weight, true);
  }

 private:
  void search_tiles(Batch& batch, FeatureRange rest, std::size_t tile_weight, bool are_earlier) {
    while (rest.first < rest.end) {
      const Slice tile(b_, b_.start_of(rest, tile_weight));
      search_piece(batch, &tile, are_earlier);
      rest.first = tile.features().end;
    }
  }

  // With one input, the batch's own runs are searched against the index of all.
  void search_kept(Batch& batch) {
    if (job_.b == nullptr && job_.options.pairs == Pairs::kWithin) return search_piece(batch, nullptr);
    if (!shared_) {
      std::ignore = Slice(b_, b_.all());
      const IntersectOptions& given = job_.options;
      shared_.emplace(searched_, job_.b != nullptr ? 1 : 0,
                      IndexTimes{times(job_.b != nullptr ? given.b_times : given.a_times), given.max_dt});
    }
    const Operand kept = shared_->for_batch(batch);
    if (job_.b == nullptr)
      return search_(batch, {.a = kept, .b = nullptr, .options = job_.options, .only = batch.features()});
    const Slice& a = batch.slice();
    IntersectOptions options = job_.options;
    options.a_times = a.part_of<const double>(times(options.a_times));
    try {
      search_(batch, {.a = a.lines(), .b = &kept, .options = options, .a_base = a.first_vertex()});
    } catch (const CoordinateError& error) {
      throw a.in_whole(error, 0);
    }
  }

  // The batch against a tile, or against itself.
  void search_piece(Batch& batch, const Slice* tile, bool tile_is_earlier = false) {
    const Slice& a = tile_is_earlier ? *tile : batch.slice();
    const Slice& b = tile != nullptr && !tile_is_earlier ? *tile : batch.slice();
    IntersectOptions options = job_.options;
    options.b_times = b.part_of<const double>(times(job_.b != nullptr ? options.b_times : options.a_times));
    options.a_times = a.part_of<const double>(times(options.a_times));
    if (tile != nullptr) options.pairs = Pairs::kAll;
    const Operand other = b.lines();
    try {
      search_(batch, {.a = a.lines(),
                      .b = tile != nullptr ? &other : nullptr,
                      .options = options,
                      .a_base = a.first_vertex(),
                      .b_base = b.first_vertex(),
                      .is_one_of_several = true,
                      .b_is_batch = tile_is_earlier});
    } catch (const CoordinateError& error) {
      throw(error.input() == 0 ? a : b).in_whole(error, job_.b != nullptr ? error.input() : 0);
    }
  }

  std::span<const double> times(std::span<const double> given) const {
    return std::isinf(job_.options.max_dt) ? std::span<const double>() : given;
  }

  const IntersectJob& job_;
  const Operand& searched_;
  Features b_;
  const SearchPiece& search_;
  std::optional<SharedOperand> shared_;
};

}  // namespace

void run_contact_batches(Engine& engine, const IntersectJob& job, const Shares& shares, bool streams,
                         const std::function<void()>& begin_attempt, const SearchPiece& search,
                         const std::function<void(Batch&)>& deliver,
                         const std::function<void(Batch&)>& end_attempt) {
  const Workload whole = checked_workload(engine, job);
  if (job.options.sphere.flattening != 0 && job.a_chords == nullptr) {
    const auto chords_of = [&](const Operand& operand, int input, std::span<const double> times) {
      const double flattening = job.options.sphere.flattening;
      if (std::isinf(job.options.max_dt)) return SearchedOperand(engine, operand, input, {flattening}, false);
      return SearchedOperand(engine, operand, input, {flattening, ChordUse::kFractions}, false, times);
    };
    const SearchedOperand a = chords_of(job.a, 0, job.options.a_times);
    const SearchedOperand b = job.b != nullptr ? chords_of(*job.b, 1, job.options.b_times) : a;
    IntersectJob on_chords = job;
    on_chords.a = a.operand();
    on_chords.b = job.b != nullptr ? &b.operand() : nullptr;
    on_chords.options.a_times = a.times();
    on_chords.options.b_times = b.times();
    on_chords.a_chords = a.chords();
    on_chords.b_chords = b.chords();
    const auto search_chords = [&](Batch& batch, IntersectJob piece) {
      piece.a_chords = a.chords();
      piece.b_chords = b.chords();
      search(batch, piece);
    };
    return run_contact_batches(engine, on_chords, shares, streams, begin_attempt, search_chords, deliver,
                               end_attempt);
  }
  // Each batch indexes every tile again, and there are about as many batches as tiles.
  constexpr std::size_t kMostTiles = 12;
  const Operand& searched = job.b != nullptr ? *job.b : job.a;
  Tiling tiling(job, search);
  const BatchPlan plan{
      .whole = whole,
      .bytes_per_weight = tiling.bytes_per_weight(),
      .shared_bytes = job.b != nullptr ? index_bytes(job.b->lines()) : 0,
      .least_budget = searched.index() != nullptr ? 0 : 2 * index_bytes(searched.lines()) / kMostTiles,
      .streams = streams,
      .prefers_one_batch = job.b == nullptr || job.a.index() != nullptr};
  const auto attempt = [&](Batch& batch) {
    begin_attempt();
    tiling.search(batch);
    if (end_attempt) end_attempt(batch);
  };
  run_batches(engine, job.a.lines(), plan, shares, attempt, deliver);
}

}  // namespace geoarc
