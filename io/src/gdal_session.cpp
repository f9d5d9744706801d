#include "io/src/gdal_session.h"

#include <algorithm>
#include <array>
#include <mutex>

namespace geoarc::io {
namespace {

constexpr std::size_t kMaxWarnings = 5;

}  // namespace

GdalSession::GdalSession(bool allow_network)
    : proj_network_(allow_network ? ProjNetwork::kAllowed : ProjNetwork::kOffByDefault) {
  CPLPushErrorHandlerEx(record, this);

  static std::once_flag registered;
  std::call_once(registered, [] {
    GDALAllRegister();
    install_network_gates();
  });
  failure_.reset();  // A plug-in that fails to load is no fault of the data.
  warnings_.clear();
  if (!allow_network) closed_network_.emplace();
}

GdalSession::~GdalSession() {
  for (; !replaced_options_.empty(); replaced_options_.pop_back()) {
    const auto& [key, value] = replaced_options_.back();
    CPLSetThreadLocalConfigOption(key.c_str(), value ? value->c_str() : nullptr);
  }
  CPLPopErrorHandler();
}

void GdalSession::configure(const char* key, const char* value) {
  const char* old = CPLGetThreadLocalConfigOption(key, nullptr);
  replaced_options_.emplace_back(key, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
  CPLSetThreadLocalConfigOption(key, value);
}

std::string GdalSession::take_failure() { return std::exchange(failure_, std::nullopt).value_or(""); }

void CPL_STDCALL GdalSession::record(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto& session = *static_cast<GdalSession*>(CPLGetErrorHandlerUserData());
  if (session.filter_ && session.filter_(message)) return;
  if (level >= CE_Failure) {
    if (!session.failure_) session.failure_ = message;
  } else if (level == CE_Warning && session.warnings_.size() < kMaxWarnings &&
             std::ranges::find(session.warnings_, message) == session.warnings_.end()) {
    session.warnings_.emplace_back(message);
  }
}

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> list;
  list.reserve(strings.size() + 1);
  for (const std::string& text : strings) list.push_back(text.c_str());
  list.push_back(nullptr);
  return list;
}

std::string to_wkt(OGRSpatialReferenceH crs) {
  const std::array<const char*, 2> options = {"FORMAT=WKT2_2018", nullptr};
  char* wkt = nullptr;
  OSRExportToWktEx(crs, &wkt, options.data());
  const TextOwner owner(wkt);
  return wkt != nullptr ? wkt : "";
}

CrsOwner parse_crs(const std::string& definition) {
  CrsOwner crs(OSRNewSpatialReference(nullptr));
  if (OSRSetFromUserInput(crs.get(), definition.c_str()) != OGRERR_NONE) return nullptr;
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  // GDAL leaves latitude first where longitudes count westward, as planetographic ones do.
  OGRAxisOrientation second = OAO_Other;
  if (OSRIsGeographic(crs.get()) != 0) OSRGetAxis(crs.get(), nullptr, 1, &second);
  if (second == OAO_West) {
    constexpr std::array kSwapped = {2, 1, 3};
    OSRSetDataAxisToSRSAxisMapping(crs.get(), std::min(OSRGetAxesCount(crs.get()), 3), kSwapped.data());
  }
  return crs;
}

}  // namespace geoarc::io
