#include "engine/src/ops/densify/jobs.h"

#include <string>

#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/index/pipeline/ring_sums.h"
#include "engine/src/runtime/pipeline/check_lines.h"
#include "geoarc/error.h"
#include "kernels/sphere/course.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

constexpr std::size_t kGroupGrain = 512 / kLanes;

// Each arc is named by the vertex at which it starts.
struct Division {
  LinesView lines;
  double tolerance_rad;

  GEOARC_INLINE Ends ends(std::size_t arc) const {
    return {position(lines.vertices[arc], lines.unit), position(lines.vertices[arc + 1], lines.unit)};
  }

  GEOARC_INLINE bool needs_vertices(std::size_t arc) const {
    return arc + 1 < lines.vertex_count && !is_drawn_well(ends(arc), tolerance_rad) &&
           lines.line(lines.part_of(static_cast<VertexIndex>(arc))).last != arc;
  }

  // Calls visit(arc, nth, EvenSteps) for the stretches of the arcs of a lane group that are is_wanted().
  template <class IsWanted, class Visit>
  GEOARC_INLINE void divide(const LaneGroup& group, const IsWanted& is_wanted, const Visit& visit) const {
    unsigned wanted = 0;
    for (int i = 0; i < group.count; ++i) wanted |= bits(is_wanted(group.first + i)) << i;
    if (wanted == 0) return;
    Course::for_lanes(
        wanted, [&](int i) { return ends(group.first + i); },
        [&](int i, const Course& course) {
          std::uint64_t nth = 0;
          course.divide(tolerance_rad, [&](const EvenSteps& steps) { visit(group.first + i, nth++, steps); });
        });
  }
};

// Notes how many stretches each arc has, and returns how many vertices they add.
struct CountStretches {
  Division division;
  std::uint64_t* counts;

  GEOARC_INLINE std::uint64_t operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, division.lines.vertex_count + std::size_t{1});
    for (int i = 0; i < group.count; ++i) counts[group.first + i] = 0;
    std::uint64_t added = 0;
    division.divide(
        group, [&](std::size_t arc) { return division.needs_vertices(arc); },
        [&](std::size_t arc, std::uint64_t nth, const EvenSteps& steps) {
          counts[arc] = nth + 1;
          added += steps.added;
        });
    return added;
  }
};

struct ArcStretch {
  EvenSteps steps;
  VertexIndex arc;
};

struct ListStretches {
  Division division;
  const std::uint64_t* first_stretch;
  ArcStretch* stretches;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    division.divide(
        LaneGroup(group_index, division.lines.vertex_count),
        [&](std::size_t arc) { return first_stretch[arc] != first_stretch[arc + 1]; },
        [&](std::size_t arc, std::uint64_t nth, const EvenSteps& steps) {
          stretches[first_stretch[arc] + nth] = {steps, static_cast<VertexIndex>(arc)};
        });
  }
};

struct AddedBy {
  const ArcStretch* stretches;

  GEOARC_INLINE std::uint64_t operator()(std::size_t stretch) const { return stretches[stretch].steps.added; }
};

struct DenseWriter {
  const std::uint64_t* first_stretch;  // Of each arc.
  const std::uint64_t* first_added;    // Of each stretch.
  AngleUnit unit;
  LonLat* vertices;
  VertexIndex* source_vertex;
  double* source_fraction;

  GEOARC_INLINE std::uint64_t added_before(std::size_t vertex) const {
    return first_added[first_stretch[vertex]];
  }

  GEOARC_INLINE void write(std::size_t at, const LonLat& point, std::size_t source, double fraction) const {
    vertices[at] = point;
    source_vertex[at] = static_cast<VertexIndex>(source);
    source_fraction[at] = fraction;
  }
};

