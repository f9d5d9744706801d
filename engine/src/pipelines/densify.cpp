#include "engine/src/densify.h"

#include <string>

#include "engine/src/pipelines/usable.h"
#include "geoarc/error.h"
#include "kernels/sphere/course.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

constexpr std::size_t kArcGrain = 1024;

struct Division {
  LinesView lines;
  double tolerance_rad;

  // Calls visit(EvenSteps) for the stretches of the arc that starts at this vertex.
  template <class Visit>
  GEOARC_INLINE void divide(std::size_t vertex, const Visit& visit) const {
    if (vertex + 1 >= lines.vertex_count) return;
    const Ends ends{position(lines.vertices[vertex], lines.unit),
                    position(lines.vertices[vertex + 1], lines.unit)};
    if (is_drawn_well(ends, tolerance_rad)) return;
    if (lines.line(lines.part_of(static_cast<VertexIndex>(vertex))).last == vertex) return;
    Course(ends).divide(tolerance_rad, visit);
  }
};

// Notes how many stretches an arc has, and returns how many vertices they add.
struct CountStretches {
  Division division;
  std::uint64_t* counts;

  GEOARC_INLINE std::uint64_t operator()(std::size_t vertex) const {
    std::uint64_t stretches = 0;
    std::uint64_t added = 0;
    division.divide(vertex, [&](const EvenSteps& stretch) {
      ++stretches;
      added += stretch.added;
    });
    counts[vertex] = stretches;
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

  GEOARC_INLINE void operator()(std::size_t vertex) const {
    std::uint64_t next = first_stretch[vertex];
    if (next == first_stretch[vertex + 1]) return;
    division.divide(vertex, [&](const EvenSteps& steps) {
      stretches[next++] = {steps, static_cast<VertexIndex>(vertex)};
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

Ranges count_stretches(Executor& exec, const Division& division, std::size_t max_added) {
  const std::size_t arcs = division.lines.vertex_count;
  const auto offsets = exec.allocate<std::uint64_t>(arcs + 1);
  const std::uint64_t added =
      exec.reduce(arcs + 1, std::uint64_t{0}, CountStretches{division, offsets.data()}, Plus{}, kArcGrain);
  if (added > max_added) {
    throw InputError("drawing these arcs so closely would add " + std::to_string(added) +
                     " vertices, and the limit is " + std::to_string(max_added) +
                     ". Allow a larger error: 100 times as much needs a tenth as many");
  }
  exec.exclusive_scan(offsets);
  return {offsets, exec.download(slice(offsets, arcs, 1))[0]};
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
DenseParts run_densify(Exec& exec, const Lines& lines, const DensifyOptions& options) {
  constexpr double kMostToleranceRad = 0.1;
  const Layer layer(exec, lines, 0);
  require_usable(exec, layer);
  const Division division{layer.view(),
                          std::min(options.tolerance_m / options.sphere.radius_m, kMostToleranceRad)};
  const Ranges of_arcs = count_stretches(exec, division, options.max_added);
  const auto stretches = exec.template allocate<ArcStretch>(of_arcs.items);
  exec.for_each(of_arcs.owners(), ListStretches{division, of_arcs.offsets.data(), stretches.data()},
                kArcGrain);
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
  start_downloads(exec, dense.vertices, dense.source_vertex, dense.source_fraction, dense.part_offsets);
  exec.wait();
  exec.end_stage("add vertices");
  return dense;
}

template DenseParts run_densify(Executor&, const Lines&, const DensifyOptions&);

}  // namespace geoarc
