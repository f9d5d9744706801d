add_test(NAME package.moved_prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/moved_prefix.sh ${PROJECT_BINARY_DIR})
string(REGEX REPLACE ";.*" "" architecture "${CMAKE_CUDA_ARCHITECTURES}")
set_tests_properties(package.moved_prefix PROPERTIES ENVIRONMENT
  "CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER};CUDAARCHS=${architecture}")
