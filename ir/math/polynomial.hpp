#pragma once

#include <array>

#include "variate/ir/front/value.hpp"

namespace variate::ir {

/// Horner's rule: one fma for each degree. The constant term is first.
template <class Real, std::size_t terms>
Value<Real> polynomial(const std::array<Real, terms>& coefficients, Value<Real> x) {
  Value<Real> sum = coefficients.back();
  for (std::size_t k = terms - 1; k > 0; --k) {
    sum = fma(sum, x, coefficients[k - 1]);
  }
  return sum;
}

}  // namespace variate::ir
