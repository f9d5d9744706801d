find_package(Threads REQUIRED)
# Debian ships no CMake package for it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(GeographicLib REQUIRED IMPORTED_TARGET GLOBAL geographiclib)

set(executor ${PROJECT_SOURCE_DIR}/kernels/executor)
add_library(geoarc_engine SHARED
  ${executor}/cpu_key_sort.cpp
  ${executor}/cpu_sort.cpp
  ${executor}/cpu_threads.cpp
  ${executor}/crew.cpp
  ${executor}/pool.cpp
  src/arguments.cpp
  src/bin.cpp
  src/blocks.cpp
  src/batches.cpp
  src/check.cpp
  src/densify.cpp
  src/contact_batches.cpp
  src/clip.cpp
  src/engine.cpp
  src/flat/cut.cpp
  src/flat/join.cpp
  src/flat/nest.cpp
  src/flat/polygon.cpp
  src/geodesic.cpp
  src/geometry.cpp
  src/grid.cpp
  src/index.cpp
  src/intersect.cpp
  src/length.cpp
  src/nearest.cpp
  src/queries.cpp
  src/snap.cpp
  src/memory.cpp
  src/merge_contacts.cpp
  src/slice.cpp
  src/spill_file.cpp
  src/state.cpp
  src/total.cpp
  src/tracks.cpp
  src/validate/audit.cpp
  src/validate/compare.cpp
  src/validate/lengths.cpp
  src/validate/search.cpp
  src/validate/validate.cpp
  src/value_cells.cpp
  src/workloads.cpp
)
add_library(geoarc::engine ALIAS geoarc_engine)
geoarc_compile_options(geoarc_engine)

geoarc_add_back_ends(geoarc_engine back_ends
  src/pipelines/bin_lines.cpp
  src/pipelines/bin_points.cpp
  src/pipelines/chains.cpp
  src/pipelines/clip_lines.cpp
  src/pipelines/clip_points.cpp
  src/pipelines/contact_query.cpp
  src/pipelines/contact_search.cpp
  src/pipelines/densify.cpp
  src/pipelines/copies.cpp
  src/pipelines/feet.cpp
  src/pipelines/hits.cpp
  src/pipelines/intersect.cpp
  src/pipelines/layer.cpp
  src/pipelines/length.cpp
  src/pipelines/measures.cpp
  src/pipelines/nearest.cpp
  src/pipelines/overlaps.cpp
  src/pipelines/points.cpp
  src/pipelines/queries.cpp
  src/pipelines/refine.cpp
  src/pipelines/runs.cpp
  src/pipelines/snap.cpp
  src/pipelines/splice.cpp
  src/pipelines/total.cpp
  src/pipelines/tree.cpp
  src/pipelines/tree_walk.cpp
  src/pipelines/usable.cpp
  src/pipelines/visits.cpp
  src/pipelines/zone_grid.cpp
  src/pipelines/zone_marks.cpp
)

target_include_directories(geoarc_engine
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(geoarc_engine PRIVATE GEOARC_VERSION="${PROJECT_VERSION}")
# As link items, the back ends' objects come after the library's own, and in the order given.
target_link_libraries(geoarc_engine PRIVATE ${back_ends} Threads::Threads PkgConfig::GeographicLib)
# Helper threads outlive any engine, so the library must stay loaded.
target_link_options(geoarc_engine PRIVATE LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(GEOARC_WITH_CUDA)
  target_sources(geoarc_engine PRIVATE ${executor}/gpu.cpp)
  target_link_libraries(geoarc_engine PRIVATE CUDA::cudart_static)

  # What geoarc/device.cuh declares. Only programs that call it need to link it.
  add_library(geoarc_device STATIC src/device.cu)
  add_library(geoarc::device ALIAS geoarc_device)
  geoarc_cuda_options(geoarc_device)
  set_target_properties(geoarc_device PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  target_compile_definitions(geoarc_device PRIVATE GEOARC_TARGET=device_library)
  target_include_directories(geoarc_device
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR})
endif()
