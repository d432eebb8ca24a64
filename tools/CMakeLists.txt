find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
# libcsv is under the LGPL, so only its shared library will do, and only the command line links it.
find_path(VARIATE_CSV_INCLUDE csv.h REQUIRED)
find_library(VARIATE_CSV_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}csv${CMAKE_SHARED_LIBRARY_SUFFIX}
  REQUIRED)

# The commands are a library, so that the benchmarks and the tests can use their parts.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(variate_cli STATIC ${cli_sources})
target_include_directories(variate_cli PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(variate_cli SYSTEM PRIVATE ${VARIATE_CSV_INCLUDE})
target_compile_definitions(variate_cli PRIVATE VARIATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(variate_cli
  PUBLIC variate::static fmt::fmt
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json ${VARIATE_CSV_LIBRARY} Threads::Threads)
precompile_headers(variate_cli)

# Optimising this would triple its build time and gain nothing.
optimise(-O0 cli/command_line.cpp)
# Exported, its slow copies of inline functions would replace those inside fmt and libstdc++.
target_link_options(variate_cli INTERFACE LINKER:--exclude-libs,libvariate_cli.a)
# This one sees every value, and needs the vectoriser.
optimise(-O3 cli/output/statistics.cpp)

add_executable(variate cli/main.cpp)
target_link_libraries(variate PRIVATE variate_cli)
set_target_properties(variate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(bench)
