// Visits as rows along the lines, with their ends, lengths, durations and totals.
#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/ops/clip/pipeline/visit_ends.h"
#include "engine/src/ops/clip/pipeline/visits.h"
#include "kernels/math/fixed_time.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Lengths of line that are in several zones, and in none.
struct SeveralOrNone {
  FixedAngle several = 0, none = 0;

  GEOARC_INLINE SeveralOrNone operator+(const SeveralOrNone& other) const {
    return {several + other.several, none + other.none};
  }
};

// Those between an event and the one before it.
struct SeveralOrNoneBefore {
  EventsView view;
  VisitCounts visit_counts;

  GEOARC_INLINE SeveralOrNone operator()(std::size_t rank) const {
    if (view.events[rank].kind == EventKind::kPartStart) return {};
    const std::uint32_t zones = visit_counts.zones_before(rank, view.part_of(rank));
    if (zones == 1 || view.are_close(rank - 1, rank)) return {};
    const FixedAngle length = view.distance(rank) - view.distance(rank - 1);
    return zones == 0 ? SeveralOrNone{0, length} : SeveralOrNone{length, 0};
  }
};

GEOARC_INLINE std::int64_t first_part_of_feature(const LinesView& lines, std::uint32_t part) {
  return lines.feature_offsets == nullptr ? part : lines.feature_offsets[lines.feature_of(part)];
}

// A visit in the order of the rows: the ranks of its events, and its index among those of find_visits().
struct RowVisit {
  std::uint32_t entry, exit, index;
};

template <class FindEnds>
struct WriteVisits {
  FindEnds find_ends;
  EventsView view;
  VisitCounts visit_counts;
  Sphere sphere;
  const RowVisit* visits;
  std::size_t count;
  FixedAngle* lengths;   // By the visits' indices.
  FixedTime* durations;  // Likewise, with times.
  EndColumns entries, exits;
  double *length_m, *duration_s, *entry_dist_m;
  EntryFrom* entry_from;

  GEOARC_INLINE void operator()(std::size_t group_index) const {
    const LaneGroup group(group_index, count);
    for (std::size_t i = group.first + kLanes;
         kLanes > 1 && i < min(group.first + 2 * std::size_t{kLanes}, count); ++i) {
      view.rings.fetch_ahead(view.events[visits[i].entry].b);
      view.rings.fetch_ahead(view.events[visits[i].exit].b);
      prefetch(lengths + visits[i].index);
    }
    EventPoints entry;
    EventPoints exit;
    for (int i = 0; i < kLanes; ++i) {
      entry.events[i] = view.events + visits[group.item(i)].entry;
      exit.events[i] = view.events + visits[group.item(i)].exit;
    }
    const Dd<Lanes> on_first_arc = find_ends(view, sphere.unit, entry, exit);
    for (int i = 0; i < group.count; ++i) {
      const std::size_t row = group.first + i;
      entries.write(row, view, entry, i, sphere.unit);
      exits.write(row, view, exit, i, sphere.unit);
      const FixedAngle length = length_between(*entry.events[i], *exit.events[i], lane(on_first_arc, i),
                                               lane(exit.degrees_along, i));
      write_rest(row, length, lane(entry.degrees_along, i));
    }
  }

 private:
  GEOARC_INLINE FixedAngle length_between(const ClipEvent& entry, const ClipEvent& exit,
                                          const Dd<double>& on_first_arc,
                                          const Dd<double>& on_last_arc) const {
    if (entry.a == exit.a) return to_fixed(on_first_arc);
    const FixedAngle to_exit = view.lengths_before[exit.a] + to_fixed(on_last_arc);
    if (entry.site == EventSite::kLineVertex) return to_exit - view.lengths_before[entry.a];
    return to_exit - view.lengths_before[entry.a + 1] + to_fixed(on_first_arc);
  }

