#include "variate/distributions/samplers/real/chisquare.hpp"

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/samplers/real/gamma.hpp"

namespace variate {

Description Chisquare::describe() {
  return {
      .name = "chisquare",
      .params = {{"df", &Chisquare::df, range::positive_or_underflow, "the degrees of freedom"}},
      .summary = "a sum of df squared normals",
      .support = "above 0",
      .method = "a gamma of shape df / 2 and scale 2",
      .limits = "values stop at the least normal number, or at 2^-24 in f16",
      .own_bits = own_draws<2>,
      .example = "df=4"};
}

void Chisquare::check(DType dtype) const {
  require_shape(dtype, "df / 2", df.number() / 2);
  Gamma{df.number() / 2, 2}.check(dtype);
}

Spread Chisquare::spread() const {
  return Gamma{df.number() / 2, 2}.spread();
}

template <class Real>
Value<bool> Chisquare::is_valid(DType /*dtype*/) const {
  return df.as<Real>() * 0.5 <= greatest_shape<Real>;
}

template <class Real>
Attempt Chisquare::operator()(const Draws<Real>& draws) const {
  return Gamma{df.as<Real>() * 0.5, 2}(draws);
}

template Value<bool> Chisquare::is_valid<float>(DType) const;
template Value<bool> Chisquare::is_valid<double>(DType) const;
template Attempt Chisquare::operator()(const Draws<float>&) const;
template Attempt Chisquare::operator()(const Draws<double>&) const;

}  // namespace variate
