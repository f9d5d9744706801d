# A project of its own, to build against an installed geoarc.
cmake_minimum_required(VERSION 3.22)
project(geoarc_examples LANGUAGES CXX)

if(NOT TARGET geoarc::engine)
  find_package(geoarc 0.1 REQUIRED)
endif()

add_executable(crossings crossings.cpp)
target_link_libraries(crossings PRIVATE geoarc::engine)

add_executable(on_device on_device.cpp)
target_link_libraries(on_device PRIVATE geoarc::engine)

if(TARGET geoarc::io)
  add_executable(files files.cpp)
  target_link_libraries(files PRIVATE geoarc::io)
endif()

include(CheckLanguage)
check_language(CUDA)
if(TARGET geoarc::device AND CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows this itself from 3.25.2.
  add_executable(own_kernel own_kernel.cu)
  set_target_properties(own_kernel PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF CUDA_SEPARABLE_COMPILATION ON)
  target_link_libraries(own_kernel PRIVATE geoarc::device geoarc::engine)
endif()
