// Views of the caller's points, lines and polygons. The engine copies none of them on the CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "geoarc/column.h"

namespace geoarc {

inline constexpr double kEarthRadiusM = 6371008.8;

enum class AngleUnit : std::uint8_t { kDegrees, kRadians };

// The surface that results are measured on, and the unit of their coordinates and angles.
// With a flattening it is an ellipsoid of that equatorial radius, and arcs are its geodesics. The last bit is
// then not promised: docs/ellipsoid.md has the bounds.
struct Sphere {
  double radius_m = kEarthRadiusM;
  AngleUnit unit = AngleUnit::kDegrees;
  double flattening = 0;
};

inline constexpr double kMaxFlattening = 0.02;

// It serves wherever a Sphere does: distance(from, to, kWgs84), or intersect(engine, a, {.sphere = kWgs84}).
struct Ellipsoid {
  double equatorial_radius_m = 0;
  double flattening = 0;  // From -kMaxFlattening to kMaxFlattening.

  constexpr Sphere in(AngleUnit unit) const { return {equatorial_radius_m, unit, flattening}; }
  constexpr operator Sphere() const { return in(AngleUnit::kDegrees); }
  friend bool operator==(const Ellipsoid&, const Ellipsoid&) = default;
};

inline constexpr Ellipsoid kWgs84{6378137, 1 / 298.257223563};
inline constexpr Ellipsoid kGrs80{6378137, 1 / 298.257222101};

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

  // Each of these is empty, or has a flag for each part of `rings`, in host memory.
  // A ring that is inverted encloses the other of its two sides: see docs/zones.md.
  std::span<const std::uint8_t> inverted{};
  // For a layer that mixes geometry, which nearest() takes. A part so marked is a line or a point. It
  // encloses nothing, even if it is closed, and polygon_offsets may count it to any polygon of its feature.
  std::span<const std::uint8_t> is_line{};

  // For areas: an arc between equal latitudes that strays from their parallel by at most this angle stands
  // for that parallel. So a box whose sides were cut into such arcs has exactly the box's area.
  double parallel_error_rad = 0;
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
