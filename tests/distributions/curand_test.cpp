// cuRAND's own device code, compiled for the host. It is an oracle only where CUDA is installed.

#include <random>

#include <doctest/doctest.h>

#include "variate/variate.hpp"

#if __has_include(<curand_kernel.h>)

#define QUALIFIERS static inline
#include <curand_kernel.h>

namespace variate {
namespace {

TEST_CASE("bits equals cuRAND's Philox for the same seed, subsequence and offset") {
  std::mt19937_64 random(2);
  const Buffer<u32> out = Device::best().empty<u32>(41);
  for (int round = 0; round < 64; ++round) {
    const Key key{random(), random() >> round};
    const u64 offset = random() >> (round % 48 + 1);
    curandStatePhilox4_32_10_t state;
    curand_init(key.seed, key.stream, offset, &state);
    std::vector<u32> expected(out.size());
    for (u32& word : expected) {
      word = curand(&state);
    }
    fill(out, Bits{}, key, {.first = offset});
    CHECK(out.read() == expected);
  }
}

}  // namespace
}  // namespace variate

#else

TEST_CASE("bits equals cuRAND's Philox: skipped, as no CUDA toolkit was found" * doctest::skip()) {
  FAIL("install the CUDA toolkit, or set CUDAToolkit_ROOT");
}

#endif
