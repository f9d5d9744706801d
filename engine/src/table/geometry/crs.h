// Coordinate reference systems, and what geoarc asks of PROJ. The command reaches that through GDAL, and
// Python through pyproj.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "geoarc/geometry.h"

namespace geoarc::io {

// What matters of a CRS, as plain values that may pass between threads.
struct Crs {
  std::string name;
  std::string wkt;
  std::vector<int> axes;        // GDAL's mapping from the data's axes to the CRS's.
  bool lonlat_degrees = false;  // East and north, from Greenwich or the body's own prime meridian.
  bool counts_west = false;     // As planetographic longitudes do.
  double metres_per_unit = 0;   // 0 unless projected.
  double half_turn = 0;         // 0 unless geographic. Else 180 degrees in its unit.
  std::string datum_name;  // A CRS in such degrees on the same body, and on the same datum if it has one.
  std::string datum_wkt;
  double radius_m = kEarthRadiusM;
  bool has_other_prime_meridian = false;

  auto members() {
    return std::tie(name, wkt, axes, lonlat_degrees, counts_west, metres_per_unit, half_turn, datum_name,
                    datum_wkt, radius_m, has_other_prime_meridian);
  }
};

// What PROJ says of a geographic or projected CRS, in two dimensions.
struct CrsFacts {
  std::string name, wkt, datum;
  std::vector<int> axes;
  double metres_per_unit = 0, radians_per_unit = 0;  // One is 0.
  bool is_east_and_north = false;  // In that order, and it is not derived from another, as a rotated pole is.
  bool counts_west = false;
  double prime_meridian = 0, semi_major_m = 0, inverse_flattening = 0;
};

// `base` is the geographic CRS on its datum. Nothing for one that says nothing of a place, such as
// GeoPackage's "undefined".
std::optional<Crs> make_crs(const CrsFacts& facts, const CrsFacts& base);

// Figures of one body differ by under 1%, and those of two bodies by more.
inline bool is_same_body(double radius_m, double other_radius_m) {
  return std::abs(radius_m / other_radius_m - 1) < 0.01;
}

// As a datum: only its datum_name, datum_wkt and radius_m have meaning.
Crs wgs84();
bool is_wgs84(const Crs& crs);

// Any thread may call it.
class CrsLibrary {
 public:
  // Changes coordinates in place, on one thread at a time. Those that fail become infinite.
  using Transform = std::function<void(std::span<LonLat>)>;

  struct Request {
    const Crs& source;
    const std::string& target_wkt;  // Its longitudes come first.
    bool allows_ballpark;           // PROJ's last resort, which takes two datums for the same.
    bool is_inverse, allows_network;
  };

  virtual ~CrsLibrary() = default;

  // From a code, WKT or the like. Nothing if it is neither geographic nor projected.
  virtual std::optional<Crs> describe(const std::string& text, bool allows_network) const = 0;
  // Whatever the order of their axes.
  virtual bool are_same(const std::string& wkt, const std::string& other_wkt) const = 0;
  // Empty if there is none.
  virtual Transform transform(const Request& request) const = 0;
};

}  // namespace geoarc::io
