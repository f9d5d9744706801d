find_package(OpenMP REQUIRED COMPONENTS CXX)

# It links no GDAL, so it can be copied to a GPU host that lacks it.
add_executable(geoarc-bench
  bin.cpp
  peers/bin_peers.cpp
  clip.cpp
  ellipsoid.cpp
  fleets.cpp
  floor.cpp
  intersect.cpp
  layers.cpp
  main.cpp
  measure.cpp
  meshes.cpp
  near.cpp
  peers/near_peers.cpp
  nearest.cpp
  overlay.cpp
  peers/python_peer.cpp
  runner.cpp
  scale.cpp
  shapes.cpp
  snap.cpp
  split.cpp
)
geoarc_compile_options(geoarc-bench)
target_include_directories(geoarc-bench PRIVATE .)
target_link_libraries(geoarc-bench PRIVATE geoarc::engine OpenMP::OpenMP_CXX PkgConfig::GeographicLib)

find_library(GEOARC_S2_LIBRARY s2)
find_package(absl QUIET)
if(GEOARC_S2_LIBRARY AND absl_FOUND)
  target_sources(geoarc-bench PRIVATE peers/clip_s2.cpp peers/intersect_s2.cpp peers/near_s2.cpp peers/nearest_s2.cpp peers/s2_index.cpp)
  # GCC 12 misreads an empty Abseil vector inside S2ClosestEdgeQuery.
  set_property(SOURCE peers/near_s2.cpp peers/nearest_s2.cpp PROPERTY COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_compile_definitions(geoarc-bench PRIVATE GEOARC_BENCH_S2)
  target_link_libraries(geoarc-bench PRIVATE ${GEOARC_S2_LIBRARY} absl::btree absl::flat_hash_map absl::synchronization)
endif()

if(GEOARC_WITH_CUDA)
  target_sources(geoarc-bench PRIVATE peers/bin_cub.cu)
  geoarc_cuda_options(geoarc-bench)
  target_compile_definitions(geoarc-bench PRIVATE GEOARC_BENCH_CUDA)
  target_link_libraries(geoarc-bench PRIVATE CUDA::cudart_static)
endif()
