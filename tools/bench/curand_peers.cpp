#include <map>

#include <cuda_runtime_api.h>
#include <curand.h>
#include <fmt/core.h>

#include "tools/bench/contender.hpp"

namespace variate::bench {
namespace {

using Call =
    std::function<curandStatus_t(curandGenerator_t generator, void* out, std::size_t size)>;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw Error(fmt::format("CUDA failed: {}", cudaGetErrorString(status)));
  }
}

void check(curandStatus_t status) {
  if (status != CURAND_STATUS_SUCCESS) {
    throw Error(fmt::format("cuRAND failed with the status {}", static_cast<int>(status)));
  }
}

/// `function` is called with `params` after its size.
template <class T, class... Declared, class... Params>
Call call_of(curandStatus_t (*function)(curandGenerator_t, T*, std::size_t, Declared...),
             Params... params) {
  return [=](curandGenerator_t generator, void* out, std::size_t size) {
    return function(generator, static_cast<T*>(out), size, static_cast<Declared>(params)...);
  };
}

Call call_for(const Work& work) {
  const std::string name = fmt::format("{} {}", work.family(), name_of(work.out.dtype()));
  if (name == "poisson i32") {
    return call_of(curandGeneratePoisson, work.param("lam"));
  }
  std::map<std::string, Call> calls = {{"uniform f32", call_of(curandGenerateUniform)},
                                       {"uniform f64", call_of(curandGenerateUniformDouble)},
                                       {"normal f32", call_of(curandGenerateNormal, 0, 1)},
                                       {"normal f64", call_of(curandGenerateNormalDouble, 0, 1)}};
  return calls[name];
}

curandRngType_t generator_for(const Engine& engine) {
  static const std::map<std::string_view, curandRngType_t> types = {
      {"philox4x32_10", CURAND_RNG_PSEUDO_PHILOX4_32_10},
      {"xorwow_curand", CURAND_RNG_PSEUDO_XORWOW},
      {"mrg32k3a_curand", CURAND_RNG_PSEUDO_MRG32K3A},
      {"mtgp32", CURAND_RNG_PSEUDO_MTGP32},
      {"sobol32", CURAND_RNG_QUASI_SOBOL32},
      {"scrambled_sobol32", CURAND_RNG_QUASI_SCRAMBLED_SOBOL32},
      {"sobol64", CURAND_RNG_QUASI_SOBOL64},
      {"scrambled_sobol64", CURAND_RNG_QUASI_SCRAMBLED_SOBOL64}};
  return types.at(engine.name);
}

std::shared_ptr<void> allocate(u64 bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

std::shared_ptr<CUevent_st> record_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  check(cudaEventRecord(event));
  return {event, cudaEventDestroy};
}

std::shared_ptr<curandGenerator_st> make_generator(curandRngType_t type,
                                                   curandOrdering_t ordering) {
  curandGenerator_t generator = nullptr;
  check(curandCreateGenerator(&generator, type));
  check(curandSetGeneratorOrdering(generator, ordering));
  return {generator, curandDestroyGenerator};
}

/// By events, as Variate's own device times its launches.
cli::Trial timed(const std::function<void()>& launch) {
  return [=](int repeats) {
    const auto start = record_event();
    for (int k = 0; k < repeats; ++k) {
      launch();
    }
    const auto end = record_event();
    check(cudaEventSynchronize(end.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()));
    return milliseconds / 1e3;
  };
}

}  // namespace

Contenders curand_peers(const Work& work) {
  const u64 bytes = work.out.size_bytes();
  const std::shared_ptr<void> memory = allocate(bytes);
  Contenders contenders = {
      {"plain", "cudaMemset", timed([=] { check(cudaMemset(memory.get(), 1, bytes)); })}};
  const Call call = call_for(work);
  const AnyBuffer out = work.out.device().borrow(memory.get(), work.out.dtype(), work.out.size());
  const auto add = [&](const char* name, curandOrdering_t ordering) {
    const auto generator = make_generator(generator_for(*work.options.engine), ordering);
    const auto launch = [=] { check(call(generator.get(), memory.get(), out.size())); };
    contenders.push_back(contender_on(out, "cuRAND", name, [=] {
      launch();
      check(cudaDeviceSynchronize());
    }));
    contenders.back().trial = timed(launch);
  };
  if (call) {
    const bool is_quasi = work.options.engine->is_quasi();
    add("default order", is_quasi ? CURAND_ORDERING_QUASI_DEFAULT : CURAND_ORDERING_PSEUDO_DEFAULT);
  }
  // Any other engine would give other values in that order.
  if (call && work.options.engine == default_engine()) {
    add("dynamic order", CURAND_ORDERING_PSEUDO_DYNAMIC);
  }
  return contenders;
}

}  // namespace variate::bench
