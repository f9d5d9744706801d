#include "apps/mpi/ranges.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/src/table/bytes.h"

namespace geoarc::mpi {
namespace {

// Where a layer lies in time, or else in latitude.
class Axis {
 public:
  Axis(const io::Layer& layer, const verbs::Reach& reach)
      : layer_(layer),
        is_time_(layer.has_times && std::isfinite(reach.max_dt)),
        full_turn_(io::in_unit(360, AngleUnit::kDegrees, layer.unit)),
        reach_(is_time_ ? reach.max_dt
                        : io::in_unit(reach.within_m.value_or(0) / layer.radius_m, AngleUnit::kRadians,
                                      layer.unit)) {}

  bool is_time() const { return is_time_; }
  double at(std::int64_t vertex) const {
    return is_time_ ? layer_.times_s[vertex] : layer_.vertices[vertex].lat;
  }

  // From where to where something may be within reach of the arc between these vertices. No point of an arc
  // is further from both ends than half its length, which is at most its steps in latitude and longitude.
  std::pair<double, double> reach_of(std::int64_t from, std::int64_t to) const {
    constexpr double kSlack = 1.1;  // For rounding, and for any ellipsoid.
    double margin = reach_;
    if (!is_time_) {
      const double east = std::abs(layer_.vertices[to].lon - layer_.vertices[from].lon);
      margin += (std::min(east, std::abs(full_turn_ - east)) + std::abs(at(to) - at(from))) / 2;
    }
    return {std::min(at(from), at(to)) - kSlack * margin, std::max(at(from), at(to)) + kSlack * margin};
  }

 private:
  const io::Layer& layer_;
  bool is_time_;
  double full_turn_, reach_;
};

std::size_t sum_over(const io::Team& team, std::size_t own) {
  std::size_t sum = 0;
  for (const std::string& theirs : team.exchange(io::to_bytes(own)))
    sum += io::from_bytes<std::size_t>(theirs);
  return sum;
}

// Where each range but the first starts. They have equally many vertices. The ranks take them in turn, which
// evens out the work where some times or latitudes are more crowded.
std::vector<double> choose_cuts(const Axis& axis, std::size_t own_vertices, std::size_t all_vertices,
                                const io::Team& team) {
  constexpr std::size_t kSamplesPerRange = 256;
  const std::size_t ranges = team.size * static_cast<std::size_t>(std::clamp(64 / team.size, 1, 4));
  std::vector<double> own;
  for (std::size_t vertex = 0; vertex < own_vertices;
       vertex += all_vertices / (ranges * kSamplesPerRange) + 1) {
    if (const double at = axis.at(static_cast<std::int64_t>(vertex)); !std::isnan(at)) own.push_back(at);
  }
  std::vector<double> sample;
  for (const std::string& theirs : team.exchange(io::to_bytes(own)))
    std::ranges::copy(io::from_bytes<std::vector<double>>(theirs), std::back_inserter(sample));
  std::ranges::sort(sample);
  std::vector<double> cuts;
  for (std::size_t range = 1; range < ranges && !sample.empty(); ++range)
    cuts.push_back(sample[range * sample.size() / ranges]);
  return cuts;
}

// For each rank. A point without a time goes to none, and the verb refuses it later.
std::vector<Spans> spans_in_ranges(const io::Layer& layer, const Axis& axis, std::span<const double> cuts,
                                   std::size_t ranks) {
  std::vector<Spans> spans(ranks);
  for (std::size_t part = 0; part < layer.part_roles.size(); ++part) {
    const std::int64_t last = layer.part_offsets[part + 1] - 1;
    for (std::int64_t from = layer.part_offsets[part], to = -1; to < last; ++from) {
      to = std::min(from + 1, last);
      const auto [low, high] = axis.reach_of(from, to);
      if (std::isnan(low)) continue;
      const auto first = static_cast<std::size_t>(std::ranges::upper_bound(cuts, low) - cuts.begin());
      for (std::size_t range = first; range < first + ranks; ++range) {
        add_span(spans[range % ranks], {from, to});
        if (range == cuts.size() || cuts[range] > high) break;
      }
    }
  }
  return spans;
}

std::size_t count_vertices(const Spans& spans) {
  std::size_t count = 0;
  for (const io::VertexSpan& span : spans) count += span.last + 1 - span.first;
  return count;
}

// The part's vertices start at `first` in these arrays. The times may be empty.
void add_part(std::span<const LonLat> vertices, std::span<const double> times_s, std::int64_t first,
              const RangeLines::Origin& origin, RangeLines& lines) {
  const std::int64_t end = first + origin.span.last + 1 - origin.span.first;
  lines.vertices.insert(lines.vertices.end(), vertices.begin() + first, vertices.begin() + end);
  if (!times_s.empty())
    lines.times_s.insert(lines.times_s.end(), times_s.begin() + first, times_s.begin() + end);
  lines.part_offsets.push_back(std::ssize(lines.vertices));
  lines.origins.push_back(origin);
}

RangeLines join_in_reverse(const std::vector<RangeLines>& received) {
  struct Part {
    std::int64_t fid;
    std::size_t rank, index;
  };
  BigVector<Part> parts;
  std::size_t vertices = 0, times = 0;
  for (std::size_t rank = 0; rank < received.size(); ++rank) {
    for (std::size_t index = 0; index < received[rank].origins.size(); ++index)
      parts.push_back({received[rank].origins[index].fid, rank, index});
    vertices += received[rank].vertices.size();
    times += received[rank].times_s.size();
  }
  std::ranges::stable_sort(parts, std::greater(), &Part::fid);
  RangeLines lines;
  lines.vertices.reserve(vertices);
  lines.times_s.reserve(times);
  for (const auto& [fid, rank, index] : parts) {
    if (lines.origins.empty() || lines.origins.back().fid != fid)
      lines.feature_offsets.push_back(std::ssize(lines.origins));
    const RangeLines& theirs = received[rank];
    add_part(theirs.vertices, theirs.times_s, theirs.part_offsets[index], theirs.origins[index], lines);
  }
  lines.feature_offsets.push_back(std::ssize(lines.origins));
  return lines;
}

}  // namespace

std::optional<RangeLines> exchange_by_range(const io::Layer& own, const verbs::Reach& reach,
                                            const io::Team& team) {
  const Axis axis(own, reach);
  const std::size_t vertices = sum_over(team, own.vertices.size());
  const std::vector<Spans> spans =
      spans_in_ranges(own, axis, choose_cuts(axis, own.vertices.size(), vertices, team), team.size);
  const std::size_t copies =
      std::transform_reduce(spans.begin(), spans.end(), std::size_t{0}, std::plus(), count_vertices);
  if (sum_over(team, copies) > vertices + vertices / 2) return std::nullopt;

  const std::span<const double> times_s = axis.is_time() ? own.times_s : std::span<const double>();
  std::vector<std::string> sent;
  Locator locate(own.lines());
  for (const Spans& of_rank : spans) {
    RangeLines lines;
    lines.vertices.reserve(count_vertices(of_rank));
    lines.times_s.reserve(times_s.empty() ? 0 : lines.vertices.capacity());
    for (const io::VertexSpan& span : of_rank)
      add_part(own.vertices, times_s, span.first, {team.member, own.fids[locate(span.first).feature], span},
               lines);
    sent.push_back(io::to_bytes(lines));
  }
  std::vector<RangeLines> received;
  for (std::string& theirs : team.all_to_all(std::move(sent)))
    received.push_back(io::from_bytes<RangeLines>(std::exchange(theirs, {})));
  return join_in_reverse(received);
}

}  // namespace geoarc::mpi
