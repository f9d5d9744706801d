#include "engine/src/ops/rings/ring_region.h"

#include <numbers>

#include "engine/src/ops/rings/edge_boxes.h"
#include "engine/src/ops/rings/one_ring.h"

namespace geoarc {
namespace {

using Vector = Vec3<double>;

// Smaller distances would be lost in the error of rough vectors. It is 23 micrometres on Earth.
constexpr double kLeastDistance = 16 * kRoughError;

// A point at up to this many times a distance may count as within it. Halving a stretch then soon settles it.
constexpr double kSlack = 1 + 1.0 / 64;

// A ring of one vertex has one edge, which ends where it starts.
std::size_t edge_count(const RoughRing& ring) { return std::max<std::size_t>(ring.points.size() - 1, 1); }
const Vector& end_of(const RoughRing& ring, std::size_t edge) {
  return ring.points[std::min(edge + 1, ring.points.size() - 1)];
}

struct RoughEdge {
  Vector from, to;
  Vector normal = cross(from, to - from);

  // Whether the point's foot on the great circle is inside the arc.
  bool spans(const Vector& point) const {
    return dot(point - from, cross(normal, from)) > 0 && dot(point - to, cross(normal, to)) < 0;
  }

  bool is_within(double distance, const Vector& point) const {
    const double left = dot(normal, point - from);
    if (left * left > distance * distance * dot(normal, normal)) return false;
    return spans(point) ||
           std::min(dot(point - from, point - from), dot(point - to, point - to)) <= distance * distance;
  }

  // Where another arc passes from one side of this one's great circle to the other. Each end has one side
  // whatever the rounding, so a ring that passes through the circle at a vertex does so on just one edge.
  std::optional<Vector> crossing_by(const Vector& start, const Vector& end) const {
    const double start_left = dot(normal, start - from);
    const double end_left = dot(normal, end - from);
    if ((start_left > 0) == (end_left > 0)) return std::nullopt;
    const Vector point = start + (end - start) * (start_left / (start_left - end_left));
    return point * (1 / norm(point));
  }

