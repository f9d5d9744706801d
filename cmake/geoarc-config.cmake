# Defines geoarc::engine, and geoarc::io and geoarc::device if they were built. Each is also a component.
include(${CMAKE_CURRENT_LIST_DIR}/geoarc-targets.cmake)

foreach(geoarc_component IN LISTS geoarc_FIND_COMPONENTS)
  if(TARGET geoarc::${geoarc_component})
    set(geoarc_${geoarc_component}_FOUND TRUE)
  elseif(geoarc_FIND_REQUIRED_${geoarc_component})
    set(geoarc_FOUND FALSE)
    set(geoarc_NOT_FOUND_MESSAGE "This geoarc was built without geoarc::${geoarc_component}.")
  endif()
endforeach()
