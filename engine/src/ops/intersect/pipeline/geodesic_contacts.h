// On an ellipsoid, what stands between the search, which has chords, and its sink.
#pragma once

#include <mutex>
#include <vector>

#include "engine/src/ops/intersect/pipeline/contact_search.h"

namespace geoarc {
inline namespace GEOARC_TARGET {

struct GeodesicPair;

GeodesicPair geodesics_of(Executor& exec, const ContactQuery& query);

class GeodesicContacts {
 public:
  GeodesicContacts(Executor& exec, const ContactQuery& query, const ContactSink& sink);

  // A ContactSink for the search.
  void add(Executor& worker, const Buffer<Contact>& of_chords);

  // Hands over the rest, and returns the overlaps' ends on the geodesics.
  Buffer<OverlapEnd> finish(Executor& exec, const Buffer<OverlapEnd>& of_chords);

 private:
  void deliver(Executor& worker, const Buffer<Contact>& contacts) const;

  const ContactQuery& query_;
  const ContactSink& sink_;
  std::mutex mutex_;
  std::vector<Buffer<Contact>> unclear_, overlaps_;
};

}  // namespace GEOARC_TARGET
}  // namespace geoarc
