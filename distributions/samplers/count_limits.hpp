#pragma once

#include <cmath>

#include "variate/distributions/sampler.hpp"

namespace variate {

// Counts are never rounded, so a float holds them only as far as it holds every whole number.

Number least_whole(DType dtype);
Number greatest_whole(DType dtype);

/// Throws an InputError that names a dtype that would do, unless `dtype` holds all of these.
void require_whole_numbers(DType dtype, Number least, Number most);

/// Values that are less likely than e^-45, or 3e-20, need no room in the dtype.
inline constexpr double negligible_log_chance = 45;

/// What a Poisson or a binomial count passes with negligible chance, by Bernstein's inequality.
/// `Real` is a Number on the host and a Value in a kernel.
template <class Real>
Real count_reach(Real mean, Real variance) {
  using std::sqrt;
  constexpr double third = negligible_log_chance / 3;
  return mean + third + sqrt(third * third + 2 * negligible_log_chance * variance);
}

}  // namespace variate
