#include <random>

#include <Random123/philox.h>
#include <doctest/doctest.h>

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
      for (u64 k = 0; k < 37; ++k) {
        expected.push_back(random123_word(key, first + k));
      }
      CHECK_MESSAGE(bits<u32>(device, key, first, 37) == expected, device.info().name, " ", first);
    }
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
