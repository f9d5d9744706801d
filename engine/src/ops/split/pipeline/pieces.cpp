// From the points at which lines are to be cut to their pieces. Each point gets its distance along the lines
// as a whole number, and a piece's length is the difference of two, so the pieces add up exactly.
#include "engine/src/ops/split/jobs.h"
#include "engine/src/runtime/pipeline/geodesic_lengths.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/pipeline/loaded_lines.h"
#include "kernels/contact/records.h"
#include "kernels/math/fixed_time.h"
#include "kernels/sphere/noise.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Points with equal keys are the same.
struct PointKey {
  GEOARC_INLINE SortKey operator()(const SplitPoint& point) const {
    constexpr std::uint64_t kLow30 = (std::uint64_t{1} << 30) - 1;
    const std::uint64_t order = point.along_hi == 0 ? 0 : order_along(point.along_hi) + 1;
    return {std::uint64_t{point.vertex} << 32 | order >> 30, (order & kLow30) << 32 | point.other};
  }
};

struct PartPoints {
  std::uint64_t first;        // Of the sorted points.
  VertexIndex feature_start;  // The first vertex of the part's feature.
};

// A part's stops are where its pieces may start: number 0 is its first vertex, and then come its points.
struct Stops {
  LinesView lines;
  const FixedAngle* lengths_before;
  const SplitPoint* points;
  const PartPoints* parts;  // And one more.

  GEOARC_INLINE std::uint64_t operator()(std::size_t part) const {
    return lines.part_offsets[part] == lines.part_offsets[part + 1]
               ? 0
               : 1 + parts[part + 1].first - parts[part].first;
  }

  // For any number but 0.
  GEOARC_INLINE const SplitPoint& point(std::size_t part, std::size_t number) const {
    return points[parts[part].first + number - 1];
  }

  GEOARC_INLINE FixedAngle distance(const SplitPoint& point) const {
    return lengths_before[point.vertex] + to_fixed({point.along_hi, point.along_lo});
  }
  GEOARC_INLINE double fraction(const SplitPoint& point) const {
    if (point.along_hi == 0) return 0;
    return min(
        point.along_hi / to_degrees(lengths_before[point.vertex + 1] - lengths_before[point.vertex]).hi, 1.0);
  }
};

struct FindPartPoints {
  LinesView lines;
  const SplitPoint* points;
  std::size_t count;
  PartPoints* parts;

  GEOARC_INLINE void operator()(std::size_t part) const {
    const auto is_later = [&](std::size_t point) { return points[point].vertex >= lines.part_offsets[part]; };
    parts[part].first = group_start(count, is_later);
    if (part < lines.part_count)
      parts[part].feature_start = lines.first_vertex_of(lines.feature_of(static_cast<std::uint32_t>(part)));
  }
};

// A point cuts unless only noise parts it from the stop before it, or from its part's end.
struct MarkCuts {
  Stops stops;
  RangeWalk walk;
  FixedAngle noise;
  std::uint64_t* starts_piece;

  GEOARC_INLINE void operator()(std::size_t work_item) const {
    walk.visit(work_item, [&](std::size_t part, std::size_t number, std::size_t stop) {
      starts_piece[stop] = 1;
      if (number == 0) return;
      const std::int64_t* const offsets = stops.lines.part_offsets + part;
      const FixedAngle before =
          number == 1 ? stops.lengths_before[offsets[0]] : stops.distance(stops.point(part, number - 1));
      const FixedAngle here = stops.distance(stops.point(part, number));
      if (here < before + noise || stops.lengths_before[offsets[1]] < here + noise) starts_piece[stop] = 0;
    });
  }
};

struct WritePieceRows {
  Stops stops;
  RangeWalk walk;
  const std::uint64_t* rows_before;  // For each stop, and one more.
  const double* times_s;             // Or null.
  Sphere sphere;
  std::int64_t first_vertex;
  std::uint32_t* piece_number;
  double *length_m, *duration_s;
  std::int64_t* vertex;
  double *fraction, *lon, *lat, *start_dist_m;

