#include "variate/ir/core/evaluate.hpp"

#include <cmath>
#include <limits>

#include <doctest/doctest.h>

#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/half.hpp"

namespace variate::ir {
namespace {

template <class T>
T result(Op op, T a, std::type_identity_t<T> b = {}, std::type_identity_t<T> c = {}) {
  return from_bits<T>(
      evaluate(op, dtype_of<T>(), dtype_of<T>(), {to_bits(a), to_bits(b), to_bits(c)}));
}

template <class To, class From>
To converted(From x) {
  return from_bits<To>(evaluate(Op::convert, dtype_of<To>(), dtype_of<From>(), {to_bits(x)}));
}

constexpr i32 least_i32 = std::numeric_limits<i32>::min();
constexpr i64 least_i64 = std::numeric_limits<i64>::min();

TEST_CASE("integer operations are defined at their edges") {
  CHECK(result<i8>(Op::add, 127, 1) == -128);
  CHECK(result<i32>(Op::div, -7, 2) == -3);
  CHECK(result<i32>(Op::rem, -7, 2) == -1);
  CHECK(result<i32>(Op::div, -7, 0) == -7);
  CHECK(result<u32>(Op::rem, 7, 0) == 0);
  CHECK(result<i64>(Op::div, least_i64, -1) == least_i64);
  CHECK(result<i32>(Op::rem, least_i32, -1) == 0);
  CHECK(result<i32>(Op::abs, least_i32) == least_i32);
  CHECK(result<u32>(Op::shl, 1, 33) == 2);
  CHECK(result<i16>(Op::shr, -8, 17) == -4);
  CHECK(result<u16>(Op::shr, 0x8000, 15) == 1);
  CHECK(result<u8>(Op::rotl, 0x81, 9) == 3);
  CHECK(result<u64>(Op::mul_hi, ~u64{0}, ~u64{0}) == ~u64{1});
  CHECK(result<i64>(Op::mul_hi, -1, 5) == -1);
  CHECK(result<i32>(Op::mul_hi, least_i32, least_i32) == 1 << 30);
  CHECK(result<u16>(Op::leading_zeros, 0) == 16);
  CHECK(result<i8>(Op::popcount, -1) == 8);
  CHECK(result<i8>(Op::min, -1, 1) == -1);
  CHECK(result(Op::bit_not, true) == false);
}

TEST_CASE("float operations round once, and keep subnormals") {
  CHECK(result(Op::fma, 1 + 0x1p-12F, 1 + 0x1p-12F, -1) == 0x1p-11F + 0x1p-24F);
  CHECK(result(Op::mul, 0x1p-126F, 0.5F) == 0x1p-127F);
  CHECK(result(Op::round, 2.5) == 2);
  CHECK(result(Op::min, 1.0F, NAN) == 1);
  CHECK(std::isnan(result(Op::min, NAN, 1.0F)));
}

TEST_CASE("conversions saturate, wrap and round as defined") {
  CHECK(converted<i32>(3e9F) == std::numeric_limits<i32>::max());
  CHECK(converted<i64>(-1e30) == least_i64);
  CHECK(converted<u64>(0x1p64F) == ~u64{0});
  CHECK(converted<u8>(-0.9F) == 0);
  CHECK(converted<i8>(-1.9) == -1);
  CHECK(converted<i32>(NAN) == 0);
  CHECK(converted<bool>(NAN));
  CHECK(converted<bool>(u16{256}));
  CHECK(converted<u64>(i8{-1}) == ~u64{0});
  CHECK(converted<i8>(u32{0x1ff}) == -1);
  // By way of f64 this would be a tie, and round down.
  CHECK(converted<float>((u64{1} << 60) + (u64{1} << 36) + 1) == 0x1p60F + 0x1p37F);
}

/// Each value comes back as itself, and the midpoint to the next goes to the even one.
template <class Half>
int rounding_faults(Half (*narrow)(float), u16 infinity) {
  int faults = 0;
  for (u16 bits = 0; bits + 1 < infinity; ++bits) {
    const float here = to_float(Half{bits});
    const float middle = here + (to_float(Half{static_cast<u16>(bits + 1)}) - here) / 2;
    faults += narrow(here).bits != bits || narrow(-here).bits != (bits | 0x8000);
    faults += narrow(middle).bits != bits + bits % 2;
    faults += narrow(std::nextafter(middle, 0.0F)).bits != bits;
    faults += narrow(std::nextafter(middle, INFINITY)).bits != bits + 1;
  }
  return faults;
}

TEST_CASE("f16 and bf16 round to the nearest even") {
  CHECK(rounding_faults(to_f16, 0x7c00) == 0);
  CHECK(rounding_faults(to_bf16, 0x7f80) == 0);
  CHECK(to_float(f16{0x3c00}) == 1);
  CHECK(to_float(f16{1}) == 0x1p-24F);
  CHECK(to_f16(65519).bits == 0x7bff);
  CHECK(to_f16(65520).bits == 0x7c00);
  CHECK(to_float(f16{0xfc00}) == -INFINITY);
  CHECK(std::isnan(to_float(to_f16(from_bits<float>(0x7f800001)))));
  CHECK(std::isnan(to_float(to_bf16(from_bits<float>(0x7f800001)))));
}

}  // namespace
}  // namespace variate::ir
