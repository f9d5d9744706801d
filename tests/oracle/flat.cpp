#include "oracle/flat.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "oracle/real.h"

namespace geoarc::oracle {
namespace {

using Point = std::pair<double, double>;

struct Ring {
  std::vector<Point> points;  // Without repeats, but for the closing one.
  std::size_t shell;          // Its polygon's first ring.
};

std::vector<Ring> rings_of(const Polygons& layer, std::int64_t feature) {
  std::vector<Ring> rings;
  for (std::int64_t part = layer.rings.feature_offsets[feature];
       part < layer.rings.feature_offsets[feature + 1]; ++part) {
    Ring ring{{},
              std::ranges::binary_search(layer.polygon_offsets, part) ? rings.size() : rings.back().shell};
    for (std::int64_t i = layer.rings.part_offsets[part]; i < layer.rings.part_offsets[part + 1]; ++i)
      ring.points.emplace_back(layer.rings.vertices[i].lon, layer.rings.vertices[i].lat);
    ring.points.erase(std::unique(ring.points.begin(), ring.points.end()), ring.points.end());
    rings.push_back(ring);
  }
  return rings;
}

int side(const Point& a, const Point& b, const Real& x, const Real& y) {
  const Real left = (Real(b.first) - a.first) * (y - a.second) - (Real(b.second) - a.second) * (x - a.first);
  return static_cast<int>(left > 0) - static_cast<int>(left < 0);
}

// Of the middle of p and q: +1 inside, -1 outside, 0 on the ring.
int place_in(const Ring& ring, const Point& p, const Point& q) {
  const Real x = (Real(p.first) + q.first) / 2;
  const Real y = (Real(p.second) + q.second) / 2;
  const double rough_x = x.rounded();
  int place = -1;
  for (std::size_t i = 1; i < ring.points.size(); ++i) {
    const auto [a, b] = std::minmax(ring.points[i - 1], ring.points[i]);
    if (rough_x < a.first || rough_x > b.first || x < a.first || x > b.first) continue;
    const int left = side(a, b, x, y);
    if (left == 0 && y >= std::min(a.second, b.second) && y <= std::max(a.second, b.second)) return 0;
    if (left > 0 && x < b.first) place = -place;
  }
  return place;
}

// Adds the points where two edges touch. False if they cross or share a stretch.
bool only_touch(std::pair<Point, Point> one, std::pair<Point, Point> other, std::set<Point>& touches) {
  const auto [a, b] = std::minmax(one.first, one.second);
  const auto [c, d] = std::minmax(other.first, other.second);
  if (b < c || d < a || std::max(a.second, b.second) < std::min(c.second, d.second) ||
      std::max(c.second, d.second) < std::min(a.second, b.second))
    return true;
  std::set<Point> shared;
  const auto side_of = [&](const Point& from, const Point& to, const Point& end) {
    const int left = side(from, to, end.first, end.second);
    if (left == 0 && from <= end && end <= to) shared.insert(end);
    return left;
  };
  const int first_sides = side_of(a, b, c) * side_of(a, b, d);
  const int second_sides = side_of(c, d, a) * side_of(c, d, b);
  touches.insert(shared.begin(), shared.end());
  return shared.size() < 2 && (first_sides >= 0 || second_sides >= 0);
}

std::string why_not_simple(const Ring& ring) {
  const std::vector<Point>& at = ring.points;
  if (at.size() < 4 || at.front() != at.back()) return "a ring is open or too short";
  for (std::size_t i = 1; i < at.size(); ++i) {
    for (std::size_t j = i + 1; j < at.size(); ++j) {
      std::set<Point> touches;
      const bool are_neighbours = j == i + 1 || j - i == at.size() - 2;
      if (!only_touch({at[i - 1], at[i]}, {at[j - 1], at[j]}, touches) ||
          (!are_neighbours && !touches.empty()))
        return "a ring meets itself";
    }
  }
  return "";
}

// Whether the rings of a polygon, joined at the points where they touch, make a loop that cuts its inside.
bool touches_make_loop(const std::map<Point, std::set<std::size_t>>& rings_at) {
  std::map<std::size_t, std::size_t> joined_to;
  const auto root = [&](std::size_t ring) {
    while (joined_to.contains(ring)) ring = joined_to[ring];
    return ring;
  };
  for (const auto& [point, rings] : rings_at) {
    for (auto ring = std::next(rings.begin()); ring != rings.end(); ++ring) {
      const std::size_t one = root(*rings.begin());
      const std::size_t other = root(*ring);
      if (one == other) return true;
      joined_to[one] = other;
    }
  }
  return false;
}

}  // namespace

bool map_shows(const Polygons& layer, std::int64_t feature, LonLat point) {
  const std::vector<Ring> rings = rings_of(layer, feature);
  std::set<std::size_t> holders;
  for (std::size_t ring = 0; ring < rings.size(); ++ring) {
    if (place_in(rings[ring], {point.lon, point.lat}, {point.lon, point.lat}) < 0) continue;
    if (ring == rings[ring].shell) {
      holders.insert(ring);
    } else {
      holders.erase(rings[ring].shell);
    }
  }
  return !holders.empty();
}

std::string why_invalid_on_map(const Polygons& layer, std::int64_t feature) {
  const std::vector<Ring> rings = rings_of(layer, feature);
  std::map<std::size_t, std::map<Point, std::set<std::size_t>>> touches_by_polygon;
  for (std::size_t one = 0; one < rings.size(); ++one) {
    if (std::string why = why_not_simple(rings[one]); !why.empty()) return why;
    const std::vector<Point>& at = rings[one].points;
    std::map<std::size_t, int> depth_by_polygon;  // 1 if this ring lies in its inside, leaving itself out.
    for (std::size_t other = 0; other < rings.size(); ++other) {
      if (other == one) continue;
      const std::vector<Point>& beside = rings[other].points;
      std::set<Point> touches;
      std::set<int> places;
      for (std::size_t i = 1; i < at.size(); ++i) {
        for (std::size_t j = 1; j < beside.size(); ++j) {
          if (!only_touch({at[i - 1], at[i]}, {beside[j - 1], beside[j]}, touches))
            return "two rings cross or share an edge";
        }
        places.insert(place_in(rings[other], at[i - 1], at[i]));
      }
      if (places.contains(1) && places.contains(-1)) return "two rings cross at a vertex";
      if (places.contains(1)) depth_by_polygon[rings[other].shell] += other == rings[other].shell ? 1 : -1;
      if (rings[one].shell != rings[other].shell) continue;
      for (const Point& point : touches) touches_by_polygon[rings[one].shell][point].insert({one, other});
    }
    if (one != rings[one].shell && --depth_by_polygon[rings[one].shell] != 0)
      return "a hole is outside its shell, or in another hole";
    if (std::ranges::any_of(depth_by_polygon, [](const auto& entry) { return entry.second != 0; }))
      return "a ring lies inside a polygon";
  }
  for (const auto& [shell, rings_at] : touches_by_polygon) {
    if (touches_make_loop(rings_at)) return "a polygon's inside is in pieces";
  }
  return "";
}

}  // namespace geoarc::oracle
