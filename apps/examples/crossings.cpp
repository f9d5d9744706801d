#include <geoarc/arc.h>
#include <geoarc/intersect.h>

#include <cstdio>
#include <vector>

int main() {
  // London to New York, and Reykjavik to Lisbon.
  const std::vector<geoarc::LonLat> vertices = {
      {-0.46, 51.47}, {-73.78, 40.64}, {-22.6, 63.99}, {-9.13, 38.77}};
  const std::vector<std::int64_t> offsets = {0, 2, 4};
  const geoarc::Lines routes{vertices, offsets};
  std::printf("%.17g m\n", geoarc::distance(vertices[0], vertices[1]));

  geoarc::Engine engine;
  const geoarc::Contacts contacts = geoarc::intersect(engine, routes);
  geoarc::Locator locate(routes);
  for (std::size_t row = 0; row < contacts.size(); ++row) {
    std::printf("%ld meets %ld at %.17g, %.17g\n", locate(contacts.a_vertex[row]).feature,
                locate(contacts.b_vertex[row]).feature, contacts.lon[row], contacts.lat[row]);
  }
}
