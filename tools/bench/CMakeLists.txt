# Each benchmark is built only where its peer is found.

add_library(bench_comparison STATIC EXCLUDE_FROM_ALL comparison.cpp contender.cpp)
target_link_libraries(bench_comparison PUBLIC variate_cli)

function(add_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE bench_comparison ${ARGN})
  # With fmt beside it, the program runs on a machine that has only the peer's own libraries.
  set_target_properties(bench_${name} PROPERTIES BUILD_RPATH $ORIGIN)
  get_target_property(fmt_type fmt::fmt TYPE)
  if(fmt_type STREQUAL SHARED_LIBRARY)
    add_custom_command(TARGET bench_${name} POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_SONAME_FILE:fmt::fmt> .)
  endif()
endfunction()

# Looked up by hand, because FindCUDAToolkit gives up on a toolkit with no nvcc.
set(in_cuda HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
find_path(CURAND_INCLUDE curand.h ${in_cuda} PATH_SUFFIXES include)
find_library(CURAND_LIBRARY curand ${in_cuda} PATH_SUFFIXES lib64 lib)
find_library(CUDART_LIBRARY cudart_static ${in_cuda} PATH_SUFFIXES lib64 lib)
if(CURAND_INCLUDE AND CURAND_LIBRARY AND CUDART_LIBRARY)
  add_benchmark(gpu ${CURAND_LIBRARY} ${CUDART_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} rt)
  target_include_directories(bench_gpu SYSTEM PRIVATE ${CURAND_INCLUDE})
endif()

# Static, because only that oneMKL can be made to run its fast code on every CPU.
find_path(MKL_INCLUDE mkl_vsl.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
foreach(part intel_lp64 sequential core)
  find_library(MKL_${part} libmkl_${part}.a HINTS ENV MKLROOT PATH_SUFFIXES lib)
endforeach()
if(MKL_INCLUDE AND MKL_intel_lp64 AND MKL_sequential AND MKL_core)
  add_benchmark(cpu "$<LINK_GROUP:RESCAN,${MKL_intel_lp64},${MKL_sequential},${MKL_core}>"
                Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(bench_cpu SYSTEM PRIVATE ${MKL_INCLUDE})
endif()
