#include "engine/src/merge_contacts.h"

#include <numeric>
#include <tuple>

#include "engine/src/columns.h"

namespace geoarc {
namespace {

template <class AnyContacts>
auto row_columns(AnyContacts& rows) {
  auto& measures = rows.measures;
  return std::tie(rows.kind, rows.a_vertex, rows.b_vertex, rows.lon, rows.lat, measures.a_dist_m,
                  measures.b_dist_m, measures.a_fraction, measures.b_fraction, measures.a_azimuth,
                  measures.b_azimuth, measures.angle, measures.direction);
}

template <class AnyContacts>
auto overlap_columns(AnyContacts& rows) {
  auto& overlaps = rows.overlaps;
  return std::tie(overlaps.row, overlaps.end_lon, overlaps.end_lat, overlaps.length_m, overlaps.a_last,
                  overlaps.whole_ring);
}

// Row i becomes what row source[i] was.
template <class T>
void permute(Engine& engine, std::span<const std::size_t> source, Column<T>& column) {
  if (column.empty()) return;
  const Column<T> permuted(engine.state().allocate_on_host(column.size() * sizeof(T)), column.size());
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

Contacts concatenate(Engine& engine, std::vector<Contacts> batches) {
  std::size_t before = 0;
  for (const Contacts& batch : batches) {
    for (std::uint64_t& row : batch.overlaps.row) row += before;
    before += batch.size();
  }
  return joined(engine, std::move(batches),
                [](Contacts& rows) { return std::tuple_cat(row_columns(rows), overlap_columns(rows)); });
}

Contacts merge(Engine& engine, std::vector<OrderedContacts> pieces) {
  std::erase_if(pieces, [](const OrderedContacts& piece) { return piece.rows.size() == 0; });
  if (pieces.size() <= 1) return pieces.empty() ? Contacts() : pieces.front().rows;
  const auto order = joined_column(
      engine, pieces, [](OrderedContacts & piece) -> auto& { return piece.order; });
  std::vector<Contacts> unmerged;
  std::vector<std::size_t> bounds{0};
  for (OrderedContacts& piece : pieces) {
    bounds.push_back(bounds.back() + piece.rows.size());
    unmerged.push_back(std::exchange(piece.rows, {}));
  }
  Contacts all = concatenate(engine, std::move(unmerged));

  const Column<std::size_t> source(engine.state().allocate_on_host(all.size() * sizeof(std::size_t)),
                                   all.size());
  std::iota(source.begin(), source.end(), 0);
  merge_ranges(source.data(), bounds, [&](std::size_t one, std::size_t other) {
    return std::tie(all.a_vertex[one], order[one]) < std::tie(all.a_vertex[other], order[other]);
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

std::size_t bytes_of(const OrderedContacts& piece) {
  return std::apply(
      [](const auto&... columns) { return ((columns.size() * sizeof(*columns.data())) + ...); },
      std::tuple_cat(row_columns(piece.rows), overlap_columns(piece.rows), std::tie(piece.order)));
}

}  // namespace geoarc
