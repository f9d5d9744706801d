#include "geoarc/device.cuh"
#include "kernels/ellipsoid/queries.h"

namespace geoarc::device {
namespace {

template <class Query>
__device__ auto answer_or(typename Query::Answer answer, const Query& query,
                          const LonLat (&points)[Query::kPoints]) {
  // A refusal writes nothing.
  if (query.sphere.flattening == 0) {
    ask_one(query, points, answer);
  } else if (abs(query.sphere.flattening) <= kMaxFlattening) {
    ask_one(OnEllipsoid<Query>{query}, points, answer);
  }
  return answer;
}

}  // namespace

__device__ double distance(LonLat from, LonLat to, Sphere sphere) {
  return answer_or(NAN, DistanceQuery{sphere}, {from, to});
}

__device__ double azimuth(LonLat from, LonLat to, Sphere sphere) {
  return answer_or(NAN, AzimuthQuery{sphere, false}, {from, to});
}

__device__ double final_azimuth(LonLat from, LonLat to, Sphere sphere) {
  return answer_or(NAN, AzimuthQuery{sphere, true}, {from, to});
}

__device__ double distance_to_arc(LonLat point, Segment arc, Sphere sphere) {
  return answer_or(NAN, DistanceToArcQuery{sphere}, {arc.from, arc.to, point});
}

__device__ bool is_on_arc(LonLat point, Segment arc, double tolerance_m, Sphere sphere) {
  return device::distance_to_arc(point, arc, sphere) <= tolerance_m;
}

__device__ ArcMeeting intersect_arcs(Segment a, Segment b, Sphere sphere) {
  return answer_or({.at = {NAN, NAN}, .end = {NAN, NAN}}, MeetingQuery{sphere}, {a.from, a.to, b.from, b.to});
}

}  // namespace geoarc::device
