find_package(OpenMP REQUIRED COMPONENTS CXX)

# It links no GDAL, so it can be copied to a GPU host that lacks it.
add_executable(geoarc-bench
  intersect.cpp
  layers.cpp
  main.cpp
  runner.cpp
  shapes.cpp
)
geoarc_compile_options(geoarc-bench)
target_link_libraries(geoarc-bench PRIVATE geoarc::engine OpenMP::OpenMP_CXX)

find_library(GEOARC_S2_LIBRARY s2)
find_package(absl QUIET)
if(GEOARC_S2_LIBRARY AND absl_FOUND)
  target_sources(geoarc-bench PRIVATE intersect_s2.cpp)
  target_compile_definitions(geoarc-bench PRIVATE GEOARC_BENCH_S2)
  target_link_libraries(geoarc-bench PRIVATE ${GEOARC_S2_LIBRARY} absl::btree absl::flat_hash_map absl::synchronization)
endif()

if(GEOARC_WITH_CUDA)
  target_compile_definitions(geoarc-bench PRIVATE GEOARC_BENCH_CUDA)
  target_link_libraries(geoarc-bench PRIVATE CUDA::cudart_static)
endif()
