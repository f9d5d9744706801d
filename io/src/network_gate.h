// Keeps GDAL and PROJ off the network.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace geoarc::io {

// Whether a path is in none of GDAL's virtual file systems, or in one that is known to stay on this machine.
// An archive counts as local: the path within its name is judged when GDAL opens that. Call it in a session.
bool is_in_local_file_system(std::string_view path);

// While it lives, GDAL can fetch no URL on this thread, and can use only local file systems. Other threads
// are not affected. It needs install_network_gates().
class ClosedNetwork {
 public:
  ClosedNetwork();
  ClosedNetwork(const ClosedNetwork&) = delete;
  ClosedNetwork& operator=(const ClosedNetwork&) = delete;
  ~ClosedNetwork();

  // The first address that GDAL was kept from, or "".
  const std::string& refused_url() const { return refused_url_; }

 private:
  std::string refused_url_;
  std::string* outer_refused_url_;
};

// Says, while it lives, whether PROJ may fetch datum grids, which it also does for GDAL's drivers. PROJ's
// setting is for the whole process, so each request outranks those listed before it. It is never turned on
// unless the user had it on.
class ProjNetwork {
 public:
  enum Request : std::uint8_t {
    kOffByDefault,  // It yields, or writing on one thread would change what another thread's points become.
    kAllowed,
    kForbidden,
  };

  explicit ProjNetwork(Request request);
  ProjNetwork(const ProjNetwork&) = delete;
  ProjNetwork& operator=(const ProjNetwork&) = delete;
  ~ProjNetwork();

 private:
  Request request_;
};

// Puts a gate before each of GDAL's other file systems. Call it once, while no other thread is using GDAL.
void install_network_gates();

}  // namespace geoarc::io
