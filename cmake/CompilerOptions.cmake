# Options for the project's own targets. None of them reaches a caller.
function(geoarc_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # A contracted or reordered operation would change result bits, whatever flags a parent project sets.
  set(options -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-psabi)
  if(GEOARC_WERROR)
    list(APPEND options -Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
endfunction()
