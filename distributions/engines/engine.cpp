#include "variate/distributions/engines/engine.hpp"

#include "variate/distributions/engines/built_in.hpp"
#include "variate/distributions/engines/philox.hpp"
#include "variate/ir/support/suggest.hpp"

namespace variate {

std::span<const Engine* const> engines() {
  static constexpr std::array table = {
      &philox_engine,
      &threefry2x32_engine,
      &threefry4x32_engine,
      &threefry2x64_engine,
      &threefry4x64_engine,
      &threefry4x32_random123_engine,
      &threefry2x64_random123_engine,
      &threefry4x64_random123_engine,
      &ars5_engine,
      &ars7_engine,
      &pcg_hash_engine,
      &pcg64_engine,
      &xorwow_engine,
      &xorwow_curand_engine,
      &mrg31k3p_engine,
      &mrg32k3a_engine,
      &mrg32k3a_curand_engine,
      &lfsr113_engine,
      &taus_lcg_engine,
      &mtgp32_engine,
      &sobol32_engine,
      &sobol64_engine,
      &scrambled_sobol32_engine,
      &scrambled_sobol64_engine,
      &halton_engine,
      &scrambled_halton_engine,
  };
  return table;
}

const Engine& default_engine() {
  return *engines().front();
}

const Engine& find_engine(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Engine* engine : engines()) {
    names.push_back(engine->name);
  }
  return *engines()[find_name("engine", name, names)];
}

}  // namespace variate
