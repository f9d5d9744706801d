// The columns of results: renumbering them, joining batches, and moving them to where the caller wants them.
// Each operation's jobs.h lists the columns of its result, but for totals, in an overload of columns_of().
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "engine/src/runtime/state.h"
#include "geoarc/stream.h"

namespace geoarc {

// Copies only the columns that are elsewhere.
template <class Rows>
Rows moved_to(Engine& engine, Rows rows, Memory memory) {
  const auto move = [&](auto& column) {
    if (column.memory() == memory) return;
    column = column.empty() ? std::remove_reference_t<decltype(column)>(nullptr, 0, memory)
                            : engine.copy(column, memory);
  };
  std::apply([&](auto&... columns) { (move(columns), ...); }, columns_of(rows));
  return rows;
}

// Pipelines on the GPU leave nothing for this to do. Rows from the CPU, or from the host's own code, may.
template <class Rows>
Rows as_result(Engine& engine, Rows rows) {
  return moved_to(engine, std::move(rows), engine.options().result_memory);
}

// Turns a slice's numbers of vertices, points or rows into the whole's.
inline void shift(Engine& engine, const Column<std::int64_t>& numbers, std::int64_t first) {
  state_of(engine).add_to_each(numbers, first);
}

// A stream that keeps its batches, for a call that returns them all.
template <class Rows>
Stream<Rows> collect_in(std::vector<Rows>& batches) {
  return {[&batches](const Rows& batch, const FeatureRange&) { batches.push_back(batch); }};
}

// One column of each batch, end to end. Each batch's own is released.
template <std::size_t kColumn, class Rows, class T>
void join_column(Engine& engine, std::vector<Rows>& batches, Memory memory, Column<T>& all) {
  std::size_t size = 0;
  for (Rows& batch : batches) size += std::get<kColumn>(columns_of(batch)).size();
  all = {state_of(engine).allocate(size * sizeof(T), memory), size, memory};
  T* next = all.data();
  for (Rows& batch : batches) {
    const Column<T> own = std::exchange(std::get<kColumn>(columns_of(batch)), {});
    state_of(engine).copy({std::as_bytes(std::span(own)), own.memory()}, next, memory);
    next += own.size();
  }
}

// Requires at least one batch. If it is the only one, it stays where it is.
template <class Rows>
Rows joined(Engine& engine, std::vector<Rows> batches, Memory memory) {
  if (batches.size() == 1) return batches.front();
  Rows all;
  const auto join = [&]<std::size_t... kColumn>(std::index_sequence<kColumn...>) {
    (join_column<kColumn>(engine, batches, memory, std::get<kColumn>(columns_of(all))), ...);
  };
  join(std::make_index_sequence<std::tuple_size_v<decltype(columns_of(all))>>());
  return all;
}

template <class Rows>
Rows joined(Engine& engine, std::vector<Rows> batches) {
  return joined(engine, std::move(batches), engine.options().result_memory);
}

}  // namespace geoarc
