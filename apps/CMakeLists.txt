if(GEOARC_IO)
  add_subdirectory(cli)
endif()
