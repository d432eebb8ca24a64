// rocRAND's own device code, compiled for the host as if for a block of one thread.

#include <cstring>

#include <doctest/doctest.h>

#include "tests/distributions/engines/oracle.hpp"

// What the headers need of HIP and of rocrand.h, under the names that they use.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define ROCRAND_H_
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
enum rocrand_status { ROCRAND_STATUS_SUCCESS, ROCRAND_STATUS_ALLOCATION_FAILED };
constexpr int hipSuccess = 0;
constexpr int hipMemcpyHostToDevice = 0;
constexpr unsigned hipThreadIdx_x = 0;
constexpr unsigned hipBlockDim_x = 1;
inline void __syncthreads() {}
inline int hipGetLastError() {
  return hipSuccess;
}
inline int hipMemcpy(void* to, const void* from, std::size_t size, int /*direction*/) {
  std::memcpy(to, from, size);
  return hipSuccess;
}

#include <rocrand/rocrand_mrg32k3a.h>
#include <rocrand/rocrand_xorwow.h>

#define __HIP_DEVICE_COMPILE__
#include <rocrand/rocrand_mtgp32_11213.h>
// NOLINTEND(bugprone-reserved-identifier)

namespace variate {
namespace {

template <class Theirs>
std::vector<u64> rocrand_words(Key key, u64 offset, u64 count) {
  Theirs engine(key.seed, key.stream, offset);
  std::vector<u64> words(count);
  for (u64& word : words) {
    word = engine.next();
  }
  return words;
}

TEST_CASE("bits equals rocRAND's for the same seed, subsequence and offset") {
  test::check_against("xorwow", rocrand_words<rocrand_device::xorwow_engine>);
  test::check_against("mrg32k3a", rocrand_words<rocrand_device::mrg32k3a_engine>);
}

TEST_CASE("mtgp32 is rocRAND's 512 generators in turn, from any offset and in any order") {
  constexpr int generators = 512;
  for (const u64 seed : {u64{0}, u64{0xfedcba9876543210}}) {
    std::vector<rocrand_state_mtgp32> states(generators);
    rocrand_make_state_mtgp32(states.data(), mtgp32dc_params_fast_11213, generators, seed);
    std::vector<u64> expected(std::size_t{6} * 256 * generators);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      expected[k] = states[k / 256 % generators].next();
    }
    // Forward from the last fill's end, within its last round, and back before it.
    for (const std::ptrdiff_t offset : {0, 199'999, 400'000, 580'000, 7}) {
      const bool same = test::engine_words("mtgp32", {seed}, offset, 200'001) ==
                        std::vector(expected.begin() + offset, expected.begin() + offset + 200'001);
      CHECK_MESSAGE(same, "from ", offset);
    }
  }
}

}  // namespace
}  // namespace variate
