#pragma once

#include <optional>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_attempts.hpp"
#include "variate/distributions/samplers/count/count_method.hpp"

namespace variate {

/// Sampling without replacement: by sequential search below a mean of 16, and from there by
/// transformed rejection, with the hat that binomials use.
struct Hypergeometric {
  using BuiltIn = Hypergeometric;

  Param ngood;
  Param nbad;
  Param nsample;
  Param method = CountMethod::direct;

  /// Internal: the range of a number of items.
  static constexpr Range items{"a whole number from 0 to 2^62", 0, 0x1p62, false,
                               Range::Kind::whole};

  static Description describe() {
    return {.name = "hypergeometric",
            .params = {{"ngood", &Hypergeometric::ngood, items, "the number of good items"},
                       {"nbad", &Hypergeometric::nbad, items, "the number of bad items"},
                       {"nsample", &Hypergeometric::nsample, items, "how many items are taken"},
                       {"method", &Hypergeometric::method, range::method,
                        "a table is faster, gives other values, and takes single numbers"}},
            .summary = "how many good items a sample without replacement has",
            .support = "whole numbers from max(0, nsample - nbad) to min(ngood, nsample)",
            .method =
                "sequential search while the rarest count's mean is below 16, then transformed "
                "rejection with a binomial's hat; or a table, as for discrete",
            .limits =
                "From 2^32 items on, the dtype must have 64 bits. It must hold ngood or nsample, "
                "or else what a binomial of nsample trials needs. A table takes a variance up to "
                "2^32.",
            .output = Output::count,
            .own_bits = own_draws<2>,
            .example = "ngood=300 nbad=700 nsample=100"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    using Precise = sampling::DoubleFloat<Real>;
    const DType dtype = constraints.dtype();
    const Value<u64> good = ngood.as<u64>();
    const Value<u64> population = good + nbad.as<u64>();
    const Value<u64> sample = nsample.as<u64>();
    constraints.require(sample <= population,
                        "nsample ({nsample}) is above ngood + nbad ({ngood} + {nbad}); take fewer");
    constraints.require_of_dtype(population <= std::numeric_limits<WordOf<Real>>::max(),
                                 "{dtype} takes fewer than 2^32 items, not {ngood} + {nbad}");
    // Its tails are no heavier than those of sampling with replacement.
    const Precise share = Precise::of(good) / Precise::of(max(population, 1));
    const Precise mean = Precise::of(sample) * share;
    const Value<Real> variance = mean.head * max(share.complement().head, 0);
    sampling::require_counts(constraints,
                             min(good, sample) <= static_cast<u64>(greatest_whole(dtype)) ||
                                 sampling::holds_count_reach(dtype, mean, variance));
  }

  std::optional<Distribution> resolve() const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    using Word = WordOf<Real>;
    const Value<Word> good = ngood.as<Word>();
    const Value<Word> bad = nbad.as<Word>();
    return loan.settle(sampling::attempt_hypergeometric(good, bad, nsample.as<Word>(), draws));
  }
};

}  // namespace variate