  GEOARC_INLINE void write_rest(std::size_t row, FixedAngle length, const Dd<double>& to_entry) const {
    const RowVisit visit = visits[row];
    const ClipEvent& event = view.events[visit.entry];
    const std::int64_t first =
        view.lines.lines.part_offsets[first_part_of_feature(view.lines.lines, event.part)];
    lengths[visit.index] = length;
    length_m[row] = metres(length, sphere.radius_m);
    entry_dist_m[row] = metres(view.lengths_before[event.a] - view.lengths_before[first] + to_fixed(to_entry),
                               sphere.radius_m);
    entry_from[row] = origin_of(visit.entry);
    if (view.times == nullptr) return;
    const Duration duration(view.times, entries.vertex[row], entries.fraction[row], exits.vertex[row],
                            exits.fraction[row]);
    durations[visit.index] = duration.time;
    duration_s[row] = duration.seconds();
  }

  // Events under a micrometre before the entry count as being at it, so a noisy border is no gap between
  // zones.
  GEOARC_INLINE EntryFrom origin_of(std::size_t entry) const {
    const PartEvents part = view.part_of(entry);
    if (entries.kept == Kept::kOutside) return entry == part.start ? EntryFrom::kStart : EntryFrom::kZone;
    const std::size_t first = view.places[entry].first_close;
    if (first == part.start) return EntryFrom::kStart;
    return visit_counts.zones_before(first, part) == 0 ? EntryFrom::kOutside : EntryFrom::kZone;
  }
};

// From the order by zone to the order along the lines. It also writes `zone` and `number`, which are easiest
// to find in the first.
Buffer<RowVisit> order_rows(Executor& exec, const EventsView& view, const VisitCounts& visit_counts,
                            const Buffer<Visit>& all, Kept kept, Visits& rows) {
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
        const std::uint32_t row =
            kept == Kept::kInside ? visit_counts.entries_before(visit.entry) : static_cast<std::uint32_t>(i);
        ordered[row] = {visit.entry, visit.exit, static_cast<std::uint32_t>(i)};
        zone[row] = visit.zone;
        number[row] = static_cast<std::uint32_t>(i - first_visit);
      });
  return buffer;
}

// Each has a value for each visit, and a 0 after those.
struct VisitSizes {
  Buffer<FixedAngle> lengths;
  Buffer<FixedTime> durations;  // Empty without times.
};

VisitSizes write_rows(Executor& exec, const EventsView& view, const VisitCounts& visit_counts,
                      const Buffer<Visit>& all, const Sphere& sphere, Kept kept, const ClipChords& chords,
                      Visits& rows) {
  const std::size_t count = all.size();
  const auto ordered = order_rows(exec, view, visit_counts, all, kept, rows);
  const bool has_times = view.times != nullptr;
  VisitSizes sizes{filled(exec, count + 1, FixedAngle{0}),
                   filled(exec, has_times ? count + 1 : 0, FixedTime{0})};
  rows.duration_s = exec.allocate<double>(has_times ? count : 0);
  rows.length_m = exec.allocate<double>(count);
  rows.entry_dist_m = exec.allocate<double>(count);
  rows.entry_from = exec.allocate<EntryFrom>(count);
  const auto write = [&]<class FindEnds>(const FindEnds& find_ends) {
    exec.for_each(lane_groups(count),
                  WriteVisits<FindEnds>{
                      find_ends, view, visit_counts, sphere, ordered.data(), count, sizes.lengths.data(),
                      sizes.durations.data(), EndColumns(exec, count, true, kept, rows.entry),
                      EndColumns(exec, count, false, kept, rows.exit), rows.length_m.data(),
                      rows.duration_s.data(), rows.entry_dist_m.data(), rows.entry_from.data()},
                  kHeavyGrain);
  };
  if (chords.lines == nullptr) {
    write(EndsOnSphere());
  } else {
    write(EndsOnGeodesics{
        {LoadedGeodesics::of(exec, *chords.lines).view(), LoadedGeodesics::of(exec, *chords.rings).view()}});
  }
  return sizes;
}

