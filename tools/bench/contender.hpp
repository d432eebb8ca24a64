#pragma once

#include "tools/cli/statistics.hpp"
#include "tools/cli/timing.hpp"
#include "variate/distributions/fill.hpp"

namespace variate::bench {

/// A fill to time, and the moments that its values must have.
struct Row {
  Distribution distribution;
  DType dtype;
  double mean;
  double deviation;
  Math math = Math::exact;
  const Engine* engine = &default_engine();

  std::string name() const;
};

Row uniform_row(DType dtype);
Row normal_row(DType dtype, Math math = Math::exact);
Row bernoulli_row(double p, DType dtype);
/// With the weights 1, 2, 3 and so on.
Row discrete_row(int count);
Row gamma_row(double shape, Math math = Math::exact);
Row beta_row(double a, double b, Math math = Math::exact);

/// One way to make a row's values.
struct Contender {
  std::string name;
  cli::Trial trial;
  /// Spoils the output, does the timed work once more, and measures what that wrote. A plain fill
  /// has none.
  std::function<cli::Moments()> output = {};
};

/// `work` launches on the device of `out`, or runs on the host for the CPU, and fills `out`.
Contender contender_on(const AnyBuffer& out, std::string name, const std::function<void()>& work);

Contender variate_contender(const Row& row, const AnyBuffer& out, Tuning tuning = {});

/// Throws unless the contender's output has the row's mean and deviation.
void check_output(const Row& row, const Contender& contender);

}  // namespace variate::bench
