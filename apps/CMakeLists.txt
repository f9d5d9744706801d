if(GEOARC_IO)
  add_subdirectory(cli)
endif()

option(GEOARC_BENCH "Build geoarc-bench" ${PROJECT_IS_TOP_LEVEL})
if(GEOARC_BENCH)
  add_subdirectory(bench)
endif()
