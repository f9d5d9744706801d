#include "engine/src/table/geometry/off_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numbers>

#include "engine/src/table/geometry/datum.h"
#include "engine/src/table/tasks.h"

namespace geoarc::io {
namespace {

// Some inverses, such as Robinson's, are only approximate. A point that has wrapped is thousands of km off.
constexpr double kMostErrorM = 10'000;

// Vertices are taken in runs. If a run's box is this small and its corners are on the map, so is all of it.
constexpr std::size_t kRunVertices = 256;
constexpr double kSmallBoxM = 500'000;

constexpr std::size_t kFewestChecksPerThread = 200'000;

class RoundTrip {
 public:
  RoundTrip(const ReadJob& job, const Crs& crs)
      : crs_(crs), to_globe_(job, crs, crs), to_map_(job, crs, crs, true) {}

  // Calls `visit` with the index of each point that is off the map.
  template <class Visit>
  void find_faults(std::span<const LonLat> points, const Visit& visit) const {
    std::vector<LonLat> back(points.begin(), points.end());
    to_globe_(back);
    to_map_(back);
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto [x, y] = points[index];
      // A line that runs on over the side of a world map has the right place, and comes back on the other
      // side.
      const bool may_wrap = is_within(x, 2.02 * std::numbers::pi * crs_.radius_m);
      if (!is_within(back[index].lat - y, kMostErrorM) ||
          (!may_wrap && !is_within(back[index].lon - x, kMostErrorM)))
        visit(index);
    }
  }

  bool box_is_on_map(std::span<const LonLat> points) const {
    LonLat low = points[0];
    LonLat high = low;
    for (const LonLat& point : points) {
      if (std::isnan(point.lon + point.lat)) return false;
      low = {std::min(low.lon, point.lon), std::min(low.lat, point.lat)};
      high = {std::max(high.lon, point.lon), std::max(high.lat, point.lat)};
    }
    bool is_on = is_within(high.lon - low.lon, kSmallBoxM) && is_within(high.lat - low.lat, kSmallBoxM);
    const std::array<LonLat, 4> corners = {low, high, {low.lon, high.lat}, {high.lon, low.lat}};
    if (is_on) find_faults(corners, [&](std::size_t) { is_on = false; });
    return is_on;
  }

 private:
  bool is_within(double units, double metres) const {
    return std::abs(units) * crs_.metres_per_unit <= metres;
  }

  const Crs& crs_;
  Projection to_globe_, to_map_;
};

}  // namespace

BigVector<std::uint8_t> mark_off_map(const ReadJob& job, const Crs& crs, const Column<LonLat>& vertices) {
  BigVector<std::uint8_t> marks;
  std::once_flag made;
  const auto mark = [&](std::size_t vertex) {
    std::call_once(made, [&] { marks.resize(vertices.size()); });
    marks[vertex] = 1;
  };
  for (std::size_t vertex = 0; crs.half_turn > 0 && vertex < vertices.size(); ++vertex) {
    if (std::max(std::abs(vertices[vertex].lon), std::abs(vertices[vertex].lat)) > 4 * crs.half_turn)
      mark(vertex);
  }
  if (crs.metres_per_unit == 0) return marks;

  const std::size_t share =
      std::max(vertices.size() / static_cast<std::size_t>(job.threads) + 1, kFewestChecksPerThread);
  run_ranges(vertices.size(), share, job.threads, [&](std::size_t begin, std::size_t end) {
    const RoundTrip trip(job, crs);
    for (; begin < end; begin += kRunVertices) {
      const std::span<const LonLat> run(vertices.data() + begin, std::min(end - begin, kRunVertices));
      if (trip.box_is_on_map(run)) continue;
      trip.find_faults(run, [&](std::size_t index) { mark(begin + index); });
      job.advance(0);
    }
  });
  return marks;
}

}  // namespace geoarc::io
