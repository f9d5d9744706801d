find_path(GEOARC_LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(GEOARC_LIBCSV csv REQUIRED)
target_include_directories(geoarc_io SYSTEM PRIVATE ${GEOARC_LIBCSV_INCLUDE_DIR})
target_link_libraries(geoarc_io PRIVATE ${GEOARC_LIBCSV})

target_sources(geoarc_io PRIVATE
  assembly.cpp
  cells.cpp
  column_names.cpp
  crs.cpp
  dataset.cpp
  edges.cpp
  features.cpp
  fields.cpp
  file_reader.cpp
  files.cpp
  geojson.cpp
  geometry_sorter.cpp
  gpx.cpp
  layer.cpp
  layer_choice.cpp
  piece.cpp
  piece_builder.cpp
  placement.cpp
  plain_shapefile.cpp
  ranges.cpp
  read.cpp
  rows.cpp
  screen.cpp
  shapefile.cpp
  table.cpp
  table_body.cpp
  table_layout.cpp
  tasks.cpp
  times.cpp
  track_layer.cpp
  where.cpp
)
