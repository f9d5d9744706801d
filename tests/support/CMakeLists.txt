add_library(geoarc_test_support STATIC
  generators.cpp
  layer.cpp
  tolerance.cpp
)
geoarc_compile_options(geoarc_test_support)
target_compile_options(geoarc_test_support PRIVATE -O1)
target_link_libraries(geoarc_test_support PUBLIC geoarc::engine geoarc_oracle)

add_library(geoarc_test_folder STATIC folder.cpp)
geoarc_compile_options(geoarc_test_folder)
target_include_directories(geoarc_test_folder PUBLIC ${PROJECT_SOURCE_DIR}/tests)