struct AddVertices {
  DenseWriter out;
  const ArcStretch* stretches;
  std::size_t stretch_count, count;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const ArcStretch* owners[kLanes];
    double degrees[kLanes];
    std::size_t stretch = range_holding(out.first_added, stretch_count, group.first);
    for (int i = 0; i < kLanes; ++i) {
      if (out.first_added[stretch + 1] <= group.item(i)) ++stretch;  // None is empty.
      owners[i] = stretches + stretch;
      const EvenSteps& steps = owners[i]->steps;
      const auto step = static_cast<double>(group.item(i) - out.first_added[stretch] + 1);
      degrees[i] = steps.from_deg + (steps.to_deg - steps.from_deg) * step / steps.steps;
    }
    const auto vector = [&](Vec3<double> EvenSteps::*member) {
      return Vec3<Dd<Lanes>>{widen(from_lanes<Lanes>([&](int i) { return (owners[i]->steps.*member).x; })),
                             widen(from_lanes<Lanes>([&](int i) { return (owners[i]->steps.*member).y; })),
                             widen(from_lanes<Lanes>([&](int i) { return (owners[i]->steps.*member).z; }))};
    };
    const SinCos<Lanes> turn = sin_cos(widen(from_lanes<Lanes>([&](int i) { return degrees[i]; })));
    const Position<Lanes> at =
        position_of(vector(&EvenSteps::start) * turn.cos + vector(&EvenSteps::forward) * turn.sin);
    const Lanes lon = angle_in(out.unit, at.lon);
    const Lanes lat = angle_in(out.unit, at.lat);
    for (int i = 0; i < group.count; ++i)
      place(*owners[i], group.item(i), degrees[i], {lane(lon, i), lane(lat, i)});
  }

  GEOARC_INLINE void place(const ArcStretch& owner, std::size_t item, double degrees, LonLat point) const {
    const EvenSteps& steps = owner.steps;
    if (steps.pole != 0) point = {0, angle_in(out.unit, widen(90.0 * steps.pole))};
    if (steps.reversed) item = out.added_before(owner.arc) + (out.added_before(owner.arc + 1) - 1 - item);
    const double fraction = (steps.reversed ? steps.arc_deg - degrees : degrees) / steps.arc_deg;
    out.write(owner.arc + 1 + item, point, owner.arc, fraction);
  }
};

void keep_vertices(Executor& exec, const LinesView& lines, const DenseWriter& out,
                   std::uint64_t* part_offsets) {
  exec.for_each(
      lines.vertex_count, GEOARC_LAMBDA(std::size_t vertex) {
        const Position<double> at = position(lines.vertices[vertex], lines.unit);
        out.write(vertex + out.added_before(vertex), {angle_in(out.unit, at.lon), angle_in(out.unit, at.lat)},
                  vertex, 0);
      });
  exec.for_each(
      std::size_t{lines.part_count} + 1, GEOARC_LAMBDA(std::size_t part) {
        const auto first = static_cast<std::size_t>(lines.part_count == 0 ? 0 : lines.part_offsets[part]);
        part_offsets[part] = first + out.added_before(first);
      });
}

// For vertices that were added to chords. A vertex at a pole stays there.
struct MoveToGeodesics {
  GeodesicsView geodesics;
  DenseWriter out;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    SourceArc arcs[kLanes];
    unsigned added = 0;
    for (int i = 0; i < group.count; ++i) {
      arcs[i] = geodesics.source_of(out.source_vertex[group.first + i]);
      out.source_vertex[group.first + i] = arcs[i].vertex;
      added |= bits(arcs[i].chord != 0 || out.source_fraction[group.first + i] != 0) << i;
    }
    if (added == 0) return;
    const auto geodesic = geodesics.in_lanes([&](int i) { return arcs[wanted_lane(added, i)]; });
    const auto given = gather_positions<Lanes>(
        [&](int i) { return out.vertices + group.first + wanted_lane(added, i); }, out.unit);
    const Lanes arc = geodesic.arc_of(given);
    const Position<Lanes> at =
        select(abs(given.lat.hi) >= 90.0 - 0x1p-46, given, geodesic.line.position(arc));
    const Lanes fraction = geodesic.fraction_of(geodesic.length_to(arc));
    for (; added != 0; added &= added - 1) {
      const int i = lowest_bit(added);
      out.write(group.first + i, coordinates_in(out.unit, lane(at, i)), arcs[i].vertex, lane(fraction, i));
    }
  }
};

