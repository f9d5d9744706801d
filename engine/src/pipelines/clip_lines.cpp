// Visits as rows along the lines, with their ends, lengths and totals.
#include "engine/src/pipelines/groups.h"
#include "engine/src/pipelines/visit_ends.h"
#include "engine/src/pipelines/visits.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// For each mark, the number of entries before it, and of exits that are not at a part's end.
struct Traffic {
  const std::uint64_t* before;

  GEOARC_INLINE std::uint32_t entries_before(std::size_t rank) const { return low_half(before[rank]); }
  GEOARC_INLINE std::uint32_t zones_before(std::size_t rank, const PartMarks& part) const {
    const std::uint64_t in_part = before[rank] - before[part.start];
    return low_half(in_part) - high_half(in_part);
  }
};

Buffer<std::uint64_t> count_traffic(Executor& exec, const Marks& marks, const Buffer<Visit>& all) {
  const auto buffer = filled(exec, marks.sorted.size(), std::uint64_t{0});
  std::uint64_t* const counts = buffer.data();
  const MarksView view = marks.view;
  const Visit* const visits = all.data();
  exec.for_each(
      all.size(), GEOARC_LAMBDA(std::size_t i) {
        counts[visits[i].entry] = packed(0, 1);
        if (visits[i].exit != view.part_of(visits[i].exit).end) counts[visits[i].exit] = packed(1, 0);
      });
  exec.exclusive_scan(buffer);
  return buffer;
}

struct Cover {
  FixedAngle several = 0, none = 0;

  GEOARC_INLINE Cover operator+(const Cover& other) const {
    return {several + other.several, none + other.none};
  }
};

struct CoverBefore {
  MarksView view;
  Traffic traffic;

  GEOARC_INLINE Cover operator()(std::size_t rank) const {
    if (view.marks[rank].role == Role::kPartStart) return {};
    const std::uint32_t zones = traffic.zones_before(rank, view.part_of(rank));
    if (zones == 1 || view.are_close(rank - 1, rank)) return {};
    const FixedAngle length = view.distance(rank) - view.distance(rank - 1);
    return zones == 0 ? Cover{0, length} : Cover{length, 0};
  }
};

GEOARC_INLINE std::int64_t first_part_of_feature(const LinesView& lines, std::uint32_t part) {
  return lines.feature_offsets == nullptr ? part : lines.feature_offsets[lines.feature_of(part)];
}

// A visit in the order of the rows.
struct RowVisit {
  std::uint32_t entry, exit, index;
};

struct WriteVisits {
  MarksView view;
  Traffic traffic;
  Sphere sphere;
  const RowVisit* visits;
  std::size_t count;
  FixedAngle* lengths;  // By the visits' indices.
  EndColumns entries, exits;
  double *length_m, *entry_dist_m;
  EntryFrom* entry_from;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    for (std::size_t i = group.first + kLanes;
         kLanes > 1 && i < min(group.first + 2 * std::size_t{kLanes}, count); ++i) {
      view.rings.fetch_ahead(view.marks[visits[i].entry].b);
      view.rings.fetch_ahead(view.marks[visits[i].exit].b);
      prefetch(lengths + visits[i].index);
    }
    MarkPoints entry;
    MarkPoints exit;
    for (int i = 0; i < kLanes; ++i) {
      entry.marks[i] = view.marks + visits[group.item(i)].entry;
      exit.marks[i] = view.marks + visits[group.item(i)].exit;
    }
    entry.compute(view, sphere.unit);
    exit.compute(view, sphere.unit);
    const MaskOf<Lanes> on_one_arc =
        lanes_where([&](int i) { return entry.marks[i]->a == exit.marks[i]->a; });
    const Dd<Lanes> on_first_arc = degrees_apart(entry.point, select(on_one_arc, exit.point, entry.arc_end));
    for (int i = 0; i < group.count; ++i) {
      const std::size_t row = group.first + i;
      entries.write(row, view, entry, i, sphere.unit);
      exits.write(row, view, exit, i, sphere.unit);
      const FixedAngle length =
          length_between(*entry.marks[i], *exit.marks[i], lane(on_first_arc, i), lane(exit.degrees_along, i));
      write_rest(row, length, lane(entry.degrees_along, i));
    }
  }

 private:
  GEOARC_INLINE FixedAngle length_between(const Mark& entry, const Mark& exit, const Dd<double>& on_first_arc,
                                          const Dd<double>& on_last_arc) const {
    if (entry.a == exit.a) return to_fixed(on_first_arc);
    const FixedAngle to_exit = view.lengths_before[exit.a] + to_fixed(on_last_arc);
    if (entry.where == Where::kVertex) return to_exit - view.lengths_before[entry.a];
    return to_exit - view.lengths_before[entry.a + 1] + to_fixed(on_first_arc);
  }

  GEOARC_INLINE void write_rest(std::size_t row, FixedAngle length, const Dd<double>& to_entry) const {
    const RowVisit visit = visits[row];
    const Mark& mark = view.marks[visit.entry];
    const std::int64_t first =
        view.lines.lines.part_offsets[first_part_of_feature(view.lines.lines, mark.part)];
    lengths[visit.index] = length;
    length_m[row] = metres(length, sphere.radius_m);
    entry_dist_m[row] = metres(view.lengths_before[mark.a] - view.lengths_before[first] + to_fixed(to_entry),
                               sphere.radius_m);
    entry_from[row] = origin_of(visit.entry);
  }

  // Looks back past the marks that only noise parts from the entry.
  GEOARC_INLINE EntryFrom origin_of(std::size_t entry) const {
    const PartMarks part = view.part_of(entry);
    const std::size_t first = view.places[entry].first_close;
    if (first == part.start) return EntryFrom::kStart;
    return traffic.zones_before(first, part) == 0 ? EntryFrom::kOutside : EntryFrom::kZone;
  }
};

