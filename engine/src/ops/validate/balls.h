// Nested balls round arcs or rings, on the unit sphere. They only discard what is millimetres away or more,
// and GeographicLib decides the rest.
#pragma once

#include <array>
#include <vector>

#include "engine/src/ops/validate/audit.h"

namespace geoarc::audit {

using Point = std::array<double, 3>;

Point point_of(const LonLat& degrees);
double inner(const Point& p, const Point& q);
Point outer(const Point& p, const Point& q);

struct Ball {
  Point centre{};
  double radius = 0;

  bool is_apart_from(const Ball& other) const;
  void widen_to_hold(const Ball& other);
};

// An arc lies in the ball on its chord, and in its plane. A geodesic strays from both.
class Chord {
 public:
  Chord(const ArcEnds& arc, double flattening) : Chord(point_of(arc.from), point_of(arc.to), flattening) {}
  Chord(const Point& from, const Point& to, double flattening);

  Ball ball() const;
  bool plane_misses(const Ball& ball) const;
  bool plane_misses(const Chord& other) const;

 private:
  double slack(double radius) const;

  Point from_, to_, normal_;
  double stray_;
};

class BallTree {
 public:
  BallTree() = default;
  BallTree(std::size_t count, const std::function<Ball(std::size_t)>& ball_of, int threads);

  // Calls found(item) for each item whose ball is_wanted(), as all balls round it must be too.
  void search(const std::function<bool(const Ball&)>& is_wanted,
              const std::function<void(std::size_t)>& found) const;

 private:
  void descend(std::size_t level, std::size_t first, const std::function<bool(const Ball&)>& is_wanted,
               const std::function<void(std::size_t)>& found) const;

  std::vector<VertexIndex> items_;
  std::vector<std::vector<Ball>> levels_;  // The first has the items' own.
};

// A layer's arcs, and with `and_points` its parts of one vertex.
class ArcTree {
 public:
  ArcTree(const Audit& audit, const Lines& lines, bool and_points = false);

  // Each calls found(vertex) for each arc that may meet this one, or may be so near to the point.
  void meeting(const ArcEnds& arc, const std::function<void(VertexIndex)>& found) const;
  void near(const LonLat& point, double within_m, const std::function<void(VertexIndex)>& found) const;

 private:
  Chord chord(std::size_t item) const { return {arc_at(lines_, arcs_[item]), flattening_}; }

  Lines lines_;
  double flattening_, least_radius_m_;
  std::vector<VertexIndex> arcs_;
  BallTree tree_;
};

}  // namespace geoarc::audit
