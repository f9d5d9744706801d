#include "io/src/read/gdal/markup.h"

#include "fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using geoarc::test::require;
  namespace io = geoarc::io;
  const std::string_view text = geoarc::test::as_text(bytes, size);
  std::vector<io::KmlTrack> tracks;
  for (const std::optional<io::TextFault>& fault :
       {io::find_wkt_fault(text), io::find_gmt_fault(text), io::find_gpx_fault(text, true),
        io::find_kml_fault(text), io::find_gml_fault(text), io::find_kml_tracks(text, tracks)}) {
    require(!fault || fault->offset <= size, "a fault is within the text");
  }
  for (const io::KmlTrack& track : tracks)
    require(track.times_s.size() == track.vertices.size(), "each vertex has a time");
  return 0;
}
