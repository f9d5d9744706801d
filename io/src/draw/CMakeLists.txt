find_package(PkgConfig REQUIRED)
pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET GLOBAL cairo)

target_sources(geoarc_io PRIVATE
  canvas.cpp
  colour_scale.cpp
  geotiff.cpp
  map.cpp
  picture.cpp
  raster.cpp
  sketch.cpp
  trace.cpp
  window.cpp
)
target_link_libraries(geoarc_io PRIVATE PkgConfig::CAIRO)