// Also writes the columns that are cheapest in the order of the zones.
Buffer<RowVisit> order_rows(Executor& exec, const MarksView& view, const Traffic& traffic,
                            const Buffer<Visit>& all, Visits& rows) {
  const auto buffer = exec.allocate<RowVisit>(all.size());
  rows.zone = exec.allocate<std::uint32_t>(all.size());
  rows.number = exec.allocate<std::uint32_t>(all.size());
  const Visit* const visits = all.data();
  RowVisit* const ordered = buffer.data();
  std::uint32_t* const zone = rows.zone.data();
  std::uint32_t* const number = rows.number.data();
  exec.for_each(
      all.size(), GEOARC_LAMBDA(std::size_t i) {
        const Visit visit = visits[i];
        const LinesView& lines = view.lines.lines;
        const std::int64_t first_part = first_part_of_feature(lines, view.places[visit.entry].part);
        const std::size_t first_visit = group_start(i, [&](std::size_t other) {
          return visits[other].zone == visit.zone && view.places[visits[other].entry].part >= first_part;
        });
        const std::uint32_t row = traffic.entries_before(visit.entry);
        ordered[row] = {visit.entry, visit.exit, static_cast<std::uint32_t>(i)};
        zone[row] = visit.zone;
        number[row] = static_cast<std::uint32_t>(i - first_visit);
      });
  return buffer;
}

// Returns the visits' lengths, and a 0 after them.
Buffer<FixedAngle> write_rows(Executor& exec, const MarksView& view, const Traffic& traffic,
                              const Buffer<Visit>& all, const Sphere& sphere, Visits& rows) {
  const std::size_t count = all.size();
  const auto ordered = order_rows(exec, view, traffic, all, rows);
  const auto lengths = filled(exec, count + 1, FixedAngle{0});
  rows.length_m = exec.allocate<double>(count);
  rows.entry_dist_m = exec.allocate<double>(count);
  rows.entry_from = exec.allocate<EntryFrom>(count);
  exec.for_each(
      lane_groups(count),
      WriteVisits{view, traffic, sphere, ordered.data(), count, lengths.data(),
                  EndColumns(exec, count, true, rows.entry), EndColumns(exec, count, false, rows.exit),
                  rows.length_m.data(), rows.entry_dist_m.data(), rows.entry_from.data()},
      kHeavyGrain);
  return lengths;
}

GEOARC_INLINE Dd<double> unrounded_metres(FixedAngle angle, double radius_m) {
  return normalized(to_degrees(angle) * (radians_per_degree() * widen(radius_m)));
}

Total as_total(FixedAngle angle, double radius_m) {
  const Dd<double> length_m = unrounded_metres(angle, radius_m);
  return (Total() += length_m.hi) += length_m.lo;
}

ZoneTotals add_up(Executor& exec, const Buffer<Visit>& all, const Buffer<FixedAngle>& lengths,
                  std::size_t zones, double radius_m) {
  exec.exclusive_scan(lengths);
  ZoneTotals totals{
      filled(exec, zones, std::uint64_t{0}), filled(exec, zones, 0.0), filled(exec, zones, 0.0), {}, {}};
  const std::size_t count = all.size();
  const Visit* const visits = all.data();
  const FixedAngle* const before = lengths.data();
  std::uint64_t* const counts = totals.visits.data();
  double* const length_m = totals.length_m.data();
  double* const rest_m = totals.rest_m.data();
  exec.for_each(
      count, GEOARC_LAMBDA(std::size_t i) {
        const std::uint32_t zone = visits[i].zone;
        if (i + 1 < count && visits[i + 1].zone == zone) return;
        const std::size_t first =
            group_start(i, [&](std::size_t other) { return visits[other].zone == zone; });
        counts[zone] = i + 1 - first;
        const Dd<double> total_m = unrounded_metres(before[i + 1] - before[first], radius_m);
        length_m[zone] = total_m.hi;
        rest_m[zone] = total_m.lo;
      });
  return totals;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Visits run_clip_lines(Exec& exec, const Lines& lines, const ZoneRings& zones, const Sphere& sphere) {
  Zones indexed_zones(exec, zones);
  IndexedLines indexed_lines = indexed(exec, lines, 0, runs_near(exec, indexed_zones.rings.tree, lines));
  const Marks marks(exec, indexed_lines, indexed_zones, sphere.radius_m);
  const Buffer<Visit> visits = find_visits(exec, marks);
  const auto counts = count_traffic(exec, marks, visits);
  const Traffic traffic{counts.data()};

  Visits rows;
  const Cover cover = exec.reduce(marks.sorted.size(), Cover(), CoverBefore{marks.view, traffic});
  const auto lengths = write_rows(exec, marks.view, traffic, visits, sphere, rows);
  rows.totals = add_up(exec, visits, lengths, zones.rings.feature_count(), sphere.radius_m);
  rows.totals.in_several_m = as_total(cover.several, sphere.radius_m);
  rows.totals.in_none_m = as_total(cover.none, sphere.radius_m);
  exec.end_stage("measure visits");
  start_results(exec, rows.zone, rows.number, rows.length_m, rows.entry_dist_m, rows.entry_from);
  start_downloads(exec, rows.totals.visits, rows.totals.length_m, rows.totals.rest_m);
  for (VisitEnds* ends : {&rows.entry, &rows.exit}) {
    start_results(exec, ends->vertex, ends->fraction, ends->lon, ends->lat);
  }
  exec.wait();
  exec.end_stage("download");
  return rows;
}

template Visits run_clip_lines(Executor&, const Lines&, const ZoneRings&, const Sphere&);

}  // namespace geoarc
