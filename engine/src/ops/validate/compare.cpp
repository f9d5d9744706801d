// Compares a given result with a recomputed one.
#include <cmath>
#include <tuple>

#include "engine/src/ops/validate/audit.h"

namespace geoarc::audit {
namespace {

auto key_of(const ContactRow* row) { return std::tuple(row->a_vertex, row->b_vertex, row->kind); }

// Requires finite positions.
std::vector<const ContactRow*> sorted(std::span<const ContactRow> rows) {
  std::vector<const ContactRow*> order;
  for (const ContactRow& row : rows) order.push_back(&row);
  std::ranges::sort(order, {},
                    [](const ContactRow* row) { return std::tuple(key_of(row), row->at.lat, row->at.lon); });
  return order;
}

void compare(const Audit& audit, const ContactRow& given, const ContactRow& computed,
             Validation& validation) {
  const auto apart_m = [&](const LonLat& p, const LonLat& q) {
    return p == q ? 0 : audit.metres_between(audit.result_in_degrees(p), audit.result_in_degrees(q));
  };
  double error_m = apart_m(given.at, computed.at);
  if (given.kind == ContactKind::kOverlap) {
    const double longer_m = std::abs(given.length_m - computed.length_m);
    for (const double other_m : {apart_m(given.end, computed.end), longer_m}) {
      if (std::isnan(other_m) || other_m > error_m) error_m = other_m;
    }
  }
  if (error_m == 0) ++validation.identical_rows;
  record_error(validation.moved, {given.a_vertex, given.b_vertex, error_m}, audit.tolerance_m);
}

}  // namespace

void compare_rows(const Audit& audit, std::span<const ContactRow> given, std::span<const ContactRow> computed,
                  Validation& validation) {
  const std::vector<const ContactRow*> theirs = sorted(given);
  const std::vector<const ContactRow*> ours = sorted(computed);
  auto their = theirs.begin();
  auto our = ours.begin();
  while (their != theirs.end() || our != ours.end()) {
    const bool has_theirs = our == ours.end() || (their != theirs.end() && key_of(*their) <= key_of(*our));
    const bool has_ours = their == theirs.end() || (our != ours.end() && key_of(*our) <= key_of(*their));
    if (has_theirs && has_ours) compare(audit, **their, **our, validation);
    if (has_theirs) record(validation.invented, {(*their)->a_vertex, (*their)->b_vertex}, has_ours);
    if (has_ours) record(validation.dropped, {(*our)->a_vertex, (*our)->b_vertex}, has_theirs);
    their += has_theirs ? 1 : 0;
    our += has_ours ? 1 : 0;
  }
}

}  // namespace geoarc::audit
