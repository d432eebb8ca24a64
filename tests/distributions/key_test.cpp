#include <bit>
#include <set>

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

int distance(Key a, Key b) {
  return std::popcount(a.seed ^ b.seed) + std::popcount(a.stream ^ b.stream);
}

TEST_CASE("each bit of a key and of the data changes about half of a derived key") {
  for (int bit = 0; bit < 64; ++bit) {
    const u64 flip = u64{1} << bit;
    std::array<int, 3> changed{};
    for (u64 n = 0; n < 64; ++n) {
      const Key derived = fold_in({n, 0}, 0);
      changed[0] += distance(derived, fold_in({n ^ flip, 0}, 0));
      changed[1] += distance(derived, fold_in({n, flip}, 0));
      changed[2] += distance(derived, fold_in({n, 0}, flip));
    }
    // 8,192 fair bits have a deviation of 45, or 64 where the pairs come up twice.
    for (const int count : changed) {
      CHECK(std::abs(count - 4096) < 350);
    }
  }
}

TEST_CASE("small keys and data never derive the same key") {
  std::set<std::pair<u64, u64>> seen;
  for (u64 seed = 0; seed < 16; ++seed) {
    for (u64 stream = 0; stream < 16; ++stream) {
      const std::vector<Key> children = split({seed, stream}, 16);
      for (u64 k = 0; k < 16; ++k) {
        const Key folded = fold_in({seed, stream}, k);
        seen.insert({folded.seed, folded.stream});
        seen.insert({children[k].seed, children[k].stream});
      }
    }
  }
  CHECK(seen.size() == 2 * 16 * 16 * 16);
  CHECK(split({1, 2}, 3).back() == split({1, 2}, 9)[2]);
}

TEST_CASE("derived keys are the same in every release") {
  const Key key{0xfedcba9876543210, 0x0123456789abcdef};
  CHECK(fold_in(Key{}, 0) == Key{0x53f3b4ce64eb13e3, 0x047ecd1dcc04c1f8});
  CHECK(fold_in(key, ~u64{0}) == Key{0xeecde4bb218f2184, 0x36a65759abfa6733});
  CHECK(split(key, 3).back() == Key{0xd0f53ce8dc0488ef, 0x1f3c1ce02b7a888f});
}

TEST_CASE("a kernel derives the same keys as the host") {
  const auto checksum = [](auto derived) { return derived.seed + 3 * derived.stream; };
  const auto in_kernel = [&](Value<u64> data) { return checksum(fold_in(KeyArg{5, 6}, data)); };
  CHECK(test::map_on<u64>(test::reference(), in_kernel, std::vector<u64>{0, ~u64{0}}) ==
        std::vector{checksum(fold_in(Key{5, 6}, 0)), checksum(fold_in(Key{5, 6}, ~u64{0}))});
}

TEST_CASE("a generator hands out streams in turn, and resumes from its state") {
  Generator generator(9);
  CHECK(generator.next() == Key{9, 0});
  CHECK(generator.next() == Key{9, 1});
  Generator resumed(generator.state());
  CHECK(resumed.next() == generator.next());
}

}  // namespace
}  // namespace variate
