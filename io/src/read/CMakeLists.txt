target_sources(geoarc_io PRIVATE layer.cpp)
