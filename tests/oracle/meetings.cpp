#include "oracle/meetings.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace geoarc::oracle {
namespace {

// An arc rounded to doubles, to pass over the pairs that are far from meeting. Each coordinate is off by
// 2^-53 at most, so every quantity below is off by far less than kMargin.
class RoughArc {
 public:
  explicit RoughArc(const Arc& arc)
      : from_(rounded(arc.from)),
        to_(rounded(arc.to)),
        normal_(rounded(arc.normal)),
        middle_(rounded(normalized(arc.from + arc.to))),
        reach_(distance(middle_, from_)) {}

  bool is_clear_of(const RoughArc& other) const {
    return distance(middle_, other.middle_) > reach_ + other.reach_ + kMargin || has_on_one_side(other) ||
           other.has_on_one_side(*this);
  }

 private:
  struct Point {
    double x, y, z;
  };
  static constexpr double kMargin = 1e-13;

  static Point rounded(const Vector& p) { return {p.x.rounded(), p.y.rounded(), p.z.rounded()}; }
  static double inner(const Point& p, const Point& q) { return p.x * q.x + p.y * q.y + p.z * q.z; }
  static double distance(const Point& p, const Point& q) {
    const Point gap{p.x - q.x, p.y - q.y, p.z - q.z};
    return std::sqrt(inner(gap, gap));
  }

  bool has_on_one_side(const RoughArc& other) const {
    const double first = inner(normal_, other.from_);
    const double second = inner(normal_, other.to_);
    return std::min(first, second) > kMargin || std::max(first, second) < -kMargin;
  }

  Point from_, to_, normal_, middle_;
  double reach_;
};

std::vector<RoughArc> rough_arcs(const Paths& paths) {
  std::vector<RoughArc> arcs;
  arcs.reserve(paths.edges.size());
  for (const Edge& edge : paths.edges) arcs.emplace_back(edge.arc);
  return arcs;
}

}  // namespace

std::vector<Vector> shared_points(const Arc& a, const Arc& b) {
  std::vector<Vector> points;
  const auto add_if_held = [&](const Vector& end, const Arc& other) {
    const auto is_end = [&](const Vector& p) { return coincide(p, end); };
    if (other.holds(end) && std::ranges::none_of(points, is_end)) points.push_back(end);
  };
  add_if_held(a.from, b);
  add_if_held(a.to, b);
  add_if_held(b.from, a);
  add_if_held(b.to, a);
  if (points.size() == 2 && dot(cross(points[0], points[1]), a.normal) < 0) std::swap(points[0], points[1]);
  if (!points.empty() || b.side(a.from) * b.side(a.to) >= 0) return points;

  // A passes through B's plane at this one point, which may still lie beyond B's ends.
  const Vector p = normalized(abs(dot(a.to, b.normal)) * a.from + abs(dot(a.from, b.normal)) * a.to);
  if (b.holds(p)) points.push_back(p);
  return points;
}

std::vector<Meeting> all_meetings(const Paths& a, const Paths& b) {
  const std::vector<RoughArc> rough_a = rough_arcs(a);
  const std::vector<RoughArc> rough_b = rough_arcs(b);
  std::vector<Meeting> meetings;
  for (std::size_t i = 0; i < rough_a.size(); ++i) {
    for (std::size_t j = 0; j < rough_b.size(); ++j) {
      if ((&a == &b && i == j) || rough_a[i].is_clear_of(rough_b[j])) continue;
      std::vector<Vector> points = shared_points(a.edges[i].arc, b.edges[j].arc);
      if (!points.empty()) meetings.push_back({i, j, std::move(points)});
    }
  }
  return meetings;
}

}  // namespace geoarc::oracle
