#pragma once

#include "variate/distributions/keys/key_arg.hpp"

namespace variate::sampling {

struct Quotient {
  Value<u64> whole;
  Value<u64> remainder;
};

/// Quick for a divisor that all elements share. That must be from 1 to 2^63.
Quotient divide(Value<u64> x, Value<u64> divisor);

/// Where `start` goes in the permutation of [0, n) that has that number.
Value<u64> permuted(const KeyArg& key, Value<u64> n, Value<u64> number, Value<u64> start);

}  // namespace variate::sampling
