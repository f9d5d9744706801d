// Passes as sorted rows, or as a count.
#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/ops/near/pipeline/hits.h"
#include "engine/src/ops/near/pipeline/pass_lengths.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "kernels/near/geodesic_range.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct PlaceColumns {
  std::int64_t* vertex;
  double *fraction, *lon, *lat;  // The fractions may be null.
  std::int64_t base;

  PlaceColumns(Executor& exec, LayerPlaces& places, std::size_t count, bool has_fractions,
               std::int64_t first_vertex)
      : base(first_vertex) {
    places = {exec.allocate<std::int64_t>(count), exec.allocate<double>(has_fractions ? count : 0),
              exec.allocate<double>(count), exec.allocate<double>(count)};
    vertex = places.vertex.data();
    fraction = has_fractions ? places.fraction.data() : nullptr;
    lon = places.lon.data();
    lat = places.lat.data();
  }

  GEOARC_INLINE void write(std::size_t row, const Along& along, const LonLat& at) const {
    vertex[row] = base + along.vertex;
    if (fraction != nullptr) fraction[row] = along.fraction;
    lon[row] = at.lon;
    lat[row] = at.lat;
  }
};

struct PassColumns {
  NearView view;
  bool measures;
  PlaceColumns a, b, entry, exit;
  double *distance_m, *length_m;
  Inside* inside;
  std::uint32_t* number;

  PassColumns(Executor& exec, const NearQuery& query, Passes& rows, std::size_t count)
      : view(query.view()),
        measures(query.job.options.measures),
        a(exec, rows.a, count, measures, query.job.a_base),
        b(exec, rows.b, count, measures, 0),
        entry(exec, rows.entry, measures ? count : 0, true, query.job.a_base),
        exit(exec, rows.exit, measures ? count : 0, true, query.job.a_base),
        distance_m((rows.distance_m = exec.allocate<double>(count)).data()),
        length_m((rows.length_m = exec.allocate<double>(measures ? count : 0)).data()),
        inside((rows.inside = exec.allocate<Inside>(count)).data()),
        number((rows.number = exec.allocate<std::uint32_t>(measures ? count : 0)).data()) {}

  // The whole row, as it is for a point or a polygon.
  GEOARC_INLINE void write(std::size_t row, const Approach& approach, std::uint32_t passes_before) const {
    distance_m[row] = approach.distance_m;
    inside[row] = approach.inside;
    a.write(row, on_next_arc(view.a, approach.a), approach.a.at);
    b.write(row, on_next_arc(view.b, approach.b), approach.b.at);
    if (!measures) return;
    const Along place = along_arc(view.a.line(approach.a.part), approach.a.arc, approach.a.fraction);
    entry.write(row, place, approach.a.at);
    exit.write(row, place, approach.a.at);
    length_m[row] = 0;
    number[row] = passes_before;
  }

 private:
  static GEOARC_INLINE Along on_next_arc(const LinesView& lines, const PlaceOnArc& place) {
    const bool moves_on = place.fraction == 1 && place.arc + 1 < lines.line(place.part).last;
    return moves_on ? Along{place.arc + 1, 0} : Along{place.arc, place.fraction};
  }
};

