#include "engine/src/table/geometry/datum.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

constexpr const char* kWgs84Wkt =
    R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563,AUTHORITY["EPSG","7030"]],)"
    R"(AUTHORITY["EPSG","6326"]],PRIMEM["Greenwich",0,AUTHORITY["EPSG","8901"]],)"
    R"(UNIT["degree",0.0174532925199433,AUTHORITY["EPSG","9122"]],AXIS["Latitude",NORTH],AXIS["Longitude",EAST],)"
    R"(AUTHORITY["EPSG","4326"]])";

bool is_lonlat_degrees(const CrsFacts& facts) {
  return facts.is_east_and_north && facts.prime_meridian == 0 &&
         std::abs(facts.radians_per_unit / kRadiansPerDegree - 1) < 1e-8;
}

}  // namespace

std::optional<Crs> make_crs(const CrsFacts& facts, const CrsFacts& base) {
  if (lower_case(facts.name).starts_with("undefined")) return std::nullopt;
  const double flattening = facts.inverse_flattening == 0 ? 0 : 1 / facts.inverse_flattening;
  const double mean_radius_m = (2 * facts.semi_major_m + facts.semi_major_m * (1 - flattening)) / 3;
  const bool on_earth = is_same_body(mean_radius_m, kEarthRadiusM);
  Crs crs = wgs84();
  crs.name = facts.name;
  crs.wkt = facts.wkt;
  crs.axes = facts.axes;
  crs.lonlat_degrees = is_lonlat_degrees(facts);
  crs.counts_west = facts.counts_west;
  crs.metres_per_unit = facts.metres_per_unit;
  crs.half_turn = 0;
  crs.has_other_prime_meridian = facts.prime_meridian != 0;
  if (const double unit_rad = facts.radians_per_unit; unit_rad > 0)
    crs.half_turn = unit_rad == 1 ? std::numbers::pi : std::round(std::numbers::pi / unit_rad);
  if (!on_earth) crs.radius_m = mean_radius_m;

  // A datum that has no CRS in plain degrees gives way to WGS 84, or off Earth to its bare figure.
  if (is_lonlat_degrees(base)) {
    if (is_one_of(facts.datum, {"WGS_1984", "D_WGS_1984", "World Geodetic System 1984",
                                "World Geodetic System 1984 ensemble"}) &&
        on_earth)
      return crs;
    crs.datum_name = base.name;
    crs.datum_wkt = base.wkt;
  } else if (!on_earth) {
    crs.datum_name = facts.datum.empty() ? facts.name : facts.datum;
    std::erase(crs.datum_name, '"');
    crs.datum_wkt =
        fmt::format(R"(GEOGCS["{0}",DATUM["{0}",SPHEROID["{0}",{1},{2}]],PRIMEM["Reference meridian",0],)"
                    R"(UNIT["degree",0.0174532925199433],AXIS["Latitude",NORTH],AXIS["Longitude",EAST]])",
                    crs.datum_name, facts.semi_major_m, facts.inverse_flattening);
  }
  return crs;
}

Crs wgs84() {
  Crs crs;
  crs.name = crs.datum_name = "WGS 84";
  crs.wkt = crs.datum_wkt = kWgs84Wkt;
  crs.axes = {2, 1};
  crs.lonlat_degrees = true;
  crs.half_turn = 180;
  return crs;
}

bool is_wgs84(const Crs& crs) { return crs.datum_wkt == kWgs84Wkt; }

Crs crs_from_option(const ReadJob& job) {
  const std::string& text = job.options.crs;
  const bool is_bare_code = std::ranges::all_of(text, is_digit);
  if (std::optional<Crs> crs =
          job.crs_library->describe(is_bare_code ? "EPSG:" + text : text, job.options.allow_network))
    return *std::move(crs);
  throw UsageError(fmt::format(
      "--crs {} is no geographic or projected CRS. Give a code such as EPSG:32618, WKT, or a .prj file.",
      in_quotes(text)));
}

bool is_on_datum(const CrsLibrary& library, const Crs& crs, const Crs& datum) {
  return crs.datum_wkt == datum.datum_wkt || library.are_same(crs.datum_wkt, datum.datum_wkt);
}

Crs choose_datum(const CrsLibrary& library, std::span<const RawLayer* const> raws) {
  const auto first = std::ranges::find_if(raws, [](const RawLayer* raw) { return raw->crs.has_value(); });
  if (first == raws.end()) return wgs84();
  const Crs& datum = (*first)->crs.value();
  for (const RawLayer* raw : raws) {
    if (!raw->crs || is_same_body(raw->crs->radius_m, datum.radius_m)) continue;
    throw InputError(
        fmt::format("{} ({}) and {} ({}) are on different bodies. If one CRS is wrong, give the right one "
                    "with --a-crs or --b-crs.",
                    (*first)->layer.name, datum.name, raw->layer.name, raw->crs->name));
  }
  if (datum.radius_m != kEarthRadiusM || is_wgs84(datum)) return datum;
  std::set<std::string> reaching = {datum.datum_wkt};  // Asking PROJ is slow, and a list may have many files.
  const auto reaches_it = [&](const RawLayer* raw) {
    const std::optional<Crs>& crs = raw->crs;
    return crs && !is_wgs84(*crs) &&
           (!reaching.insert(crs->datum_wkt).second || is_on_datum(library, *crs, datum) ||
            library.transform({*crs, datum.datum_wkt, false, false, false}));
  };
  return std::ranges::all_of(raws, reaches_it) ? datum : wgs84();
}

Projection::Projection(const ReadJob& job, const Crs& source, const Crs& datum, bool is_inverse) {
  const auto find = [&](bool allows_ballpark) {
    return job.crs_library->transform(
        {source, datum.datum_wkt, allows_ballpark, is_inverse, job.options.allow_network});
  };
  // On another prime meridian, PROJ may pick its last resort even where it knows a shift.
  if (source.has_other_prime_meridian) transform_ = find(false);
  if (!transform_) transform_ = find(true);
  if (!transform_)
    job.fail(fmt::format("cannot be transformed from {} to {}. Give another CRS with --crs.", source.name,
                         datum.datum_name));
}

bool is_ballpark(const ReadJob& job, const Crs& source, const Crs& datum, std::vector<LonLat> points) {
  const CrsLibrary::Transform strict =
      job.crs_library->transform({source, datum.datum_wkt, false, false, job.options.allow_network});
  if (!strict) return true;
  // A shift that is known may still not cover the place.
  std::vector<LonLat> shifted = points;
  Projection(job, source, datum)(points);
  strict(shifted);
  return points != shifted;
}

}  // namespace geoarc::io
