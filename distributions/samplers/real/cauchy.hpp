#pragma once

#include <numbers>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/ir/math/near_zero.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Cauchy {
  using BuiltIn = Cauchy;

  Param loc = 0;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "cauchy",
            .params = {{"loc", &Cauchy::loc, range::finite, "the median"},
                       {"scale", &Cauchy::scale, range::non_negative,
                        "the distance from it to each quartile"},
                       sampling::method_param(&Cauchy::method)},
            .summary = "a peak with tails so heavy that it has no mean",
            .support = "all numbers",
            .method = "the inverse CDF of one word",
            .limits =
                "values stop at the dtype's greatest; parameters are refused if over about 1 in "
                "1,000 would",
            .example = "loc=1 scale=2"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    constexpr Number likely_z = 2 / (std::numbers::pi * sampling::stopped_share);
    const auto most =
        static_cast<double>(greatest(constraints.dtype()) * sampling::rounding_slack / likely_z);
    const Value<Real> room = fma(abs(loc.as<Real>()), static_cast<double>(-1 / likely_z), most);
    sampling::require_light_tail(constraints, scale.as<Real>() <= room);
  }

  Spread spread() const { return {loc.number(), scale.number()}; }

  Law law() const {
    return sampling::student_t_law(1).scaled(sampling::real_of(loc), sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    using Word = WordOf<Real>;
    constexpr Word quarter = Word{1} << (8 * sizeof(Real) - 2);
    // z = tan(pi (u - 1/2)). The angle is measured from the middle or from the nearer pole,
    // whichever is within pi / 4, so it is precise where it is small.
    const Value<Word> odd = draws[0] | 1;
    const Value<Real> angle = (cast<Real>(bit_cast<std::make_signed_t<Word>>(odd << 1)) *
                               (std::numbers::pi / 8 / quarter))
                                  .named("angle");
    const auto [sine, cosine] = ir::sin_cos_near_zero(angle);
    const Value<bool> is_middle = (odd - quarter < 2 * quarter).named("is_middle");
    const Value<Real> z =
        (select(is_middle, sine, -cosine) / select(is_middle, cosine, sine)).named("z");
    return sampling::keep_finite(draws.dtype(),
                                 shift_and_scale(z, loc.as<Real>(), scale.as<Real>()));
  }
};

}  // namespace variate
