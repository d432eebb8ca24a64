#include <random>

#include "tools/bench/contender.hpp"

namespace variate::bench {
namespace {

template <class T, class Sampler>
Contenders filled_by(const Work& work, Sampler sampler) {
  if (work.out.dtype() != dtype_of<T>()) {
    return {};
  }
  const auto launch = [out = work.out, sampler] {
    static std::mt19937 engine(42);
    Sampler own = sampler;
    std::generate_n(reinterpret_cast<T*>(out.host_data()), out.size(), [&] { return own(engine); });
  };
  return {contender_on(work.out, "C++", "mt19937", launch)};
}

}  // namespace

Contenders std_peers(const Work& work) {
  const std::string& family = work.family();
  if (family == "uniform") {
    return filled_by<float>(work, std::uniform_real_distribution<float>());
  }
  if (family == "normal") {
    return filled_by<float>(work, std::normal_distribution<float>());
  }
  if (family == "exponential") {
    return filled_by<float>(work, std::exponential_distribution<float>());
  }
  if (family == "gamma") {
    return filled_by<float>(work, std::gamma_distribution(static_cast<float>(work.param("shape"))));
  }
  if (family == "bernoulli") {
    return filled_by<i32>(work, std::bernoulli_distribution(work.param("p")));
  }
  if (family == "poisson") {
    return filled_by<i32>(work, std::poisson_distribution<i32>(work.param("lam")));
  }
  if (family == "binomial") {
    const auto trials = static_cast<i32>(work.param("n"));
    return filled_by<i32>(work, std::binomial_distribution(trials, work.param("p")));
  }
  return {};
}

}  // namespace variate::bench
