#include "variate/distributions/primitives/standard_laws.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

using Real = Value<double>;

/// Unlike a select, it computes only the side that is taken.
Real choose(Value<bool> condition, const std::function<Real()>& if_true,
            const std::function<Real()>& if_false) {
  Var<double> result(0);
  if_(condition, [&] { result = if_true(); }, [&] { result = if_false(); });
  return result;
}

/// For a y of 0 or more.
Real sinh_of(Real y) {
  const Real rise = expm1(y);
  return (rise + rise / (rise + 1)) / 2;
}

}  // namespace

double real_of(const Param& param) {
  return static_cast<double>(param.number());
}

double shape_of(const Param& param, double factor) {
  return std::clamp(real_of(param) * factor, 0x1p-200, 0x1p200);
}

Real exp_remainder(Real y) {
  const auto by_series = [&] {
    Real sum = 1;
    for (int k = 10; k > 2; --k) {
      sum = fma(sum * y, 1.0 / k, 1);
    }
    return sum * y * y / 2;
  };
  return choose(abs(y) < 0x1p-4, by_series, [&] { return expm1(y) - y; });
}

Real exp_times(Real y, double factor) {
  const Real root = exp(y / 2);
  return root * factor * root;
}

StandardForm normal_form() {
  return {[](Real z) { return z * z / -2; }};
}

StandardForm exponential_form() {
  return {[](Real y) { return -y; }, {.low = 0}};
}

StandardForm log_gamma_form(double shape) {
  const double unit = std::max(shape, 1.0);
  // Below 1, this form keeps the slope of the long lower tail, which is the shape.
  const auto log_density = [=](Real y) {
    return shape < 1 ? shape * y - exp(y) : -shape * exp_remainder(y);
  };
  return {.log_density = log_density, .width = 1 / std::sqrt(unit)};
}

/// With shares u and v of the shapes' sum n, the density is (v e^(-u y) + u e^(v y))^-n.
StandardForm log_ratio_form(double upper_shape, double lower_shape) {
  const double sum = upper_shape + lower_shape;
  const double u = upper_shape / sum;
  const double v = lower_shape / sum;
  const double log_u = exact_log(u);
  const double log_v = exact_log(v);
  const auto log_density = [=](Real y) {
    const auto far = [&] { return select(y > 0, v * y + log_u, log_v - u * y); };
    const auto near = [&] {
      const Real below = exp_remainder(-u * y);
      return log1p(v * below + u * exp_remainder(v * y));
    };
    return -sum * choose(max(v * y, -u * y) > 600, far, near);
  };
  const double variance = 1 / std::max(upper_shape, 1.0) + 1 / std::max(lower_shape, 1.0);
  return {.log_density = log_density, .width = std::sqrt(variance)};
}

Law law_of(StandardForm form, const RealFunction& value) {
  form.value = value;
  return Law::from_standard_form(std::move(form));
}

/// For x = sqrt(df) sinh(y), the density is cosh(y)^-df.
Law student_t_law(double df) {
  constexpr double far = 20;
  const double root = std::sqrt(df);
  const auto log_density = [=](Real y) {
    const auto near = [&] {
      const Real half = sinh_of(abs(y) / 2);
      return log1p(2 * half * half);
    };
    return -df * choose(abs(y) > far, [&] { return abs(y) - std::numbers::ln2; }, near);
  };
  const auto value = [=](Real y) {
    const Real size = choose(
        abs(y) > far, [&] { return exp_times(abs(y), root / 2); },
        [&] { return root * sinh_of(abs(y)); });
    return select(y < 0, -size, size);
  };
  return law_of({.log_density = log_density, .width = 1 / std::max(root, 1.0)}, value);
}

}  // namespace variate::sampling
