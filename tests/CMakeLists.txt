find_package(GTest REQUIRED)
include(GoogleTest)

# One GoogleTest program, registered with CTest case by case.
function(geoarc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  geoarc_compile_options(${name})
  # Tests take longer to compile than to run.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

add_subdirectory(oracle)
add_subdirectory(support)
add_subdirectory(kernels)
add_subdirectory(engine)
if(GEOARC_IO)
  add_subdirectory(io)
  add_subdirectory(cli)
endif()
