#include "read/crs.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <mutex>
#include <numbers>

#include "text.h"

namespace geoarc::io {
namespace {

constexpr const char* kWgs84Name = "WGS 84";

// Figures of one body differ by less than this fraction, and those of two bodies by more.
constexpr double kSameBody = 0.01;

bool is_same_body(double radius_m, double other_radius_m) {
  return std::abs(radius_m / other_radius_m - 1) < kSameBody;
}

Crs wgs84() {
  Crs crs;
  crs.datum_name = kWgs84Name;
  crs.datum_wkt = SRS_WKT_WGS84_LAT_LONG;
  return crs;
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string to_wkt(OGRSpatialReferenceH crs) {
  const std::array<const char*, 2> options = {"FORMAT=WKT2_2018", nullptr};
  char* wkt = nullptr;
  OSRExportToWktEx(crs, &wkt, options.data());
  return text_or_empty(TextOwner(wkt).get());
}

std::vector<int> axis_mapping(OGRSpatialReferenceH crs) {
  int count = 0;
  const int* axes = OSRGetDataAxisToSRSAxisMapping(crs, &count);
  return {axes, axes + std::min(count, 2)};
}

bool is_lonlat_degrees(OGRSpatialReferenceH crs) {
  if (OSRIsGeographic(crs) == 0 || OSRIsDerivedGeographic(crs) != 0) return false;
  const std::vector<int> axes = axis_mapping(crs);
  const auto points = [&](int axis, OGRAxisOrientation direction) {
    OGRAxisOrientation found = OAO_Other;
    return axis > 0 && OSRGetAxis(crs, nullptr, axis - 1, &found) != nullptr && found == direction;
  };
  return axes.size() == 2 && points(axes[0], OAO_East) && points(axes[1], OAO_North) &&
         std::abs(OSRGetAngularUnits(crs, nullptr) * 180 / std::numbers::pi - 1) < 1e-8 &&
         OSRGetPrimeMeridian(crs, nullptr) == 0;
}

// Fills in the datum. One that has no CRS in plain degrees gives way to WGS 84, or off Earth to its bare
// figure.
void describe_datum(OGRSpatialReferenceH source, Crs& crs) {
  const double mean_radius_m = (2 * OSRGetSemiMajor(source, nullptr) + OSRGetSemiMinor(source, nullptr)) / 3;
  const bool on_earth = is_same_body(mean_radius_m, kEarthRadiusM);
  crs.radius_m = on_earth ? kEarthRadiusM : mean_radius_m;
  CrsOwner base(OSRCloneGeogCS(source));
  if (base) OSRSetAxisMappingStrategy(base.get(), OAMS_TRADITIONAL_GIS_ORDER);
  const bool is_plain = base && is_lonlat_degrees(base.get());
  const std::string datum = text_or_empty(OSRGetAttrValue(source, "DATUM", 0));
  if (on_earth &&
      (!is_plain || is_one_of(datum, {"WGS_1984", "D_WGS_1984", "World Geodetic System 1984 ensemble"}))) {
    crs.datum_name = kWgs84Name;
    crs.datum_wkt = SRS_WKT_WGS84_LAT_LONG;
    return;
  }
  if (!is_plain) {
    base.reset(OSRNewSpatialReference(nullptr));
    const std::string name = datum.empty() ? crs.name : datum;
    OSRSetGeogCS(base.get(), name.c_str(), name.c_str(), name.c_str(), OSRGetSemiMajor(source, nullptr),
                 OSRGetInvFlattening(source, nullptr), "Reference meridian", 0, nullptr, 0);
  }
  crs.datum_name = text_or_empty(OSRGetName(base.get()));
  crs.datum_wkt = to_wkt(base.get());
}

// ESRI's name for a datum is the same on every prime meridian, and PROJ then finds no shift for it. The
// search for the registered CRS is slow, so no other kind of CRS is put through it. Null if there is no sure
// match.
CrsOwner find_registered(OGRSpatialReferenceH source) {
  constexpr int kEquivalent = 90;  // Of 100: only the name may differ.
  if (OSRIsGeographic(source) == 0 || OSRGetPrimeMeridian(source, nullptr) == 0 ||
      OSRGetAuthorityCode(source, nullptr) != nullptr) {
    return nullptr;
  }
  int count = 0;
  int* confidences = nullptr;
  const Owner<OGRSpatialReferenceH*, OSRFreeSRSArray> matches(
      OSRFindMatches(source, nullptr, &count, &confidences));
  const Owner<int*, VSIFree> confidence(confidences);
  if (count == 0 || confidences[0] < kEquivalent) return nullptr;
  CrsOwner best(OSRClone(*matches));
  OSRSetAxisMappingStrategy(best.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return best;
}

TransformOwner without_ballpark(OGRSpatialReferenceH from, OGRSpatialReferenceH to) {
  const GdalSession session;  // That there is none is no error.
  const Owner<OGRCoordinateTransformationOptionsH, OCTDestroyCoordinateTransformationOptions> options(
      OCTNewCoordinateTransformationOptions());
  OCTCoordinateTransformationOptionsSetBallparkAllowed(options.get(), FALSE);
  return TransformOwner(OCTNewCoordinateTransformationEx(from, to, options.get()));
}

std::mutex offline_mutex;
int offline_count = 0;
bool proj_was_online = false;

}  // namespace

std::optional<Crs> describe_crs(OGRSpatialReferenceH source) {
  const GdalSession session;
  const CrsOwner registered = find_registered(source);
  if (registered) source = registered.get();
  Crs crs;
  crs.name = text_or_empty(OSRGetName(source));
  if (OSRIsLocal(source) != 0 || lower_case(crs.name).starts_with("undefined")) return std::nullopt;
  crs.axes = axis_mapping(source);
  const CrsOwner flat(OSRClone(source));
  if (OSRGetAxesCount(source) > 2) OSRDemoteTo2D(flat.get(), nullptr);
  if (OSRGetAxesCount(flat.get()) > 2) return std::nullopt;  // Geocentric.
  crs.wkt = to_wkt(flat.get());
  crs.lonlat_degrees = is_lonlat_degrees(flat.get());
  if (OSRIsProjected(flat.get()) != 0) crs.metres_per_unit = OSRGetLinearUnits(flat.get(), nullptr);
  describe_datum(flat.get(), crs);
  return crs;
}

std::optional<Crs> known_crs(std::string_view prj) {
  constexpr std::string_view kUsual =
      R"(GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],)"
      R"(PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]])";
  if (trimmed(prj) != kUsual) return std::nullopt;
  Crs crs = wgs84();
  crs.name = kWgs84Name;
  crs.wkt = crs.datum_wkt;
  crs.axes = {2, 1};
  crs.lonlat_degrees = true;
  return crs;
}

Crs crs_from_option(const ReadOptions& options) {
  const GdalSession session(options.allow_network);
  const bool is_bare_code = std::ranges::all_of(options.crs, is_digit);
  const CrsOwner parsed = parse_crs(is_bare_code ? "EPSG:" + options.crs : options.crs);
  std::optional<Crs> crs = parsed ? describe_crs(parsed.get()) : std::nullopt;
  if (crs) return *std::move(crs);
  throw UsageError(
      fmt::format("--crs {} is no geographic or projected CRS. Give a code such as EPSG:32618, WKT, or "
                  "a .prj file.",
                  in_quotes(options.crs)));
}

bool is_wgs84(const Crs& crs) { return crs.datum_wkt == SRS_WKT_WGS84_LAT_LONG; }

bool is_on_datum(const Crs& crs, const Crs& datum) {
  if (crs.datum_wkt == datum.datum_wkt) return true;
  const GdalSession session;
  const CrsOwner first = parse_crs(crs.datum_wkt);
  const CrsOwner second = parse_crs(datum.datum_wkt);
  const std::array<const char*, 3> options = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                              "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS", nullptr};
  return first && second && OSRIsSameEx(first.get(), second.get(), options.data()) != 0;
}

Crs choose_datum(std::span<const Piece* const> pieces) {
  const Piece* first = nullptr;
  Crs datum = wgs84();
  bool all_share_it = true;
  for (const Piece* piece : pieces) {
    if (piece->crs && first == nullptr) {
      first = piece;
      datum = *piece->crs;
    }
    if (piece->crs && !is_same_body(piece->crs->radius_m, datum.radius_m)) {
      throw InputError(
          fmt::format("{} ({}) and {} ({}) are on different bodies. If one CRS is wrong, give the right "
                      "one with --a-crs or --b-crs.",
                      first->layer.name, datum.name, piece->layer.name, piece->crs->name));
    }
    all_share_it = all_share_it && piece->crs && is_on_datum(*piece->crs, datum);
  }
  return all_share_it || datum.radius_m != kEarthRadiusM ? datum : wgs84();
}

Projection::Projection(const FileJob& job, const Crs& source, const Crs& datum, Ballpark ballpark) {
  GdalSession session(job.options.allow_network);
  const CrsOwner from = parse_crs(source.wkt);
  const CrsOwner to = parse_crs(datum.datum_wkt);
  if (from && to) {
    OSRSetDataAxisToSRSAxisMapping(from.get(), static_cast<int>(source.axes.size()), source.axes.data());
    // On another prime meridian, PROJ may pick its last resort even where it knows a shift.
    if (ballpark == Ballpark::kBarred || OSRGetPrimeMeridian(from.get(), nullptr) != 0)
      transform_ = without_ballpark(from.get(), to.get());
    if (!transform_ && ballpark == Ballpark::kAllowed)
      transform_.reset(OCTNewCoordinateTransformation(from.get(), to.get()));
  }
  if (transform_ || ballpark == Ballpark::kBarred) return;
  session.check<InputError>(
      fmt::format("{}: cannot be transformed from {} to {}. Give another CRS with --crs", job.name,
                  source.name, datum.datum_name),
      false);
}

void Projection::operator()(std::span<LonLat> points) const {
  constexpr std::size_t kBatch = 256;
  std::array<double, kBatch> x;
  std::array<double, kBatch> y;
  std::array<int, kBatch> succeeded{};
  while (transform_ && !points.empty()) {
    const std::size_t count = std::min(points.size(), kBatch);
    for (std::size_t index = 0; index < count; ++index) {
      x[index] = points[index].lon;
      y[index] = points[index].lat;
    }
    OCTTransformEx(transform_.get(), static_cast<int>(count), x.data(), y.data(), nullptr, succeeded.data());
    for (std::size_t index = 0; index < count; ++index) {
      points[index] = succeeded[index] != 0 ? LonLat{x[index], y[index]} : LonLat{HUGE_VAL, HUGE_VAL};
    }
    points = points.subspan(count);
  }
}

bool is_ballpark(const FileJob& job, const Crs& source, const Crs& datum, std::vector<LonLat> points) {
  const Projection strict(job, source, datum, Projection::Ballpark::kBarred);
  if (strict.is_identity()) return true;
  // A shift that is known may still not cover the place.
  std::vector<LonLat> shifted = points;
  Projection(job, source, datum)(points);
  strict(shifted);
  return points != shifted;
}

ProjOffline::ProjOffline() {
  const std::scoped_lock lock(offline_mutex);
  if (offline_count++ > 0) return;
  proj_was_online = OSRGetPROJEnableNetwork() != 0;
  if (proj_was_online) OSRSetPROJEnableNetwork(FALSE);
}

ProjOffline::~ProjOffline() {
  const std::scoped_lock lock(offline_mutex);
  if (--offline_count == 0 && proj_was_online) OSRSetPROJEnableNetwork(TRUE);
}

}  // namespace geoarc::io
