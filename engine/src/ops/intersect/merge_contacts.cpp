#include "engine/src/ops/intersect/merge_contacts.h"

#include <numeric>
#include <tuple>

#include "engine/src/runtime/columns.h"

namespace geoarc {
namespace {

// Row i becomes what row source[i] was.
template <class T>
void permute(Engine& engine, std::span<const std::size_t> source, Column<T>& column) {
  if (column.empty()) return;
  const Column<T> permuted(state_of(engine).allocate(column.size() * sizeof(T)), column.size());
  std::ranges::transform(source, permuted.begin(), [&](std::size_t row) { return column[row]; });
  column = permuted;
}

// Merges the sorted ranges between the bounds, keeping the order of equals.
template <class Less>
void merge_ranges(std::size_t* rows, std::span<const std::size_t> bounds, const Less& less) {
  if (bounds.size() <= 2) return;
  const std::size_t middle = bounds.size() / 2;
  merge_ranges(rows, bounds.first(middle + 1), less);
  merge_ranges(rows, bounds.subspan(middle), less);
  std::inplace_merge(rows + bounds.front(), rows + bounds[middle], rows + bounds.back(), less);
}

}  // namespace

Contacts concatenate(Engine& engine, std::vector<Contacts> batches, Memory memory) {
  std::int64_t before = 0;
  for (const Contacts& batch : batches) {
    const Column<std::uint64_t>& rows = batch.overlaps.row;
    shift(engine, {rows.block(), rows.size(), rows.memory()}, before);
    before += std::ssize(batch);
  }
  return joined(engine, std::move(batches), memory);
}

// On the host: tiles are for inputs that outgrow the GPU, and their rows are merged only once.
Contacts merge(Engine& engine, std::vector<Contacts> pieces) {
  std::erase_if(pieces, [](const Contacts& piece) { return piece.size() == 0; });
  if (pieces.size() <= 1) return pieces.empty() ? Contacts() : pieces.front();
  std::vector<std::size_t> bounds{0};
  for (const Contacts& piece : pieces) bounds.push_back(bounds.back() + piece.size());
  Contacts all = concatenate(engine, std::move(pieces), Memory::kHost);

  const Column<std::size_t> source(state_of(engine).allocate(all.size() * sizeof(std::size_t)), all.size());
  std::iota(source.begin(), source.end(), 0);
  merge_ranges(source.data(), bounds, [&](std::size_t one, std::size_t other) {
    return std::tie(all.a_vertex[one], all.order[one]) < std::tie(all.a_vertex[other], all.order[other]);
  });
  std::apply([&](auto&... columns) { (permute(engine, source, columns), ...); }, row_columns(all));

  std::vector<std::size_t> overlap_source;
  std::vector<std::uint64_t> overlap_rows;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (all.kind[row] != ContactKind::kOverlap) continue;
    overlap_source.push_back(std::ranges::lower_bound(all.overlaps.row, source[row]) -
                             all.overlaps.row.begin());
    overlap_rows.push_back(row);
  }
  std::apply([&](auto&... columns) { (permute(engine, overlap_source, columns), ...); },
             overlap_columns(all));
  std::ranges::copy(overlap_rows, all.overlaps.row.begin());
  return all;
}

std::size_t bytes_of(Contacts piece) {
  return std::apply([](const auto&... columns) { return ((columns.size() * sizeof(*columns.data())) + ...); },
                    columns_of(piece));
}

}  // namespace geoarc
