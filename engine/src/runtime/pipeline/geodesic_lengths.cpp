#include "engine/src/runtime/pipeline/geodesic_lengths.h"

#include "engine/src/runtime/pipeline/running_lengths.h"
#include "kernels/ellipsoid/geodesic_arc.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

struct GeodesicDegrees {
  Spheroid body;

  GEOARC_INLINE Dd<Lanes> operator()(const Position<Lanes>& start, const Position<Lanes>& end) const {
    return in_degrees(shortest_way(body, start, end).length);
  }
};

}  // namespace

Buffer<FixedAngle> geodesic_lengths_before(Executor& exec, const LinesView& lines, double flattening) {
  return running_lengths(exec, lines, GeodesicDegrees{Spheroid(flattening)});
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
