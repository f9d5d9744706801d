// Checks the rows of clip() and of area(). A ring's side is known here only if it lies in a cap of under a
// hemisphere, and anything that needs another's is undecided.
#include <GeographicLib/PolygonArea.hpp>
#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "engine/src/ops/intersect/jobs.h"
#include "engine/src/ops/validate/balls.h"
#include "engine/src/ops/validate/stretches.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/columns.h"
#include "engine/src/runtime/slice.h"

namespace geoarc {
namespace audit {
namespace {

class Zones {
 public:
  Zones(const Audit& audit, const Polygons& polygons)
      : audit_(audit), polygons_(polygons), rings_(polygons.rings) {
    require_polygons(polygons);
    require_only_rings(polygons);
    for (const LonLat& vertex : rings_.vertices) points_.push_back(point_of(in_degrees(vertex, rings_.unit)));
    for (std::size_t ring = 0; ring < rings_.part_count(); ++ring) balls_.push_back(ball_round(ring));
    tree_ = {balls_.size(),
             [&](std::size_t ring) {
               return is_small(ring) ? balls_[ring] : Ball{{}, 1};
             },
             audit.threads};
  }

  std::int64_t zone_of(std::size_t ring) const { return Locator(rings_)(rings_.part_offsets[ring]).feature; }
  std::int64_t polygon_of(std::size_t ring) const {
    const auto offsets = polygons_.polygon_offsets;
    return offsets.empty()
               ? zone_of(ring)
               : std::ranges::upper_bound(offsets, static_cast<std::int64_t>(ring)) - offsets.begin();
  }
  bool is_small(std::size_t ring) const {
    return balls_[ring].radius < 1.4 && (polygons_.inverted.empty() || polygons_.inverted[ring] == 0);
  }

  // Calls found(ring) for each ring with vertices that may enclose the point.
  void around(const LonLat& point, const std::function<void(std::size_t)>& found) const {
    const Ball at{point_of(point)};
    tree_.search([&](const Ball& ball) { return !at.is_apart_from(ball); },
                 [&](std::size_t ring) {
                   if (rings_.part_offsets[ring] < rings_.part_offsets[ring + 1]) found(ring);
                 });
  }

  // The zone's polygons that hold a point, if one of its rings is left out. Nothing if that is undecided.
  std::optional<std::set<std::int64_t>> holders(std::int64_t zone, const LonLat& point,
                                                std::size_t without = SIZE_MAX) const {
    std::set<std::int64_t> found;
    bool is_decided = true;
    const Features features(rings_);
    around(point, [&](std::size_t ring) {
      if (ring == without || std::cmp_less(ring, features.first_part(zone)) ||
          std::cmp_greater_equal(ring, features.first_part(zone + 1)))
        return;
      const std::optional<bool> is_inside = is_small(ring) ? winds_round(ring, point) : std::nullopt;
      is_decided = is_decided && is_inside;
      if (is_inside == true && !found.insert(polygon_of(ring)).second) found.erase(polygon_of(ring));
    });
    return is_decided ? std::optional(found) : std::nullopt;
  }

 private:
  // Its centre is on the sphere, so a radius under the square root of 2 keeps it in a hemisphere.
  Ball ball_round(std::size_t ring) const {
    const std::int64_t first = rings_.part_offsets[ring];
    const std::int64_t end = rings_.part_offsets[ring + 1];
    Ball ball{{1e-9, 0, 0}};
    for (std::int64_t vertex = first; vertex < end; ++vertex) {
      for (int axis = 0; axis < 3; ++axis) ball.centre[axis] += points_[vertex][axis];
    }
    const double length = std::sqrt(inner(ball.centre, ball.centre));
    for (double& coordinate : ball.centre) coordinate /= length;
    for (std::int64_t vertex = first; vertex < end; ++vertex) ball.widen_to_hold({points_[vertex]});
    ball.radius *= 1 + 4 * std::abs(audit_.body.Flattening());  // Geodesics may bulge out of it.
    return ball;
  }

