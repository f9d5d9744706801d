# A project that fetches geoarc from REPOSITORY, and checks that it gets nothing else.
cmake_minimum_required(VERSION 3.22)
project(fetches_geoarc LANGUAGES CXX)

set(flags "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}")
include(FetchContent)
FetchContent_Declare(geoarc GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT} SOURCE_DIR ${CMAKE_SOURCE_DIR}/geoarc)
FetchContent_MakeAvailable(geoarc)

get_target_property(options geoarc::engine INTERFACE_COMPILE_OPTIONS)
if(options OR NOT flags STREQUAL "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}")
  message(FATAL_ERROR "geoarc imposes flags")
endif()
if(TARGET geoarc-engine-tests OR TARGET geoarc-bench)
  message(FATAL_ERROR "geoarc builds its tests or benchmark")
endif()

add_subdirectory(${geoarc_SOURCE_DIR}/apps/examples examples)
