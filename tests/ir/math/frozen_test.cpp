// The math library keeps its bits from one release to the next. math_test.cpp holds it to its
// accuracy, and every device to the interpreter.

#include <random>

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::test {
namespace {

/// Any bits, and numbers from 2^-12 to 2^12. No C library's arithmetic has a part in them.
template <class Real>
std::vector<Real> inputs() {
  constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  std::mt19937_64 random(1);
  std::vector<Real> numbers;
  for (int k = 0; k < 4000; ++k) {
    numbers.push_back(ir::from_bits<Real>(random()));
    const u64 least = ir::to_bits(static_cast<Real>(k % 2 == 0 ? 0x1p-12 : -0x1p-12));
    numbers.push_back(ir::from_bits<Real>(least + random() % (u64{24} << fraction_bits)));
  }
  return numbers;
}

template <class Real, class Function>
std::string digest_of(const Function& function) {
  const std::vector<Real> results = map_on<Real>(reference(), function, inputs<Real>());
  runtime::Hasher hasher;
  hasher.add(results.data(), results.size() * sizeof(Real));
  return hasher.digest().hex().substr(0, 16);
}

template <class Function>
void check_frozen(const Function& function, const std::string& in_f32, const std::string& in_f64) {
  CHECK(digest_of<float>(function) == in_f32);
  CHECK(digest_of<double>(function) == in_f64);
}

TEST_CASE("each function of the math library keeps its bits") {
  check_frozen([](auto x) { return log(x); }, "e978d5e1115d3668", "dd14c43fa9821842");
  check_frozen([](auto x) { return exp(x); }, "f8351b6da3107e83", "c7f11fb916863b7d");
  check_frozen([](auto x) { return log1p(x); }, "8ca28e3fc8ebd60a", "f3069dd57abbb545");
  check_frozen([](auto x) { return expm1(x); }, "4e70cf118986c61f", "929336eaa2fae77f");
  check_frozen([](auto x) { return sin(x); }, "fa0c720de85d6116", "9bd47210ce19597b");
  check_frozen([](auto x) { return cos(x); }, "9677178fda24d552", "70d4eeb0f5d6aad8");
  check_frozen([](auto x) { return tan(x); }, "b6d49a03cc3c13d7", "32c123a278cba305");
  check_frozen([](auto x) { return erfc(x); }, "b4942eb9247202ad", "ad70468d6be5781f");
  check_frozen([](auto x) { return normal_quantile(x); }, "07ec5170b457d175", "43b0f8841ad82537");
  check_frozen([](auto x) { return lgamma(x); }, "006f337b6fadaf94", "cf6944bf3522ff21");
  check_frozen([](auto x) { return pow(abs(x), x); }, "4e63c784acb95fe6", "b96e8ccad8605a21");
  check_frozen([](auto x) { return pow(x, round(x)); }, "2f89e9d9dbf8a822", "6a2bc7c9a7d311aa");
  check_frozen([](auto x) { return scaled_erfc(min(0x1p100, abs(x))); }, "d31ea2094dd7a574",
               "46bbe50d09eab0a6");
  check_frozen([](auto x) { return log2(x); }, "361273867c1a15e3", "80280ffd1359ee14");
  check_frozen([](auto x) { return exp2(x); }, "162f2a0093d13f67", "fdc2924be690487a");
  check_frozen([](auto x) { return rsqrt(x); }, "a950b7ddcd338040", "0571965e529b44ab");
  check_frozen([](auto x) { return asin(x); }, "9947cabf99cd177d", "de4dfd8aa487de4b");
  check_frozen([](auto x) { return acos(x); }, "a52e63ac56aeb64e", "03029682a22b2c12");
  check_frozen([](auto x) { return atan(x); }, "f8c8df5b9a483510", "93134aafabbe6be3");
  check_frozen([](auto x) { return atan2(x, 1 - x); }, "6c35d3ad760d6116", "c3d0a5a0b1291dc5");
  check_frozen([](auto x) { return tanh(x); }, "42f3ec74bfbe66ed", "c3b2ca899566417f");
  check_frozen([](auto x) { return sigmoid(x); }, "0125bb32a923e3c7", "d0deb4f7cedca0bf");
  check_frozen([](auto x) { return erf(x); }, "6649cd3bda2ad749", "523476d8f1e7d9d6");
}

}  // namespace
}  // namespace variate::test
