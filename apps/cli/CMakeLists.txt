find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_executable(geoarc
  columns.cpp
  flat_line.cpp
  input_options.cpp
  job.cpp
  main.cpp
  map_layers.cpp
  options.cpp
  progress.cpp
  settings.cpp
  signals.cpp
  snapping.cpp
  summary.cpp
  values.cpp
  verbs.cpp
  verbs/bin.cpp
  verbs/clip.cpp
  verbs/contact_table.cpp
  verbs/contact_tally.cpp
  verbs/densify.cpp
  verbs/grid_output.cpp
  verbs/intersect.cpp
  verbs/length.cpp
  verbs/nearest.cpp
  verbs/result_rows.cpp
  verbs/validate.cpp
  verbs/visit_table.cpp
)
geoarc_compile_options(geoarc)
target_include_directories(geoarc PRIVATE .)
target_link_libraries(geoarc PRIVATE geoarc::io CLI11::CLI11 fmt::fmt Threads::Threads)

# These run once, for about a millisecond, and take longest to optimise.
set_source_files_properties(input_options.cpp main.cpp options.cpp settings.cpp PROPERTIES COMPILE_OPTIONS -O0)
