#pragma once

#include <random>

#include "tests/runtime/conformance/edge_values.hpp"
#include "variate/ir/core/bits.hpp"
#include "variate/ir/core/evaluate.hpp"

namespace variate::test {

/// Without f64, a program also keeps to the atomics that WebGPU has.
enum class Reals : u8 { all, no_f64 };

/// A seed that has shown a driver's fault must keep its program. So `core` never grows, and
/// whatever is added to the generator asks `Dice::adds` first.
enum class Repertoire : u8 { core, full };

/// Random choices that are the same with every standard library. Make one in each statement:
/// compilers differ on the order of a call's arguments.
class Dice {
 public:
  explicit Dice(u64 seed, Reals reals = Reals::all, Repertoire repertoire = Repertoire::full)
      : engine_(seed), reals_(reals), repertoire_(repertoire) {}

  Reals reals() const { return reals_; }

  u64 below(u64 end) { return engine_() % end; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool one_in(u64 times) { return below(times) == 0; }
  /// As `one_in`, for a choice outside the core repertoire.
  bool adds(u64 times) { return repertoire_ == Repertoire::full && one_in(times); }

  template <class Items>
  auto among(const Items& items) {
    return items[below(items.size())];
  }

  DType dtype() {
    if (adds(8)) {
      return one_in(2) ? DType::e4m3 : DType::e5m2;
    }
    const DType drawn = all_dtypes[below(static_cast<u64>(DType::f64) + 1)];
    return drawn == DType::f64 && reals_ == Reals::no_f64 ? DType::i64 : drawn;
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
  Reals reals_;
  Repertoire repertoire_;
};

}  // namespace variate::test
