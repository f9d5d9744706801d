// Cuts geodesics into chords. Most arcs of real data are short enough already, so only the long ones are
// listed.
#include <cmath>
#include <string>

#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/pipeline/check_lines.h"
#include "engine/src/runtime/pipeline/first_index.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "geoarc/check.h"
#include "kernels/area/edge_area.h"
#include "kernels/ellipsoid/chords.h"
#include "kernels/ellipsoid/validity.h"
#include "kernels/sphere/interpolate.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

void require_closed(Executor& exec, const LinesView& lines, const ChordJob& job) {
  const Buffer<const std::uint8_t> flags = exec.input<std::uint8_t>(job.is_line);
  const std::uint8_t* const is_line = flags.empty() ? nullptr : flags.data();
  const std::uint64_t open = first_index(
      exec, lines.part_count,
      GEOARC_LAMBDA(std::size_t part)->std::uint64_t {
        const bool is_free = lines.part_offsets[part] == lines.part_offsets[part + 1] ||
                             (is_line != nullptr && is_line[part] != 0);
        return is_free || lines.line(static_cast<std::uint32_t>(part)).is_ring() ? std::uint64_t{kNoIndex}
                                                                                 : part;
      },
      Executor::kGrain);
  if (open != kNoIndex) refuse_open_ring(job.input, job.source, job.source.part_offsets[open + 1] - 1);
}

// The first vertices of the arcs that may need more than one chord, or have two geodesics, ascending.
Buffer<std::uint64_t> find_long_arcs(Executor& exec, const LinesView& lines, const ChordRule& rule) {
  const double curvature = greatest_curvature(rule);
  const double safe_rad = rule.use == ChordUse::kAreas ? std::cbrt(12 * kNegligibleArea / curvature)
                                                       : std::sqrt(8 * rule.stray_rad / curvature);
  const double safe = 0.9 * std::min(safe_rad, 1.0) * (lines.unit == AngleUnit::kDegrees ? 180 / kPi : 1);
  Queue<std::uint64_t> found;
  found.make_room(exec, std::min<std::size_t>(lines.vertex_count, lines.vertex_count / 16 + 65536));
  exec.emit(
      lines.vertex_count - 1,
      GEOARC_LAMBDA(std::size_t vertex, const Sink<std::uint64_t>& sink) {
        const double east = lines.vertices[vertex + 1].lon - lines.vertices[vertex].lon;
        const double north = lines.vertices[vertex + 1].lat - lines.vertices[vertex].lat;
        if (east * east + north * north > safe * safe &&
            vertex < lines.line(lines.part_of(static_cast<VertexIndex>(vertex))).last)
          sink.push(vertex);
      },
      found);
  return found.size == 0 ? Buffer<std::uint64_t>() : sorted_packed(exec, found.take(), 0, lines.vertex_count);
}

// Fills in all but `first_chord`. Returns the first arc that has two geodesics, if there is one.
struct MeasureLongArcs {
  GeodesicsView view;
  ChordRule rule;
  const std::uint64_t* vertices;
  std::size_t count;
  LongArc* long_arcs;

  GEOARC_INLINE std::uint64_t operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const auto vertex = [&](int i) { return static_cast<VertexIndex>(vertices[group.item(i)]); };
    const GeodesicArc<Lanes> arcs = view.in_lanes([&](int i) { return SourceArc{vertex(i), vertex(i) + 1}; });
    const Geodesic<Lanes>& line = arcs.line;
    const ShortestWay<Lanes>& way = line.way();
    const Lanes chords = chord_count(rule, line);
    for (int i = 0; i < group.count; ++i) {
      const Vec3<double> from{lane(way.from_lat.cos, i), 0, lane(way.from_lat.sin, i)};
      // The latitude is the reduced one, so this takes a little less for a parallel than the chords' user
      // will.
      const bool stays = follows_parallel(lane(line.from(), i), lane(line.to(), i), from,
                                          rule.parallel_error_rad * (1 + 1.5 * abs(rule.flattening)));
      long_arcs[group.first + i] = {
          vertex(i),
          0,
          stays ? 1 : static_cast<std::uint32_t>(lane(chords, i)),
          {from.z, from.x, lane(way.departure.sin, i), lane(way.departure.cos, i), lane(way.arrival.sin, i),
           lane(way.arrival.cos, i), lane(way.arc, i), lane(way.length, i)}};
    }
    const unsigned refused = has_two_geodesics(rule.flattening, line.from(), line.to());
    return refused == 0 ? std::uint64_t{kNoIndex} : vertex(lowest_bit(refused));
  }
};

