#pragma once

#include "tests/support/goodness_of_fit.hpp"

namespace variate::test {

/// For a sampler whose f32 rises with its one word: the largest distance between the exact CDF of a
/// word's value and either end of the word's share of [0, 1]. That bounds the distance between the
/// two CDFs, rounding included. Of the 2^32 words it takes `count`, in evenly spread runs. With
/// `must_rise`, a value that is below the one before it counts as an error of 1.
double largest_cdf_error(const Distribution& distribution, const Cdf& cdf, u64 count,
                         bool must_rise = false);

}  // namespace variate::test
