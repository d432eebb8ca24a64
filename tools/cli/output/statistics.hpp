#pragma once

#include <limits>
#include <vector>

#include "tools/cli/output/elements.hpp"
#include "variate/distributions/params/param.hpp"

namespace variate::cli {

/// They are Numbers, whose range holds the square of any double.
struct Moments {
  u64 count = 0;
  Number mean = 0;
  /// The sum of the squared distances from the mean.
  Number scatter = 0;
  Number least = std::numeric_limits<Number>::infinity();
  Number greatest = -std::numeric_limits<Number>::infinity();

  void merge(const Moments& other);
  /// The population's standard deviation: the scatter is divided by the count.
  Number deviation() const;
};

/// The moments of all values that pass by, and an evenly spaced few of them for a histogram.
class Statistics {
 public:
  /// `total` is how many values will be added.
  explicit Statistics(u64 total);

  void add(Elements elements);

  const Moments& moments() const { return moments_; }
  const std::vector<Number>& kept() const { return kept_; }

 private:
  template <class T>
  void add_block(std::span<const T> block);

  Moments moments_;
  u64 spacing_;
  std::vector<Number> kept_;
};

}  // namespace variate::cli
