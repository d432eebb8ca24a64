# One set of harnesses, under a quick seeded test and under libFuzzer.

add_library(fuzz_harnesses OBJECT
  harness.cpp arguments.cpp array_files.cpp bundle.cpp cache_entry.cpp numbers.cpp)
target_link_libraries(fuzz_harnesses PUBLIC variate_cli)

add_executable(test_fuzz mutation_test.cpp)
target_link_libraries(test_fuzz PRIVATE fuzz_harnesses test_support)
target_precompile_headers(test_fuzz REUSE_FROM test_support)
add_suite(fuzz COMMAND test_fuzz)

# Every build has it, so that it is linted, but only clang can link it.
add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_harnesses)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

# Only the parsers tell libFuzzer their coverage, which would slow the rest for the other tests.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND VARIATE_SANITIZE MATCHES address)
  target_compile_options(variate_cli PRIVATE -fsanitize=fuzzer-no-link)
  set(parsers ir/support/suggest.cpp distributions/samplers/catalogue.cpp distributions/model/distribution.cpp
    runtime/compile/bundle/file.cpp runtime/compile/cache/disk_store.cpp
    runtime/compile/cpu/linked_image.cpp runtime/support/elf.cpp)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
  set_source_files_properties(${parsers} TARGET_DIRECTORY variate_objects PROPERTIES
    COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
endif()
