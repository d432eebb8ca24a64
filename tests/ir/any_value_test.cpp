#include <doctest/doctest.h>

#include "variate/ir/front/front.hpp"
#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate {
namespace {

/// `formula` must trace to the same code whether or not its operands have a C++ type.
template <class T, class Formula>
void check_untyped(const Formula& formula) {
  const Kernel typed(
      "k", [&](In<T> in, Out<T> out) { out.store_line(0, formula(in.load_line(0, 2), in[2])); });
  const Kernel untyped("k", [&](In<T> in, Out<T> out) {
    out.store_line(0, Line<T>(formula(in.load_line(0, 2).any(), in[2].any())));
  });
  CHECK(emit(untyped, Target::ir) == emit(typed, Target::ir));
}

TEST_CASE("a value of a run-time dtype has the operators of a typed one") {
  const auto on_integers = [](const auto& a, const auto& b) {
    const auto bits = ((a & b) | (~a ^ 5)) + (a << b) - (3 >> a) * rotl(a, 7);
    const auto counts = mul_hi(a, b) / leading_zeros(a) % popcount(a);
    return select((a < b && a != 2) || !(b >= a), bits, min(counts, 9));
  };
  check_untyped<i16>(on_integers);
  check_untyped<u64>(on_integers);

  const auto on_floats = [](const auto& a, const auto& b) {
    const auto sum = fma(a, b, 0.1) - sqrt(abs(a)) / floor(-a) + max(round(a), b) * 2;
    return select(a <= b || a > 1.5 || a == b, sum, 0.25);
  };
  check_untyped<float>(on_floats);
  check_untyped<bf16>(on_floats);
}

TEST_CASE("a value of a run-time dtype mixes with typed handles") {
  const Kernel typed("k", [](In<u32> in, InOut<u32> out) {
    const Var<u32> step(in[1]);
    const Value<u32> sum = in[0] + step;
    out[0] = out[1] * sum - local_index();
  });
  const Kernel mixed("k", [](In<u32> in, InOut<u32> out) {
    const Var<u32> step(in[1]);
    const AnyValue sum = in[0].any() + step;
    out[0] = Value<u32>(out[1] * sum - local_index());
  });
  CHECK(emit(mixed, Target::ir) == emit(typed, Target::ir));
}

}  // namespace
}  // namespace variate
