#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Discrete {
  using BuiltIn = Discrete;

  /// Weights or an Array for a fill. Inside a kernel, a DiscreteTable, whose method then counts.
  Param weights;
  Param offset = 0;
  /// A DiscreteMethod. By default, the one that rocRAND uses with the engine.
  Param method = Param::comptime(-1);

  static Description describe() {
    // In the order of DiscreteMethod.
    static constexpr std::array<std::string_view, 2> methods = {"alias", "cdf"};
    return {
        .name = "discrete",
        .params = {{"weights", &Discrete::weights, range::weights,
                    "one for each value, in any unit"},
                   {"offset", &Discrete::offset, range::whole, "the value of the first weight"},
                   {"method", &Discrete::method, range::one_of(methods),
                    "by default, rocRAND's for the engine"}},
        .summary = "whole numbers with the given weights",
        .support = "offset + k, for each weight k that is above 0",
        .method =
            "Walker's alias table, or a binary search of the CDF, on 32 bits and 32 more if needed",
        .limits =
            "At most 2^30 weights, and the dtype must hold every value. A share is right to 2^-32 "
            "divided by the number of weights with the alias table, and to 2^-63 with the CDF.",
        .output = Output::count,
        .own_bits = [](DType /*dtype*/) { return 32; },
        .example = "weights=1,0,5,2.5 offset=10"};
  }

  void constrain(const AnyConstraints& constraints) const;

  template <class Real>
  AnyValue operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Integer = std::make_signed_t<WordOf<Real>>;
    return (cast<Integer>(entry(draws)) + offset.as<Integer>()).any();
  }

 private:
  Value<u32> entry(const AnyDraws& draws) const;
};

}  // namespace variate