Ranges count_stretches(Executor& exec, const Division& division, std::size_t max_added) {
  const std::size_t arcs = division.lines.vertex_count;
  const auto offsets = exec.allocate<std::uint64_t>(arcs + 1);
  const std::uint64_t added = exec.reduce(lane_groups(arcs + 1), std::uint64_t{0},
                                          CountStretches{division, offsets.data()}, Plus{}, kGroupGrain);
  if (added > max_added) {
    throw InputError("drawing these arcs so closely would add " + std::to_string(added) +
                     " vertices, and the limit is " + std::to_string(max_added) +
                     ". Allow a larger error: 100 times as much needs a tenth as many");
  }
  exec.exclusive_scan(offsets);
  return {offsets, exec.download(slice(offsets, arcs, 1))[0]};
}

Buffer<RingSide> sides_of(Executor& exec, const LoadedLines& rings, const Polygons& polygons) {
  const Buffer<RingSums> all_sums = sum_rings(exec, rings, polygons, Fans::kForAreas);
  auto buffer = exec.allocate<RingSide>(all_sums.size());
  const RingSums* const sums = all_sums.data();
  RingSide* const sides = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t ring) {
        const double area_sr = 2 * from_signed_fixed(sums[ring].signed_area()).hi * radians_per_degree().hi;
        sides[ring] = {area_sr, sums[ring].is_inverted};
      });
  return buffer;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
DenseParts run_densify(Exec& exec, const Lines& source, const Polygons* polygons,
                       const DensifyOptions& options) {
  constexpr double kMostToleranceRad = 0.1;
  // On an ellipsoid, chords take a tenth of the tolerance. A little more goes to the radius, which varies.
  constexpr double kShareOfChords = 0.1;
  const double flattening = options.sphere.flattening;
  double tolerance_rad = std::min(options.tolerance_m / options.sphere.radius_m, kMostToleranceRad);
  std::optional<Chords> chords;
  if (flattening != 0) {
    const ChordRule rule{.flattening = flattening,
                         .stray_rad = std::min(kShareOfChords * tolerance_rad, 1e-5)};
    chords =
        run_cut(exec, {.source = source, .input = 0, .rule = rule, .are_rings = polygons != nullptr}, true);
    tolerance_rad *= 1 - kShareOfChords - 3 * std::abs(flattening);
  }
  const Lines lines = chords ? chords->lines() : source;
  const LoadedLines layer(exec, lines, 0);
  require_usable(exec, layer);
  const Buffer<RingSide> sides = polygons != nullptr ? sides_of(exec, layer, *polygons) : Buffer<RingSide>();
  const Division division{layer.view(), tolerance_rad};
  const Ranges of_arcs = count_stretches(exec, division, options.max_added);
  const auto stretches = exec.template allocate<ArcStretch>(of_arcs.items);
  exec.for_each(lane_groups(of_arcs.owners()),
                ListStretches{division, of_arcs.offsets.data(), stretches.data()}, kGroupGrain);
  const Ranges added = make_ranges(exec, stretches.size(), AddedBy{stretches.data()});
  exec.end_stage("divide");

  const std::size_t count = lines.vertices.size() + added.items;
  DenseParts dense{exec.template allocate<LonLat>(count), exec.template allocate<VertexIndex>(count),
                   exec.template allocate<double>(count),
                   exec.template allocate<std::uint64_t>(lines.part_count() + 1)};
  const DenseWriter out{of_arcs.offsets.data(), added.offsets.data(),       options.sphere.unit,
                        dense.vertices.data(),  dense.source_vertex.data(), dense.source_fraction.data()};
  keep_vertices(exec, layer.view(), out, dense.part_offsets.data());
  exec.for_each(lane_groups(added.items), AddVertices{out, stretches.data(), stretches.size(), added.items},
                kHeavyGrain);
  if (chords)
    exec.for_each(lane_groups(count), MoveToGeodesics{LoadedGeodesics::of(exec, *chords).view(), out, count},
                  kHeavyGrain);
  start_downloads(exec, dense.vertices, dense.source_vertex, dense.source_fraction, dense.part_offsets);
  if (!sides.empty()) dense.sides = exec.start_download(sides);
  exec.wait();
  exec.end_stage("add vertices");
  return dense;
}

template DenseParts run_densify(Executor&, const Lines&, const Polygons*, const DensifyOptions&);

}  // namespace geoarc
