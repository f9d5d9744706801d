#include <geoarc/intersect.h>
#include <geoarc/io/read.h>
#include <geoarc/io/write.h>

#include <cstdio>

int main(int argc, char** argv) try {
  if (argc != 4) throw geoarc::UsageError("usage: files A B OUTPUT");
  // Reading both at once brings them to one datum.
  const geoarc::io::Input inputs[] = {{argv[1]}, {argv[2]}};
  const std::vector<geoarc::io::Layer> layers = geoarc::io::read_layers(inputs);

  geoarc::Engine engine;
  const geoarc::Contacts contacts =
      geoarc::intersect(engine, layers[0].lines(), layers[1].lines(), {.measures = true});

  geoarc::io::Table table(contacts.size());
  table.crs_wkt = layers[0].crs_wkt;
  table.add("angle", contacts.measures.angle);
  table.set_points(contacts.lon, contacts.lat);
  geoarc::io::write_table(table, {.path = argv[3]});
  std::printf("%zu contacts\n", contacts.size());
} catch (const geoarc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
