#include "io/src/network_gate.h"

#include <cpl_http.h>
#include <cpl_string.h>
#include <cpl_vsi_virtual.h>
#include <ogr_srs_api.h>

#include <array>
#include <cerrno>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "engine/src/table/text.h"

namespace geoarc::io {
namespace {

// That of the thread's innermost ClosedNetwork. Null while its network is open.
thread_local std::string* current_refused_url = nullptr;

// Returns whether the network is closed.
bool refuses(const char* url) {
  if (current_refused_url == nullptr) return false;
  if (current_refused_url->empty()) *current_refused_url = url;
  errno = EACCES;
  return true;
}

CPLHTTPResult* refuse_fetch(const char* url, CSLConstList options, GDALProgressFunc /*progress*/,
                            void* /*progress_data*/, CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                            void* /*user_data*/) {
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  if (CSLFetchNameValue(options, "CLOSE_PERSISTENT") != nullptr) return result;
  refuses(url);
  result->nStatus = 1;
  result->pszErrBuf = CPLStrdup("the network is closed");
  return result;
}

// The file systems that are not known to be local, by their prefix without its last character: "/vsis3".
using Handlers = std::map<std::string, VSIFilesystemHandler*, std::less<>>;

Handlers& gated_handlers() {
  static Handlers handlers;
  return handlers;
}

// Of "/vsis3" and "/vsis3_streaming", the longer one that fits. Null if there is none.
VSIFilesystemHandler* gated_handler_of(std::string_view path) {
  VSIFilesystemHandler* found = nullptr;
  for (const auto& [stem, handler] : gated_handlers()) {
    if (path.starts_with(stem)) found = handler;
  }
  return found;
}

// Passes calls on to the file system behind it, unless the thread's network is closed. A call that it does
// not pass on fails in any case.
class Gate final : public VSIFilesystemHandler {
 public:
  // A raw pointer before GDAL 3.12.
  using OpenFile = decltype(std::declval<VSIFilesystemHandler&>().Open("", "", false, nullptr));

  OpenFile Open(const char* path, const char* access, bool sets_error, CSLConstList options) override {
    return is_shut(path) ? nullptr : gated_handler_of(path)->Open(path, access, sets_error, options);
  }
  int Stat(const char* path, VSIStatBufL* status, int flags) override {
    return is_shut(path) ? -1 : gated_handler_of(path)->Stat(path, status, flags);
  }
  char** ReadDirEx(const char* path, int most) override {
    return is_shut(path) ? nullptr : gated_handler_of(path)->ReadDirEx(path, most);
  }
  int Unlink(const char* path) override { return is_shut(path) ? -1 : gated_handler_of(path)->Unlink(path); }
  int Mkdir(const char* path, long mode) override {
    return is_shut(path) ? -1 : gated_handler_of(path)->Mkdir(path, mode);
  }
  int Rmdir(const char* path) override { return is_shut(path) ? -1 : gated_handler_of(path)->Rmdir(path); }

 private:
  // GDAL also sends here a path that lacks the last character of the gate's prefix.
  static bool is_shut(const char* path) { return gated_handler_of(path) == nullptr || refuses(path); }
};

// GDAL owns its handlers, and newer versions take them as shared pointers.
template <class Handler>
void install(const std::string& prefix, std::unique_ptr<Handler> handler) {
  if constexpr (requires { VSIFileManager::InstallHandler(prefix, std::shared_ptr<Handler>()); }) {
    VSIFileManager::InstallHandler(prefix, std::shared_ptr<Handler>(std::move(handler)));
  } else {
    VSIFileManager::InstallHandler(prefix, handler.release());
  }
}

void count_request(ProjNetwork::Request request, int change) {
  static std::mutex mutex;
  static std::array<int, 3> counts{};
  static bool has_turned_off = false;
  const std::scoped_lock lock(mutex);
  counts[request] += change;
  const bool is_closed = counts[ProjNetwork::kForbidden] > 0 ||
                         (counts[ProjNetwork::kOffByDefault] > 0 && counts[ProjNetwork::kAllowed] == 0);
  if (is_closed && OSRGetPROJEnableNetwork() != 0) {
    OSRSetPROJEnableNetwork(FALSE);
    has_turned_off = true;
  }
  if (!is_closed && std::exchange(has_turned_off, false)) OSRSetPROJEnableNetwork(TRUE);
}

}  // namespace

// GDAL gives a path to the first file system, in the order of their prefixes, whose prefix it starts with.
// So "/vsis3" goes before "/vsis3/". Taking the same prefix would destroy the file system.
void install_network_gates() {
  const CPLStringList prefixes(VSIGetFileSystemsPrefixes());
  for (int index = 0; index < prefixes.size(); ++index) {
    const std::string prefix = prefixes[index];
    const std::string stem = prefix.substr(0, prefix.size() - 1);
    if (!is_one_of(stem, {"/vsi7z", "/vsicached", "/vsigeoarc", "/vsigzip", "/vsimem", "/vsirar", "/vsistdin",
                          "/vsistdout", "/vsisubfile", "/vsitar", "/vsizip"}))
      gated_handlers().emplace(stem, VSIFileManager::GetHandler(prefix.c_str()));
  }
  for (const auto& [stem, handler] : gated_handlers()) install(stem, std::make_unique<Gate>());
}

bool is_in_local_file_system(std::string_view path) { return gated_handler_of(path) == nullptr; }

ClosedNetwork::ClosedNetwork() : outer_refused_url_(std::exchange(current_refused_url, &refused_url_)) {
  CPLHTTPPushFetchCallback(refuse_fetch, nullptr);
}

ClosedNetwork::~ClosedNetwork() {
  CPLHTTPPopFetchCallback();
  current_refused_url = outer_refused_url_;
}

ProjNetwork::ProjNetwork(Request request) : request_(request) { count_request(request_, 1); }

ProjNetwork::~ProjNetwork() { count_request(request_, -1); }

}  // namespace geoarc::io
