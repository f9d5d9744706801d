find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET GLOBAL mpfr)

# The oracle takes plain types from the public headers, and links none of the engine.
add_library(geoarc_oracle STATIC
  areas.cpp
  contacts.cpp
  feet.cpp
  flat.cpp
  grid.cpp
  meetings.cpp
  passes.cpp
  paths.cpp
  real.cpp
  vector.cpp
  zones.cpp
)
geoarc_compile_options(geoarc_oracle)
target_compile_options(geoarc_oracle PRIVATE -O1)
target_include_directories(geoarc_oracle PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/engine/include)
target_link_libraries(geoarc_oracle PUBLIC PkgConfig::MPFR)
