find_package(doctest REQUIRED)

# Tests spend their time in the library and in generated code, so they are built quickly instead.
set(CMAKE_CXX_FLAGS_RELEASE "-O0")

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(test_support PUBLIC variate::variate fmt::fmt doctest::doctest)

# One program for each folder. Cases in the suite "long" are skipped unless given --no-skip.
foreach(folder ir codegen runtime distributions tools)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(test_sources)
    add_executable(test_${folder} ${test_sources})
    target_link_libraries(test_${folder} PRIVATE test_support)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES
      ENVIRONMENT VARIATE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  endif()
endforeach()

# Statistics over millions of values are the exception.
set_source_files_properties(support/goodness_of_fit.cpp support/samples.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

set_source_files_properties(runtime/webgpu/wgsl_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VARIATE_TINT_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/runtime/webgpu/tint.mjs")

# cuRAND's headers are an oracle, where they are installed.
find_path(curand_include_dir curand_kernel.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include)
if(curand_include_dir)
  target_include_directories(test_distributions SYSTEM PRIVATE
    ${curand_include_dir} ${curand_include_dir}/cccl)
endif()

# The tools' tests run the real program, and read the sources to check the include rule.
add_dependencies(test_tools variate)
target_link_libraries(test_tools PRIVATE variate_cli)
target_compile_definitions(test_tools PRIVATE
  VARIATE_PROGRAM="$<TARGET_FILE:variate>" VARIATE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# They also run the examples, which see the library as a user does.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE variate::variate)
  set_target_properties(example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_dependencies(test_tools example_${name})
endforeach()

add_subdirectory(stand_in_hip)
