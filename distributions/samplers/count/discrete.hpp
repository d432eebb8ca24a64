#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Discrete {
  /// Weights or an Array for a fill. Inside a kernel, a DiscreteTable, whose method then counts.
  Param weights;
  Param offset = 0;
  /// A DiscreteMethod. By default, the one that rocRAND uses with the engine.
  Param method = Param::comptime(-1);

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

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
