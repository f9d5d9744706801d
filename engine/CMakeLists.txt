find_package(Threads REQUIRED)
# Debian ships no CMake package for it.
find_package(PkgConfig REQUIRED)
pkg_check_modules(GeographicLib REQUIRED IMPORTED_TARGET GLOBAL geographiclib)

set(executor ${PROJECT_SOURCE_DIR}/kernels/executor)
# Sources in a folder named `pipeline` are compiled once for each back end, and the others once.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
set(verb_sources ${host_sources})
list(FILTER verb_sources INCLUDE REGEX "^src/(table|verbs)/")
list(REMOVE_ITEM host_sources ${verb_sources})
set(pipelines ${host_sources})
list(FILTER pipelines INCLUDE REGEX /pipeline/)
list(FILTER host_sources EXCLUDE REGEX /pipeline/)

add_library(geoarc_engine SHARED
  ${executor}/cpu_key_sort.cpp
  ${executor}/cpu_sort.cpp
  ${executor}/cpu_threads.cpp
  ${executor}/pool.cpp
  ${executor}/thread_pool.cpp
  ${host_sources}
)
add_library(geoarc::engine ALIAS geoarc_engine)
geoarc_compile_options(geoarc_engine)
geoarc_add_back_ends(geoarc_engine back_ends ${pipelines})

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
  add_library(geoarc_device STATIC src/ops/arc/device.cu)
  add_library(geoarc::device ALIAS geoarc_device)
  geoarc_cuda_options(geoarc_device)
  set_target_properties(geoarc_device PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  target_compile_definitions(geoarc_device PRIVATE GEOARC_TARGET=device_library)
  target_include_directories(geoarc_device
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR})
endif()

# The table layer and the verbs, which geoarc::io and the Python module each hold a copy of. As objects, no verb's
# registration is left out.
if(GEOARC_IO OR GEOARC_PYTHON)
  add_library(geoarc_verbs OBJECT ${verb_sources})
  geoarc_compile_options(geoarc_verbs)
  geoarc_link_fmt(geoarc_verbs)
  target_include_directories(geoarc_verbs PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(geoarc_verbs PUBLIC geoarc::engine)
endif()
