#include "tests/distributions/engines/oracle.hpp"

#include <algorithm>
#include <random>

#include <doctest/doctest.h>

#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/samplers/count/bits.hpp"

namespace variate::test {

std::vector<u64> engine_words(std::string_view engine, Key key, u64 offset, u64 count) {
  static const Device device = Device::best();
  const FillOptions options{.first = offset, .engine = engine};
  if (options.engine->word == DType::u64) {
    const Buffer<u64> out = device.empty<u64>(count);
    fill(out, Bits{}, key, options);
    return out.read();
  }
  const Buffer<u32> out = device.empty<u32>(count);
  fill(out, Bits{}, key, options);
  const std::vector<u32> words = out.read();
  return {words.begin(), words.end()};
}

void check_against(std::string_view engine, const Oracle& oracle, int stream_bits) {
  const Engine& limits = find_engine(engine);
  std::mt19937_64 random(3);
  const auto of_length = [&](int bits) { return bits <= 0 ? 0 : random() >> (64 - bits); };
  for (int length = 0; length <= 64; ++length) {
    const u64 seed = of_length(length % 2 == 0 ? 64 : length);
    const u64 stream = of_length(std::min({64 - length, limits.stream_bits, stream_bits}));
    const u64 offset = of_length(std::min({length, limits.length_bits - 1, 63}));
    INFO(engine, " with the seed ", seed, ", the stream ", stream, " and the offset ", offset);
    CHECK(engine_words(engine, {seed, stream}, offset, 41) == oracle({seed, stream}, offset, 41));
  }
}

}  // namespace variate::test