[[noreturn]] void refuse_arc(Executor& exec, const LinesView& lines, const ChordJob& job,
                             std::uint64_t vertex) {
  const auto ends = exec.allocate<LonLat>(2);
  exec.copy(lines.vertices + vertex, 2, ends.data());
  const Sphere sphere{.unit = lines.unit, .flattening = job.rule.flattening};
  throw CoordinateError(job.input, Locator(job.source)(static_cast<std::int64_t>(vertex)),
                        check_arcs(exec.download(ends), sphere).value().reason);
}

// Gives the long arcs their first chords, and the parts their offsets. Returns how many vertices there will
// be.
std::size_t number_chords(Executor& exec, const LinesView& lines, Chords& chords) {
  LongArc* const long_arcs = chords.long_arcs.data();
  const std::size_t count = chords.long_arcs.size();
  const Ranges added = make_ranges(
      exec, count, GEOARC_LAMBDA(std::size_t i)->std::uint64_t { return long_arcs[i].chords - 1; });
  const std::size_t vertices = lines.vertex_count + added.items;
  if (vertices > kMaxVertices) {
    throw InputError("following these geodesics takes " + std::to_string(vertices) +
                     " vertices, and the limit is " + std::to_string(kMaxVertices) +
                     ". Take fewer lines at once");
  }
  const std::uint64_t* const added_before = added.offsets.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        long_arcs[i].first_chord = static_cast<VertexIndex>(long_arcs[i].vertex + added_before[i]);
      });
  chords.long_arcs_before = exec.allocate<std::uint32_t>(vertices / kChordsInBlock + 1);
  std::uint32_t* const before = chords.long_arcs_before.data();
  exec.for_each(
      chords.long_arcs_before.size(), GEOARC_LAMBDA(std::size_t block) {
        before[block] = static_cast<std::uint32_t>(group_start(
            count, [&](std::size_t i) { return long_arcs[i].first_chord >= block * kChordsInBlock; }));
      });
  if (added.items == 0) return vertices;
  chords.part_offsets = exec.allocate<std::int64_t>(std::size_t{lines.part_count} + 1);
  std::int64_t* const offsets = chords.part_offsets.data();
  exec.for_each(
      chords.part_offsets.size(), GEOARC_LAMBDA(std::size_t part) {
        const std::int64_t first = lines.part_offsets[part];
        const std::size_t earlier =
            group_start(count, [&](std::size_t i) { return long_arcs[i].vertex >= first; });
        offsets[part] = first + static_cast<std::int64_t>(added_before[earlier]);
      });
  return vertices;
}

// A work item is a run of lane groups, most of which lie on one long arc or on none.
struct WriteVertices {
  static constexpr std::size_t kRun = std::max<std::size_t>(Executor::kRunOfItems, kLanes);

  GeodesicsView view;
  AuthalicSphere sphere;
  ChordUse use;
  const double* source_times;  // Null unless `times` are wanted.
  std::size_t count;
  LonLat* vertices;
  double* times;

  GEOARC_INLINE void operator()(std::size_t run) const {
    const std::size_t first = run * kRun;
    const std::size_t end = min(first + kRun, count);
    for (std::size_t i = first; source_times != nullptr && i < end; ++i) {
      const SourceArc arc = source_of(i);
      times[i] = value_along(source_times, arc.vertex, static_cast<double>(arc.chord) / arc.chords);
    }
    const SourceArc of_first = source_of(first);
    if (use != ChordUse::kAreas && of_first.chord == 0 &&
        source_of(end - 1).vertex - of_first.vertex == end - 1 - first) {
      for (std::size_t i = first; i < end; ++i)
        vertices[i] = view.lines.vertices[of_first.vertex + (i - first)];
      return;
    }
    for (std::size_t next = first; next < end;) next = write_from(next, end);
  }

 private:
  GEOARC_INLINE SourceArc source_of(std::size_t i) const {
    return view.source_of(static_cast<VertexIndex>(i));
  }

  // Writes one group, and the later ones that only go on along its arc. Returns the vertex after them.
  GEOARC_KERNEL std::size_t write_from(std::size_t first, std::size_t end) const {
    LaneGroup group(first / kLanes, count);
    SourceArc arcs[kLanes];
    unsigned added = 0;
    for (int i = 0; i < kLanes; ++i) {
      arcs[i] = source_of(group.item(i));
      added |= bits(arcs[i].chord != 0) << i;
      vertices[group.item(i)] = view.lines.vertices[arcs[i].vertex];
    }
    if (use == ChordUse::kAreas && count_bits(added) < kLanes) move_to_sphere(group);
    if (added == 0) return first + kLanes;
    for (int i = 0; i < kLanes; ++i) arcs[i] = arcs[wanted_lane(added, i)];
    const GeodesicArc<Lanes> geodesic = view.gather<Lanes>(arcs);
    const bool is_one_arc = count_bits(added) == kLanes && arcs[0].vertex == arcs[kLanes - 1].vertex;
    for (;; group.first += kLanes) {
      add(group, geodesic, arcs, added & group.used());
      if (!is_one_arc || group.first + kLanes >= end || arcs[kLanes - 1].chord + kLanes >= arcs[0].chords)
        return group.first + kLanes;
      for (SourceArc& arc : arcs) arc.chord += kLanes;
    }
  }

