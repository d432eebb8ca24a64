// cuRAND's own device code, compiled for the host. It is an oracle only where CUDA is installed.

#include <doctest/doctest.h>

#include "tests/distributions/engines/oracle.hpp"

#if __has_include(<curand_kernel.h>)

#define QUALIFIERS static inline
#include <curand_kernel.h>

namespace variate {
namespace {

template <class State, class Next>
test::Oracle curand_oracle(Next next) {
  return [=](Key key, u64 offset, u64 count) {
    State state;
    curand_init(key.seed, key.stream, offset, &state);
    std::vector<u64> words(count);
    for (u64& word : words) {
      word = static_cast<u64>(next(&state));
    }
    return words;
  };
}

TEST_CASE("bits equals cuRAND's for the same seed, subsequence and offset") {
  const auto word = [](auto* state) { return curand(state); };
  const auto unscaled = [](auto* state) { return curand_MRG32k3a(state); };
  test::check_against("philox4x32_10", curand_oracle<curandStatePhilox4_32_10_t>(word));
  test::check_against("xorwow_curand", curand_oracle<curandStateXORWOW_t>(word));
  // cuRAND has jump matrices for 2^51 subsequences only.
  test::check_against("mrg32k3a_curand", curand_oracle<curandStateMRG32k3a_t>(unscaled), 51);
}

}  // namespace
}  // namespace variate

#else

TEST_CASE("bits equals cuRAND's: skipped, as no CUDA toolkit was found" * doctest::skip()) {
  FAIL("install the CUDA toolkit, or set CUDAToolkit_ROOT");
}

#endif
