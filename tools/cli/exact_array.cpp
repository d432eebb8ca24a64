#include "tools/cli/exact_array.hpp"

#include <algorithm>
#include <cmath>

#include "variate/ir/support/error.hpp"

namespace variate::cli {
namespace {

template <class T>
Array array_of(std::span<const Number> numbers, const Shape& shape) {
  return {std::vector<T>(numbers.begin(), numbers.end()), shape};
}

}  // namespace

Array exact_array(std::span<const Number> numbers, const Shape& shape) {
  const auto all = [&](auto predicate) { return std::ranges::all_of(numbers, predicate); };
  const bool are_whole = all([](Number x) { return std::abs(x) <= 0x1p64 && x == std::trunc(x); });
  if (!are_whole || all([](Number x) { return x == static_cast<double>(x); })) {
    return array_of<double>(numbers, shape);
  }
  if (all([](Number x) { return x >= -0x1p63 && x < 0x1p63; })) {
    return array_of<i64>(numbers, shape);
  }
  if (all([](Number x) { return x >= 0 && x < 0x1p64; })) {
    return array_of<u64>(numbers, shape);
  }
  throw InputError(
      "neither i64, u64 nor f64 holds all of its whole numbers exactly; keep them within one of "
      "those");
}

}  // namespace variate::cli
