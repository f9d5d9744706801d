# Options for the project's own targets. None of them reaches a caller.
function(geoarc_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A contracted or reordered operation would change result bits, whatever flags a parent project sets.
  set(options -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-psabi)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    list(APPEND options -Wno-bitwise-instead-of-logical)  # A mask is a bool where there is one lane.
  endif()
  if(GEOARC_WERROR)
    list(APPEND options -Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
endfunction()

function(geoarc_link_fmt target)
  find_package(fmt REQUIRED)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    # Keeps fmt::format in fmt/core.h, which in older versions compiles far faster than fmt/format.h.
    target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  endif()
endfunction()
