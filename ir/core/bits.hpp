#pragma once

#include <bit>

#include "variate/ir/core/type.hpp"

namespace variate::ir {

// Internal: where the IR holds a scalar whose type is known only at run time, it keeps the bits
// zero-extended in a u64.

template <Scalar T>
constexpr u64 to_bits(T value) {
  if constexpr (sizeof(T) == 1) {
    return std::bit_cast<u8>(value);
  } else if constexpr (sizeof(T) == 2) {
    return std::bit_cast<u16>(value);
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<u32>(value);
  } else {
    return std::bit_cast<u64>(value);
  }
}

template <Scalar T>
constexpr T from_bits(u64 bits) {
  if constexpr (sizeof(T) == 1) {
    return std::bit_cast<T>(static_cast<u8>(bits));
  } else if constexpr (sizeof(T) == 2) {
    return std::bit_cast<T>(static_cast<u16>(bits));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(static_cast<u32>(bits));
  } else {
    return std::bit_cast<T>(bits);
  }
}

inline u64 all_ones(DType dtype) {
  return ~u64{0} >> (64 - bits_of(dtype));
}

/// The largest value of an integer dtype. For a signed one, the bits of the least are one more.
inline u64 largest(DType dtype) {
  return all_ones(dtype) >> (is_signed(dtype) ? 1 : 0);
}

inline i64 sign_extend(DType dtype, u64 bits) {
  const int spare = 64 - bits_of(dtype);
  return static_cast<i64>(bits << spare) >> spare;
}

}  // namespace variate::ir
