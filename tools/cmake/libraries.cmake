# The static and the shared library, from one set of objects.

add_library(variate_static STATIC $<TARGET_OBJECTS:variate_objects>)
add_library(variate_shared SHARED $<TARGET_OBJECTS:variate_objects>)

foreach(target variate_objects variate_static variate_shared)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${VARIATE_DLPACK_INCLUDE}>)
  target_link_libraries(${target} PRIVATE fmt::fmt SPIRV-Tools-opt Threads::Threads ${CMAKE_DL_LIBS})
  # What is not installed is built only for those who link it.
  if(NOT VARIATE_INSTALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()

foreach(kind static shared)
  set_target_properties(variate_${kind} PROPERTIES OUTPUT_NAME variate EXPORT_NAME ${kind})
  add_library(variate::${kind} ALIAS variate_${kind})
endforeach()
if(BUILD_SHARED_LIBS)
  add_library(variate::variate ALIAS variate_shared)
else()
  add_library(variate::variate ALIAS variate_static)
endif()

set(version_script ${PROJECT_BINARY_DIR}/exports.map)
add_custom_command(OUTPUT ${version_script}
  COMMAND ${CMAKE_COMMAND} -D nm=${CMAKE_NM} -D archive=$<TARGET_FILE:variate_static>
          -D include_root=${include_root} -D output=${version_script}
          -D release=${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
          -P ${CMAKE_CURRENT_LIST_DIR}/exports.cmake
  DEPENDS variate_static ${CMAKE_CURRENT_LIST_DIR}/exports.cmake
          ${CMAKE_CURRENT_LIST_DIR}/public_headers.cmake
  VERBATIM)
target_sources(variate_shared PRIVATE ${version_script})
# Its threads and exit handlers outlive a dlclose, so it is never unloaded.
target_link_options(variate_shared PRIVATE LINKER:--version-script=${version_script} LINKER:-z,nodelete)
set_target_properties(variate_shared PROPERTIES LINK_DEPENDS ${version_script}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
