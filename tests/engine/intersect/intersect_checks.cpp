#include "engine/intersect/intersect_checks.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>
#include <utility>

#include "support/tolerance.h"

namespace geoarc::test {
namespace {

using oracle::Contact;
using oracle::Pass;

// The first name whose check failed.
std::string first_failed(std::initializer_list<std::pair<const char*, bool>> checks) {
  for (const auto& [name, passed] : checks) {
    if (!passed) return name;
  }
  return "";
}

bool matches(const oracle::Position& got, const oracle::Position& want, AngleUnit unit) {
  return want.is_stored ? got.at == want.at : position_matches(got.at, want.at, unit);
}

std::string wrong_identity(const Contact& got, const Contact& want) {
  return first_failed({{"kind", got.kind == want.kind},
                       {"a_vertex", got.a.vertex == want.a.vertex},
                       {"b_vertex", got.b.vertex == want.b.vertex},
                       {"a_last", got.a_last == want.a_last},
                       {"whole_ring", got.whole_ring == want.whole_ring}});
}

std::string wrong_geometry(const Contact& got, const Contact& want, AngleUnit unit) {
  return first_failed({{"position", matches(got.start, want.start, unit)},
                       {"end", matches(got.end, want.end, unit)},
                       {"length", length_matches(got.length_m, want.length_m)}});
}

std::string wrong_measure(const Contact& got, const Contact& want, AngleUnit unit) {
  // A shallow crossing's place along a line is a computed position, and has a position's accuracy.
  const bool is_shallow = want.kind == ContactKind::kCross && want.angle < 1e-3 * half_turn(unit) / 180;
  const auto dist_matches = [&](const Pass& value, const Pass& exact) {
    return length_matches(value.dist_m, exact.dist_m) ||
           (is_shallow && std::abs(value.dist_m - exact.dist_m) <= 1e-12);
  };
  // interpolate() needs the ends exactly. Between them, a fraction is a ratio of two lengths.
  const auto fraction_matches = [&](const Pass& value, const Pass& exact) {
    const double error = std::abs(value.fraction - exact.fraction);
    if (exact.fraction == 0 || exact.fraction == 1) return error == 0;
    return error <= 0x1p-52 || (is_shallow && error * exact.arc_length_m <= 1e-12);
  };
  const bool no_north = std::abs(want.start.at.lat) == half_turn(unit) / 2;
  return first_failed({{"direction", got.direction == want.direction},
                       {"a_dist", dist_matches(got.a, want.a)},
                       {"b_dist", dist_matches(got.b, want.b)},
                       {"a_fraction", fraction_matches(got.a, want.a)},
                       {"b_fraction", fraction_matches(got.b, want.b)},
                       {"a_azimuth", no_north || angle_matches(got.a.azimuth, want.a.azimuth, unit)},
                       {"b_azimuth", no_north || angle_matches(got.b.azimuth, want.b.azimuth, unit)},
                       {"angle", angle_matches(got.angle, want.angle, unit)}});
}

std::string wrong_column(const Contact& got, const Contact& want, AngleUnit unit, bool measures) {
  std::string column = wrong_identity(got, want);
  const bool inside_both =
      want.a.fraction > 0 && want.a.fraction < 1 && want.b.fraction > 0 && want.b.fraction < 1;
  const bool too_flat_for_promises = inside_both && want.angle < 1e-11 * half_turn(unit) / std::numbers::pi;
  if (column.empty() && !too_flat_for_promises) column = wrong_geometry(got, want, unit);
  if (column.empty() && !too_flat_for_promises && measures) column = wrong_measure(got, want, unit);
  return column;
}

std::string describe(const Inputs& inputs, const Rows& rows, std::size_t index) {
  if (index >= rows.size()) return "no row";
  const Contact& row = rows[index];
  constexpr const char* kKinds[] = {"cross", "touch", "overlap"};
  std::ostringstream text;
  text << kKinds[static_cast<int>(row.kind)] << " at " << to_text(row.start.at) << ", angle "
       << to_text(row.angle) << ", direction " << row.direction;
  if (row.kind == ContactKind::kOverlap) {
    text << ", to " << to_text(row.end.at) << ", length " << to_text(row.length_m) << ", a_last "
         << row.a_last << ", whole_ring " << row.whole_ring;
  }
  const auto add_pass = [&](const TestLayer& layer, const oracle::Pass& pass) {
    const Place place = Locator(layer.lines())(pass.vertex);
    text << "\n    vertex " << pass.vertex << " (feature " << place.feature << ", part " << place.part
         << ", arc " << place.vertex << "), fraction " << to_text(pass.fraction) << ", dist "
         << to_text(pass.dist_m) << ", azimuth " << to_text(pass.azimuth) << " of \""
         << layer.text(place.feature).substr(0, 400) << '"';
  };
  add_pass(inputs.a, row.a);
  add_pass(inputs.b ? *inputs.b : inputs.a, row.b);
  return text.str();
}

}  // namespace

Contacts Inputs::intersect(Engine& engine, IntersectOptions options) const {
  options.sphere = sphere;
  return b ? geoarc::intersect(engine, a.lines(), b->lines(), options)
           : geoarc::intersect(engine, a.lines(), options);
}

ContactCounts Inputs::count(Engine& engine, IntersectOptions options) const {
  options.sphere = sphere;
  return b ? count_contacts(engine, a.lines(), b->lines(), options)
           : count_contacts(engine, a.lines(), options);
}

Problem::Problem(Inputs inputs)
    : Inputs(std::move(inputs)),
      want(b ? oracle::contacts(a.lines(), b->lines(), sphere) : oracle::contacts(a.lines(), sphere)) {}

Rows rows_of(const Contacts& contacts) {
  Rows rows(contacts.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].kind = contacts.kind[i];
    rows[i].a.vertex = contacts.a_vertex[i];
    rows[i].b.vertex = contacts.b_vertex[i];
    rows[i].start.at = {contacts.lon[i], contacts.lat[i]};
  }
  const Measures& measures = contacts.measures;
  for (std::size_t i = 0; i < measures.angle.size(); ++i) {
    Contact& row = rows.at(i);
    row.a = {0, row.a.vertex, measures.a_fraction[i], measures.a_dist_m[i], measures.a_azimuth[i]};
    row.b = {0, row.b.vertex, measures.b_fraction[i], measures.b_dist_m[i], measures.b_azimuth[i]};
    row.angle = measures.angle[i];
    row.direction = measures.direction[i];
  }
  const Overlaps& overlaps = contacts.overlaps;
  for (std::size_t i = 0; i < overlaps.size(); ++i) {
    Contact& row = rows.at(overlaps.row[i]);
    row.end.at = {overlaps.end_lon[i], overlaps.end_lat[i]};
    row.length_m = overlaps.length_m[i];
    row.a_last = overlaps.a_last[i];
    row.whole_ring = overlaps.whole_ring[i] != 0;
  }
  return rows;
}

