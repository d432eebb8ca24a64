# The manual's samples. All of its C++ is one program, which sees the library as a user does.

find_program(VARIATE_TEST_PYTHON python3 REQUIRED)
set(python ${VARIATE_TEST_PYTHON} -B)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT manual.cpp
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py manual.cpp
  DEPENDS ${pages} extract.py manual.py
  VERBATIM)
add_executable(manual manual.cpp)
target_link_libraries(manual PRIVATE variate::shared)
# A sample may define a name anew, or only show how a value is made.
target_compile_options(manual PRIVATE -Wno-shadow -Wno-unused)
set_target_properties(manual PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# The manual's commands link programs without a sanitizer's runtime.
if(VARIATE_SANITIZE)
  set(run_options --cpp-only)
endif()
add_test(NAME manual
  COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${PROJECT_BINARY_DIR} ${run_options})
add_test(NAME manual_checks COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/structure_test.py)