  GEOARC_OUTLINE void move_to_sphere(const LaneGroup& group) const {
    const auto at = gather_positions<Lanes>([&](int i) { return vertices + group.item(i); }, view.lines.unit);
    const Lanes lat = angle_in(view.lines.unit, sphere.latitude(at.lat));
    for (int i = 0; i < group.count; ++i) vertices[group.first + i].lat = lane(lat, i);
  }

  // Vertices are counted from the start of the geodesic, which may be the arc's end.
  GEOARC_INLINE void add(const LaneGroup& group, const GeodesicArc<Lanes>& geodesic, const SourceArc* arcs,
                         unsigned added) const {
    const Geodesic<Lanes>& line = geodesic.line;
    const Lanes chords = from_lanes<Lanes>([&](int i) { return static_cast<double>(arcs[i].chords); });
    const Lanes chord = from_lanes<Lanes>([&](int i) { return static_cast<double>(arcs[i].chord); });
    const Lanes number = select(geodesic.is_reversed, chords - chord, chord);
    Position<Lanes> at;
    if (use == ChordUse::kAreas) {
      at = vertex_for_areas(sphere, line, number, chords);
    } else if (view.times != nullptr) {
      at = geodesic.position_at(
          from_lanes<Lanes>([&](int i) { return view.fraction_at(arcs[i], arcs[i].chord); }));
    } else {
      at = line.position(keeps_fractions(use) ? line.arc_at(number / chords)
                                              : line.way().arc * (number / chords));
    }
    const Lanes lon = angle_in(view.lines.unit, longitude_for_chords(line, at.lon));
    const Lanes lat = angle_in(view.lines.unit, at.lat);
    for (; added != 0; added &= added - 1) {
      const int i = lowest_bit(added);
      vertices[group.first + i] = {lane(lon, i), lane(lat, i)};
    }
  }
};

template <class T>
Buffer<const T> read_only(const Buffer<T>& buffer) {
  return {buffer.block(), buffer.size(), buffer.memory()};
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Chords run_cut(Exec& exec, const ChordJob& job, bool stays_on_device) {
  Chords chords{job};
  if (job.source.vertices.empty()) return chords;
  LoadedGeodesics& geodesics = LoadedGeodesics::of(exec, chords);
  const LinesView lines = geodesics.layer.view();
  require_usable(exec, geodesics.layer);
  if (job.are_rings) require_closed(exec, lines, job);
  std::size_t count = lines.vertex_count;
  if (!job.source.part_offsets.empty()) {
    const Buffer<std::uint64_t> found = find_long_arcs(exec, lines, job.rule);
    chords.long_arcs = exec.template allocate<LongArc>(found.size());
    const std::uint64_t refused = first_index(
        exec, lane_groups(found.size()),
        MeasureLongArcs{geodesics.view(), job.rule, found.data(), found.size(), chords.long_arcs.data()},
        kHeavyGrain);
    if (refused != kNoIndex) refuse_arc(exec, lines, job, refused);
    if (!found.empty()) count = number_chords(exec, lines, chords);
    geodesics.set_long_arcs(read_only(chords.long_arcs), read_only(chords.long_arcs_before));
  }
  if (count > lines.vertex_count || job.rule.use == ChordUse::kAreas) {
    chords.vertices = exec.template allocate<LonLat>(count);
    chords.times = exec.template allocate<double>(job.times.empty() ? 0 : count);
    exec.for_each(ceil_div(count, WriteVertices::kRun),
                  WriteVertices{geodesics.view(), AuthalicSphere(job.rule.flattening), job.rule.use,
                                job.times.empty() ? nullptr : geodesics.times.data(), count,
                                chords.vertices.data(), chords.times.data()},
                  kHeavyGrain);
  }
  start_downloads(exec, chords.long_arcs, chords.long_arcs_before, chords.part_offsets, chords.times);
  if (!stays_on_device) start_downloads(exec, chords.vertices);
  exec.wait();
  exec.end_stage("cut into chords");
  return chords;
}

template Chords run_cut(Executor&, const ChordJob&, bool);

}  // namespace geoarc
