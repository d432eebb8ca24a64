# A distribution and a kernel of a user's own, and a C program.
cmake_minimum_required(VERSION 3.25)
project(cpp_user LANGUAGES C CXX)

if(repository)
  set(flags_before "${CMAKE_CXX_FLAGS_RELEASE}")
  include(FetchContent)
  # Laid out like a checkout, so that ccache knows its objects.
  FetchContent_Declare(variate GIT_REPOSITORY ${repository} GIT_TAG main
    SOURCE_DIR ${PROJECT_BINARY_DIR}/variate BINARY_DIR ${PROJECT_BINARY_DIR}/variate/build)
  FetchContent_MakeAvailable(variate)

  get_directory_property(options COMPILE_OPTIONS)
  get_target_property(passed_on variate::variate INTERFACE_COMPILE_OPTIONS)
  if(options OR passed_on OR NOT flags_before STREQUAL CMAKE_CXX_FLAGS_RELEASE)
    message(FATAL_ERROR "the subproject's flags have leaked")
  endif()
  set(library variate::variate)
else()
  find_package(variate 1.0 REQUIRED COMPONENTS ${kind})
  set(library variate::${kind})
endif()

foreach(source frechet.cpp option_price.cpp from_c.c)
  cmake_path(GET source STEM name)
  add_executable(${name} ${examples}/${source})
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_options(${name} PRIVATE -O0)
endforeach()

if(kind STREQUAL shared)
  foreach(shift 100 200)
    add_library(plugin_${shift} MODULE plugin.cpp)
    target_link_libraries(plugin_${shift} PRIVATE ${library})
    target_compile_options(plugin_${shift} PRIVATE -O1 -fvisibility=hidden -DSHIFT=${shift})
  endforeach()
  add_executable(plugin_host plugin_host.c)
endif()
