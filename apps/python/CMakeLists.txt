find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# No geoarc::io: its GDAL would clash with the one inside pyogrio.
nanobind_add_module(geoarc_python NB_SUPPRESS_WARNINGS src/calls.cpp src/module.cpp src/results.cpp src/sources.cpp)
geoarc_compile_options(geoarc_python)
target_link_libraries(geoarc_python PRIVATE geoarc_verbs)
geoarc_link_fmt(geoarc_python)

# With build/python on PYTHONPATH, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/geoarc)
set_target_properties(geoarc_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/geoarc CONFIGURE_DEPENDS geoarc/*.py*)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/geoarc/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(geoarc_python geoarc_engine PROPERTIES
                        INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS geoarc_python geoarc_engine LIBRARY DESTINATION geoarc)
endif()
