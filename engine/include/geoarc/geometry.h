// Views of the caller's points, lines and polygons. The engine copies none of them on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "geoarc/column.h"

namespace geoarc {

inline constexpr double kEarthRadiusM = 6371008.8;

enum class AngleUnit : std::uint8_t { kDegrees, kRadians };

// The sphere that results are measured on, and the unit of their coordinates and angles.
struct Sphere {
  double radius_m = kEarthRadiusM;
  AngleUnit unit = AngleUnit::kDegrees;
};

struct LonLat {
  double lon = 0;
  double lat = 0;
  friend bool operator==(const LonLat&, const LonLat&) = default;
};

// An arc goes by the number of its first vertex. Results count vertices in 64 bits. One feature, one kept
// index and one table of fixes are limited to 32.
using VertexIndex = std::uint32_t;
inline constexpr std::size_t kMaxVertices = 4'000'000'000;

struct Points {
  View<const LonLat> coordinates{};
  AngleUnit unit = AngleUnit::kDegrees;

  std::size_t size() const { return coordinates.size(); }
};

// Features made of parts, laid out as in GeoArrow. Offsets start at 0, never decrease, end at the size of
// what they index, and are in host memory. A part with one vertex, or with all at one place, is a point;
// one whose ends coincide is a ring.
struct Lines {
  View<const LonLat> vertices{};
  std::span<const std::int64_t> part_offsets{};     // Into vertices.
  std::span<const std::int64_t> feature_offsets{};  // Into parts. Empty: each part is a feature.
  AngleUnit unit = AngleUnit::kDegrees;

  std::size_t part_count() const { return part_offsets.empty() ? 0 : part_offsets.size() - 1; }
  std::size_t feature_count() const {
    return feature_offsets.empty() ? part_count() : feature_offsets.size() - 1;
  }
};

// Features made of polygons made of rings. Each ring repeats its first vertex at its end.
struct Polygons {
  Lines rings{};
  std::span<const std::int64_t> polygon_offsets{};  // Into rings. Empty: each feature is one polygon.
};

// A vertex as users count it: the feature in its layer, the part in its feature, the vertex in its part.
struct Place {
  std::int64_t feature = 0;
  std::int64_t part = 0;
  std::int64_t vertex = 0;
  friend bool operator==(const Place&, const Place&) = default;
};

// Turns vertex indices into places: in constant time while they stay in one part, else by bisection.
class Locator {
 public:
  explicit Locator(const Lines& lines) : lines_(lines) {}
  Place operator()(std::int64_t vertex);

 private:
  Lines lines_;
  std::int64_t part_begin_ = 0;
  std::int64_t part_end_ = 0;
  Place place_;
};

// The value at `fraction` of the way along the arc that starts at `vertex`, from one value for each vertex.
// At a vertex it is that vertex's own. Between two, it is NaN if either is.
double interpolate(std::span<const double> values, std::size_t vertex, double fraction);

}  // namespace geoarc
