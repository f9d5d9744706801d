// Cells whose two numbers could come in either order: 08/02/2018, or the position "48.1,11.5". Other cells of
// the column may settle it, so all are first read in the usual order, and what they show is kept.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace geoarc::io {

enum class CellOrder : std::uint8_t {
  kIrrelevant,  // It neither tells nor needs the order.
  kOpen,
  kUsual,  // Day first, or latitude first.
  kSwapped,
};

// The first cell of each kind in a column, or "".
struct OrderClues {
  std::string open, usual, swapped;

  void note(CellOrder order, std::string_view cell) {
    if (order == CellOrder::kIrrelevant) return;
    std::string& first = order == CellOrder::kOpen ? open : order == CellOrder::kUsual ? usual : swapped;
    if (first.empty()) first = cell;
  }

  // `more` is of later rows.
  OrderClues& operator|=(const OrderClues& more) {
    note(CellOrder::kOpen, more.open);
    note(CellOrder::kUsual, more.usual);
    note(CellOrder::kSwapped, more.swapped);
    return *this;
  }

  bool contradict() const { return !usual.empty() && !swapped.empty(); }

  // kOpen if no cell settles it, or if cells contradict each other.
  CellOrder order() const {
    if (usual.empty() == swapped.empty()) return CellOrder::kOpen;
    return usual.empty() ? CellOrder::kSwapped : CellOrder::kUsual;
  }
};

}  // namespace geoarc::io
