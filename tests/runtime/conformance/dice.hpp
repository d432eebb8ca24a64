#pragma once

#include <random>

#include "tests/runtime/conformance/edge_values.hpp"
#include "variate/ir/bits.hpp"
#include "variate/ir/evaluate.hpp"

namespace variate::test {

/// Random choices that are the same with every standard library. Make one in each statement:
/// compilers differ on the order of a call's arguments.
class Dice {
 public:
  explicit Dice(u64 seed) : engine_(seed) {}

  u64 below(u64 end) { return engine_() % end; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool one_in(u64 times) { return below(times) == 0; }

  template <class Items>
  auto among(const Items& items) {
    return items[below(items.size())];
  }

  /// An edge, any bits at all, or a small number, which keeps arithmetic away from NaN and zero.
  u64 bits(DType dtype) {
    if (one_in(4)) {
      return among(edge_values(dtype));
    }
    if (one_in(3) || dtype == DType::boolean) {
      return engine_() & ir::all_ones(dtype);
    }
    const float small = static_cast<float>(between(-40, 160)) / 10;
    return ir::evaluate(ir::Op::convert, dtype, DType::f32, {ir::to_bits(small)});
  }

  std::vector<u64> bits(DType dtype, std::size_t count) {
    std::vector<u64> values(count);
    for (u64& value : values) {
      value = bits(dtype);
    }
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace variate::test