struct WriteHits {
  PassColumns columns;
  const Hit* hits;
  std::size_t count;
  bool has_arcs;  // Else B is points.

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const NearView& view = columns.view;
    const auto hit = [&](int i) -> const Hit& { return hits[group.item(i)]; };
    if (!has_arcs) {
      for (int i = 0; i < group.count; ++i) {
        prefetch(view.b.vertices + hits[min(group.item(i) + 24, count - 1)].arc.vertex);
        write(group.item(i), {0, position(view.b.vertices[hit(i).arc.vertex], view.b.unit)});
      }
      return;
    }
    const auto points =
        gather_positions<Lanes>([&](int i) { return view.a.vertices + hit(i).point; }, view.a.unit);
    const ArcPlace<Lanes> feet =
        point_approach(points, gather_ends(view.b, [&](int i) { return hit(i).arc; }), view.sphere.radius_m)
            .b;
    for (int i = 0; i < group.count; ++i)
      write(group.item(i), {lane(feet.fraction, i) + 0.0, lane(feet.at, i)});
  }

 private:
  GEOARC_INLINE void write(std::size_t row, const ArcPlace<double>& foot) const {
    const NearView& view = columns.view;
    const Hit& hit = hits[row];
    const PlaceOnArc a{hit.point, hit.point, 0,
                       coordinates_in(view.sphere.unit, position(view.a.vertices[hit.point], view.a.unit))};
    if (hit.arc.part == kInsidePart)
      return columns.write(
          row, {a, {view.b.first_vertex_of(hit.feature), 0, 0, a.at}, 0, 0, 0, Inside::kAInB, 0}, 0);
    const PlaceOnArc b{hit.arc.vertex, hit.arc.part, foot.fraction,
                       coordinates_in(view.sphere.unit, foot.at)};
    columns.write(row, {a, b, hit.distance_m, 0, 0, Inside::kNeither, 0}, 0);
  }
};

void write_hits(Executor& exec, NearQuery& query, Passes& rows) {
  const Buffer<Hit> hits = find_hits(exec, query);
  exec.for_each(
      lane_groups(hits.size()),
      WriteHits{
          {exec, query, rows, hits.size()}, hits.data(), hits.size(), !has_only_points(query.job.searched())},
      kHeavyGrain);
}

// What a row has beside its least distance.
struct PassRow {
  Along entry, exit;
  double length_m;
  std::uint32_t approach, number;
};

struct MakePassRows {
  LinesView lines;
  const Approach* approaches;
  const PassSpan* spans;
  const double* lengths_m;  // Null without measures.
  PassRow* rows;

  GEOARC_INLINE void operator()(std::size_t nth) const {
    const std::uint32_t pass = approaches[nth].pass;
    rows[nth] = {spans[pass].entry, spans[pass].exit, 0, static_cast<std::uint32_t>(nth), 0};
    if (lengths_m == nullptr) return;
    const VertexIndex first = lines.first_vertex_of(lines.feature_of(approaches[nth].a.part));
    const auto is_of_this_pair = [&](std::size_t other) {
      return approaches[other].a.arc >= first && spans[approaches[other].pass].feature == spans[pass].feature;
    };
    rows[nth].length_m = lengths_m[pass];
    rows[nth].number = static_cast<std::uint32_t>(nth - group_start(nth, is_of_this_pair));
  }
};

// Approaches are numbered in the order of B's features already.
struct RowKey {
  GEOARC_INLINE SortKey operator()(const PassRow& row) const {
    const auto fraction = same_bits<std::uint64_t>(row.entry.fraction + 0.0);
    return {packed(row.entry.vertex, high_half(fraction)), packed(low_half(fraction), row.approach)};
  }
};

struct WritePasses {
  PassColumns columns;
  const Approach* approaches;
  const PassRow* rows;
  std::size_t count;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    const auto row = [&](int i) -> const PassRow& { return rows[group.item(i)]; };
    for (int i = 0; i < group.count; ++i) {
      const Approach& later = approaches[rows[min(group.item(i) + kLanes, count - 1)].approach];
      prefetch(&later.a);
      prefetch(&later.side);
      columns.write(group.item(i), approaches[row(i).approach], row(i).number);
    }
    const NearView& view = columns.view;
    for (int end = 0; end < 2 && columns.measures; ++end) {
      const auto place = [&](int i) { return end == 0 ? row(i).entry : row(i).exit; };
      const auto start = [&](int i) { return view.a.vertices + place(i).vertex; };
      const auto next = [&](int i) { return start(i) + (place(i).fraction > 0 ? 1 : 0); };
      const ArcEnds<Lanes> arcs{gather_positions<Lanes>(start, view.a.unit),
                                gather_positions<Lanes>(next, view.a.unit)};
      const Lanes fraction = from_lanes<Lanes>([&](int i) { return place(i).fraction; });
      const Position<Lanes> at = view.sphere.flattening == 0
                                     ? position_along(arcs, fraction)
                                     : geodesic_position_along(view.sphere.flattening, arcs, fraction);
      for (int i = 0; i < group.count; ++i) {
        // A pass at one place keeps that of its least distance, which is known more exactly.
        if (!(row(i).entry < row(i).exit)) continue;
        (end == 0 ? columns.entry : columns.exit)
            .write(group.item(i), place(i), coordinates_in(view.sphere.unit, lane(at, i)));
        columns.length_m[group.item(i)] = row(i).length_m;
      }
    }
  }
};

