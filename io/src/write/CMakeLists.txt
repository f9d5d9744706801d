target_sources(geoarc_io PRIVATE
  cell_text.cpp
  csv_sink.cpp
  csv_text.cpp
  format.cpp
  gdal_fields.cpp
  gdal_sink.cpp
  in_order.cpp
  merge.cpp
  packing.cpp
  staging.cpp
  stream.cpp
  table.cpp
  target.cpp
  watched_files.cpp
  well_known.cpp
  write.cpp
)
