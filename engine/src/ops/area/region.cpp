#include "engine/src/ops/area/region.h"

#include "engine/src/ops/rings/one_ring.h"
#include "engine/src/ops/rings/ring_region.h"
#include "engine/src/runtime/slice.h"
#include "kernels/area/edge_area.h"
#include "kernels/area/plain_rings.h"
#include "kernels/zone/locate.h"

namespace geoarc {

Position<double> precise_position(const ExactVector& direction) {
  const auto [x, y, z] = without_noise(direction);
  return {precise_atan2_degrees(normalized(y), normalized(x)),
          precise_atan2_degrees(normalized(z), normalized(sqrt(x * x + y * y)))};
}

Region::Region(const Polygons& layer, std::int64_t feature)
    : parallel_error_rad_(layer.parallel_error_rad),
      rings_(read_rings(layer, feature)),
      ring_boxes_(rings_.size(), BoxTree<3>::Order::kScattered,
                  [&](std::size_t ring) { return rings_[ring].box; }) {
  if (!rings_.empty()) box_ = rings_.front().box;
  for (const Ring& ring : rings_) box_.add(ring.box);
}

void Region::add_vertex(const Position<double>& vertex) {
  positions_.push_back(vertex);
  rough_.push_back(rough_vector(vertex.lon.hi, vertex.lat.hi, AngleUnit::kDegrees));
}

std::vector<Region::Ring> Region::read_rings(const Polygons& layer, std::int64_t feature) {
  const Features features(layer.rings);
  const std::size_t vertices = features.vertices({feature, feature + 1}).size();
  positions_.reserve(vertices);
  rough_.reserve(vertices);
  std::vector<Ring> rings;
  for (std::int64_t part = features.first_part(feature); part < features.first_part(feature + 1); ++part) {
    const std::int64_t begin = layer.rings.part_offsets[part];
    const std::int64_t count = layer.rings.part_offsets[part + 1] - begin;
    if (count == 0) continue;
    const Line given{layer.rings.vertices.data() + begin, 0, static_cast<VertexIndex>(count - 1),
                     layer.rings.unit};
    const std::size_t first = positions_.size();
    add_vertex(given[0]);
    for (VertexIndex vertex = 1; vertex <= given.last; ++vertex) {
      const Position<double> to = given[vertex];
      if (same_point(positions_.back(), to)) continue;
      if (is_nearly_antipodal(positions_.back(), to)) {
        const Arc<double> arc = exact_arc({positions_.back(), to});
        add_vertex(precise_position(cross(arc.end - arc.start, arc.normal)));
      }
      add_vertex(to);
    }
    positions_.back() = positions_[first];
    rough_.back() = rough_[first];

    RingSums sums = sums_of(given);
    sums.is_inverted = count > 1 && !layer.inverted.empty() && layer.inverted[part] != 0;
    const std::span<const Vec3<double>> points = std::span(rough_).subspan(first);
    rings.push_back({first, positions_.size() - 1,
                     std::ranges::upper_bound(layer.polygon_offsets, part) - layer.polygon_offsets.begin(),
                     sums.encloses_reference(), box_of_region({{}, points, given.unit, sums.is_inverted}, 0),
                     BoxTree<3>(points.size() - 1, BoxTree<3>::Order::kAlongLine, [&](std::size_t edge) {
                       return box_of_arc(points[edge], points[edge + 1]);
                     })});
  }
  return rings;
}

bool Region::follows_parallel(std::size_t edge) const {
  return geoarc::follows_parallel(at(edge), at(edge + 1), rough(edge), parallel_error_rad_);
}

std::vector<Region::Edge> Region::edges_in(const AlignedBox<3>& window) const {
  const auto meets = [&](const AlignedBox<3>& box) { return box.meets(window); };
  std::vector<std::size_t> near;
  ring_boxes_.search(meets, [&](std::size_t ring) { near.push_back(ring); });
  std::ranges::sort(near);
  std::vector<Edge> edges;
  for (const std::size_t index : near) {
    const Ring& ring = rings_[index];
    ring.edges.search(meets, [&](std::size_t nth) {
      const std::size_t vertex = ring.first + nth;
      edges.push_back({vertex, vertex + 1 == ring.last ? ring.first : vertex + 1});
    });
  }
  return edges;
}

// Each ring's edges are counted on the way from the reference point.
Region::Sides Region::sides_of(const ExactVector& point) const {
  const Vec3<double>& from = reference_point().vector;
  const Vec3<double> to = rounded(point);
  const AlignedBox<3> spot = box_at(to);
  std::vector<Enclosed> enclosed;
  std::optional<std::size_t> first_edge;
  const auto ask_ring = [&](std::size_t index) {
    const Ring& ring = rings_[index];
    bool inside = ring.encloses_reference;
    bool passes_through = false;
    for_edges_near(ring.edges, from, to, 0, [&](std::size_t nth) {
      const std::size_t edge = ring.first + nth;
      const CrossingTest test = rough_crossing_test(from, to, &rough_[edge]);
      inside ^= test == CrossingTest::kCrosses;
      if (test != CrossingTest::kUnsure) return;
      const Arc<double> arc = exact_arc(ends(edge));
      if (Offset<double>(arc, point).is_on() && is_within(arc, point)) {
        passes_through = !passes_through;
        first_edge = std::min(edge, first_edge.value_or(edge));
      } else {
        inside ^= path_crosses(from, point, ends(edge));
      }
    });
    enclosed.push_back({ring.polygon, inside, inside != passes_through});
  };
  ring_boxes_.search([&](const AlignedBox<3>& box) { return box.meets(spot); }, ask_ring);
  Sides sides = even_odd(std::move(enclosed));
  sides.first_edge = first_edge;
  return sides;
}

bool Region::holds_reference() const {
  std::vector<Enclosed> enclosed;
  for (const Ring& ring : rings_) {
    if (ring.encloses_reference) enclosed.push_back({ring.polygon, true, true});
  }
  return even_odd(std::move(enclosed)).holds_near;
}

Region::Sides Region::even_odd(std::vector<Enclosed> rings) {
  std::ranges::sort(rings, {}, &Enclosed::polygon);
  Sides sides;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    if (i + 1 < rings.size() && rings[i + 1].polygon == rings[i].polygon) {
      rings[i + 1].near ^= rings[i].near;
      rings[i + 1].far ^= rings[i].far;
    } else {
      sides.holds_near |= rings[i].near;
      sides.holds_far |= rings[i].far;
    }
  }
  return sides;
}

}  // namespace geoarc
