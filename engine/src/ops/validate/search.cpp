// The search for crossings that a result lacks.
#include <algorithm>
#include <cmath>

#include "engine/src/ops/validate/balls.h"

namespace geoarc::audit {
namespace {

// For one input, and a < b: whether the query asks about this pair, and the line does not merely go on there.
bool is_asked_about(const Audit& audit, VertexIndex a, VertexIndex b) {
  const auto [first, last] = part_around(audit.a, a);
  const bool closes_ring = a == first && b + 1 == last && audit.a.vertices[first] == audit.a.vertices[last];
  if (b <= a + 1 || closes_ring) return false;
  const Pairs pairs = audit.options.query.pairs;
  Locator locate(audit.a);
  return pairs == Pairs::kAll || (locate(a).feature == locate(b).feature) == (pairs == Pairs::kWithin);
}

}  // namespace

Verdict decide(const Audit& audit, const ArcEnds& a, const ArcEnds& b) {
  const auto side = [&](const ArcEnds& arc, const LonLat& point) {
    const Beside beside = audit.beside(arc, point);
    if (std::abs(beside.right_m) <= audit.undecided_m * beside.uncertainty) return 0;
    return beside.right_m > 0 ? 1 : -1;
  };
  const int a_from = side(b, a.from);
  const int a_to = side(b, a.to);
  const int b_from = side(a, b.from);
  const int b_to = side(a, b.to);
  if (a_from * a_to > 0 || b_from * b_to > 0) return Verdict::kApart;
  if (a_from * a_to * b_from * b_to == 0) return Verdict::kUndecided;
  // With the other pattern of sides, each arc passes a different one of the circles' two meeting points.
  return a_from == b_to ? Verdict::kCrossing : Verdict::kApart;
}

double crossing_fraction(const Audit& audit, const ArcEnds& a, const ArcEnds& b) {
  constexpr int kSteps = 30;
  const double length_m = audit.metres_between(a.from, a.to);
  const bool starts_right = audit.beside(b, a.from).right_m > 0;
  double fraction = 0.5;
  for (int step = 2; step <= kSteps; ++step) {
    const bool is_right = audit.beside(b, audit.along(a, fraction * length_m)).right_m > 0;
    fraction += std::ldexp(is_right == starts_right ? 1 : -1, -step);
  }
  return fraction;
}

void search_for_missing(const Audit& audit, std::span<const ContactRow> rows, Validation& validation) {
  const std::vector<VertexIndex> all = arcs_of(audit.a);
  validation.arcs = all.size();
  if (!audit.options.query.cross) return;
  std::vector<VertexIndex> arcs;
  for (const std::size_t chosen : audit.sample(all.size())) arcs.push_back(all[chosen]);
  validation.searched_arcs = arcs.size();

  std::vector<std::pair<VertexIndex, VertexIndex>> reported;
  for (const ContactRow& row : rows) reported.emplace_back(row.a_vertex, row.b_vertex);
  std::ranges::sort(reported);
  const ArcTree tree(audit, audit.b);
  validation.complete = audit.check_each(arcs.size(), [&](std::size_t item, Check& check) {
    const VertexIndex arc = arcs[item];
    const ArcEnds ends = arc_at(audit.a, arc);
    tree.meeting(ends, [&](VertexIndex other) {
      const bool exchanged = audit.one_input && other < arc;
      if (exchanged && std::ranges::binary_search(arcs, other)) return;  // It has its own turn.
      const auto [a, b] = exchanged ? std::pair(other, arc) : std::pair(arc, other);
      if (audit.one_input && !is_asked_about(audit, a, b)) return;
      const Verdict verdict = decide(audit, ends, arc_at(audit.b, other));
      if (verdict == Verdict::kUndecided) ++check.undecided;
      if (verdict == Verdict::kCrossing)
        record(check, {a, b}, std::ranges::binary_search(reported, std::pair(a, b)));
    });
  });
}

}  // namespace geoarc::audit
