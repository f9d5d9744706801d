#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "read_support.h"

namespace geoarc::test {
namespace {

using testing::HasSubstr;

// Listens on a loopback port of its own, counts connections, and answers each with one HTTP body.
class Server {
 public:
  explicit Server(const std::string& body)
      : socket_(socket(AF_INET, SOCK_STREAM, 0)),
        reply_("HTTP/1.0 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body) {
    setenv("no_proxy", "127.0.0.1", 1);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address;
    auto* name = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, name, size) != 0 || listen(socket_, 8) != 0 || getsockname(socket_, name, &size) != 0) {
      throw std::runtime_error("cannot listen on the loopback interface");
    }
    port_ = std::to_string(ntohs(address.sin_port));
    thread_ = std::thread([this] { serve(); });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  ~Server() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  const std::string& port() const { return port_; }
  std::string url(const std::string& name) const { return "http://127.0.0.1:" + port_ + "/" + name; }
  int connections() const { return connections_; }

 private:
  void serve() {
    for (int client = accept(socket_, nullptr, nullptr); client >= 0;
         client = accept(socket_, nullptr, nullptr)) {
      ++connections_;
      std::array<char, 4096> request{};
      recv(client, request.data(), request.size(), 0);
      send(client, reply_.data(), reply_.size(), MSG_NOSIGNAL);
      close(client);
    }
  }

  int socket_;
  std::string reply_;
  std::string port_;
  std::atomic<int> connections_ = 0;
  std::thread thread_;
};

std::string linked_crs(const std::string& url) {
  return geojson({kLine}, R"("crs":{"type":"link","properties":{"href":")" + url + R"(","type":"proj4"}},)");
}

std::string virtual_layer(const std::string& source) {
  return R"(<OGRVRTDataSource><OGRVRTLayer name="a"><SrcDataSource>)" + source +
         "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>";
}

TEST(ReadNetwork, NoLocalFileOpensAConnection) {
  const Server server("");
  const Folder folder;
  const std::string crs_link = folder.write("crs.geojson", linked_crs(server.url("crs")));
  for (const std::string& name :
       {crs_link, folder.write("a.geojson", virtual_layer(server.url("a.geojson"))),
        folder.write("a.csv", virtual_layer("/vsicurl/" + server.url("a.shp"))),
        folder.write("a.vrt", virtual_layer("PG:host=127.0.0.1 port=" + server.port())),
        "@" + folder.write("list.txt", "/vsizip//vsicurl/" + server.url("a.zip/a.shp")),
        server.url("a.geojson")}) {
    EXPECT_THAT(refusal(name), HasSubstr("--allow-network")) << name;
  }
  EXPECT_EQ(outline(io::read_layer(crs_link, {.crs = "EPSG:4326"})), "0: 0 0, 1 1");
  const std::string kml =
      "<kml><Document><NetworkLink><Link><href>" + server.url("a.kml") +
      "</href></Link></NetworkLink><Placemark><styleUrl>" + server.url("s.kml#s") +
      "</styleUrl><LineString><coordinates>0,0 1,1</coordinates></LineString></Placemark></Document></kml>";
  EXPECT_EQ(io::read_layer(folder.write("a.kml", kml)).arc_count(), 1);
  EXPECT_EQ(server.connections(), 0);
}

TEST(ReadNetwork, TheOptionOpensIt) {
  const Server server("+proj=longlat +a=1737400 +b=1737400");
  const Folder folder;
  const std::string path = folder.write("crs.geojson", linked_crs(server.url("crs")));
  EXPECT_EQ(io::read_layer(path, {.allow_network = true}).radius_m, 1737400);
  EXPECT_GT(server.connections(), 0);
}

}  // namespace
}  // namespace geoarc::test
