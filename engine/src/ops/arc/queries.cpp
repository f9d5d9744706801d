#include "engine/src/ops/arc/queries.h"

#include <algorithm>

#include "engine/src/runtime/arguments.h"
#include "engine/src/runtime/state.h"
#include "geoarc/batch.h"
#include "geoarc/check.h"
#include "geoarc/error.h"

namespace geoarc {
namespace {

// Queries put arcs first, though the calls name a lone point before its arc.
template <class Query>
[[noreturn]] void refuse(const Query& query, std::span<const LonLat> points, std::size_t element) {
  const auto check = [&](int input, std::size_t first, std::size_t count) {
    const auto fault = check_arcs(points.subspan(first, count), query.sphere);
    if (!fault) return;
    throw CoordinateError(
        input,
        {.feature = static_cast<std::int64_t>(element), .vertex = static_cast<std::int64_t>(fault->vertex)},
        fault->reason);
  };
  if constexpr (Query::kPoints == 2) {
    check(0, 0, 1);
    check(1, 1, 1);
    check(0, 0, 2);
  } else if constexpr (Query::kPoints == 3) {
    check(0, 2, 1);
    check(1, 0, 2);
  } else {
    check(0, 0, 2);
    check(1, 2, 2);
  }
  throw Error("coordinates were refused for no known reason");
}

// Calls f(the query for its surface).
template <class Query, class F>
auto on_surface(const Query& query, const F& f) {
  return query.sphere.flattening == 0 ? f(query) : f(OnEllipsoid<Query>{query});
}

template <class Query>
auto one(const Query& query, const std::array<LonLat, Query::kPoints>& points) {
  require_valid(query.sphere);
  const auto result = with_simd(widest_simd(), [&](auto type) {
    return on_surface(query, [&]<class Asked>(const Asked& asked) {
      return QueryRunner<typename decltype(type)::type, Asked>::one(asked, points);
    });
  });
  if (!result) refuse(query, points, 0);
  return *result;
}

template <class Query>
void all(Engine& engine, const Query& query, const std::array<View<const LonLat>, Query::kPoints>& inputs,
         View<typename Query::Answer> out) {
  constexpr double kSecondsPerPoint = Query::kPoints == 2 ? 12e-9 : 30e-9;
  require_valid(query.sphere);
  const double effort = query.sphere.flattening == 0 ? 1 : 4;
  Workload workload{
      .thread_seconds = effort * kSecondsPerPoint * Query::kPoints * static_cast<double>(out.size()),
      .round_trips = 2};
  workload.add_input(out);
  for (const View<const LonLat>& input : inputs) {
    if (input.size() != out.size()) throw UsageError("the inputs and the output must have the same size");
    workload.add_input(input);
  }
  const auto refusal = state_of(engine).run(workload, [&]<class Exec>(Exec& exec) {
    return on_surface(query, [&]<class Asked>(const Asked& asked) {
      return QueryRunner<Exec, Asked>::all(exec, asked, inputs, out);
    });
  });
  if (refusal) refuse(query, refusal->points, refusal->index);
}

OnArcQuery on_arc_query(double tolerance_m, const Sphere& sphere) {
  if (!(tolerance_m >= 0)) throw UsageError("the tolerance must not be negative");
  return {sphere, tolerance_m};
}

}  // namespace

double distance(LonLat from, LonLat to, const Sphere& sphere) {
  return one(DistanceQuery{sphere}, {from, to});
}

double azimuth(LonLat from, LonLat to, const Sphere& sphere) {
  return one(AzimuthQuery{sphere, false}, {from, to});
}

double final_azimuth(LonLat from, LonLat to, const Sphere& sphere) {
  return one(AzimuthQuery{sphere, true}, {from, to});
}

double distance_to_arc(LonLat point, const Segment& arc, const Sphere& sphere) {
  return one(DistanceToArcQuery{sphere}, {arc.from, arc.to, point});
}

bool is_on_arc(LonLat point, const Segment& arc, double tolerance_m, const Sphere& sphere) {
  return one(on_arc_query(tolerance_m, sphere), {arc.from, arc.to, point}) != 0;
}

ArcMeeting intersect_arcs(const Segment& a, const Segment& b, const Sphere& sphere) {
  return one(MeetingQuery{sphere}, {a.from, a.to, b.from, b.to});
}

void distance(Engine& engine, View<const LonLat> from, View<const LonLat> to, View<double> distances_m,
              const Sphere& sphere) {
  all(engine, DistanceQuery{sphere}, {from, to}, distances_m);
}

void azimuth(Engine& engine, View<const LonLat> from, View<const LonLat> to, View<double> azimuths,
             const Sphere& sphere) {
  all(engine, AzimuthQuery{sphere, false}, {from, to}, azimuths);
}

void final_azimuth(Engine& engine, View<const LonLat> from, View<const LonLat> to, View<double> azimuths,
                   const Sphere& sphere) {
  all(engine, AzimuthQuery{sphere, true}, {from, to}, azimuths);
}

void distance_to_arc(Engine& engine, View<const LonLat> points, const Segments& arcs,
                     View<double> distances_m, const Sphere& sphere) {
  all(engine, DistanceToArcQuery{sphere}, {arcs.from, arcs.to, points}, distances_m);
}

void is_on_arc(Engine& engine, View<const LonLat> points, const Segments& arcs, View<std::uint8_t> answers,
               double tolerance_m, const Sphere& sphere) {
  all(engine, on_arc_query(tolerance_m, sphere), {arcs.from, arcs.to, points}, answers);
}

void intersect_arcs(Engine& engine, const Segments& a, const Segments& b, View<ArcMeeting> meetings,
                    const Sphere& sphere) {
  all(engine, MeetingQuery{sphere}, {a.from, a.to, b.from, b.to}, meetings);
}

}  // namespace geoarc
