geoarc_add_test(container_test SOURCES container_test.cpp LIBRARIES geoarc::engine geoarc_test_folder)
target_include_directories(container_test PRIVATE ${PROJECT_SOURCE_DIR})

# It has its own copy of the pool, so that `./dev races` need not build the engine.
find_package(Threads REQUIRED)
set(executor ${PROJECT_SOURCE_DIR}/kernels/executor)
geoarc_add_test(thread_pool_test
  SOURCES thread_pool_test.cpp ${executor}/cpu_threads.cpp ${executor}/thread_pool.cpp
  LIBRARIES Threads::Threads)
target_include_directories(thread_pool_test PRIVATE ${PROJECT_SOURCE_DIR})
