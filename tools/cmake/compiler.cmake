# How everything is compiled: warnings, sanitizers and precompiled headers.

set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# The interpreter defines each rounding, so the host compiler must not fuse two into one.
add_compile_options(-ffp-contract=off)
if(VARIATE_WERROR)
  add_compile_options(-Werror)
endif()

if(VARIATE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1")
  add_compile_options(-fsanitize=${VARIATE_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${VARIATE_SANITIZE})
endif()

# Unless it is told otherwise, ccache keeps nothing that was compiled with a precompiled header, and
# hashes that header again for each source.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_INODECACHE=1)
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# Parsing these is half the work of a typical source. None is the project's own, so no edit rebuilds
# them. Sources still include what they use, which clang-tidy sees to.
function(precompile_headers target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <bit> <cmath> <cstdint> <cstring> <functional> <limits> <map> <memory>
    <optional> <span> <string> <string_view> <utility> <vector> <fmt/core.h> ${ARGN})
endfunction()

# optimise(LEVEL SOURCE...). A precompiled header serves only the level that it was made at.
function(optimise level)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${level}"
    SKIP_PRECOMPILE_HEADERS ON)
endfunction()
