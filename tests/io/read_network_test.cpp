#include <cpl_string.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <future>
#include <map>
#include <thread>

#include "geoarc/io/write.h"
#include "io/src/gdal_session.h"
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

// While it lives, each of GDAL's cloud services is the server, and none looks for credentials. The server is
// also the proxy for all other hosts, so even a guard that fails lets nothing reach another address.
class MockClouds {
 public:
  explicit MockClouds(const Server& server) {
    const std::string host = "127.0.0.1:" + server.port();
    options_ = {{"GDAL_HTTP_PROXY", host},
                {"GDAL_HTTPS_PROXY", host},
                {"AWS_S3_ENDPOINT", host},
                {"AWS_HTTPS", "NO"},
                {"AWS_VIRTUAL_HOSTING", "FALSE"},
                {"AWS_NO_SIGN_REQUEST", "YES"},
                {"CPL_AWS_EC2_API_ROOT_URL", server.url("")},
                {"CPL_GS_ENDPOINT", server.url("")},
                {"GS_NO_SIGN_REQUEST", "YES"},
                {"CPL_GCE_SKIP", "YES"},
                {"AZURE_STORAGE_CONNECTION_STRING",
                 "DefaultEndpointsProtocol=http;AccountName=mock;AccountKey=bW9jaw==;BlobEndpoint=" +
                     server.url("mock")},
                {"CPL_AZURE_VM_API_ROOT_URL", server.url("")},
                {"OSS_ENDPOINT", host},
                {"OSS_HTTPS", "NO"},
                {"OSS_VIRTUAL_HOSTING", "FALSE"},
                {"OSS_ACCESS_KEY_ID", "mock"},
                {"OSS_SECRET_ACCESS_KEY", "mock"},
                {"SWIFT_STORAGE_URL", server.url("v1")},
                {"SWIFT_AUTH_TOKEN", "mock"}};
    for (const auto& [key, value] : options_) CPLSetConfigOption(key.c_str(), value.c_str());
  }
  MockClouds(const MockClouds&) = delete;
  MockClouds& operator=(const MockClouds&) = delete;
  ~MockClouds() {
    for (const auto& [key, value] : options_) CPLSetConfigOption(key.c_str(), nullptr);
  }

 private:
  std::map<std::string, std::string> options_;
};

// For each of GDAL's file systems that may lead to a server, a folder on this one.
std::vector<std::string> remote_folders(const Server& server) {
  constexpr std::array kLocal = {"/vsi7z",      "/vsicrypt",   "/vsigeoarc", "/vsigzip",   "/vsikerchunk",
                                 "/vsimem",     "/vsipmtiles", "/vsirar",    "/vsisparse", "/vsistd",
                                 "/vsisubfile", "/vsitar",     "/vsizip"};
  const io::GdalSession session;
  std::vector<std::string> folders = {"/vsicurl?url=" + server.url("query/")};
  const CPLStringList prefixes(VSIGetFileSystemsPrefixes());
  for (int index = 0; index < prefixes.size(); ++index) {
    const std::string prefix = prefixes[index];
    const bool is_local =
        std::ranges::any_of(kLocal, [&](const char* name) { return prefix.starts_with(name); });
    if (is_local || !prefix.ends_with('/')) continue;  // A gate's prefix has no slash.
    const bool takes_url = prefix.starts_with("/vsicurl") || prefix.ends_with("hdfs/");
    folders.push_back(prefix + (takes_url ? server.url("folder/") : "bucket/"));
  }
  return folders;
}

std::string schema_that_includes(const std::string& path) {
  return R"(<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:include schemaLocation=")" + path +
         R"("/></xs:schema>)";
}

constexpr const char* kGml =
    R"(<ogr:FeatureCollection xmlns:ogr="http://ogr.maptools.org/" xmlns:gml="http://www.opengis.net/gml">)"
    "<gml:featureMember><ogr:a><ogr:geometryProperty><gml:LineString><gml:coordinates>0,0 "
    "1,1</gml:coordinates>"
    "</gml:LineString></ogr:geometryProperty></ogr:a></gml:featureMember></ogr:FeatureCollection>";

