#pragma once

#include <bit>
#include <string>

#include "variate/runtime/algorithms/walks/arguments.hpp"

namespace variate::runtime {

/// A number from the host that a kernel divides by with one multiply, after Granlund and
/// Montgomery (1994). Both it and the dividend must be below 2^31.
class Divisor {
 public:
  struct Parts {
    Value<u32> quotient;
    Value<u32> remainder;
  };

  template <class Launch, class Get>
  Divisor(ArgumentList<Launch>& arguments, const std::string& name, Get get)
      : number_(arguments.template scalar<u32>(name, get)),
        multiplier_(arguments.template scalar<u32>(
            name + "_multiplier",
            [get](const Launch& launch) { return multiplier_for(get(launch)); })),
        shift_(arguments.template scalar<u32>(name + "_shift", [get](const Launch& launch) {
          return std::bit_width(u64{get(launch)} - 1);
        })) {}

  Value<u32> number() const { return number_; }

  Parts divide(Value<u32> x) const {
    const Value<u32> quotient = (mul_hi(x, multiplier_) + x) >> shift_;
    return {quotient, x - quotient * number_};
  }

 private:
  static u64 multiplier_for(u64 number) {
    return ((std::bit_ceil(number) - number) << 32) / number + 1;
  }

  Value<u32> number_;
  Value<u32> multiplier_;
  Value<u32> shift_;
};

}  // namespace variate::runtime
