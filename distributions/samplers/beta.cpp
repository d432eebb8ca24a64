#include "variate/distributions/samplers/beta.hpp"

#include "variate/distributions/samplers/gamma_core.hpp"

namespace variate {

Description Beta::describe() {
  return {.name = "beta",
          .params = {{"a", &Beta::a, range::positive, "the shape that pulls toward 1"},
                     {"b", &Beta::b, range::positive, "the shape that pulls toward 0"}},
          .summary = "proportions and probabilities",
          .support = "[0, 1]; the ends only by rounding",
          .method = "x / (x + y) of two gammas, with their ratio in logarithms for small shapes",
          .own_bits = own_draws<4>};
}

void Beta::check(DType dtype) const {
  require_shape(dtype, "a", a.number());
  require_shape(dtype, "b", b.number());
  require_room(dtype, (a.number() + 1) / (a.number() + b.number() + 1), 1);
}

template <class Real>
Value<bool> Beta::is_valid(DType /*dtype*/) const {
  return is_shape(a.as<Real>()) && is_shape(b.as<Real>());
}

template <class Real>
Attempt Beta::operator()(const Draws<Real>& draws) const {
  const GammaAttempt<Real> first = attempt_gamma(a.as<Real>(), draws[0], draws[1]);
  const GammaAttempt<Real> second = attempt_gamma(b.as<Real>(), draws[2], draws[3]);

  // Each decay / shape may overflow, so their difference is taken at the smaller shape's scale.
  const Value<Real> smaller = min(a.as<Real>(), b.as<Real>()).named("smaller");
  const Value<Real> a_weight = flush_tiny(smaller / a.as<Real>()).named("a_weight");
  const Value<Real> b_weight = flush_tiny(smaller / b.as<Real>()).named("b_weight");
  const Value<Real> half_rate = (0.5 / smaller).named("half_rate");
  // Lifted together, neither gamma underflows while its share of the sum is still a number.
  const Value<Real> lift = (0x1p60 / (a.as<Real>() + b.as<Real>() + 1)).named("lift");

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
  // The two are independent, so rejecting both when either fails keeps each one's distribution.
  return {select(x < y, share, 1 - share), first.accepted && second.accepted};
}

template Value<bool> Beta::is_valid<float>(DType) const;
template Value<bool> Beta::is_valid<double>(DType) const;
template Attempt Beta::operator()(const Draws<float>&) const;
template Attempt Beta::operator()(const Draws<double>&) const;

}  // namespace variate
