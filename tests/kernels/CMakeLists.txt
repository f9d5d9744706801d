# A program of its own: its unoptimised copies of the kernels would stand in for the engine's.
geoarc_add_test(kernels_test SOURCES bounds_test.cpp LIBRARIES geoarc_test_support)
target_include_directories(kernels_test PRIVATE ${PROJECT_SOURCE_DIR})