  bool is_within(double distance, const RoughEdge& other) const {
    if (is_within(distance, other.from) || is_within(distance, other.to) || other.is_within(distance, from) ||
        other.is_within(distance, to))
      return true;
    const std::optional<Vector> crossing = crossing_by(other.from, other.to);
    return crossing && spans(*crossing);
  }
};

}  // namespace

AlignedBox<3> box_of_vertices(const RoughRing& ring) {
  AlignedBox<3> box = box_at(ring.points.front());
  for (const Vector& point : ring.points) box.add(box_at(point));
  return box;
}

// A coordinate is greatest on the region's boundary, unless the region holds the end of that axis.
AlignedBox<3> box_of_region(const RoughRing& ring, double tolerance) {
  constexpr double kLarge = 0.9;  // A smaller ring encloses its smaller side.
  double most_bulge = 0;
  for (std::size_t i = 1; i < ring.points.size(); ++i)
    most_bulge = std::max(most_bulge, bulge(ring.points[i - 1], ring.points[i]));
  const AlignedBox<3> boundary = box_of_vertices(ring).padded(most_bulge + 2 * (tolerance + kLeastDistance));
  const int longest = boundary.longest_axis();
  if (ring.is_inverted || boundary.high[longest] - boundary.low[longest] > kLarge)
    return box_at({}).padded(2);
  AlignedBox<3> box = boundary;
  const auto spans_zero = [&](int axis) { return boundary.low[axis] <= 0 && boundary.high[axis] >= 0; };
  for (int axis = 0; axis < 3; ++axis) {
    if (!spans_zero((axis + 1) % 3) || !spans_zero((axis + 2) % 3)) continue;
    if (boundary.high[axis] > 0) box.high[axis] = 2;
    if (boundary.low[axis] < 0) box.low[axis] = -2;
  }
  return box;
}

RingRegion::RingRegion(const RoughRing& ring)
    : ring_(ring), edges_(edge_count(ring), BoxTree<3>::Order::kAlongLine, [&](std::size_t edge) {
        return box_of_arc(ring.points[edge], end_of(ring, edge));
      }) {}

// If the other ring keeps within the tolerance all the way round, distances of an eighth as much are tried in
// turn. It is inside if it leaves the boundary at two of those, and only inwards.
bool RingRegion::holds_ring(const RoughRing& other, double tolerance) {
  if (std::ranges::equal(other.given, ring_.given)) return false;
  double distance = std::max(tolerance, kLeastDistance);
  Sides sides = sides_beyond(other, distance);
  for (bool is_settled = sides.inside; !is_settled && !sides.outside && distance > kLeastDistance;) {
    is_settled = sides.inside;
    distance = std::max(distance / 8, kLeastDistance);
    sides = sides_beyond(other, distance);
  }
  return sides.inside && !sides.outside;
}

// It stops at the first point outside.
RingRegion::Sides RingRegion::sides_beyond(const RoughRing& other, double distance) {
  Sides sides;
  for (std::size_t edge = 0; edge < edge_count(other) && !sides.outside; ++edge) {
    const RoughEdge arc{other.points[edge], end_of(other, edge)};
    near_.clear();
    for_edges_near(edges_, arc.from, arc.to, distance, [&](std::size_t found) { near_.push_back(found); });
    add_stretch(arc.from, arc.to, 0, distance, sides);
  }
  return sides;
}

// Halves a stretch until each piece is clear of all edges, or is close to one of them from end to end.
// The edges in near_ from `first_near` on are those that it may be near.
void RingRegion::add_stretch(const Vector& from, const Vector& to, std::size_t first_near, double distance,
                             Sides& sides) {
  // On a longer stretch, the middle can be further from an edge than both ends by over half a percent.
  constexpr double kLongestChord = 0.2;
  const RoughEdge stretch{from, to};
  const std::size_t end_near = near_.size();
  bool is_close = false;
  for (std::size_t i = first_near; i < end_near && !is_close; ++i) {
    const std::size_t index = near_[i];
    const RoughEdge edge{ring_.points[index], end_of(ring_, index)};
    if (!stretch.is_within(distance, edge)) continue;
    near_.push_back(index);
    const double chord = norm(to - from);
    is_close = chord < (kSlack - 1) * distance ||
               (chord < kLongestChord && edge.is_within(kSlack * distance, from) &&
                edge.is_within(kSlack * distance, to));
  }
  if (is_close) {
    sides.is_clear = false;
  } else if (near_.size() > end_near) {
    const Vector middle = (from + to) * (1 / norm(from + to));
    add_stretch(from, middle, end_near, distance, sides);
    if (!sides.outside) add_stretch(middle, to, end_near, distance, sides);
  } else if (!std::exchange(sides.is_clear, true)) {
    (holds_point(from) ? sides.inside : sides.outside) = true;
  }
  near_.resize(end_near);
}

// Requires a point that is over kLeastDistance from the ring. It counts the edges on the way from the last
// such point, which is mostly close by.
bool RingRegion::holds_point(const Vector& point) {
  if (last_point_ && dot(*last_point_, point) > -0.9999) {
    const RoughEdge path{*last_point_, point};
    for_edges_near(edges_, path.from, path.to, 0, [&](std::size_t edge) {
      const std::optional<Vector> crossing = path.crossing_by(ring_.points[edge], end_of(ring_, edge));
      holds_last_point_ ^= crossing && path.spans(*crossing);
    });
  } else {
    const double scale = ring_.unit == AngleUnit::kDegrees ? 180 / std::numbers::pi : 1;
    const LonLat at{scale * std::atan2(point.y, point.x),
                    scale * std::atan2(point.z, sqrt(point.x * point.x + point.y * point.y))};
    holds_last_point_ = ring_holds(ring_.given, at, ring_.unit) != ring_.is_inverted;
  }
  last_point_ = point;
  return holds_last_point_;
}

}  // namespace geoarc
