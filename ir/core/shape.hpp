#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <string>

#include "variate/ir/core/type.hpp"

namespace variate {

/// The most axes that an array can have.
inline constexpr std::size_t max_rank = 32;

namespace ir {
/// Internal: throws an InputError for more than `max_rank` axes.
void check_rank(std::size_t rank);
}  // namespace ir

/// A small vector with one item for each axis of an array. It never allocates.
template <class T>
class Axes {
 public:
  // The unused items are neither cleared nor copied, which would show in the time of a small call.
  Axes() {}  // NOLINT(modernize-use-equals-default)
  Axes(const Axes& other) { *this = other; }
  Axes& operator=(const Axes& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    size_ = other.size_;
    // This bound keeps compilers from calling memcpy for an item or two.
    for (std::size_t axis = 0; axis < max_rank && axis != size_; ++axis) {
      items_[axis] = other.items_[axis];
    }
    return *this;
  }
  ~Axes() = default;

  Axes(std::initializer_list<T> items) : Axes(std::span<const T>(items)) {}
  explicit Axes(std::span<const T> items) : size_(items.size()) {
    ir::check_rank(size_);
    std::ranges::copy(items, items_.begin());
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  T* begin() { return items_.data(); }
  T* end() { return begin() + size_; }
  const T* begin() const { return items_.data(); }
  const T* end() const { return begin() + size_; }

  T& operator[](std::size_t axis) { return items_[axis]; }
  const T& operator[](std::size_t axis) const { return items_[axis]; }
  T& back() { return items_[size_ - 1]; }
  const T& back() const { return items_[size_ - 1]; }

  void push_back(const T& item) {
    ir::check_rank(size_ + 1);
    items_[size_++] = item;
  }
  void pop_back() { --size_; }

  /// The first `count` axes.
  Axes first(std::size_t count) const { return Axes(std::span(items_).first(count)); }

  bool operator==(const Axes& other) const { return std::ranges::equal(*this, other); }

 private:
  std::array<T, max_rank> items_;
  std::size_t size_ = 0;
};

/// The length of each axis of an array.
using Shape = Axes<u64>;
/// The step along each axis, in elements. A stride may be zero or negative.
using Strides = Axes<i64>;

/// The product of the lengths. Throws an InputError if it is 2^64 or more.
u64 element_count(const Shape& shape);
/// The strides of a contiguous array whose last axis runs fastest.
Strides row_major(const Shape& shape);

/// The shape as text, such as "3x4", or "()" for no axis.
std::string shape_text(const Shape& shape);

namespace ir {
/// Internal: the coordinates at a row-major index, such as "[1, 2]". Empty for no axis.
std::string subscript_text(const Shape& shape, u64 place);
}  // namespace ir

}  // namespace variate
