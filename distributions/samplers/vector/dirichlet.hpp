#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Gammas over their sum: Devroye, "Non-Uniform Random Variate Generation" (1986), section XI.4.
struct Dirichlet {
  using BuiltIn = Dirichlet;

  Param alpha;

  static Description describe();
  void check(DType dtype) const;
  std::optional<Distribution> resolve() const;

  template <class Real>
  void fill_row(const Row& row) const;
};

namespace sampling {

/// The parts of `Dirichlet::fill_row`, which a fill may run as kernels of their own. A term and a
/// total are each a value, which is never negative, and a decay.
template <class Real>
struct DirichletPasses {
  /// Calls its argument with the terms of this member of the team, in the order of `for_each`.
  using EachTerm = std::function<void(const std::function<void(const Line<Real>&)>&)>;

  static Line<Real> term(const Row& row, const Param& alpha, Value<u32> entry);
  static Line<Real> total(const Row& row, const EachTerm& each_term);
  static Value<Real> share(const Line<Real>& term, const Line<Real>& total);
};

/// For each entry of a Dirichlet's sample, the derivative of the logarithm of its gamma variate.
struct DirichletSlopes {
  Param alpha;

  static Description describe();

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace sampling
}  // namespace variate
