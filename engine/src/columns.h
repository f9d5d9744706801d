// Putting the batches of a result together.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "engine/src/state.h"
#include "geoarc/stream.h"

namespace geoarc {

// Turns a slice's numbers of vertices or points into the whole input's.
inline void shift(const Column<std::int64_t>& numbers, std::int64_t first) {
  if (first == 0) return;
  for (std::int64_t& number : numbers) number += first;
}

// A stream that keeps its batches, for a call that returns them all.
template <class Rows>
Stream<Rows> collect_in(std::vector<Rows>& batches) {
  return {[&batches](const Rows& batch, const FeatureRange&) { batches.push_back(batch); }};
}

// The column that column_of(batch) picks from each batch, end to end. Each batch's own is released.
template <class Rows, class ColumnOf>
auto joined_column(Engine& engine, std::vector<Rows>& batches, const ColumnOf& column_of) {
  using Joined = std::remove_reference_t<decltype(column_of(batches.front()))>;
  std::size_t size = 0;
  for (Rows& batch : batches) size += column_of(batch).size();
  Joined all(engine.state().allocate_on_host(size * sizeof(*Joined().data())), size);
  auto* next = all.data();
  for (Rows& batch : batches) next = std::ranges::copy(std::exchange(column_of(batch), {}), next).out;
  return all;
}

// Requires at least one batch. columns_of(rows) gives a tuple of references to all columns of a result.
template <class Rows, class ColumnsOf>
Rows joined(Engine& engine, std::vector<Rows> batches, const ColumnsOf& columns_of) {
  if (batches.size() == 1) return batches.front();
  Rows all;
  const auto join = [&]<std::size_t... kColumn>(std::index_sequence<kColumn...>) {
    ((std::get<kColumn>(columns_of(all)) = joined_column(
          engine, batches, [&](Rows & batch) -> auto& { return std::get<kColumn>(columns_of(batch)); })),
     ...);
  };
  join(std::make_index_sequence<std::tuple_size_v<decltype(columns_of(all))>>());
  return all;
}

}  // namespace geoarc
