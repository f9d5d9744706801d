// What one feature holds, for host code that asks about exact points.
#pragma once

#include <optional>
#include <vector>

#include "engine/src/ops/rings/edge_boxes.h"
#include "kernels/contact/meeting.h"

namespace geoarc {

using ExactVector = Vec3<Dd<double>>;

// An edge goes by the number of its first vertex. Each has length, and none is nearly antipodal.
class Region {
 public:
  // Requires usable rings in host memory.
  Region(const Polygons& layer, std::int64_t feature);

  const Position<double>& at(std::size_t vertex) const { return positions_[vertex]; }
  const Vec3<double>& rough(std::size_t vertex) const { return rough_[vertex]; }
  Ends ends(std::size_t edge) const { return {at(edge), at(edge + 1)}; }
  bool follows_parallel(std::size_t edge) const;

  const AlignedBox<3>& box() const { return box_; }  // Round all that it holds.

  struct Edge {
    std::size_t vertex;
    std::size_t next;  // The edge that follows it round its ring.
  };

  // At least those that meet the box, in order.
  std::vector<Edge> edges_in(const AlignedBox<3>& window) const;

  // Whether it holds the places just beside a unit vector. They differ only if edges pass through it, and
  // those must all lie on one great circle.
  struct Sides {
    bool holds_near = false;  // On the reference point's side of those edges.
    bool holds_far = false;
    std::optional<std::size_t> first_edge{};
  };
  Sides sides_of(const ExactVector& point) const;

  bool holds_reference() const;

 private:
  struct Ring {
    std::size_t first, last;
    std::int64_t polygon;
    bool encloses_reference;
    AlignedBox<3> box;
    BoxTree<3> edges;
  };

  // What one ring encloses of the two places in Sides.
  struct Enclosed {
    std::int64_t polygon;
    bool near, far;
  };

  static Sides even_odd(std::vector<Enclosed> rings);
  std::vector<Ring> read_rings(const Polygons& layer, std::int64_t feature);
  void add_vertex(const Position<double>& vertex);

  double parallel_error_rad_;
  std::vector<Position<double>> positions_;
  std::vector<Vec3<double>> rough_;
  std::vector<Ring> rings_;
  BoxTree<3> ring_boxes_;
  AlignedBox<3> box_ = box_at({});
};

// The position of a vector of any length, to 2^-100.
Position<double> precise_position(const ExactVector& direction);

}  // namespace geoarc