  // Adds up the angles that the edges span, as seen from the point. Where that is over a right angle, the
  // point may lie between the edge and its great circle, so GeographicLib tells the side.
  std::optional<bool> winds_round(std::size_t ring, const LonLat& degrees) const {
    const Point point = point_of(degrees);
    double turns = 0;
    for (std::int64_t vertex = rings_.part_offsets[ring]; vertex + 1 < rings_.part_offsets[ring + 1];
         ++vertex) {
      const Point from = outer(point, points_[vertex]);
      const Point to = outer(point, points_[vertex + 1]);
      double angle = std::atan2(inner(point, outer(from, to)), inner(from, to));
      if (std::abs(angle) > 1.5 || inner(from, from) < 1e-16) {
        const Beside beside = audit_.beside(arc_at(rings_, vertex), degrees);
        if (beside.distance_m <= audit_.undecided_m + audit_.scaled(1e-6)) return std::nullopt;
        if (std::abs(angle) > 1.5 && angle * beside.right_m > 0)
          angle -= std::copysign(2 * std::numbers::pi, angle);
      }
      turns += angle / (2 * std::numbers::pi);
    }
    return std::lround(turns) % 2 != 0;
  }

  const Audit& audit_;
  const Polygons& polygons_;
  Lines rings_;
  std::vector<Point> points_;
  std::vector<Ball> balls_;
  BallTree tree_;
};

// A place must lie in a visit just if it lies in the zone.
void check_place(const Audit& audit, const Zones& zones, const Stretches& visits, std::int64_t zone,
                 const LinePlace& place, Check& check) {
  const auto holders = zones.holders(zone, place.at);
  if (!holders) return void(++check.undecided);
  record(check, {place.vertex, Features(audit.b).first_vertex(zone)},
         holders->empty() == (visits.holding(zone, place) == nullptr));
}

// The places lie halfway between those where an arc starts, crosses a zone's rings and ends, and in each
// visit.
Check check_insides(const Audit& audit, const Zones& zones, const ArcTree& edges, const Stretches& visits) {
  const std::vector<VertexIndex> arcs = arcs_of(audit.a);
  const std::vector<std::size_t> sample = audit.sample(arcs.size());
  Check all = audit.check_each(sample.size(), [&](std::size_t i, Check& check) {
    const VertexIndex arc = arcs[sample[i]];
    const ArcEnds ends = arc_at(audit.a, arc);
    const double length_m = audit.metres_between(ends.from, ends.to);
    std::map<std::int64_t, std::set<double>> stops;
    Locator locate(audit.b);
    zones.around(ends.from, [&](std::size_t ring) { stops[zones.zone_of(ring)].insert(1); });
    edges.meeting(ends, [&](VertexIndex edge) {
      const ArcEnds of_ring = arc_at(audit.b, edge);
      if (decide(audit, ends, of_ring) == Verdict::kCrossing)
        stops[locate(edge).feature].insert({1, crossing_fraction(audit, ends, of_ring)});
    });
    for (const auto& [zone, fractions] : stops) {
      double last = 0;
      for (const double next : fractions) {
        if ((next - last) * length_m > audit.scaled(1e-5))
          check_place(audit, zones, visits, zone, place_at(audit, arc, (last + next) / 2), check);
        last = next;
      }
    }
  });
  const std::vector<std::size_t> rows = audit.sample(visits.all().size());
  merge(all, audit.check_each(rows.size(), [&](std::size_t i, Check& check) {
    const Stretch& visit = visits.all()[rows[i]];
    check_place(audit, zones, visits, visit.feature, visits.place_inside(visit), check);
  }));
  return all;
}

double ring_area_m2(const Audit& audit, std::size_t ring) {
  GeographicLib::PolygonArea polygon(audit.body);
  for (std::int64_t vertex = audit.a.part_offsets[ring]; vertex + 1 < audit.a.part_offsets[ring + 1];
       ++vertex) {
    const LonLat at = in_degrees(audit.a.vertices[vertex], audit.a.unit);
    polygon.AddPoint(at.lat, at.lon);
  }
  double perimeter_m = 0;
  double area_m2 = 0;
  polygon.Compute(false, true, perimeter_m, area_m2);
  return std::abs(area_m2);
}

// For rings that do not cross. One adds its area or takes it away, by whether its own polygon's others hold
// it, and counts for nothing in another polygon.
std::optional<double> feature_area_m2(const Audit& audit, const Zones& zones, std::int64_t feature) {
  const Features features(audit.a);
  double area_m2 = 0;
  for (std::int64_t ring = features.first_part(feature); ring < features.first_part(feature + 1); ++ring) {
    if (audit.a.part_offsets[ring] == audit.a.part_offsets[ring + 1]) continue;
    auto holders = zones.holders(feature, place_at(audit, audit.a.part_offsets[ring], 0.5).at, ring);
    if (!holders || !zones.is_small(ring)) return std::nullopt;
    const bool is_hole = holders->erase(zones.polygon_of(ring)) != 0;
    if (holders->empty()) area_m2 += (is_hole ? -1 : 1) * ring_area_m2(audit, ring);
  }
  return area_m2;
}

}  // namespace
}  // namespace audit

VisitChecks validate_visits(Engine& engine, const Lines& lines, const Polygons& zones, const Visits& visits,
                            const ValidateOptions& options) {
  const audit::Audit audit(engine, lines, &zones.rings, options);
  std::vector<audit::Stretch> all;
  for (std::size_t row = 0; row < visits.size(); ++row) {
    const auto place = [&](const VisitEnds& ends) {
      return place_on(audit, lines, ends.vertex[row], {ends.lon[row], ends.lat[row]});
    };
    if (visits.zone[row] >= zones.rings.feature_count())
      throw InputError("a row of the result has no such zone");
    all.push_back({visits.zone[row], place(visits.entry), place(visits.exit), visits.length_m[row], row});
  }
  const audit::Stretches stretches(audit, std::move(all));
  const audit::ArcTree edges(audit, zones.rings);
  const auto off_border_m = [&](const audit::Stretch& visit, const LonLat& at) {
    double least_m = HUGE_VAL;
    Locator locate(zones.rings);
    edges.near(at, audit.tolerance_m, [&](VertexIndex edge) {
      if (locate(edge).feature != visit.feature) return;
      const audit::Beside beside = audit.beside(audit::arc_at(zones.rings, edge), at);
      least_m = std::min(least_m, beside.distance_m / beside.uncertainty);
    });
    return least_m;
  };
  return {stretches.check_ends(audit.tolerance_m, off_border_m), stretches.check_lengths(audit.tolerance_m),
          check_insides(audit, audit::Zones(audit, zones), edges, stretches)};
}

Check validate_areas(Engine& engine, const Polygons& polygons, const Areas& areas,
                     const ValidateOptions& options) {
  const audit::Audit audit(engine, polygons.rings, nullptr, options);
  const Features features(polygons.rings);
  if (std::ssize(areas) != features.all().end)
    throw InputError("the result must have one area for each feature");
  if (polygons.parallel_error_rad != 0) throw UsageError("validation cannot follow parallel_error_rad");
  const Contacts contacts =
      moved_to(engine,
               intersect(engine, polygons.rings,
                         {.sphere = options.query.sphere, .touch = false, .pairs = Pairs::kWithin}),
               Memory::kHost);
  std::vector<bool> is_tangled(areas.size());
  Locator locate(polygons.rings);
  for (const std::int64_t vertex : contacts.a_vertex) is_tangled[locate(vertex).feature] = true;
  const audit::Zones zones(audit, polygons);
  return audit.check_each(areas.size(), [&](std::size_t index, Check& check) {
    const auto feature = static_cast<std::int64_t>(index);
    const std::int64_t vertices = features.first_vertex(feature + 1) - features.first_vertex(feature);
    if (vertices == 0) return;
    const std::optional<double> theirs_m2 =
        is_tangled[index] ? std::nullopt : feature_area_m2(audit, zones, feature);
    if (!theirs_m2) return void(++check.undecided);
    audit::record_error(check,
                        {features.first_vertex(feature), -1, std::abs(areas.area_m2[index] - *theirs_m2)},
                        audit.scaled(audit.scaled(0.1)) * static_cast<double>(vertices - 1));
  });
}

}  // namespace geoarc
