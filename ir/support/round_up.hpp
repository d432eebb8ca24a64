#pragma once

#include <concepts>
#include <type_traits>

namespace variate {

/// The least multiple of `unit` that is not below `number`, which is 0 or more.
template <std::integral T>
constexpr T round_up(T number, std::type_identity_t<T> unit) {
  return (number + unit - 1) / unit * unit;
}

}  // namespace variate
