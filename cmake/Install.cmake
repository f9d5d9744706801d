# cmake --install, the CMake package, and the .deb. All paths are relative, so a prefix can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/geoarc)

foreach(name engine io device)
  if(NOT TARGET geoarc_${name})
    continue()
  endif()
  # Before 1.0, each minor version may break the last one's interface.
  set_target_properties(geoarc_${name} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH $ORIGIN
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS geoarc_${name} EXPORT geoarc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()
install(DIRECTORY engine/include/ TYPE INCLUDE)

if(GEOARC_IO)
  install(DIRECTORY io/include/ TYPE INCLUDE)
  set_target_properties(geoarc PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS geoarc)
  # The command makes these from its tables of options.
  set(made ${PROJECT_BINARY_DIR}/share)
  add_custom_command(OUTPUT ${made}/geoarc.1 ${made}/geoarc
    COMMAND ${CMAKE_COMMAND} -E make_directory ${made}
    COMMAND geoarc --man > ${made}/geoarc.1
    COMMAND geoarc --completion > ${made}/geoarc
    DEPENDS geoarc geoarc_io)
  add_custom_target(geoarc_manual ALL DEPENDS ${made}/geoarc.1)
  install(FILES ${made}/geoarc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${made}/geoarc DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()
if(TARGET geoarc_mpi)
  set_target_properties(geoarc_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS geoarc_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

install(EXPORT geoarc NAMESPACE geoarc:: FILE geoarc-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(geoarc-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/geoarc-config.cmake ${PROJECT_BINARY_DIR}/geoarc-config-version.cmake
        DESTINATION ${package_dir})
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "geoarc developers" CACHE STRING "The package's maintainer")
  set(CPACK_PACKAGE_DESCRIPTION "Finds exactly where lines on a sphere meet. The command, libraries and headers.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
  include(CPack)
endif()
