#include "tests/support/cdf_error.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <future>
#include <thread>

namespace variate::test {
namespace {

constexpr u64 all_words = u64{1} << 32;
constexpr u64 run_size = 1 << 20;

const Engine& counting_engine() {
  static const Engine engine = {
      .name = "counting",
      .block = [](const KeyArg&, Value<u32> low, Value<u32>) { return Line<u32>{low}; }};
  return engine;
}

/// The CDF, as a straight line across each 256 floats. That is off by under 10^-9, and spares a
/// slow call for each value.
class LinearCdf {
 public:
  explicit LinearCdf(const Cdf& cdf) : cdf_(&cdf) {}

  double operator()(float x) {
    const auto bits = std::bit_cast<u32>(x);
    if (const u32 first = bits & ~(span - 1); first != first_) {
      first_ = first;
      const Number start = (*cdf_)(std::bit_cast<float>(first));
      start_ = static_cast<double>(start);
      slope_ = static_cast<double>((*cdf_)(std::bit_cast<float>(first + span)) - start) / span;
    }
    return start_ + slope_ * (bits - first_);
  }

 private:
  static constexpr u32 span = 256;

  const Cdf* cdf_;
  u32 first_ = 1;
  double start_ = 0;
  double slope_ = 0;
};

double largest_in_run(const std::vector<float>& values, u64 first, const Cdf& exact) {
  LinearCdf cdf(exact);
  const auto share = [&](std::size_t k) { return static_cast<double>(first + k) / all_words; };
  double largest = 0;
  for (std::size_t begin = 0, end = 0; begin < values.size(); begin = end) {
    if (!std::isfinite(values[begin])) {
      return 1;
    }
    while (end < values.size() && values[end] == values[begin]) {
      ++end;
    }
    const double p = cdf(values[begin]);
    largest = std::max({largest, p - share(begin), share(end) - p});
  }
  return largest;
}

}  // namespace

double largest_cdf_error(const Distribution& distribution, const Cdf& cdf, u64 count,
                         bool must_rise) {
  static const Device device = Device::best();
  const u64 runs = std::clamp<u64>(count / run_size, 2, all_words / run_size);
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const Buffer<float> buffer = device.empty<float>(run_size);
  std::vector<std::future<double>> errors;
  for (u64 run = 0; run < runs; ++run) {
    const u64 first = run * (all_words / run_size - 1) / (runs - 1) * run_size;
    fill(buffer, distribution, {}, {.first = first, .engine = counting_engine()});
    errors.push_back(
        std::async(std::launch::async, [&cdf, first, must_rise, values = buffer.read()]() mutable {
          // Moved, so that they are freed now and not with the future.
          const std::vector<float> own = std::move(values);
          return must_rise && !std::ranges::is_sorted(own) ? 1 : largest_in_run(own, first, cdf);
        }));
    if (errors.size() >= cores) {
      errors[errors.size() - cores].wait();
    }
  }
  double largest = 0;
  for (std::future<double>& error : errors) {
    largest = std::max(largest, error.get());
  }
  return largest;
}

}  // namespace variate::test
