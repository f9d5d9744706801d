find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(geoarc
  columns.cpp
  failure.cpp
  flat_line.cpp
  input_options.cpp
  job.cpp
  job_pairing.cpp
  job_sharing.cpp
  main.cpp
  map_layers.cpp
  options.cpp
  progress.cpp
  ranks/launch.cpp
  ranks/questions.cpp
  ranks/ranks.cpp
  ranks/relay.cpp
  ranks/shares.cpp
  ranks/spool.cpp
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
target_include_directories(geoarc PRIVATE . ${PROJECT_SOURCE_DIR})
target_link_libraries(geoarc PRIVATE geoarc::io CLI11::CLI11 fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
geoarc_link_fmt(geoarc)

# Only a run of several ranks loads this module, from beside geoarc_io, so no other needs MPI.
if(GEOARC_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 COMPONENTS CXX)
endif()
if(GEOARC_MPI AND MPI_FOUND)
  add_library(geoarc_mpi MODULE ranks/mpi_link.cpp)
  geoarc_compile_options(geoarc_mpi)
  target_include_directories(geoarc_mpi PRIVATE .)
  target_link_libraries(geoarc_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(geoarc_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:geoarc_io>)
  add_dependencies(geoarc geoarc_mpi)
endif()

# These run once, for about a millisecond, and take longest to optimise.
set_source_files_properties(input_options.cpp main.cpp options.cpp settings.cpp PROPERTIES COMPILE_OPTIONS -O0)
