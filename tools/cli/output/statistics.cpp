#include "tools/cli/output/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "variate/ir/core/half.hpp"

namespace variate::cli {
namespace {

/// Few enough to stay in the nearest cache between two passes, and for sums to lose few digits.
constexpr std::size_t block_size = 4096;
constexpr u64 most_kept = 100'000;
/// Sums are kept in this many lanes, because a compiler may not reorder float additions itself.
constexpr std::size_t lanes = 32;

template <class T, class Step>
void for_each_in_lanes(std::span<const T> values, const Step& step) {
  const std::size_t whole = values.size() / lanes * lanes;
  for (std::size_t start = 0; start < whole; start += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      step(lane, values[start + lane]);
    }
  }
  for (const T value : values.subspan(whole)) {
    step(0, value);
  }
}

template <class T>
std::pair<T, T> extremes(std::span<const T> values) {
  std::array<T, lanes> least;
  least.fill(values.front());
  std::array<T, lanes> greatest = least;
  for_each_in_lanes(values, [&](std::size_t lane, T value) {
    least[lane] = std::min(least[lane], value);
    greatest[lane] = std::max(greatest[lane], value);
  });
  return {std::ranges::min(least), std::ranges::max(greatest)};
}

/// A power of two that brings doubles near 1, so that their squares neither overflow nor vanish.
template <class T>
double scale_for(T least, T greatest) {
  if constexpr (std::same_as<T, double>) {
    const int exponent = std::ilogb(std::max(std::abs(least), std::abs(greatest)));
    return std::ldexp(1.0, -std::clamp(exponent, -1000, 1000));
  } else {
    return 1;
  }
}

/// How far `value` is above `least`. A 64-bit integer is subtracted before it is rounded.
template <class T>
double height(T value, T least, double scale) {
  if constexpr (std::same_as<T, double>) {
    return value * scale - least * scale;
  } else if constexpr (sizeof(T) == 8) {
    return static_cast<double>(static_cast<u64>(value) - static_cast<u64>(least));
  } else {
    return static_cast<double>(value) - static_cast<double>(least);
  }
}

/// Sums are taken from the least value up, so that a large mean does not swamp a small deviation.
template <class T>
Moments moments_of(std::span<const T> values) {
  const std::pair<T, T> ends = extremes(values);
  const double scale = scale_for(ends.first, ends.second);
  std::array<double, lanes> sums{};
  std::array<double, lanes> squares{};
  for_each_in_lanes(values, [&](std::size_t lane, T value) {
    const double above = height(value, ends.first, scale);
    sums[lane] += above;
    squares[lane] += above * above;
  });
  const Number sum = std::reduce(sums.begin(), sums.end());
  const Number square = std::reduce(squares.begin(), squares.end());
  const Number count = values.size();
  return {.count = values.size(),
          .mean = ends.first + sum / count / scale,
          .scatter = std::max<Number>(square - sum * sum / count, 0) / scale / scale,
          .least = static_cast<Number>(ends.first),
          .greatest = static_cast<Number>(ends.second)};
}

template <class Half>
std::vector<float> every_value() {
  std::vector<float> values(std::size_t{1} << 8 * sizeof(Half));
  for (std::size_t bits = 0; bits < values.size(); ++bits) {
    values[bits] = ir::widen(dtype_of<Half>(), bits);
  }
  return values;
}

}  // namespace

// The pairwise update of Chan, Golub and LeVeque.
void Moments::merge(const Moments& other) {
  const Number share = static_cast<Number>(other.count) / (count + other.count);
  const Number step = other.mean - mean;
  scatter += other.scatter + step * step * share * count;
  mean += step * share;
  count += other.count;
  least = std::min(least, other.least);
  greatest = std::max(greatest, other.greatest);
}

Number Moments::deviation() const {
  return std::sqrt(scatter / count);
}

Statistics::Statistics(u64 total)
    : spacing_(total <= most_kept ? 1 : (total - 1) / most_kept + 1) {}

template <class T>
void Statistics::add_block(std::span<const T> block) {
  if constexpr (is_narrow_float(dtype_of<T>())) {
    static const std::vector<float> values = every_value<T>();
    std::array<float, block_size> widened;
    std::ranges::transform(block, widened.begin(), [](T half) { return values[half.bits]; });
    add_block(std::span<const float>(widened).first(block.size()));
  } else {
    for (u64 k = kept_.size() * spacing_ - moments_.count; k < block.size(); k += spacing_) {
      kept_.push_back(block[k]);
    }
    moments_.merge(moments_of(block));
  }
}

void Statistics::add(Elements elements) {
  elements.visit([this](auto values) {
    for (std::size_t start = 0; start < values.size(); start += block_size) {
      add_block(values.subspan(start, std::min(block_size, values.size() - start)));
    }
  });
}

}  // namespace variate::cli
