find_package(GDAL REQUIRED)
find_package(Threads REQUIRED)

add_library(geoarc_io SHARED src/gdal_session.cpp src/text.cpp src/words.cpp)
add_library(geoarc::io ALIAS geoarc_io)
geoarc_compile_options(geoarc_io)
geoarc_link_fmt(geoarc_io)
target_include_directories(geoarc_io PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(geoarc_io PUBLIC geoarc::engine PRIVATE GDAL::GDAL Threads::Threads)

add_subdirectory(src/read)
add_subdirectory(src/write)
add_subdirectory(src/draw)
