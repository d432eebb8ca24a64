#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/model/broadcast.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

/// From two gammas: Devroye, "Non-Uniform Random Variate Generation" (1986), section IX.4.
struct Beta {
  using BuiltIn = Beta;

  Param a;
  Param b;
  Param method = RealMethod::direct;

  static Description describe() {
    return {
        .name = "beta",
        .params = {{"a", &Beta::a, range::positive_or_underflow, "the shape that pulls toward 1"},
                   {"b", &Beta::b, range::positive_or_underflow, "the shape that pulls toward 0"},
                   sampling::method_param(&Beta::method)},
        .summary = "proportions and probabilities",
        .support = "[0, 1]; the ends only by rounding",
        .method = "x / (x + y) of two gammas, with their ratio in logarithms for small shapes",
        .own_bits = own_draws<4>,
        .example = "a=2 b=5"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape(constraints, "a", a);
    sampling::require_shape(constraints, "b", b);
    // The host needs no such limit, since `resolve` scales up shapes that would both underflow.
    if (!constraints.is_on_host()) {
      const Value<Real> larger = max(a.as<Real>(), b.as<Real>());
      constraints.require(
          min(a.as<Real>(), b.as<Real>()) > 0 || larger >= least_kept<Real> * 0x1p40,
          "a and b are both too small for {real}");
    }
  }

  Spread spread() const {
    const Number total = a.number() + b.number() + 2;
    const Number mean = (a.number() + 1) / total;
    return {mean, std::sqrt(mean * (b.number() + 1)) / total};
  }

  std::optional<Distribution> resolve() const {
    const auto least = [](const Param& shape) {
      return shape.is_array() ? shape.array().least() : shape.number();
    };
    if (!a.is_on_host() || !b.is_on_host() || !(std::min(least(a), least(b)) < least_kept<float>)) {
      return std::nullopt;
    }
    const Distribution all = *this;
    const Shape shape = batch_shape(all);
    std::vector<double> as;
    std::vector<double> bs;
    bool is_lifted = false;
    for (u64 place = 0; place < element_count(shape); ++place) {
      const Params numbers = set_at(all, shape, place);
      std::array pair = {static_cast<double>(numbers[0].number()),
                         static_cast<double>(numbers[1].number())};
      is_lifted = sampling::lift_tiny_shapes(pair) || is_lifted;
      as.push_back(pair[0]);
      bs.push_back(pair[1]);
    }
    if (!is_lifted) {
      return std::nullopt;
    }
    return shape.empty() ? Beta{as[0], bs[0]} : Beta{Array(as, shape), Array(bs, shape)};
  }

  Law law() const {
    std::array shapes = {sampling::real_of(a), sampling::real_of(b)};
    sampling::lift_tiny_shapes(shapes);
    const double odds = std::clamp(shapes[0] / shapes[1], 0x1p-1000, 0x1p1000);
    const auto value = [=](Value<double> y) {
      const Value<double> ratio = sampling::exp_times(y, odds);
      return select(ratio < 1, ratio / (1 + ratio), 1 - 1 / (1 + ratio));
    };
    return sampling::law_of(
        sampling::log_ratio_form(sampling::shape_of(shapes[0]), sampling::shape_of(shapes[1])),
        value);
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> alpha = max(a.as<Real>(), least_kept<Real>).named("alpha");
    const Value<Real> beta = max(b.as<Real>(), least_kept<Real>).named("beta");
    const sampling::GammaAttempt<Real> first = sampling::attempt_gamma(alpha, draws[0], draws[1]);
    const sampling::GammaAttempt<Real> second = sampling::attempt_gamma(beta, draws[2], draws[3]);

    // Each decay / shape may overflow, so their difference is taken at the smaller shape's scale.
    const Value<Real> smaller = min(alpha, beta).named("smaller");
    const Value<Real> a_weight = flush_tiny(smaller / alpha).named("a_weight");
    const Value<Real> b_weight = flush_tiny(smaller / beta).named("b_weight");
    const Value<Real> half_rate = (0.5 / smaller).named("half_rate");
    // Both gammas are scaled up, so that neither underflows while its share of the sum does not.
    const Value<Real> lift = (0x1p60 / (alpha + beta + 1)).named("lift");

    Var<Real> x(first.value, "x");
    Var<Real> y(second.value, "y");
    if_(smaller < 1, [&] {
      const Value<Real> gap = flush_tiny(first.decay * a_weight - second.decay * b_weight);
      const Value<Real> root = flush_tiny(exp(-abs(gap) * half_rate));
      const Value<Real> x_root = select(gap > 0, root, 1);
      const Value<Real> y_root = select(gap > 0, 1, root);
      x = flush_tiny(x * lift * x_root * x_root);
      y = flush_tiny(y * lift * y_root * y_root);
    });
    // From the nearer end, so that values near 1 are rounded as well as those near 0.
    const Value<Real> share = flush_tiny(min(x, y) / (x + y)).named("share");
    const Value<Real> value = differentiated_as(select(x < y, share, 1 - share), [&] {
      return sigmoid(first.log_ratio(alpha, second, beta) + (log(alpha) - log(beta)));
    });
    // The two are independent, so rejecting both when either fails keeps each one's distribution.
    return loan.settle({value, first.accepted && second.accepted});
  }
};

}  // namespace variate