void write_passes(Executor& exec, NearQuery& query, Passes& passes) {
  const FoundPasses found = find_passes(exec, query, Sides::kUnused);
  const NearView view = query.view();
  const std::size_t count = found.approaches.size();
  const Buffer<double> lengths_m =
      query.job.options.measures ? pass_lengths_m(exec, view, found.spans) : Buffer<double>();
  const auto unsorted = exec.allocate<PassRow>(count);
  const auto rows = exec.allocate<PassRow>(count);
  exec.for_each(count, MakePassRows{view.a, found.approaches.data(), found.spans.data(), lengths_m.data(),
                                    unsorted.data()});
  exec.sort(std::span(&unsorted, 1), RowKey(), {.major = packed_bits(view.a.vertex_count), .minor = 64},
            StoreAtRank<PassRow>{rows.data()});
  exec.end_stage("sort rows");
  exec.for_each(lane_groups(count),
                WritePasses{{exec, query, passes, count}, found.approaches.data(), rows.data(), count},
                kHeavyGrain);
}

// From chords to their geodesics, along which the lengths are measured anew.
void move_to_sources(Executor& exec, const NearJob& job, const Passes& rows) {
  LoadedGeodesics& a = LoadedGeodesics::of(exec, *job.a_chords);
  for (const LayerPlaces* places : {&rows.a, &rows.entry, &rows.exit})
    move_to_source(exec, a.view(), places->vertex, places->fraction);
  move_to_source(exec, LoadedGeodesics::of(exec, *job.b_chords).view(), rows.b.vertex, rows.b.fraction);
  if (rows.length_m.empty()) return;
  const FixedAngle* const before = a.lengths_before(exec);
  const std::int64_t* const entry = rows.entry.vertex.data();
  const std::int64_t* const exit = rows.exit.vertex.data();
  const double* const entry_fraction = rows.entry.fraction.data();
  const double* const exit_fraction = rows.exit.fraction.data();
  double* const length_m = rows.length_m.data();
  const double radius_m = job.options.sphere.radius_m;
  exec.for_each(
      rows.size(), GEOARC_LAMBDA(std::size_t row) {
        if (length_m[row] == 0) return;
        length_m[row] = metres(length_before(before, exit[row], exit_fraction[row]) -
                                   length_before(before, entry[row], entry_fraction[row]),
                               radius_m);
      });
}

// The points of a multipoint are passes of one feature, which only the general search numbers.
bool writes_hits(const NearJob& job) {
  return suits_hits(job) && (!job.options.measures || has_one_point_each(job.a));
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Passes run_near(Exec& exec, const NearJob& job) {
  NearQuery query(exec, job, NearGoal::kPasses);
  Passes rows;
  (writes_hits(job) ? write_hits : write_passes)(exec, query, rows);
  if (job.a_chords != nullptr) move_to_sources(exec, job, rows);
  exec.end_stage("write rows");
  std::apply([&](auto&... columns) { start_results(exec, columns...); }, columns_of(rows));
  exec.wait();
  exec.end_stage("download");
  query.finish(exec);
  return rows;
}

template <class Exec>
std::uint64_t run_count_passes(Exec& exec, const NearJob& job) {
  NearQuery query(exec, job, NearGoal::kPasses);
  const std::uint64_t count =
      suits_hits(job) ? count_hits(exec, query) : find_passes(exec, query, Sides::kUnused).approaches.size();
  query.finish(exec);
  return count;
}

template Passes run_near(Executor&, const NearJob&);
template std::uint64_t run_count_passes(Executor&, const NearJob&);

}  // namespace geoarc
