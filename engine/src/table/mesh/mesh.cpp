#include "engine/src/table/mesh/mesh.h"

#include <cmath>
#include <numeric>

#include "engine/src/table/mesh/variables.h"

namespace geoarc::io {

std::size_t Mesh::size() const { return product_of(shape); }

std::optional<LonLatGrid> Mesh::grid() const {
  if (lon_edges.empty() || lat_edges.empty()) return std::nullopt;
  return LonLatGrid{lon_edges, lat_edges};
}

LonLat Mesh::corner(std::size_t cell, std::size_t nth) const {
  if (has_rings()) {
    const std::span<const LonLat> own = ring(cell);
    return own.empty() ? LonLat() : own[std::min(nth, own.size() - 2)];
  }
  const Interval& column = columns[cell % columns.size()];
  const Interval& row = rows[cell / columns.size()];
  return {nth == 1 || nth == 2 ? column.high : column.low, nth < 2 ? row.low : row.high};
}

LonLat Mesh::centre(std::size_t cell) const {
  if (has_centres_on_axes)
    return {centre_lons[cell % centre_lons.size()], centre_lats[cell / centre_lons.size()]};
  if (!centre_lons.empty()) return {centre_lons[cell], centre_lats[cell]};
  if (!has_rings())
    return {std::midpoint(corner(cell, 0).lon, corner(cell, 2).lon),
            std::midpoint(corner(cell, 0).lat, corner(cell, 2).lat)};
  double x = 0;
  double y = 0;
  double z = 0;
  for (const LonLat& at : ring(cell).subspan(ring(cell).empty() ? 0 : 1)) {
    x += std::cos(at.lat * kRadiansPerDegree) * std::cos(at.lon * kRadiansPerDegree);
    y += std::cos(at.lat * kRadiansPerDegree) * std::sin(at.lon * kRadiansPerDegree);
    z += std::sin(at.lat * kRadiansPerDegree);
  }
  return {std::atan2(y, x) / kRadiansPerDegree, std::atan2(z, std::hypot(x, y)) / kRadiansPerDegree};
}

RingBuilder::RingBuilder(std::size_t cells, std::size_t most_corners) {
  vertices_.reserve(cells * (most_corners + 1));
  offsets_.reserve(cells + 1);
  offsets_.push_back(0);
}

void RingBuilder::end_cell() {
  if (vertices_.size() > first_) {
    const LonLat start = vertices_[first_];
    if (vertices_.size() == first_ + 1 || vertices_[vertices_.size() - 1] != start)
      vertices_.push_back(start);
    most_corners_ = std::max(most_corners_, vertices_.size() - first_ - 1);
  }
  first_ = vertices_.size();
  offsets_.push_back(static_cast<std::int64_t>(first_));
}

void RingBuilder::finish(Mesh& mesh) {
  mesh.vertices = vertices_.release();
  mesh.offsets = offsets_.release();
  mesh.most_corners = most_corners_;
}

}  // namespace geoarc::io
