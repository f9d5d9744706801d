// Contacts as sorted rows, or as counts.
#include <bit>
#include <mutex>
#include <vector>

#include "engine/src/ops/intersect/pipeline/contact_search.h"
#include "engine/src/ops/intersect/pipeline/measures.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// By A's arc, the place on it, and B's arc. Only two overlaps that leave one vertex of B both ways need more.
struct ContactKey {
  GEOARC_INLINE SortKey operator()(const Contact& contact) const {
    constexpr std::uint64_t kLow30 = (std::uint64_t{1} << 30) - 1;
    return {std::uint64_t{contact.a} << 32 | contact.order >> 30, (contact.order & kLow30) << 33 |
                                                                      std::uint64_t{contact.b} << 1 |
                                                                      (contact.direction < 0 ? 1U : 0U)};
  }
};

struct OverlapRow {
  std::uint64_t row;
  std::uint32_t overlap;
};

struct WriteRow {
  ContactKind* kind;
  std::int64_t *a, *b;
  double *lon, *lat;
  OverlapRow* overlap_rows;
  std::int64_t a_base, b_base;
  std::uint64_t* order;  // May be null.
  Contact* sorted;       // Null unless measures follow.

  GEOARC_INLINE void operator()(std::size_t row, const Contact& contact) const {
    kind[row] = contact.kind;
    a[row] = a_base + contact.a;
    b[row] = b_base + contact.b;
    lon[row] = contact.at.lon;
    lat[row] = contact.at.lat;
    if (contact.kind == ContactKind::kOverlap) overlap_rows[contact.overlap] = {row, contact.overlap};
    if (order != nullptr) order[row] = contact.order;
    if (sorted != nullptr) sorted[row] = contact;
  }
};

struct OverlapKey {
  GEOARC_INLINE SortKey operator()(const OverlapRow& overlap) const { return {overlap.row, 0}; }
};

struct WriteOverlap {
  const OverlapEnd* ends;
  double radius_m;
  std::int64_t a_base;
  std::size_t count;
  std::uint64_t* row;
  double *lon, *lat, *length_m;
  std::int64_t* a_last;
  std::uint8_t* whole_ring;

  GEOARC_INLINE void operator()(std::size_t rank, const OverlapRow& overlap) const {
    if (rank >= count) return;
    const OverlapEnd& end = ends[overlap.overlap];
    row[rank] = overlap.row;
    lon[rank] = end.at.lon;
    lat[rank] = end.at.lat;
    length_m[rank] = metres(end.length, radius_m);
    a_last[rank] = a_base + end.a;
    whole_ring[rank] = end.whole_ring ? 1 : 0;
  }
};

struct CountWritten {
  const OverlapRow* rows;
  std::uint64_t no_row;

  GEOARC_INLINE std::uint64_t operator()(std::size_t i) const { return rows[i].row != no_row ? 1 : 0; }
};

// Overlaps that a filter dropped have `no_row`, which sorts last.
Overlaps start_overlaps(Executor& exec, const Buffer<OverlapRow>& rows, std::uint64_t no_row,
                        const Buffer<OverlapEnd>& ends, double radius_m, std::int64_t a_base) {
  const std::size_t count = exec.reduce(rows.size(), std::uint64_t{0}, CountWritten{rows.data(), no_row});
  Overlaps all{exec.allocate<std::uint64_t>(count), exec.allocate<double>(count),
               exec.allocate<double>(count),        exec.allocate<double>(count),
               exec.allocate<std::int64_t>(count),  exec.allocate<std::uint8_t>(count)};
  exec.sort(std::span(&rows, 1), OverlapKey(),
            {.major = static_cast<int>(std::bit_width(no_row)), .minor = 0},
            WriteOverlap{ends.data(), radius_m, a_base, count, all.row.data(), all.end_lon.data(),
                         all.end_lat.data(), all.length_m.data(), all.a_last.data(), all.whole_ring.data()});
  start_results(exec, all.row, all.end_lon, all.end_lat, all.length_m, all.a_last, all.whole_ring);
  return all;
}

struct Tally {
  std::uint64_t cross = 0, touch = 0, overlap = 0;

  GEOARC_INLINE Tally operator+(const Tally& other) const {
    return {cross + other.cross, touch + other.touch, overlap + other.overlap};
  }
};

struct TallyKinds {
  const Contact* contacts;

  GEOARC_INLINE Tally operator()(std::size_t i) const {
    const auto is = [&](ContactKind kind) { return contacts[i].kind == kind ? 1U : 0U; };
    return {is(ContactKind::kCross), is(ContactKind::kTouch), is(ContactKind::kOverlap)};
  }
};

}  // namespace
}  // namespace GEOARC_TARGET

template <class Exec>
Contacts run_intersect(Exec& exec, const IntersectJob& job) {
  ContactQuery query(exec, job);
  std::mutex mutex;
  std::vector<Buffer<Contact>> batches;
  std::size_t count = 0;
  const auto ends =
      find_contacts(exec, query, Positions::kNeeded, [&](Executor&, const Buffer<Contact>& batch) {
        const std::lock_guard lock(mutex);
        batches.push_back(batch);
        count += batch.size();
      });

  Contacts rows{
      exec.template allocate<ContactKind>(count),
      exec.template allocate<std::int64_t>(count),
      exec.template allocate<std::int64_t>(count),
      exec.template allocate<double>(count),
      exec.template allocate<double>(count),
      {},
      {},
      exec.template allocate<std::uint64_t>(job.options.order || job.is_one_of_several ? count : 0)};
  const auto overlap_rows = filled(exec, ends.size(), OverlapRow{count, 0});
  const auto sorted = exec.template allocate<Contact>(job.options.measures ? count : 0);
  const bool lacks_bases = job.a_chords == nullptr;
  const std::int64_t a_base = lacks_bases ? job.a_base : 0;
  const auto a_end = static_cast<std::uint64_t>(job.a_base - a_base) + query.layers().a.vertex_count;
  const KeyBits key_bits{.major = 32 + static_cast<int>(std::bit_width(a_end)), .minor = 63};
  exec.sort(
      std::span<const Buffer<Contact>>(batches), ContactKey(), key_bits,
      WriteRow{rows.kind.data(), rows.a_vertex.data(), rows.b_vertex.data(), rows.lon.data(), rows.lat.data(),
               overlap_rows.data(), a_base, lacks_bases ? job.b_base : 0, rows.order.data(), sorted.data()});
  batches.clear();
  rows.overlaps = start_overlaps(exec, overlap_rows, count, ends, job.options.sphere.radius_m, a_base);
  exec.end_stage("sort rows");
  rows.measures = start_measures(exec, query, sorted);
  start_results(exec, rows.kind, rows.a_vertex, rows.b_vertex, rows.lon, rows.lat, rows.order);
  exec.wait();
  exec.end_stage("download");
  return rows;
}

template <class Exec>
ContactCounts run_count_contacts(Exec& exec, const IntersectJob& job) {
  ContactQuery query(exec, job);
  std::mutex mutex;
  Tally total;
  find_contacts(exec, query, Positions::kUnused, [&](Executor& worker, const Buffer<Contact>& batch) {
    const Tally tally = worker.reduce(batch.size(), Tally(), TallyKinds{batch.data()});
    const std::lock_guard lock(mutex);
    total = total + tally;
  });
  return {total.cross, total.touch, total.overlap};
}

template Contacts run_intersect(Executor&, const IntersectJob&);
template ContactCounts run_count_contacts(Executor&, const IntersectJob&);

}  // namespace geoarc
