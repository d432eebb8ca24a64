#include <random>

#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <doctest/doctest.h>

#include "tests/distributions/engines/oracle.hpp"
#include "tests/distributions/engines/rocrand_answers.hpp"
#include "tests/support/devices.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

u32 random123_word(Key key, u64 index) {
  const u64 block = index / 4;
  const r123::Philox4x32::ctr_type counter = {
      {static_cast<u32>(block), static_cast<u32>(block >> 32), static_cast<u32>(key.stream),
       static_cast<u32>(key.stream >> 32)}};
  const r123::Philox4x32::key_type words = {
      {static_cast<u32>(key.seed), static_cast<u32>(key.seed >> 32)}};
  return r123::Philox4x32()(counter, words)[index % 4];
}

template <class T>
std::vector<T> bits(const Device& device, Key key, u64 first, u64 size) {
  const Buffer<T> out = device.empty<T>(size);
  fill(out, Bits{}, key, {.first = first});
  return out.read();
}

TEST_CASE("bits equals Random123's Philox") {
  std::vector<Device> devices = test::compiled_devices();
  devices.push_back(test::reference());
  std::mt19937_64 random(1);
  for (const Device& device : devices) {
    for (const u64 first : {u64{0}, u64{5}, (u64{1} << 32) - 7, (u64{1} << 34) - 9, ~u64{0} - 36}) {
      const Key key{random(), random()};
      std::vector<u32> expected;
      expected.reserve(37);
      for (u64 k = 0; k < 37; ++k) {
        expected.push_back(random123_word(key, first + k));
      }
      CHECK_MESSAGE(bits<u32>(device, key, first, 37) == expected, device.info().name, " ", first);
    }
  }
}

/// The key's words are the seed, shifted right by equal steps.
template <class Threefry>
test::Oracle threefry_oracle(typename Threefry::ctr_type (*counter)(u64 block, u64 stream)) {
  return [=](Key key, u64 offset, u64 count) {
    typename Threefry::key_type key_words{};
    const std::size_t size = key_words.size();
    for (std::size_t k = 0; k < size; ++k) {
      key_words[k] = key.seed >> (k * 64 / size);
    }
    std::vector<u64> words;
    for (u64 index = offset; index < offset + count; ++index) {
      words.push_back(Threefry()(counter(index / size, key.stream), key_words)[index % size]);
    }
    return words;
  };
}

TEST_CASE("bits equals Random123's Threefry") {
  test::check_against("threefry2x32_20",
                      threefry_oracle<r123::Threefry2x32>([](u64 block, u64 stream) {
                        return r123array2x32{{u32(block), u32(stream)}};
                      }));
  test::check_against(
      "threefry4x32_20_random123", threefry_oracle<r123::Threefry4x32>([](u64 block, u64 stream) {
        return r123array4x32{{u32(block), u32(block >> 32), u32(stream), u32(stream >> 32)}};
      }));
  test::check_against("threefry2x64_20_random123",
                      threefry_oracle<r123::Threefry2x64>(
                          [](u64 block, u64 stream) { return r123array2x64{{block, stream}}; }));
  test::check_against("threefry4x64_20_random123",
                      threefry_oracle<r123::Threefry4x64>([](u64 block, u64 stream) {
                        return r123array4x64{{block, 0, stream, 0}};
                      }));
}

TEST_CASE("bits equals rocRAND's known answers") {
  for (const test::KnownAnswer& answer : test::rocrand_answers) {
    INFO(answer.engine, " with the seed ", answer.key.seed, " and the stream ", answer.key.stream);
    CHECK(test::engine_words(answer.engine, answer.key, answer.offset, 6) ==
          std::vector(answer.words.begin(), answer.words.end()));
  }
}

TEST_CASE("rocRAND's seeding of lfsr113 drops the seed's lowest bit") {
  CHECK(test::engine_words("lfsr113", {42}, 0, 9) == test::engine_words("lfsr113", {43}, 0, 9));
}

u32 numr_hash(u32 x) {
  const u32 s = 747796405U * x + 2891336453U;
  const u32 w = 277803737U * (s ^ (s >> ((s >> 28) + 4)));
  return w ^ (w >> 22);
}

TEST_CASE("pcg_hash equals numr's formula within 32 bits, and every bit beyond those counts") {
  for (const u32 seed : {0U, 42U, 0xfedcba98U}) {
    for (const u32 index : {0U, 1U, 0xffffffffU}) {
      CHECK(test::engine_words("pcg_hash", {seed}, index, 1)[0] ==
            numr_hash(numr_hash(seed ^ numr_hash(index))));
    }
  }
  const std::vector<u64> usual = test::engine_words("pcg_hash", {}, 0, 2);
  CHECK(test::engine_words("pcg_hash", {u64{1} << 63, 0}, 0, 2) != usual);
  CHECK(test::engine_words("pcg_hash", {0, 1}, 0, 2) != usual);
  CHECK(test::engine_words("pcg_hash", {}, u64{1} << 32, 2) != usual);
}

TEST_CASE("taus_lcg equals CubeCL's formula from a given state") {
  std::array<u32, 4> z = {0x12345678, 0x9abcdef0, 0x0fedcba9, 0x87654321};
  const Kernel kernel({.name = "steps", .workgroup_size = 1}, [&](Out<u32> out) {
    Var<EngineState> state(EngineState{z[0], z[1], z[2], z[3]});
    for_<u64>(0, out.size(), [&](Value<u64> k) {
      const EngineStep step = find_engine("taus_lcg").step(state);
      out[k] = Value<u32>(step.word);
      state = step.state;
    });
  });
  const Buffer<u32> out = test::reference().empty<u32>(100);
  test::reference().launch(kernel, 1, out);
  for (const u32 word : out.read()) {
    z[0] = ((z[0] & 0xfffffffe) << 12) ^ (((z[0] << 13) ^ z[0]) >> 19);
    z[1] = ((z[1] & 0xfffffff8) << 4) ^ (((z[1] << 2) ^ z[1]) >> 25);
    z[2] = ((z[2] & 0xfffffff0) << 17) ^ (((z[2] << 3) ^ z[2]) >> 11);
    z[3] = 1664525 * z[3] + 1013904223;
    CHECK(word == (z[0] ^ z[1] ^ z[2] ^ z[3]));
  }
}

TEST_CASE("bits of any width are the same bytes") {
  const Key key{3, 4};
  const std::vector<u32> words = bits<u32>(test::reference(), key, 6, 10);
  const auto same_bytes = [&](const auto& other) {
    return std::ranges::equal(std::as_bytes(std::span(other)), std::as_bytes(std::span(words)));
  };
  CHECK(same_bytes(bits<u8>(test::reference(), key, 24, 40)));
  CHECK(same_bytes(bits<i16>(test::reference(), key, 12, 20)));
  CHECK(same_bytes(bits<u64>(test::reference(), key, 3, 5)));
}

}  // namespace
}  // namespace variate
