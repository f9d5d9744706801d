#include "engine/src/ops/near/pipeline/insides.h"

namespace geoarc {
inline namespace GEOARC_TARGET {
namespace {

// Calls kernel(i, zone, sink) for each point i and each zone that holds it.
template <class Kernel>
struct ForHolders {
  const std::int64_t* points;
  const std::uint32_t* zones;
  Kernel kernel;

  GEOARC_INLINE void operator()(std::size_t row, const Sink<Interval>& sink) const {
    kernel(static_cast<std::size_t>(points[row]), zones[row], sink);
  }
};

template <class Kernel>
Buffer<Interval> from_holders(Executor& exec, IndexedZones& zones, const Buffer<LonLat>& points,
                              AngleUnit unit, const Kernel& kernel) {
  if (points.empty() || zones.rings.tree.empty()) return {};
  const PointsInZones held =
      locate(exec, zones, {points.data(), points.size(), unit}, Holders::kZones).value();
  Queue<Interval> found;
  found.make_room(exec, held.size());
  exec.emit(held.size(), ForHolders<Kernel>{held.point.data(), held.zone.data(), kernel}, found);
  return found.take();
}

// A part without vertices has any point.
Buffer<LonLat> first_vertices(Executor& exec, const LinesView& lines, std::uint32_t first,
                              std::uint32_t end) {
  auto buffer = exec.allocate<LonLat>(lines.vertex_count == 0 ? 0 : end - first);
  LonLat* const points = buffer.data();
  exec.for_each(
      buffer.size(), GEOARC_LAMBDA(std::size_t i) {
        const std::int64_t vertex = lines.part_offsets[first + i];
        points[i] = vertex < lines.part_offsets[first + i + 1] ? lines.vertices[vertex] : LonLat();
      });
  return buffer;
}

struct StartInside {
  NearView view;
  FeatureRule rule;
  Inside inside;
  std::uint32_t first_part, end_part;  // Of A.

  GEOARC_INLINE void operator()(std::size_t point, std::uint32_t zone, const Sink<Interval>& sink) const {
    const bool is_a = inside == Inside::kAInB;
    const LinesView& lines = is_a ? view.a : view.b;
    const auto part = static_cast<std::uint32_t>(point) + (is_a ? first_part : 0);
    if (lines.part_offsets[part] == lines.part_offsets[part + 1]) return;
    const std::uint32_t a_feature = is_a ? lines.feature_of(part) : zone;
    const std::uint32_t b_feature = is_a ? zone : lines.feature_of(part);
    const std::uint32_t a_part = is_a ? part : first_ring(zone);
    if (a_part < first_part || a_part >= end_part) return;
    if (rule != FeatureRule::kAny &&
        (rule == FeatureRule::kDifferent ? a_feature == b_feature : a_feature >= b_feature))
      return;
    const VertexIndex vertex = lines.line(part).first;
    const Along start{view.group_of(a_part) != kNoVertex ? view.group_of(a_part) : vertex, 0};
    Interval interval = mere_interval(b_feature, start, start);
    interval.a = is_a ? vertex : view.a.first_vertex_of(a_feature);
    interval.b = is_a ? view.b.first_vertex_of(b_feature) : vertex;
    interval.inside = inside;
    interval.rank = -2;
    sink.push(interval);
  }

 private:
  GEOARC_INLINE std::uint32_t first_ring(std::uint32_t a_feature) const {
    auto part = static_cast<std::uint32_t>(
        view.a.feature_offsets == nullptr ? a_feature : view.a.feature_offsets[a_feature]);
    while (view.group_of(part) == kNoVertex) ++part;
    return part;
  }
};

// The stretch from a pass's exit to the next entry, or to its line's end.
struct AfterPasses {
  NearView view;
  const PassSpan* passes;
  std::size_t count;

  GEOARC_INLINE Interval stretch(std::size_t i) const {
    const PassSpan& pass = passes[i];
    const std::uint32_t part = view.a.part_of(pass.exit.vertex);
    const Along end{view.a.line(part).last, 0};
    const bool has_next =
        i + 1 < count && passes[i + 1].feature == pass.feature && !(end < passes[i + 1].entry);
    return mere_interval(pass.feature, pass.exit,
                         !view.has_stretches(part) ? pass.exit : (has_next ? passes[i + 1].entry : end));
  }

  GEOARC_INLINE void operator()(std::size_t i, std::uint32_t zone, const Sink<Interval>& sink) const {
    const Interval after = stretch(i);
    if (zone == after.feature && after.from() < after.to()) sink.push(after);
  }
};

// A place that is well within each such stretch: a vertex if it has one, and else its middle.
struct PlaceProbes {
  AfterPasses after;
  LonLat* probes;

  GEOARC_INLINE void operator()(std::size_t i) const {
    const LinesView& lines = after.view.a;
    const Interval stretch = after.stretch(i);
    const Line line = lines.line(lines.part_of(stretch.from_vertex));
    const Along next{line.end_of(stretch.from_vertex), 0};
    probes[i] = lines.vertices[next.vertex];
    if (next < stretch.to()) return;
    const double end = stretch.to_vertex == stretch.from_vertex ? stretch.to_fraction : 1;
    probes[i] =
        coordinates_in(lines.unit, position_along<double>({line[stretch.from_vertex], line[next.vertex]},
                                                          (stretch.from_fraction + end) / 2));
  }
};

}  // namespace

std::vector<Buffer<Interval>> starts_inside(Executor& exec, NearQuery& query) {
  const NearView view = query.view();
  const auto kernel = [&](Inside inside) {
    return StartInside{view, query.rules(false).features, inside, query.first_part, query.end_part};
  };
  std::vector<Buffer<Interval>> found;
  if (query.b_zones) {
    found.push_back(from_holders(exec, *query.b_zones,
                                 first_vertices(exec, view.a, query.first_part, query.end_part), view.a.unit,
                                 kernel(Inside::kAInB)));
  }
  if (query.a_zones) {
    found.push_back(from_holders(exec, *query.a_zones, first_vertices(exec, view.b, 0, view.b.part_count),
                                 view.b.unit, kernel(Inside::kBInA)));
  }
  return found;
}

Buffer<Interval> stretches_inside(Executor& exec, NearQuery& query, const Buffer<PassSpan>& passes) {
  const AfterPasses after{query.view(), passes.data(), passes.size()};
  const auto probes = exec.allocate<LonLat>(passes.size());
  exec.for_each(probes.size(), PlaceProbes{after, probes.data()}, kHeavyGrain);
  return from_holders(exec, *query.b_zones, probes, after.view.a.unit, after);
}

}  // namespace GEOARC_TARGET
}  // namespace geoarc