GEOARC_INLINE Dd<double> unrounded_metres(FixedAngle angle, double radius_m) {
  return normalized(to_degrees(angle) * (radians_per_degree() * widen(radius_m)));
}

Total as_total(FixedAngle angle, double radius_m) {
  const Dd<double> length_m = unrounded_metres(angle, radius_m);
  return (Total() += length_m.hi) += length_m.lo;
}

ZoneTotals add_up(Executor& exec, const Buffer<Visit>& all, const VisitSizes& sizes, std::size_t zones,
                  double radius_m) {
  exec.exclusive_scan(sizes.lengths);
  if (!sizes.durations.empty()) exec.exclusive_scan(sizes.durations);
  const auto zeros = [&] { return filled(exec, zones, 0.0); };
  ZoneTotals totals{filled(exec, zones, std::uint64_t{0}), zeros(), zeros(), zeros(), zeros(), {}, {}};
  const std::size_t count = all.size();
  const Visit* const visits = all.data();
  const FixedAngle* const before = sizes.lengths.data();
  const FixedTime* const time_before = sizes.durations.empty() ? nullptr : sizes.durations.data();
  std::uint64_t* const counts = totals.visits.data();
  double* const length_m = totals.length_m.data();
  double* const rest_m = totals.rest_m.data();
  double* const duration_s = totals.duration_s.data();
  double* const rest_s = totals.rest_s.data();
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
        if (time_before == nullptr) return;
        const Dd<double> total_s = to_seconds(time_before[i + 1] - time_before[first]);
        duration_s[zone] = total_s.hi;
        rest_s[zone] = total_s.lo;
      });
  return totals;
}

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Visits run_clip_lines(Exec& exec, const Lines& lines, std::span<const double> times, const Operand& polygons,
                      const Sphere& sphere, Kept kept, const ClipChords& chords) {
  IndexedZones zones = indexed_zones(exec, polygons, 1);
  IndexedLines indexed_lines = indexed(exec, lines, 0, runs_near(exec, zones.rings.tree, lines));
  const ClipEvents events(exec, indexed_lines, times, zones, sphere.radius_m, chords);
  Buffer<Visit> visits = find_visits(exec, events);
  const auto counts = count_visits(exec, events, visits);
  const VisitCounts visit_counts{counts.data()};
  if (kept == Kept::kOutside) visits = find_outside(exec, events, visit_counts);

  Visits rows;
  const SeveralOrNone covered =
      exec.reduce(events.sorted.size(), SeveralOrNone(), SeveralOrNoneBefore{events.view, visit_counts});
  const VisitSizes sizes = write_rows(exec, events.view, visit_counts, visits, sphere, kept, chords, rows);
  rows.totals = add_up(exec, visits, sizes, kept == Kept::kInside ? polygons.lines().feature_count() : 1,
                       sphere.radius_m);
  rows.totals.in_several_m = as_total(covered.several, sphere.radius_m);
  rows.totals.in_none_m = as_total(covered.none, sphere.radius_m);
  exec.end_stage("measure visits");
  start_results(exec, rows.zone, rows.number, rows.length_m, rows.duration_s, rows.entry_dist_m,
                rows.entry_from);
  start_downloads(exec, rows.totals.visits, rows.totals.length_m, rows.totals.rest_m, rows.totals.duration_s,
                  rows.totals.rest_s);
  for (VisitEnds* ends : {&rows.entry, &rows.exit}) {
    start_results(exec, ends->vertex, ends->fraction, ends->lon, ends->lat);
  }
  exec.wait();
  exec.end_stage("download");
  keep_zones(exec, polygons, zones);
  return rows;
}

template Visits run_clip_lines(Executor&, const Lines&, std::span<const double>, const Operand&,
                               const Sphere&, Kept, const ClipChords&);

}  // namespace geoarc
