add_library(geoarc_test_support STATIC
  device_array.cpp
  generators.cpp
  judge.cpp
  layer.cpp
  meshes.cpp
  tolerance.cpp
  zone_layer.cpp
)
geoarc_compile_options(geoarc_test_support)
target_compile_options(geoarc_test_support PRIVATE -O1)
target_link_libraries(geoarc_test_support PUBLIC geoarc::engine geoarc_oracle PkgConfig::GeographicLib)
if(GEOARC_WITH_CUDA)
  target_compile_definitions(geoarc_test_support PRIVATE GEOARC_TEST_CUDA)
  target_link_libraries(geoarc_test_support PRIVATE CUDA::cudart_static)
endif()

add_library(geoarc_test_folder STATIC folder.cpp)
geoarc_compile_options(geoarc_test_folder)
target_include_directories(geoarc_test_folder PUBLIC ${PROJECT_SOURCE_DIR}/tests)
