// All the cells of a mesh, in degrees. Its layer has those that take part, each with its number here as its
// fid.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/src/table/buffer.h"
#include "geoarc/area.h"

namespace geoarc::io {

// Of a column or a row.
struct Interval {
  double low, high;
};

struct Mesh {
  // Of a variable with a value for each cell. Longitude-latitude grids and other logically rectangular ones
  // have two, of which x is the second.
  std::vector<std::string> dimensions{};
  std::vector<std::size_t> shape{};  // As the file gives it, so it may have two where there is one dimension.

  // Either a closed ring for each cell, which is empty if it has no corners,
  Column<LonLat> vertices{};
  Column<std::int64_t> offsets{};
  std::size_t most_corners = 4;
  // or the cells between meridians and parallels, row by row.
  std::vector<Interval> columns{}, rows{};
  // If those have no gaps or overlaps, also their edges.
  std::vector<double> lon_edges{}, lat_edges{};

  Column<double> centre_lons{}, centre_lats{};  // For each cell, or for each column and row, or none.
  bool has_centres_on_axes = false;
  Column<double> mask{};  // The file's own, if it has one: 0 for a cell that takes no part.
  std::vector<std::string> notices{};

  std::size_t size() const;
  bool has_rings() const { return !offsets.empty(); }
  std::optional<LonLatGrid> grid() const;
  bool is_masked(std::size_t cell) const {
    return !mask.empty() && (mask[cell] == 0 || std::isnan(mask[cell]));
  }

  std::span<const LonLat> ring(std::size_t cell) const {
    return {vertices.data() + offsets[cell], vertices.data() + offsets[cell + 1]};
  }
  // Past its last corner, that one again. A box's run counterclockwise.
  LonLat corner(std::size_t cell, std::size_t nth) const;
  LonLat centre(std::size_t cell) const;
};

// Makes a mesh's rings from the corners of one cell after another.
class RingBuilder {
 public:
  RingBuilder(std::size_t cells, std::size_t most_corners);

  // One that is missing, or that repeats the last, is left out: that is how files pad short cells.
  void add(const LonLat& corner) {
    const bool is_first = vertices_.size() == first_;
    if (!std::isnan(corner.lon) && !std::isnan(corner.lat) &&
        (is_first || corner != vertices_[vertices_.size() - 1]))
      vertices_.push_back(corner);
  }
  void end_cell();
  void finish(Mesh& mesh);

 private:
  Buffer<LonLat> vertices_;
  Buffer<std::int64_t> offsets_;
  std::size_t first_ = 0, most_corners_ = 1;
};

}  // namespace geoarc::io
