#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "variate/distributions/laws/real_function.hpp"
#include "variate/distributions/params/param.hpp"

namespace variate {

/// The numbers from `low` to `high`. Either end may be infinite.
struct Interval {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

namespace sampling {

/// Internal: how the catalogue gives a law. Its variable is chosen so that the density has no pole
/// and light tails, and its mass lies within a few widths of 0.
struct StandardForm {
  RealFunction log_density;
  Interval support = {};
  double width = 1;
  /// Turns the variable into a value. It must never fall.
  std::optional<RealFunction> value = {};
  std::vector<double> points = {};
};

}  // namespace sampling

/// A distribution of real numbers that is sampled by a table of its quantiles. It converts to a
/// Distribution. Each dtype's table is made when it is first needed, and copies share the tables.
///
/// A law that cannot be inverted as accurately as docs/tables.md states throws an InputError that
/// says where and why.
class Law {
 public:
  /// From the logarithm of a density, which need not integrate to 1. Its mass is searched for.
  /// `points` are places that the search might miss, such as a very narrow peak beside a wide one.
  static Law from_log_density(const RealFunction& log_density, Interval support = {},
                              std::vector<double> points = {});
  /// From a CDF, which may have jumps. Only its rise within the support counts.
  static Law from_cdf(const RealFunction& cdf, Interval support = {});
  /// Bin k is uniform from `edges[k]` to `edges[k + 1]`, and has the mass `weights[k]`, in any
  /// unit.
  static Law from_histogram(std::vector<double> weights, std::vector<double> edges);

  /// The law of those values that lie from `low` to `high`, however rare they are.
  Law truncated(double low, double high) const;

  /// An interval that holds all values.
  Interval support() const;

  /// Internal.
  static Law from_standard_form(sampling::StandardForm form);
  /// Internal: the law that is always that number.
  static Law constant(double value);
  /// Internal: the law of loc + scale * x, for a scale of 0 or more.
  Law scaled(double loc, double scale) const;
  /// Internal: the law that a parameter holds.
  static Law of(const Param& param);
  /// Internal.
  Param as_param() const;

 private:
  struct Definition;
  class State;

  explicit Law(Definition definition);
  explicit Law(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace variate
