#include "variate/ir/front/front.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/sign.hpp"

namespace variate::ir {
namespace {

template <class Real>
Value<Real> trunc_body(Value<Real> x) {
  return with_sign_of(x, bit_cast<BitsOf<Real>>(floor(bit_cast<Real>(magnitude_of(x)))));
}

/// It compares bits, since -floor(-x) would be 0 for a subnormal on a device that flushes them.
template <class Real>
Value<Real> ceil_body(Value<Real> x) {
  using Bits = BitsOf<Real>;
  using SignedBits = typename FloatFormat<Real>::SignedBits;
  const auto whole = floor(bit_cast<Real>(magnitude_of(x))).named("whole");
  const auto is_above = bit_cast<SignedBits>(x) > bit_cast<SignedBits>(whole);
  return with_sign_of(x, bit_cast<Bits>(select(is_above, whole + 1, whole)));
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> ceil(const Operand<float>& x) {
  return ir::library_call("ceil", Native::none, ir::ceil_body<float>, x);
}

Value<double> ceil(const Operand<double>& x) {
  return ir::library_call("ceil", Native::none, ir::ceil_body<double>, x);
}

Value<float> trunc(const Operand<float>& x) {
  return ir::library_call("trunc", Native::none, ir::trunc_body<float>, x);
}

Value<double> trunc(const Operand<double>& x) {
  return ir::library_call("trunc", Native::none, ir::trunc_body<double>, x);
}

}  // namespace variate
