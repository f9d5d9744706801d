#include "engine/src/contact_batches.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/src/workloads.h"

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

    FeatureRange rest = b_.all();
    if (job_.b == nullptr) {
      search_piece(batch, nullptr);
      rest.first = job_.options.pairs == Pairs::kWithin ? rest.end : batch.features().end;
    }
    while (rest.first < rest.end) {
      const Slice tile(b_, b_.start_of(rest, tile_weight));
      search_piece(batch, &tile);
      rest.first = tile.features().end;
    }
  }

 private:
  // With one input, the batch's own runs are searched against the index of all.
  void search_kept(Batch& batch) {
    if (job_.b == nullptr && job_.options.pairs == Pairs::kWithin) return search_piece(batch, nullptr);
    if (!shared_) {
      std::ignore = Slice(b_, b_.all());
      shared_.emplace(searched_, job_.b != nullptr ? 1 : 0);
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
  void search_piece(Batch& batch, const Slice* tile) {
    const Slice& a = batch.slice();
    const Slice& b = tile != nullptr ? *tile : a;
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
                      .is_one_of_several = true});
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
                         const std::function<void(Batch&)>& deliver) {
  const Workload whole = checked_workload(engine, job);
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
  };
  run_batches(engine, job.a.lines(), plan, shares, attempt, deliver);
}

}  // namespace geoarc
