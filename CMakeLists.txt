cmake_minimum_required(VERSION 3.25)
project(variate VERSION 0.1.0 LANGUAGES CXX)

option(VARIATE_TESTS "Build the tests and the examples" OFF)
option(VARIATE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(fmt REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(Threads REQUIRED)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# The interpreter defines each rounding, so the host compiler must not fuse two into one.
add_compile_options(-ffp-contract=off)
if(VARIATE_WERROR)
  add_compile_options(-Werror)
endif()

# Headers lie beside their sources. These links give them the names they have once installed.
set(layers ir codegen runtime distributions)
set(include_root ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${include_root}/variate)
foreach(layer IN LISTS layers)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${include_root}/variate/${layer} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/distributions/variate.hpp
     ${include_root}/variate/variate.hpp SYMBOLIC)

list(TRANSFORM layers APPEND /*.cpp OUTPUT_VARIABLE source_patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_patterns})
add_library(variate_library ${sources})
add_library(variate::variate ALIAS variate_library)
set_target_properties(variate_library PROPERTIES OUTPUT_NAME variate POSITION_INDEPENDENT_CODE ON)
target_compile_features(variate_library PUBLIC cxx_std_20)
target_include_directories(variate_library PUBLIC $<BUILD_INTERFACE:${include_root}>)
target_link_libraries(variate_library PRIVATE fmt::fmt SPIRV-Tools-opt Threads::Threads ${CMAKE_DL_LIBS})

set(engine_data ${PROJECT_SOURCE_DIR}/distributions/engines/data)
set_source_files_properties(${engine_data}/data.cpp PROPERTIES
  COMPILE_DEFINITIONS VARIATE_ENGINE_DATA="${engine_data}"
  OBJECT_DEPENDS "${engine_data}/joe_kuo.bin;${engine_data}/mtgp32.bin")

set(web_folder ${PROJECT_SOURCE_DIR}/runtime/web)
file(GLOB web_files CONFIGURE_DEPENDS ${web_folder}/*.js ${web_folder}/*.css ${web_folder}/*.html)
string(REPLACE ${web_folder}/ "" web_names "${web_files}")
list(JOIN web_names " " web_names)
set_source_files_properties(${web_folder}/assets.cpp PROPERTIES
  COMPILE_DEFINITIONS "VARIATE_WEB_FOLDER=\"${web_folder}\";VARIATE_WEB_ASSETS=\"${web_names}\""
  OBJECT_DEPENDS "${web_files}")

add_subdirectory(tools)
if(VARIATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
