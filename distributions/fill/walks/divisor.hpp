#pragma once

#include <bit>
#include <string>
#include <vector>

#include "variate/ir/front/value.hpp"
#include "variate/runtime/core/argument.hpp"

namespace variate::sampling {

/// A number from the host that a kernel divides by with one multiply, after Granlund and
/// Montgomery (1994). Both it and the dividend must be below 2^31.
class Divisor {
 public:
  struct Parts {
    Value<u32> quotient;
    Value<u32> remainder;
  };

  explicit Divisor(const std::string& name)
      : number_(Value<u32>::declare(name)),
        multiplier_(Value<u32>::declare(name + "_multiplier")),
        shift_(Value<u32>::declare(name + "_shift")) {}

  static void add_arguments(std::vector<runtime::Argument>& arguments, u64 number) {
    const u32 shift = std::bit_width(number - 1);
    const u64 multiplier = (((u64{1} << shift) - number) << 32) / number + 1;
    for (const u64 word : {number, multiplier, u64{shift}}) {
      arguments.push_back(runtime::Argument::scalar(static_cast<u32>(word)));
    }
  }

  Value<u32> number() const { return number_; }

  Parts divide(Value<u32> x) const {
    const Value<u32> quotient = (mul_hi(x, multiplier_) + x) >> shift_;
    return {quotient, x - quotient * number_};
  }

 private:
  Value<u32> number_;
  Value<u32> multiplier_;
  Value<u32> shift_;
};

}  // namespace variate::sampling
