#pragma once

#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "variate/ir/core/shape.hpp"

namespace variate {

/// A number on the host. It holds every f64, i64 and u64 exactly.
using Number = long double;

namespace sampling {
struct ConvertedArrays;
}

/// An immutable array on the host, for use as a parameter. It is uploaded once to each device that
/// needs it, and copies share the elements and the uploads.
class Array {
 public:
  /// Takes the values in row-major order. Throws an InputError unless they fill the shape.
  template <Scalar T>
  Array(std::vector<T> values, const Shape& shape) {
    take(std::move(values), shape);
  }

  /// An array with one axis.
  template <Scalar T>
  explicit Array(std::vector<T> values) {
    const Shape shape = {values.size()};
    take(std::move(values), shape);
  }

  /// Internal: an array in the caller's memory, which must not change while any copy lives.
  static Array view(const void* elements, DType dtype, const Shape& shape);

  DType dtype() const { return contents_->dtype; }
  const Shape& shape() const { return contents_->shape; }
  u64 size() const { return contents_->size; }
  /// The element at a row-major index.
  Number operator[](u64 place) const;

  /// The least and the greatest element. Both are NaN if any element is.
  Number least() const { return contents_->least; }
  Number greatest() const { return contents_->greatest; }
  /// Whether every element is an integer.
  bool is_whole() const { return contents_->is_whole; }

  /// Internal: the bits of the elements from `first` on.
  void read_bits(u64 first, std::span<u64> bits) const;
  /// Internal: the elements from `first` on.
  void read(u64 first, std::span<Number> numbers) const;
  /// Internal: whether it is a `view`, and so serves one call.
  bool is_view() const { return contents_->elements.use_count() == 0; }
  /// Internal.
  const void* data() const { return contents_->elements.get(); }
  /// Internal.
  sampling::ConvertedArrays& converted() const { return *contents_->converted; }

 private:
  struct Contents {
    std::shared_ptr<const void> elements;
    DType dtype;
    u64 size;
    Shape shape;
    std::shared_ptr<sampling::ConvertedArrays> converted;
    Number least = std::numeric_limits<Number>::infinity();
    Number greatest = -std::numeric_limits<Number>::infinity();
    bool is_whole = true;
  };

  Array() = default;

  template <class T>
  void take(std::vector<T> values, const Shape& shape) {
    if constexpr (std::same_as<T, bool>) {
      take(std::vector<u8>(values.begin(), values.end()), shape);
    } else {
      const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
      adopt({owner, owner->data()}, dtype_of<T>(), owner->size(), shape);
    }
  }

  void adopt(std::shared_ptr<const void> elements, DType dtype, u64 size, const Shape& shape);

  std::shared_ptr<Contents> contents_;
};

namespace sampling {

/// Calls `visit` with spans that hold `count` elements from `first` on, which is faster than
/// indexing. They are of floats, doubles or Numbers.
template <class Visit>
void for_each_chunk(const Array& array, u64 first, u64 count, const Visit& visit) {
  std::array<Number, 1024> numbers;
  for (const u64 end = first + count; first < end; first += numbers.size()) {
    const u64 size = std::min<u64>(numbers.size(), end - first);
    if (array.dtype() == DType::f64) {
      visit(std::span(static_cast<const double*>(array.data()) + first, size));
    } else if (array.dtype() == DType::f32) {
      visit(std::span(static_cast<const float*>(array.data()) + first, size));
    } else {
      array.read(first, std::span(numbers).first(size));
      visit(std::span(numbers).first(size));
    }
  }
}

}  // namespace sampling
}  // namespace variate
