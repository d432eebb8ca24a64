#pragma once

#include <doctest/doctest.h>

#include "tests/runtime/conformance/dice.hpp"
#include "tests/runtime/conformance/every_device.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/algorithms.hpp"

namespace variate::test {

/// Where the elements of a tensor lie in its buffer.
struct Placing {
  static Placing contiguous(const Shape& shape);
  /// Its axes lie in any order, and some are padded, reversed or take every other element.
  static Placing random(Dice& dice, const Shape& shape);

  /// The offset of each element of an array to which this broadcasts, in row-major order.
  std::vector<u64> offsets(const Shape& whole) const;

  /// A tensor that holds `values`, which are in row-major order. Its gaps hold `gap`.
  template <Scalar T>
  AnyTensor upload(const Device& device, const std::vector<T>& values, T gap = {}) const {
    return {device.upload(spread(values, gap)), shape, strides, origin};
  }

  template <Scalar T>
  std::vector<T> spread(const std::vector<T>& values, T gap = {}) const {
    std::vector<T> all(size, gap);
    for (std::size_t k = 0; const u64 offset : offsets(shape)) {
      all[offset] = values[k++];
    }
    return all;
  }

  Shape shape;
  Strides strides;
  u64 origin = 0;
  u64 size = 0;
};

/// The whole buffer of a tensor.
template <Scalar T>
std::vector<T> read(const AnyTensor& tensor) {
  return Buffer<T>(tensor.buffer()).read();
}

template <Scalar T>
AnyTensor empty(const Device& device, const Shape& shape) {
  return {device.empty<T>(element_count(shape)), shape};
}

/// Of both signs and many sizes, so that every order of summing gives other bits.
std::vector<float> rough_floats(Dice& dice, u64 count);

/// Compares bits, and names the first difference.
template <Scalar T>
void check_same(const std::vector<T>& found, const std::vector<T>& expected) {
  REQUIRE(found.size() == expected.size());
  const auto bits = [](T x) { return ir::to_bits(x); };
  const auto [left, right] = std::ranges::mismatch(found, expected, {}, bits, bits);
  if (left != found.end()) {
    FAIL_CHECK("element ", left - found.begin(), " has the bits ", bits(*left), ", not ",
               bits(*right));
  }
}

/// Checks that `call` throws an Error whose message has those words.
void check_refused(std::string_view words, const std::function<void()>& call);

}  // namespace variate::test
