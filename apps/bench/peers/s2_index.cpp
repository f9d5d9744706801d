#include "peers/s2_index.h"

#include <s2/s2latlng.h>
#include <s2/s2lax_polyline_shape.h>

#include <memory>

namespace geoarc::bench {

std::vector<S2Point> to_points(const Lines& lines, int threads) {
  std::vector<S2Point> points(lines.vertices.size());
#pragma omp parallel for num_threads(threads) if (points.size() > 1000)
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = S2LatLng::FromDegrees(lines.vertices[i].lat, lines.vertices[i].lon).ToPoint();
  }
  return points;
}

Indexed::Indexed(const Lines& lines, int threads, int share_count)
    : points(to_points(lines, threads)), shares(share_count) {
#pragma omp parallel for num_threads(threads) if (share_count > 1)
  for (int i = 0; i < share_count; ++i) {
    Share& share = shares[i];
    share.end = std::ssize(points) * (i + 1) / share_count;
    for_each_stretch(lines, std::ssize(points) * i / share_count, share.end,
                     [&](std::int64_t first, std::int64_t last) {
                       share.shape_starts.push_back(first);
                       share.index.Add(std::make_unique<S2LaxPolylineShape>(
                           std::vector(points.begin() + first, points.begin() + last + 1)));
                     });
    share.index.ForceBuild();
  }
}

}  // namespace geoarc::bench
