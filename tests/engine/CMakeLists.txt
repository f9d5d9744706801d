# These tests need no GDAL, so the program can be copied to a GPU host that lacks it.
add_executable(geoarc-engine-tests
  ../support/back_ends.cpp
  arc_test.cpp
  bin_lines_test.cpp
  bin_points_test.cpp
  densify_test.cpp
  device_choice_test.cpp
  device_results_test.cpp
  batches_test.cpp
  clip_checks.cpp
  clip_known_test.cpp
  clip_property_test.cpp
  intersect_api_test.cpp
  intersect_checks.cpp
  intersect_known_test.cpp
  intersect_property_test.cpp
  length_test.cpp
  intersect_skew_test.cpp
  memory_test.cpp
  nearest_known_test.cpp
  nearest_property_test.cpp
  snap_test.cpp
  threads_test.cpp
  tracks_test.cpp
  validate_test.cpp
)
geoarc_compile_options(geoarc-engine-tests)
target_compile_options(geoarc-engine-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
target_include_directories(geoarc-engine-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(geoarc-engine-tests PRIVATE geoarc_test_support GTest::gtest_main)
if(GEOARC_WITH_CUDA)
  # As a caller might compile it.
  target_sources(geoarc-engine-tests PRIVATE device_kernels.cu device_test.cpp)
  set_source_files_properties(device_kernels.cu PROPERTIES COMPILE_OPTIONS "--fmad=true;--use_fast_math")
  set_target_properties(geoarc-engine-tests PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
  target_link_libraries(geoarc-engine-tests PRIVATE geoarc::device CUDA::cudart_static)
endif()

# Few processes, since each pays for the oracle's answers, and for starting CUDA.
set(instruction_sets */portable:*/avx2:*/avx512)
add_test(NAME engine.instruction_sets COMMAND geoarc-engine-tests --gtest_brief=1 --gtest_filter=${instruction_sets})
add_test(NAME engine.threads_and_batches
  COMMAND geoarc-engine-tests --gtest_brief=1 --gtest_filter=-*/gpu*:${instruction_sets})
add_test(NAME engine.gpu COMMAND geoarc-engine-tests --gtest_filter=*/gpu*)
set_tests_properties(engine.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "There is no GPU to test")
