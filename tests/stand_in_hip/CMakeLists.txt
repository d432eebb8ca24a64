add_library(stand_in_hip MODULE compiler.cpp kernel.cpp runtime.cpp)
target_compile_features(stand_in_hip PRIVATE cxx_std_20)
target_include_directories(stand_in_hip PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stand_in_hip PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(stand_in_hip PRIVATE
  VARIATE_HOST_COMPILER="${CMAKE_CXX_COMPILER}" VARIATE_SHIM="${CMAKE_CURRENT_SOURCE_DIR}/shim.hpp")
if(VARIATE_SANITIZE MATCHES undefined)
  # Its handles point to types of its own, as those of the real library do.
  target_compile_options(stand_in_hip PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
endif()

# Runs a test program again, with the stand-in as its one device.
function(add_stand_in_test name program)
  set(environment VARIATE_HIP=$<TARGET_FILE:stand_in_hip> VARIATE_HIPRTC=$<TARGET_FILE:stand_in_hip>
      VARIATE_TEST_DEVICES=hip:0 VARIATE_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache)
  add_dependencies(${program} stand_in_hip)
  add_test(NAME ${name} COMMAND ${program} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()

add_stand_in_test(hip_runtime test_runtime "--test-suite=hip stand-in" --no-skip)
add_stand_in_test(hip_conformance test_runtime --source-file=*/conformance/*
  "--test-case-exclude=*that a workgroup shares,*depend on the seed alone")
add_stand_in_test(hip_distributions test_distributions "--test-case=every device*")
add_stand_in_test(hip_streams test_embedding "--test-case=stream:*")

# The tests of bundles run the command line on it.
add_dependencies(test_tools stand_in_hip)
set_source_files_properties(../tools/bundle_test.cpp TARGET_DIRECTORY test_tools PROPERTIES
  COMPILE_DEFINITIONS VARIATE_STAND_IN_HIP="$<TARGET_FILE:stand_in_hip>")
