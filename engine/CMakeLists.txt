add_library(geoarc_engine SHARED src/geometry.cpp)
add_library(geoarc::engine ALIAS geoarc_engine)
geoarc_compile_options(geoarc_engine)
target_include_directories(geoarc_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
