geoarc_add_test(cli_test
  SOURCES
    bin_test.cpp
    cli.cpp
    clip_test.cpp
    command_line_test.cpp
    intersect_test.cpp
    measure_test.cpp
    memory_test.cpp
    mpi_test.cpp
    nearest_test.cpp
    snap_test.cpp
  LIBRARIES geoarc_test_folder)
add_dependencies(cli_test geoarc)
target_compile_definitions(cli_test PRIVATE GEOARC_BIN_DIR="$<TARGET_FILE_DIR:geoarc>")
if(TARGET geoarc_mpi AND MPIEXEC_EXECUTABLE)
  set_property(SOURCE mpi_test.cpp PROPERTY COMPILE_DEFINITIONS GEOARC_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()
