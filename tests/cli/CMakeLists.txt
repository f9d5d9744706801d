geoarc_add_test(cli_test
  SOURCES
    bin_test.cpp
    cli.cpp
    clip_test.cpp
    command_line_test.cpp
    defaults_test.cpp
    docs_test.cpp
    edges_test.cpp
    intersect_test.cpp
    measure_test.cpp
    ellipsoid_test.cpp
    memory_test.cpp
    mpi_test.cpp
    near_test.cpp
    nearest_test.cpp
    overlay_test.cpp
    results_test.cpp
    snap_test.cpp
    split_test.cpp
    tracks_test.cpp
  LIBRARIES geoarc::engine geoarc_test_folder PkgConfig::NETCDF)
add_dependencies(cli_test geoarc)
target_compile_definitions(cli_test PRIVATE GEOARC_BIN_DIR="$<TARGET_FILE_DIR:geoarc>")
set_property(SOURCE docs_test.cpp PROPERTY COMPILE_DEFINITIONS GEOARC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(TARGET geoarc_mpi AND MPIEXEC_EXECUTABLE)
  set_property(SOURCE mpi_test.cpp PROPERTY COMPILE_DEFINITIONS GEOARC_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()
