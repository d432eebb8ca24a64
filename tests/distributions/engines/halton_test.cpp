#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include <boost/math/special_functions/prime.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;
using Wide = boost::multiprecision::uint128_t;

std::vector<u64> words_of(const char* engine, u64 first_point, u64 points, u64 dimensions,
                          Key key = {}) {
  const Buffer<u64> out = Device::best().empty<u64>(points * dimensions);
  fill(AnyTensor(out, {points, dimensions}), Bits{}, key,
       {.first = first_point * dimensions, .engine = engine});
  return out.read();
}

/// The radical inverse times 2^64, rounded up.
u64 radical_inverse(u64 point, u64 base) {
  Wide mirrored = 0;
  Wide power = 1;
  for (; point > 0; point /= base) {
    mirrored = mirrored * base + point % base;
    power *= base;
  }
  return static_cast<u64>(((mirrored << 64) + power - 1) / power);
}

u64 part_of(u64 word, u64 parts) {
  return static_cast<u64>((Wide(word) * parts) >> 64);
}

TEST_CASE("Halton's coordinates are the radical inverses to the last bit but one") {
  constexpr u64 dimensions = 6542;
  for (const u64 first : {u64{0}, u64{65'519}, (u64{1} << 32) - 2, (u64{1} << 48) - 4}) {
    const std::vector<u64> words = words_of("halton", first, 4, dimensions);
    u64 worst = 0;
    for (u64 k = 0; k < words.size(); ++k) {
      const u64 base = boost::math::prime(static_cast<unsigned>(k % dimensions));
      worst = std::max(worst, radical_inverse(first + k / dimensions, base) - words[k]);
    }
    CHECK(worst <= (first == 0 ? 0 : 1));
  }
}

TEST_CASE("any run of Halton points fills the boxes of its length, scrambled or not") {
  constexpr u64 boxes = u64{8} * 9 * 25 * 7;
  for (const char* engine : {"halton", "scrambled_halton"}) {
    for (const u64 first : {u64{0}, (u64{1} << 32) - 999}) {
      const std::vector<u64> x = words_of(engine, first, boxes, 4, {5, 6});
      std::set<std::vector<u64>> taken;
      for (u64 k = 0; k < x.size(); k += 4) {
        taken.insert(
            {part_of(x[k], 8), part_of(x[k + 1], 9), part_of(x[k + 2], 25), part_of(x[k + 3], 7)});
      }
      CHECK_MESSAGE(taken.size() == boxes, engine, " from ", first);
    }
  }
}

TEST_CASE("over keys a scrambled Halton point is uniform, and neighbours differ in every way") {
  constexpr u64 keys = 3000;
  std::vector<double> counts(64);
  std::set<std::pair<u64, u64>> pairs;
  const Buffer<u64> out = Device::open("cpu", {.threads = 1}).empty<u64>(6);
  for (u64 seed = 0; seed < keys; ++seed) {
    fill(AnyTensor(out, {2, 3}), Bits{}, Key{seed},
         {.engine = "scrambled_halton", .tuning = {.values_per_thread = 1}});
    const std::vector<u64> x = out.read();
    ++counts[part_of(x[0], 4) * 16 + part_of(x[1], 16)];
    pairs.emplace(part_of(x[2], 5), part_of(x[5], 5));
  }
  double pearson = 0;
  for (const double count : counts) {
    pearson += std::pow(count - keys / 64.0, 2) / (keys / 64.0);
  }
  CHECK(pearson < 140);  // A chi-square of 63 degrees passes that once in 10^7 times.
  CHECK(pairs.size() == 5 * 4);
}

TEST_CASE("a shard of Halton points is a slice, on every device") {
  for (const char* engine : {"halton", "scrambled_halton"}) {
    const std::vector<u64> all = words_of(engine, 0, 40, 5, {9});
    for (const Device& device : test::compiled_devices()) {
      const Buffer<u64> out = device.empty<u64>(4);
      fill(AnyTensor(out, {2, 2}), Bits{}, Key{9}, {.shard = {{40, 5}, {38, 3}}, .engine = engine});
      CHECK(out.read() == std::vector{all[193], all[194], all[198], all[199]});
    }
  }
}

TEST_CASE("Halton engines refuse what they cannot give") {
  const auto refuses = [](const Distribution& distribution, const Shape& shape,
                          const FillOptions& options, const char* part) {
    CHECK_THROWS_WITH_AS(check_fill(distribution, DType::f32, shape, {}, options), Contains(part),
                         InputError);
  };
  refuses(Normal{}, {2, 6543}, {.engine = "halton"}, "1 to 6542 dimensions, not 6543");
  refuses(Normal{}, {2}, {.first = (u64{1} << 48) - 1, .engine = "halton"}, "has 2^48 points");
  refuses(Gamma{2}, {2}, {.engine = "halton"}, "halton");
  refuses(Normal{}, {2},
          {.engine = "halton", .directions = SobolDirections::standard(DType::u64, 1)},
          "takes no direction vectors");
}

}  // namespace
}  // namespace variate
