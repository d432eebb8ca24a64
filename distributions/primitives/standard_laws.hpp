#pragma once

// What the laws of several distributions share.

#include "variate/distributions/laws/law.hpp"
#include "variate/distributions/model/description.hpp"

namespace variate {

/// How a real distribution is sampled. The two give different values.
enum class RealMethod : u8 { direct, table };

namespace sampling {

/// Describes the `method` of a distribution that has a `law()`.
template <class Distribution>
ParamInfo method_param(Param Distribution::* member) {
  return ParamInfo("method", member, range::method,
                   "a table is faster, gives other values, and takes single numbers")
      .optional();
}

/// A parameter that is a number, as the nearest double.
double real_of(const Param& param);
/// The same, clamped to where the laws below can compute with it. They have their limits by then.
double shape_of(const Param& param, double factor = 1);

/// e^y - 1 - y, which keeps its relative precision near 0.
Value<double> exp_remainder(Value<double> y);
/// factor * e^y, also where e^y alone would overflow or underflow.
Value<double> exp_times(Value<double> y, double factor);

StandardForm normal_form();
StandardForm exponential_form();
/// Its variable is the logarithm of a gamma variate over max(shape, 1).
StandardForm log_gamma_form(double shape);
/// Its variable is the logarithm of the ratio of two gamma variates, each over its mean.
StandardForm log_ratio_form(double upper_shape, double lower_shape);

/// The law of `value(y)`, where y has that form.
Law law_of(StandardForm form, const RealFunction& value);
Law student_t_law(double df);

}  // namespace sampling
}  // namespace variate
