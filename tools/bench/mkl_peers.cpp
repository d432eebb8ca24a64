#include <cstdlib>

#include <fmt/core.h>
#include <mkl_version.h>
#include <mkl_vsl.h>

#include "tools/bench/contender.hpp"

namespace variate::bench {
namespace {

using Stream = VSLStreamStatePtr;

/// A method, or an engine.
struct Method {
  const char* name;
  int id;
};

void check(int status) {
  if (status != VSL_STATUS_OK) {
    throw Error(fmt::format("oneMKL failed with the status {}", status));
  }
}

/// MCG31 and MCG59 are left out, since they are weak.
std::vector<Method> engines_for(const Work& work) {
  const Method philox = {"PHILOX4X32X10", VSL_BRNG_PHILOX4X32X10};
  if (!work.takes_any_engine) {
    return {philox};
  }
  return {philox,
          {"ARS5", VSL_BRNG_ARS5},
          {"SFMT19937", VSL_BRNG_SFMT19937},
          {"MT19937", VSL_BRNG_MT19937},
          {"MT2203", VSL_BRNG_MT2203}};
}

std::shared_ptr<void> make_stream(int engine) {
  Stream stream = nullptr;
  check(vslNewStream(&stream, engine, 42));
  return {stream, [](Stream old) { vslDeleteStream(&old); }};
}

/// One of oneMKL's generators, in each of its methods. It is called with `params` after its output.
template <class T, class... Declared, class... Params>
Contenders in_methods(const Work& work, int (*function)(int, Stream, int, T*, Declared...),
                      std::initializer_list<Method> methods, Params... params) {
  if (work.out.dtype() != dtype_of<T>()) {
    return {};
  }
  Contenders contenders;
  for (const Method& engine : engines_for(work)) {
    for (const Method& method : methods) {
      const auto launch = [=, out = work.out, stream = make_stream(engine.id)] {
        check(function(method.id, stream.get(), static_cast<int>(out.size()),
                       reinterpret_cast<T*>(out.host_data()), static_cast<Declared>(params)...));
      };
      const std::string name =
          fmt::format("{}.{} {} {}", __INTEL_MKL__, __INTEL_MKL_UPDATE__, engine.name, method.name);
      contenders.push_back(contender_on(work.out, "oneMKL", name, launch));
    }
  }
  return contenders;
}

/// On a CPU that is not Intel's, oneMKL runs generic code that is six times slower, and overriding
/// mkl_serv_intel_cpu_true no longer stops it. The static library heeds this variable instead. Its
/// numbers are undocumented, and are those of oneMKL 2025.3.
void choose_code(const DeviceInfo& device) {
  if (__builtin_cpu_supports("avx2")) {
    const bool is_wide =
        __builtin_cpu_supports("avx512vl") && !device.architecture.starts_with("x86-64-v3");
    setenv("MKL_ENABLE_INSTRUCTIONS", is_wide ? "AVX512_E4" : "AVX2", 1);
    if (!__builtin_cpu_is("intel")) {
      setenv("MKL_VML_DEBUG_CPU_TYPE", is_wide ? "9" : "7", 1);
    }
  }
}

Contenders real_peers(const Work& work) {
  const std::string& family = work.family();
  if (family == "uniform") {
    return in_methods(work, vsRngUniform, {{"STD", VSL_RNG_METHOD_UNIFORM_STD}}, 0, 1);
  }
  if (family == "normal") {
    return in_methods(work, vsRngGaussian,
                      {{"BOXMULLER", VSL_RNG_METHOD_GAUSSIAN_BOXMULLER},
                       {"BOXMULLER2", VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2},
                       {"ICDF", VSL_RNG_METHOD_GAUSSIAN_ICDF}},
                      0, 1);
  }
  if (family == "exponential") {
    return in_methods(work, vsRngExponential, {{"ICDF", VSL_RNG_METHOD_EXPONENTIAL_ICDF}}, 0, 1);
  }
  if (family == "gamma") {
    return in_methods(work, vsRngGamma, {{"GNORM", VSL_RNG_METHOD_GAMMA_GNORM}},
                      work.param("shape"), 0, 1);
  }
  if (family == "beta") {
    return in_methods(work, vsRngBeta, {{"CJA", VSL_RNG_METHOD_BETA_CJA}}, work.param("a"),
                      work.param("b"), 0, 1);
  }
  return {};
}

}  // namespace

Contenders mkl_peers(const Work& work) {
  choose_code(work.out.device().info());
  const std::string& family = work.family();
  if (family == "bernoulli") {
    return in_methods(work, viRngBernoulli, {{"ICDF", VSL_RNG_METHOD_BERNOULLI_ICDF}},
                      work.param("p"));
  }
  if (family == "poisson") {
    const double lam = work.param("lam");
    Contenders all = in_methods(work, viRngPoisson, {{"PTPE", VSL_RNG_METHOD_POISSON_PTPE}}, lam);
    // POISNORM only approximates a Poisson by a transformed normal, so it gets its own column.
    for (Contender& near :
         in_methods(work, viRngPoisson, {{"POISNORM", VSL_RNG_METHOD_POISSON_POISNORM}}, lam)) {
      near.library = "oneMKL, approximate";
      all.push_back(near);
    }
    return all;
  }
  if (family == "binomial") {
    return in_methods(work, viRngBinomial, {{"BTPE", VSL_RNG_METHOD_BINOMIAL_BTPE}},
                      work.param("n"), work.param("p"));
  }
  return real_peers(work);
}

}  // namespace variate::bench
