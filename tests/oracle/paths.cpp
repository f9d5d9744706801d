#include "oracle/paths.h"

namespace geoarc::oracle {
namespace {

// Appends a part's edges, and moves `travelled_rad` to its end.
void add_part(const Lines& lines, std::int64_t feature, std::int64_t part, Real& travelled_rad,
              std::vector<Edge>& edges) {
  const auto begin = static_cast<VertexIndex>(lines.part_offsets[part]);
  const auto end = static_cast<VertexIndex>(lines.part_offsets[part + 1]);
  if (begin == end) return;

  const std::size_t first = edges.size();
  const Vector start = unit_vector(lines.vertices[begin], lines.unit);
  Vector at = start;
  for (VertexIndex vertex = begin; vertex + 1 < end; ++vertex) {
    const Arc arc(at, unit_vector(lines.vertices[vertex + 1], lines.unit));
    if (arc.is_point) continue;
    edges.push_back({arc, vertex, feature, travelled_rad, {}, {}});
    travelled_rad = travelled_rad + arc.length_rad;
    at = arc.to;
  }
  if (edges.size() == first) {
    edges.push_back({Arc(start, start), begin, feature, travelled_rad, {}, {}});
    return;
  }

  const auto link = [&](std::size_t from, std::size_t to) {
    edges[from].next = to;
    edges[to].previous = from;
  };
  for (std::size_t edge = first; edge + 1 < edges.size(); ++edge) link(edge, edge + 1);
  if (coincide(at, start)) link(edges.size() - 1, first);
}

}  // namespace

Paths::Paths(const Lines& input) : lines(input) {
  const auto first_part = [&](std::int64_t feature) {
    return lines.feature_offsets.empty() ? feature : lines.feature_offsets[feature];
  };
  for (std::int64_t feature = 0; feature < static_cast<std::int64_t>(lines.feature_count()); ++feature) {
    Real travelled_rad;
    for (std::int64_t part = first_part(feature); part < first_part(feature + 1); ++part) {
      add_part(lines, feature, part, travelled_rad, edges);
    }
  }
}

Spot Paths::spot(std::size_t edge, const Vector& p) const {
  const Edge& on = edges[edge];
  if (coincide(p, on.arc.from)) return {edge, Spot::Where::kStart};
  if (!coincide(p, on.arc.to)) return {edge, Spot::Where::kInside};
  return on.next ? Spot{*on.next, Spot::Where::kStart} : Spot{edge, Spot::Where::kEnd};
}

std::optional<LonLat> Paths::stored(const Spot& spot) const {
  if (spot.where == Spot::Where::kInside) return std::nullopt;
  return lines.vertices[edges[spot.edge].vertex + (spot.where == Spot::Where::kEnd ? 1 : 0)];
}

}  // namespace geoarc::oracle
