#pragma once

#include <limits>
#include <span>
#include <vector>

#include "variate/distributions/laws/flank.hpp"

namespace variate::sampling {

/// What the values of a law's function are.
enum class Reading : unsigned char { log_density, cdf };

/// A stretch of a law's variable, with a model of the law that rests on a few samples there.
class Panel {
 public:
  /// Where a panel samples the function. The two ends come first.
  static std::vector<double> nodes(double low, double high);

  Panel(Reading reading, std::vector<double> nodes, std::span<const double> values);

  double low() const { return nodes_[0]; }
  double high() const { return nodes_[1]; }
  double middle() const { return low() / 2 + high() / 2; }
  bool has_pole() const { return power_ != 0; }
  bool can_split() const;
  double split_point() const;

  /// The logarithm of the unit that the figures below are in, since a density may have any size.
  double log_unit() const { return log_unit_; }
  double mass() const { return mass_; }
  double error() const { return error_; }
  /// The mass that it would have at its least density.
  double least_mass() const { return least_mass_; }
  /// The logarithm of the mass that a peak between its nodes might have, in no unit.
  double log_hidden_mass() const { return log_hidden_mass_; }

  /// The greatest value of the function.
  double level() const { return level_; }
  /// A place where the function is not a number, or else NaN.
  double undefined_at() const { return undefined_at_; }

  Segment segment(double unit, bool runs_down) const;

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  void model_density();
  void model_pole(std::size_t end);
  void model_cdf();
  double highest_hidden_level() const;
  Interpolant interpolant(bool runs_down) const;

  Reading reading_;
  std::vector<double> nodes_;
  std::vector<double> values_;
  double level_ = -infinity;
  double undefined_at_ = std::numeric_limits<double>::quiet_NaN();
  double log_unit_ = 0;
  double mass_ = 0;
  double error_ = 0;
  double least_mass_ = 0;
  double log_hidden_mass_ = -infinity;
  double power_ = 0;
  bool has_pole_at_top_ = false;
};

}  // namespace variate::sampling