ContactCounts counts_of(const Rows& rows) {
  const auto count = [&](ContactKind kind) -> std::uint64_t {
    return std::ranges::count(rows, kind, &Contact::kind);
  };
  return {count(ContactKind::kCross), count(ContactKind::kTouch), count(ContactKind::kOverlap)};
}

std::string first_fault(const Inputs& inputs, const Contacts& got, const Rows& want) {
  const Rows rows = rows_of(got);
  for (std::size_t i = 0; i < std::max(rows.size(), want.size()); ++i) {
    const std::string column =
        i < std::min(rows.size(), want.size())
            ? wrong_column(rows[i], want[i], inputs.sphere.unit, !got.measures.angle.empty())
            : "number of rows";
    if (column.empty()) continue;
    return inputs.name + ", row " + std::to_string(i) + ": wrong " + column + "\n  got " +
           describe(inputs, rows, i) + "\n  want " + describe(inputs, want, i);
  }
  const bool listed =
      got.overlaps.size() == counts_of(want).overlap && std::ranges::is_sorted(got.overlaps.row);
  return listed ? "" : inputs.name + ": the table of overlaps does not follow the rows";
}

std::string first_fault(Engine& engine, const Problem& problem) {
  Contacts measured = problem.intersect(engine, {.measures = true});
  if (measured.measures.angle.size() != measured.size()) return problem.name + ": measures are missing";
  if (std::string fault = first_fault(problem, measured, problem.want); !fault.empty()) return fault;
  measured.measures = {};
  const std::string column = first_different_column(measured, problem.intersect(engine));
  if (!column.empty()) return problem.name + ": asking for measures changes " + column;
  return problem.count(engine) == counts_of(problem.want) ? ""
                                                          : problem.name + ": count_contacts() disagrees";
}

std::string first_different_column(const Contacts& first, const Contacts& second) {
#define GEOARC_SAME(column) \
  { #column, same_bits(first.column, second.column) }
  return first_failed(
      {GEOARC_SAME(kind), GEOARC_SAME(a_vertex), GEOARC_SAME(b_vertex), GEOARC_SAME(lon), GEOARC_SAME(lat),
       GEOARC_SAME(overlaps.row), GEOARC_SAME(overlaps.end_lon), GEOARC_SAME(overlaps.end_lat),
       GEOARC_SAME(overlaps.length_m), GEOARC_SAME(overlaps.a_last), GEOARC_SAME(overlaps.whole_ring),
       GEOARC_SAME(measures.a_dist_m), GEOARC_SAME(measures.b_dist_m), GEOARC_SAME(measures.a_fraction),
       GEOARC_SAME(measures.b_fraction), GEOARC_SAME(measures.a_azimuth), GEOARC_SAME(measures.b_azimuth),
       GEOARC_SAME(measures.angle), GEOARC_SAME(measures.direction)});
#undef GEOARC_SAME
}

}  // namespace geoarc::test
