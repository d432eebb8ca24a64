#pragma once

#include <optional>

#include "variate/distributions/keys/words.hpp"
#include "variate/distributions/primitives/double_float.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {

/// The hat of Hörmann's transformed rejection, from "The generation of binomial random variates"
/// (1993), for a mean of at least `least_rejection_mean`. With p = 0 it covers the Poisson too.
///
/// A float is too coarse to reach each of a wide distribution's counts equally often. So there the
/// hat picks a cell of 2^j counts, some hundreds to a deviation, and j random bits pick within it.
template <class Real>
class CountHat {
 public:
  using Word = WordOf<Real>;

  struct Candidate {
    Value<Word> count;
    /// The count less `anchor()`.
    Value<Real> step;
    /// The count plus a half, less the mean.
    Value<Real> distance;
    /// If this is false, the candidate is so far out that its count and distance mean nothing.
    Value<bool> is_near;
    /// The hat is alpha / `slope` here, and `height` is a random part of alpha.
    Value<Real> slope;
    Value<Real> height;

    /// Whether it is accepted, if it lies in the support and has that `log_count_weight`.
    Value<bool> passes(Value<Real> log_weight) const;
  };

  /// No Poisson is accepted less often than this.
  static constexpr double least_share = 0.75;

  /// Does the work on the parameters alone. Construct it outside any branch, so that it can be
  /// hoisted. The mean is lam or (n + 1) p, and p is at most a half. If `share` is given, exactly
  /// that share of a Poisson's candidates is accepted.
  CountHat(const DoubleFloat<Real>& mean, Value<Real> p, std::optional<double> share = {});
  /// For a count of another deviation, which is skewed as a binomial with that p is.
  CountHat(const DoubleFloat<Real>& mean, Value<Real> p, Value<Real> deviation,
           std::optional<double> share);

  /// An integer near the mean.
  Value<Real> anchor() const { return anchor_; }

  Candidate propose(Value<Word> place_word, Value<Word> height_word) const;

 private:
  Value<Real> anchor_;
  Value<Word> whole_anchor_;
  Value<Real> anchor_distance_;
  Value<Word> cell_bits_;
  Value<Word> cell_mask_;
  // These are in cells, and named as in the paper.
  Value<Real> a_;
  Value<Real> twice_a_;
  Value<Real> b_;
  Value<Real> c_;
  Value<Real> alpha_;
};

/// With y = k + 1/2, log(k!) = y log(y) - y + log(2 pi) / 2 - `stirling_excess(y)`.
template <class Real>
Value<Real> stirling_excess(Value<Real> y);

/// The log of sqrt(2 pi mean) times the Poisson probability of the count `middle` - 1/2, which is
/// `distance` = `middle` - `mean` away. A binomial's weight is the product of two such, one for
/// the successes and one for the failures.
///
/// No large terms cancel in it, as in Loader, "Fast and accurate computation of binomial
/// probabilities" (2000).
template <class Real>
Value<Real> log_count_weight(Value<Real> middle, Value<Real> mean, Value<Real> distance);

}  // namespace variate::sampling
