#pragma once

// What the examples share: each runs on the device that its argument names, and checks its result.

#include <cmath>
#include <iostream>
#include <stdexcept>
#include <string>

#include <variate/variate.hpp>

inline void expect(bool holds, const std::string& claim) {
  if (!holds) {
    throw std::runtime_error("it is not true that " + claim);
  }
  std::cout << claim << '\n';
}

struct Moments {
  double mean = 0;
  double deviation = 0;
};

inline Moments moments_of(const std::vector<float>& values) {
  double sum = 0;
  double sum_of_squares = 0;
  for (const double x : values) {
    sum += x;
    sum_of_squares += x * x;
  }
  const auto count = static_cast<double>(values.size());
  const double mean = sum / count;
  return {mean, std::sqrt(sum_of_squares / count - mean * mean)};
}

/// Whether the values have about these moments: within five standard errors of the mean.
inline bool has_moments(const std::vector<float>& values, Moments exact) {
  const Moments found = moments_of(values);
  const double tolerance = 5 * exact.deviation / std::sqrt(static_cast<double>(values.size()));
  return std::abs(found.mean - exact.mean) < tolerance &&
         std::abs(found.deviation - exact.deviation) < tolerance;
}

inline int run_example(int argc, char** argv, void (*example)(const variate::Device&)) {
  try {
    example(argc > 1 ? variate::Device::open(argv[1]) : variate::Device::best());
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
