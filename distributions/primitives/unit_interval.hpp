#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

/// [0, 1), in even steps of 2^-24 or 2^-53, from the word's top bits.
Value<float> unit(const Operand<u32>& word);
Value<double> unit(const Operand<u64>& word);

/// (0, 1), from the whole word, so that a logarithm of it has a long tail. The least value is
/// 2^-33 or 2^-65, and the greatest is the float just below 1.
Value<float> open_unit(const Operand<u32>& word);
Value<double> open_unit(const Operand<u64>& word);

}  // namespace variate
