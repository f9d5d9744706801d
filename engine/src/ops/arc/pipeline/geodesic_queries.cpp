#include "engine/src/ops/arc/pipeline/query_runner.h"
#include "kernels/ellipsoid/queries.h"

namespace geoarc {

template struct QueryRunner<Executor, OnEllipsoid<DistanceQuery>>;
template struct QueryRunner<Executor, OnEllipsoid<AzimuthQuery>>;
template struct QueryRunner<Executor, OnEllipsoid<DistanceToArcQuery>>;
template struct QueryRunner<Executor, OnEllipsoid<OnArcQuery>>;
template struct QueryRunner<Executor, OnEllipsoid<MeetingQuery>>;

}  // namespace geoarc