TEST(ReadNetwork, NoFileSystemOfGdalOpensAConnection) {
  const Server server("");
  const MockClouds clouds(server);
  for (const std::string& remote : remote_folders(server)) {
    SCOPED_TRACE(remote);
    const Folder folder;
    const std::string gml = folder.write("a.gml", kGml);
    for (const std::string& include : {remote + "b.xsd", "/vsigzip/" + remote + "b.xsd.gz"}) {
      folder.write("a.xsd", schema_that_includes(include));
      EXPECT_EQ(io::read_layer(gml).arc_count(), 1);
    }
    write_virtual("/vsizip/" + folder.path("a.zip/a.gml"), kGml);
    write_virtual("/vsizip/" + folder.path("a.zip/a.xsd"), schema_that_includes(remote + "c.xsd"));
    EXPECT_EQ(io::read_layer(folder.path("a.zip")).arc_count(), 1);
    EXPECT_THAT(refusal(gml, {.crs = remote + "a.prj"}), HasSubstr("--crs"));
    EXPECT_THAT(refusal(remote + "a.csv"), HasSubstr("--allow-network"));
    EXPECT_EQ(server.connections(), 0);
  }
}

// This also shows that the test above could fail.
TEST(ReadNetwork, TheOptionOpensEachFileSystem) {
  const Server server("<schema/>");
  const MockClouds clouds(server);
  const std::vector<std::string> folders = remote_folders(server);
  EXPECT_THAT(folders, testing::Contains("/vsis3/bucket/"));
  for (const std::string& remote : folders) {
    const Folder folder;
    folder.write("a.xsd", schema_that_includes(remote + "allowed.xsd"));
    const int before = server.connections();
    refusal(folder.write("a.gml", kGml), {.allow_network = true});
    EXPECT_GT(server.connections(), before) << remote;
  }
}

TEST(ReadNetwork, ItIsClosedOnlyForOneThread) {
  const Server server(geojson({kPoint}));
  const io::GdalSession closed;
  const auto read = [&] {
    return io::read_layer("/vsicurl_streaming/" + server.url("a.geojson"),
                          {.wanted = io::Wanted::kPoints, .allow_network = true});
  };
  EXPECT_EQ(outline(std::async(std::launch::async, read).get()), "0: 5 6");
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

// PROJ's network is on, as conda-forge has it. The server is its proxy, so no request goes further.
class ProjGrids : public testing::Test {
 protected:
  ProjGrids() {
    for (const auto& [name, value] : variables_) setenv(name, value.c_str(), 1);
    OSRSetPROJEnableNetwork(TRUE);
  }
  ~ProjGrids() override {
    OSRSetPROJEnableNetwork(was_on_);
    for (const auto& [name, value] : variables_) unsetenv(name);
  }

  const Server server_{""};
  const Folder folder_;
  const int was_on_ = OSRGetPROJEnableNetwork();
  const std::vector<std::pair<const char*, std::string>> variables_ = {
      {"https_proxy", server_.url("")}, {"PROJ_USER_WRITABLE_DIRECTORY", folder_.path("proj")}};
};

TEST_F(ProjGrids, NoFormatFetchesThem) {
  const LonLat place{-1.5, 52.5};
  io::Table table(1);
  table.set_points({&place.lon, 1}, {&place.lat, 1});
  table.wkt_in_csv = true;
  table.crs_wkt = "EPSG:4277";
  const io::Input wgs84{folder_.write("wgs84.geojson", geojson({kPoint})), {.wanted = io::Wanted::kPoints}};
  for (const std::string format : {"csv", "gpkg", "shp", "fgb", "geojson", "geojsonl", "sqlite", "kml", "kmz",
                                   "gml", "gpx", "gmt", "gdb"}) {
    const std::string path = folder_.path("out." + format);
    io::write_table(table, {.path = path});
    io::read_layers(std::vector{wgs84, {path, {.wanted = io::Wanted::kPoints}}});
    EXPECT_EQ(server_.connections(), 0) << format;
  }
  EXPECT_TRUE(OSRGetPROJEnableNetwork());
}

TEST_F(ProjGrids, TheOptionFetchesThemEvenWhileASessionIsClosed) {
  const io::GdalSession closed;
  const std::string path = folder_.write("a.csv", "lon,lat\n-1.5,52.5\n");
  const io::ReadOptions wgs84{.wanted = io::Wanted::kPoints, .crs = "EPSG:4326", .allow_network = true};
  io::ReadOptions gridded = wgs84;
  gridded.crs = "+proj=longlat +ellps=airy +nadgrids=@not_on_this_machine.tif";
  io::read_layers(std::vector<io::Input>{{path, wgs84}, {path, gridded}});
  EXPECT_GT(server_.connections(), 0);
  EXPECT_FALSE(OSRGetPROJEnableNetwork());
}

}  // namespace
}  // namespace geoarc::test
