#include "engine/src/ops/arc/pipeline/query_runner.h"

namespace geoarc {

template struct QueryRunner<Executor, DistanceQuery>;
template struct QueryRunner<Executor, AzimuthQuery>;
template struct QueryRunner<Executor, DistanceToArcQuery>;
template struct QueryRunner<Executor, OnArcQuery>;
template struct QueryRunner<Executor, MeetingQuery>;

}  // namespace geoarc
