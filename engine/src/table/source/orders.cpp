#include "engine/src/table/source/orders.h"

#include <fmt/core.h>

#include <cmath>

#include "engine/src/table/columns/times.h"
#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// Returns whether `own` is settled now.
bool borrow_clues(OrderClues& own, const OrderClues& of_input) {
  if (own.open.empty()) return true;
  if (own.order() == CellOrder::kOpen && of_input.order() != CellOrder::kOpen) own |= of_input;
  return own.order() != CellOrder::kOpen;
}

void settle_dates(const ReadJob& job, OrderClues& own, const OrderClues& of_input) {
  if (own.contradict()) {
    job.fail(fmt::format("the time {} has its day first, and {} its month. Write them all in one way.",
                         in_quotes(own.usual), in_quotes(own.swapped)));
  }
  if (!borrow_clues(own, of_input)) job.fail(explain_open_date(own.open, job.option("time-format")) + ".");
}

void settle_positions(const ReadJob& job, OrderClues& own, const OrderClues& of_input,
                      const std::string& column) {
  const std::string fixes =
      fmt::format("Give {0} {1} if the latitude is first, or {0} {2}.", job.option("columns"),
                  for_shell("latlon=" + column), for_shell("lonlat=" + column));
  if (own.contradict()) {
    job.fail(fmt::format("the position {} seems to have its latitude first, and {} its longitude. {}",
                         in_quotes(own.usual), in_quotes(own.swapped), fixes));
  }
  if (!borrow_clues(own, of_input))
    job.fail(fmt::format("no row tells which half of a position such as {} is the latitude. {}",
                         in_quotes(own.open), fixes));
}

}  // namespace

void settle_orders(const ReadJob& job, const Orders& of_input, RawLayer& raw) {
  settle_dates(job, raw.orders.dates, of_input.dates);
  settle_positions(job, raw.orders.positions, of_input.positions, raw.position_column);
}

void apply_orders(RawLayer& raw) {
  const Column<double> month_first_s = std::exchange(raw.month_first_s, {});
  if (raw.orders.dates.order() == CellOrder::kSwapped) {
    for (std::size_t vertex = 0; vertex < month_first_s.size(); ++vertex) {
      if (!std::isnan(month_first_s[vertex])) raw.layer.times_s[vertex] = month_first_s[vertex];
    }
  }
  if (raw.orders.positions.order() != CellOrder::kSwapped) return;
  for (LonLat& vertex : raw.layer.vertices) std::swap(vertex.lon, vertex.lat);
}

}  // namespace geoarc::io
