#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

/// A uniform on [0, 1), in even steps of 2^-24 or 2^-53, from the word's top bits.
Value<float> unit(const Operand<u32>& word);
Value<double> unit(const Operand<u64>& word);

/// A uniform on (0, 1), from all of the word, so that its logarithm has a long tail. The least
/// value is 2^-33 or 2^-65, and the greatest is the float just below 1.
Value<float> open_unit(const Operand<u32>& word);
Value<double> open_unit(const Operand<u64>& word);

}  // namespace variate
