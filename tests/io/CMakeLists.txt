find_package(GDAL REQUIRED)
geoarc_add_test(output_test
  SOURCES draw_test.cpp row_locator_test.cpp write_formats_test.cpp write_round_trip_test.cpp
          write_safety_test.cpp write_support.cpp
  LIBRARIES geoarc::io geoarc_test_folder GDAL::GDAL)
target_include_directories(output_test PRIVATE ${PROJECT_SOURCE_DIR})

geoarc_add_test(input_test
  SOURCES read_crs_test.cpp read_files_test.cpp read_large_test.cpp read_network_test.cpp read_ranges_test.cpp
          read_markup_test.cpp read_shapefile_test.cpp read_sources_test.cpp read_support.cpp
          read_table_test.cpp read_times_test.cpp read_tracks_test.cpp
  LIBRARIES geoarc::io geoarc_test_folder GDAL::GDAL)
target_include_directories(input_test PRIVATE ${PROJECT_SOURCE_DIR})
