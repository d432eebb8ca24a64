# What compare.py drives. Each peer library that is found is compiled into it.
add_executable(bench_server server.cpp contender.cpp own_work.cpp latency.cpp std_peers.cpp
  ../python/binding/dropout.cpp)
target_link_libraries(bench_server PRIVATE variate_cli ${CMAKE_DL_LIBS})
add_executable(bench_own_kernels own_kernels.cpp heston.cpp)
add_executable(bench_tokens tokens.cpp)
add_executable(bench_twins twins.cpp)

# What compare_algorithms.py loads.
add_library(bench_algorithms MODULE
  algorithms/module.cpp algorithms/works.cpp algorithms/plain_loops.cpp heston.cpp)
optimise("-O3;-march=native;-ffp-contract=fast" algorithms/plain_loops.cpp)

foreach(target bench_own_kernels bench_tokens bench_twins bench_algorithms)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE variate::static fmt::fmt)
endforeach()
if(NOT VARIATE_TESTS)
  set_target_properties(bench_server bench_own_kernels bench_tokens bench_twins bench_algorithms
    PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Looked up by hand, because FindCUDAToolkit gives up on a toolkit with no nvcc.
set(in_cuda HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
find_path(CURAND_INCLUDE curand.h ${in_cuda} PATH_SUFFIXES include)
find_library(CURAND_LIBRARY curand ${in_cuda} PATH_SUFFIXES lib64 lib)
find_library(CUDART_LIBRARY cudart_static ${in_cuda} PATH_SUFFIXES lib64 lib)
if(CURAND_INCLUDE AND CURAND_LIBRARY AND CUDART_LIBRARY)
  target_sources(bench_server PRIVATE curand_peers.cpp)
  target_compile_definitions(bench_server PRIVATE VARIATE_HAS_CURAND)
  target_include_directories(bench_server SYSTEM PRIVATE ${CURAND_INCLUDE})
  target_link_libraries(bench_server PRIVATE
    ${CURAND_LIBRARY} ${CUDART_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} rt)
endif()

# Static, because only that oneMKL can be made to run its fast code on every CPU.
find_path(MKL_INCLUDE mkl_vsl.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
foreach(part intel_lp64 sequential core)
  find_library(MKL_${part} libmkl_${part}.a HINTS ENV MKLROOT PATH_SUFFIXES lib)
endforeach()
if(MKL_INCLUDE AND MKL_intel_lp64 AND MKL_sequential AND MKL_core)
  target_sources(bench_server PRIVATE mkl_peers.cpp)
  target_compile_definitions(bench_server PRIVATE VARIATE_HAS_MKL)
  target_include_directories(bench_server SYSTEM PRIVATE ${MKL_INCLUDE})
  target_link_libraries(bench_server PRIVATE
    "$<LINK_GROUP:RESCAN,${MKL_intel_lp64},${MKL_sequential},${MKL_core}>"
    Threads::Threads ${CMAKE_DL_LIBS})
endif()
