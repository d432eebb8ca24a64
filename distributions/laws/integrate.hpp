#pragma once

#include "variate/distributions/laws/panel.hpp"
#include "variate/distributions/laws/real_function.hpp"

namespace variate::sampling {

/// A function that defines a law, and what is known of where its mass lies.
struct Curve {
  Reading reading;
  RealFunction function;
  /// Places where it may peak, jump or have a pole.
  std::vector<double> points = {};
  /// For one of the catalogue, whose mass lies about this near to 0. For any other it is 0, and the
  /// mass is searched for.
  double width = 0;
};

/// Models the law from `low` to `high` by panels, which are split until they are accurate enough
/// for a table of f64, or else of f32. Throws an InputError that says where and why they cannot be.
/// `shown` turns a place into the number that a message names.
Flanks integrate(const Curve& curve, double low, double high, bool is_for_f64,
                 const std::function<double(double)>& shown);

}  // namespace variate::sampling
