# find_package(variate) gives variate::shared, which variate::variate also names. The component
# `static` adds variate::static, and needs the packages of fmt and SPIRV-Tools.

include(CMakeFindDependencyMacro)

foreach(variate_component IN LISTS variate_FIND_COMPONENTS)
  if(variate_component MATCHES "^(shared|static)$")
    set(variate_${variate_component}_FOUND TRUE)
  elseif(variate_FIND_REQUIRED_${variate_component})
    set(variate_NOT_FOUND_MESSAGE "there is no component '${variate_component}'; ask for static or shared")
    set(variate_FOUND FALSE)
    return()
  endif()
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/variate_shared.cmake)
if(NOT TARGET variate::variate)
  add_library(variate::variate ALIAS variate::shared)
endif()

if(variate_static_FOUND)
  find_dependency(fmt)
  find_dependency(SPIRV-Tools-opt)
  find_dependency(Threads)
  include(${CMAKE_CURRENT_LIST_DIR}/variate_static.cmake)
endif()
