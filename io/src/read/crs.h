// Brings coordinates from a file's CRS to longitude and latitude on the job's datum.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gdal_session.h"
#include "read/piece.h"

namespace geoarc::io {

// Nothing for a CRS that says nothing of a place on a body, such as GeoPackage's "undefined".
std::optional<Crs> describe_crs(OGRSpatialReferenceH source);

// The CRS of a .prj file's text, if it is the usual one for WGS 84.
std::optional<Crs> known_crs(std::string_view prj);

// Throws UsageError if GDAL cannot read it.
Crs crs_from_option(const ReadOptions& options);

// The datum that the pieces meet in: the one that they share, else WGS 84 or, on another body, the first's.
// Only its datum_name, datum_wkt and radius_m have meaning. Throws InputError if they are on different
// bodies.
Crs choose_datum(std::span<const Piece* const> pieces);

bool is_on_datum(const Crs& crs, const Crs& datum);
bool is_wgs84(const Crs& crs);

// Maps coordinates in place, on one thread, inside a GdalSession. Those that fail become infinite.
class Projection {
 public:
  // PROJ's last resort, which takes two datums for the same. Without it there may be no map: is_identity().
  enum class Ballpark : std::uint8_t { kAllowed, kBarred };

  Projection() = default;  // Changes nothing.
  Projection(const FileJob& job, const Crs& source, const Crs& datum, Ballpark ballpark = Ballpark::kAllowed);

  bool is_identity() const { return !transform_; }
  void operator()(std::span<LonLat> points) const;

 private:
  TransformOwner transform_;
};

// Whether PROJ knows no shift between the datums for some of these points, which are not mapped yet.
bool is_ballpark(const FileJob& job, const Crs& source, const Crs& datum, std::vector<LonLat> points);

// Keeps PROJ, whose setting is for the whole process, from fetching grids while it lives.
class ProjOffline {
 public:
  ProjOffline();
  ProjOffline(const ProjOffline&) = delete;
  ProjOffline& operator=(const ProjOffline&) = delete;
  ~ProjOffline();
};

}  // namespace geoarc::io
