#include "engine/src/ops/intersect/pipeline/geodesic_contacts.h"

#include "engine/src/index/pipeline/geodesics.h"
#include "engine/src/ops/intersect/pipeline/measures.h"
#include "engine/src/runtime/pipeline/groups.h"
#include "engine/src/runtime/pipeline/scans.h"
#include "kernels/contact/on_geodesics.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct ArcPairKey {
  GEOARC_INLINE SortKey operator()(const Contact& contact) const { return {packed(contact.a, contact.b), 0}; }
};

// Two geodesics cross once at most.
Buffer<Contact> one_of_each_pair(Executor& exec, const Buffer<Contact>& crossings) {
  const auto sorted = exec.allocate<Contact>(crossings.size());
  Contact* const all = sorted.data();
  exec.sort(std::span(&crossings, 1), ArcPairKey(), {.minor = 0}, StoreAtRank<Contact>{all});
  return kept_in_order(
      exec, sorted, GEOARC_LAMBDA(std::size_t i) {
        return i == 0 || all[i].a != all[i - 1].a || all[i].b != all[i - 1].b;
      });
}

}  // namespace

GeodesicPair geodesics_of(Executor& exec, const ContactQuery& query) {
  return {LoadedGeodesics::of(exec, *query.a_chords).view(),
          LoadedGeodesics::of(exec, *query.b_chords).view(),
          static_cast<VertexIndex>(query.a_base),
          static_cast<VertexIndex>(query.b_base),
          query.layers().one_layer,
          query.options.sphere.unit};
}

// The geodesics are loaded now, so that workers only read them.
GeodesicContacts::GeodesicContacts(Executor& exec, const ContactQuery& query, const ContactSink& sink)
    : query_(query), sink_(sink) {
  geodesics_of(exec, query);
}

void GeodesicContacts::add(Executor& worker, const Buffer<Contact>& of_chords) {
  Queue<Contact> moved;
  Queue<Contact> unclear;
  Queue<Contact> overlaps;
  moved.make_room(worker, of_chords.size());
  unclear.make_room(worker, of_chords.size() / 64 + 16);
  worker.emit(lane_groups(of_chords.size()),
              MoveContacts{geodesics_of(worker, query_), of_chords.data(), of_chords.size()}, moved, unclear,
              overlaps);
  worker.end_stage("move contacts");
  deliver(worker, moved.take());
  const Buffer<Contact> for_later = unclear.take_copy(worker);
  const std::lock_guard lock(mutex_);
  if (!for_later.empty()) unclear_.push_back(for_later);
  if (overlaps.size != 0) overlaps_.push_back(overlaps.take());
}

Buffer<OverlapEnd> GeodesicContacts::finish(Executor& exec, const Buffer<OverlapEnd>& of_chords) {
  const GeodesicPair layers = geodesics_of(exec, query_);
  Executor worker = exec.as_one_worker();
  Queue<Contact> settled;
  for (const Buffer<Contact>& some : unclear_) {
    settled.make_room(exec, some.size());
    exec.emit(some.size(), SettleCrossings{layers, some.data()}, settled);
  }
  if (settled.size != 0) deliver(worker, one_of_each_pair(exec, settled.take()));

  Buffer<OverlapEnd> ends = exec.allocate<OverlapEnd>(of_chords.size());
  for (const Buffer<Contact>& some : overlaps_) {
    const auto moved = exec.allocate<Contact>(some.size());
    exec.for_each(lane_groups(some.size()),
                  MoveOverlaps{layers, LoadedGeodesics::of(exec, *query_.a_chords).lengths_before(exec),
                               some.data(), some.size(), of_chords.data(), moved.data(), ends.data()},
                  kHeavyGrain);
    deliver(worker, moved);
  }
  exec.end_stage("settle contacts");
  return ends;
}

void GeodesicContacts::deliver(Executor& worker, const Buffer<Contact>& contacts) const {
  const Buffer<Contact> kept =
      query_.options.min_angle > 0 ? filter_by_geodesic_angle(worker, query_, contacts) : contacts;
  if (!kept.empty()) sink_(worker, kept);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
