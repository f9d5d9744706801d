#include "io/src/read/gdal/crs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

CrsFacts facts_of(OGRSpatialReferenceH crs) {
  const std::array<const char*, 2> options = {"FORMAT=WKT2_2018", nullptr};
  char* wkt = nullptr;
  OSRExportToWktEx(crs, &wkt, options.data());
  int count = 0;
  const int* axes = OSRGetDataAxisToSRSAxisMapping(crs, &count);
  const auto direction = [&](int axis) {
    OGRAxisOrientation found = OAO_Other;
    if (axis > 0) OSRGetAxis(crs, nullptr, axis - 1, &found);
    return found;
  };
  return {.name = text_or_empty(OSRGetName(crs)),
          .wkt = text_or_empty(TextOwner(wkt).get()),
          .datum = text_or_empty(OSRGetAttrValue(crs, "DATUM", 0)),
          .axes = {axes, axes + std::min(count, 2)},
          .metres_per_unit = OSRIsProjected(crs) != 0 ? OSRGetLinearUnits(crs, nullptr) : 0,
          .radians_per_unit = OSRIsGeographic(crs) != 0 ? OSRGetAngularUnits(crs, nullptr) : 0,
          .is_east_and_north = count >= 2 && direction(axes[0]) == OAO_East &&
                               direction(axes[1]) == OAO_North && OSRIsDerivedGeographic(crs) == 0,
          .counts_west = direction(1) == OAO_West || direction(2) == OAO_West,
          .prime_meridian = OSRGetPrimeMeridian(crs, nullptr),
          .semi_major_m = OSRGetSemiMajor(crs, nullptr),
          .inverse_flattening = OSRGetInvFlattening(crs, nullptr)};
}

// ESRI's name for a datum is the same on every prime meridian, and PROJ then finds no shift for it.
bool needs_registered_crs(OGRSpatialReferenceH source) {
  return OSRIsGeographic(source) != 0 && OSRGetPrimeMeridian(source, nullptr) != 0 &&
         OSRGetAuthorityCode(source, nullptr) == nullptr;
}

void apply(OGRCoordinateTransformationH transform, std::span<LonLat> points) {
  constexpr std::size_t kBatch = 256;
  std::array<double, kBatch> x;
  std::array<double, kBatch> y;
  std::array<int, kBatch> succeeded{};
  for (std::size_t count = 0; !points.empty(); points = points.subspan(count)) {
    count = std::min(points.size(), kBatch);
    for (std::size_t index = 0; index < count; ++index) {
      x[index] = points[index].lon;
      y[index] = points[index].lat;
    }
    OCTTransformEx(transform, static_cast<int>(count), x.data(), y.data(), nullptr, succeeded.data());
    for (std::size_t index = 0; index < count; ++index)
      points[index] = succeeded[index] != 0 ? LonLat{x[index], y[index]} : LonLat{HUGE_VAL, HUGE_VAL};
  }
}

class GdalCrsLibrary final : public CrsLibrary {
 public:
  std::optional<Crs> describe(const std::string& text, bool allows_network) const override {
    const GdalSession session(allows_network);
    const CrsOwner parsed = parse_crs(text);
    return parsed ? describe_crs(parsed.get()) : std::nullopt;
  }

  bool are_same(const std::string& wkt, const std::string& other_wkt) const override {
    const GdalSession session;
    const CrsOwner first = parse_crs(wkt);
    const CrsOwner second = parse_crs(other_wkt);
    const std::array<const char*, 3> options = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                                "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS", nullptr};
    return first && second && OSRIsSameEx(first.get(), second.get(), options.data()) != 0;
  }

  Transform transform(const Request& request) const override {
    const GdalSession session(request.allows_network);  // That there is none is no error.
    const auto network = std::make_shared<ProjNetwork>(request.allows_network ? ProjNetwork::kAllowed
                                                                              : ProjNetwork::kForbidden);
    const CrsOwner from = parse_crs(request.source.wkt);
    const CrsOwner to = parse_crs(request.target_wkt);
    if (!from || !to) return {};
    OSRSetDataAxisToSRSAxisMapping(from.get(), static_cast<int>(request.source.axes.size()),
                                   request.source.axes.data());
    const Owner<OGRCoordinateTransformationOptionsH, OCTDestroyCoordinateTransformationOptions> options(
        OCTNewCoordinateTransformationOptions());
    if (!request.allows_ballpark) OCTCoordinateTransformationOptionsSetBallparkAllowed(options.get(), FALSE);
    TransformOwner made(OCTNewCoordinateTransformationEx(from.get(), to.get(), options.get()));
    if (made && request.is_inverse) made.reset(OCTGetInverse(made.get()));
    if (!made) return {};
    return [kept = std::make_shared<TransformOwner>(std::move(made)), network](std::span<LonLat> points) {
      const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
      apply(kept->get(), points);
    };
  }
};

}  // namespace

const CrsLibrary& gdal_crs_library() {
  static const GdalCrsLibrary library;
  return library;
}

CrsOwner find_registered_crs(OGRSpatialReferenceH source) {
  constexpr int kEquivalent = 90;  // Of 100: only the name may differ.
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

std::optional<Crs> describe_crs(OGRSpatialReferenceH source) {
  const GdalSession session;
  const CrsOwner registered = needs_registered_crs(source) ? find_registered_crs(source) : nullptr;
  const CrsOwner flat(OSRClone(registered ? registered.get() : source));
  if (OSRGetAxesCount(flat.get()) > 2) OSRDemoteTo2D(flat.get(), nullptr);
  if (OSRIsLocal(flat.get()) != 0 || OSRGetAxesCount(flat.get()) > 2)
    return std::nullopt;  // The last is geocentric.
  const CrsOwner base(OSRCloneGeogCS(flat.get()));
  if (base) OSRSetAxisMappingStrategy(base.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return make_crs(facts_of(flat.get()), base ? facts_of(base.get()) : CrsFacts());
}

std::optional<Crs> known_crs(std::string_view prj) {
  constexpr std::string_view kUsual =
      R"(GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],)"
      R"(PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]])";
  return trimmed(prj) == kUsual ? std::optional(wgs84()) : std::nullopt;
}

}  // namespace geoarc::io