  GEOARC_INLINE void operator()(std::size_t work_item) const {
    walk.visit(work_item, [&](std::size_t part, std::size_t number, std::size_t stop) {
      const std::size_t row = rows_before[stop];
      if (rows_before[stop + 1] == row) return;
      const Line line = stops.lines.line(static_cast<std::uint32_t>(part));
      const SplitPoint start =
          number > 0 ? stops.point(part, number)
                     : SplitPoint{0, 0, coordinates_in(sphere.unit, line[line.first]), line.first, 0};
      const std::size_t later_stops = stops(part) - number - 1;
      const std::size_t passed = stops_passed(rows_before + stop + 1, later_stops);
      const SplitPoint end =
          passed < later_stops ? stops.point(part, number + 1 + passed) : SplitPoint{0, 0, {}, line.last, 0};
      const FixedAngle to_start = stops.distance(start);
      piece_number[row] = static_cast<std::uint32_t>(row - rows_before[stop - number]);
      length_m[row] = metres(stops.distance(end) - to_start, sphere.radius_m);
      vertex[row] = first_vertex + start.vertex;
      fraction[row] = stops.fraction(start);
      lon[row] = start.at.lon;
      lat[row] = start.at.lat;
      start_dist_m[row] =
          metres(to_start - stops.lengths_before[stops.parts[part].feature_start], sphere.radius_m);
      if (times_s != nullptr)
        duration_s[row] =
            Duration(times_s, start.vertex, fraction[row], end.vertex, stops.fraction(end)).seconds();
    });
  }

 private:
  // How many of the next stops start no piece.
  static GEOARC_INLINE std::size_t stops_passed(const std::uint64_t* rows, std::size_t count) {
    return count == 0 || rows[1] != rows[0] ? 0 : range_holding(rows, count + 1, rows[0]);
  }
};

Buffer<SplitPoint> sort_points(Executor& exec, const LinesView& lines, SplitPoints& found) {
  const auto sorted = exec.allocate<SplitPoint>(found.size());
  exec.sort(std::span<const Buffer<SplitPoint>>(found.lists), PointKey(),
            {.major = packed_bits(lines.vertex_count), .minor = 62}, StoreAtRank<SplitPoint>{sorted.data()});
  found.lists.clear();
  exec.end_stage("sort points");
  return sorted;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Pieces run_make_pieces(Exec& exec, const Slice& batch, const SplitOptions& options, SplitPoints& found) {
  const std::shared_ptr<const void> searched = std::exchange(found.lines, nullptr);
  const LoadedLines layer =
      searched ? *static_cast<const LoadedLines*>(searched.get()) : LoadedLines(exec, batch.lines(), 0);
  const LinesView& lines = layer.view();
  if (lines.vertex_count == 0) return {};
  const Buffer<const double> times = exec.input(batch.part_of<const double>(options.times_s));
  const double flattening = options.sphere.flattening;
  const Buffer<FixedAngle> of_geodesics =
      flattening != 0 ? geodesic_lengths_before(exec, lines, flattening) : Buffer<FixedAngle>();
  const FixedAngle* const lengths_before =
      flattening != 0 ? of_geodesics.data() : layer.kept_lengths_before(exec);
  exec.end_stage("measure arcs");
  const Buffer<SplitPoint> points = sort_points(exec, lines, found);
  const auto parts = exec.template allocate<PartPoints>(std::size_t{lines.part_count} + 1);
  exec.for_each(parts.size(), FindPartPoints{lines, points.data(), points.size(), parts.data()});

  const Stops stops{lines, lengths_before, points.data(), parts.data()};
  const Ranges ranges = make_ranges(exec, lines.part_count, stops);
  const RangeWalk walk(ranges);
  const auto rows_before = filled(exec, ranges.items + 1, std::uint64_t{0});
  exec.for_each(walk.size(), MarkCuts{stops, walk, noise_angle(options.sphere.radius_m), rows_before.data()},
                RangeWalk::kGrain);
  exec.exclusive_scan(rows_before);
  const std::size_t count = exec.download(slice(rows_before, ranges.items, 1))[0];

  const auto column = [&](bool is_wanted = true) {
    return exec.template allocate<double>(is_wanted ? count : 0);
  };
  Pieces rows{exec.template allocate<std::uint32_t>(count),
              column(),
              column(!times.empty()),
              exec.template allocate<std::int64_t>(count),
              column(),
              column(),
              column(),
              column()};
  exec.for_each(walk.size(),
                WritePieceRows{stops, walk, rows_before.data(), times.empty() ? nullptr : times.data(),
                               options.sphere, batch.first_vertex(), rows.number.data(), rows.length_m.data(),
                               rows.duration_s.data(), rows.vertex.data(), rows.fraction.data(),
                               rows.lon.data(), rows.lat.data(), rows.start_dist_m.data()},
                RangeWalk::kGrain);
  exec.end_stage("measure pieces");
  std::apply([&](auto&... columns) { start_results(exec, columns...); }, columns_of(rows));
  exec.wait();
  exec.end_stage("download");
  return rows;
}

template Pieces run_make_pieces(Executor&, const Slice&, const SplitOptions&, SplitPoints&);

}  // namespace geoarc
