#pragma once

#include <array>
#include <tuple>

#include "variate/ir/core/shape.hpp"
#include "variate/runtime/core/buffer.hpp"

namespace variate {

/// Places an output inside a larger array. It gets exactly that slice of the array's values.
struct Shard {
  /// The shape of the whole array. If it is empty, the output is the whole array.
  Shape shape = {};
  /// The coordinates in that array of the output's first element.
  Shape origin = {};
};

/// A buffer with a shape and strides, whose dtype and rank are chosen at run time.
class AnyTensor {
 public:
  /// `strides` count elements, and `origin` is the index in the buffer of the element whose indices
  /// are all 0. Throws an InputError unless every element lies inside the buffer.
  AnyTensor(AnyBuffer buffer, const Shape& shape, const Strides& strides, u64 origin = 0);
  /// A contiguous tensor in row-major order.
  AnyTensor(AnyBuffer buffer, const Shape& shape);
  /// A tensor with one axis, over the entire buffer.
  AnyTensor(const AnyBuffer& buffer);

  /// The buffer, dtype, shape, strides and origin that the tensor was made with.
  const AnyBuffer& buffer() const { return buffer_; }
  DType dtype() const { return buffer_.dtype(); }
  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  u64 origin() const { return origin_; }

 private:
  AnyBuffer buffer_;
  Shape shape_;
  Strides strides_;
  u64 origin_;
};

/// A tensor whose dtype and rank are known at compile time. Pass it for a kernel's TensorView
/// parameter.
template <Scalar T, std::size_t rank>
class Tensor : public AnyTensor {
 public:
  Tensor(const Buffer<T>& buffer, const std::array<u64, rank>& shape,
         const std::array<i64, rank>& strides, u64 origin = 0)
      : AnyTensor(buffer, Shape(shape), Strides(strides), origin) {}

  /// A contiguous tensor in row-major order.
  Tensor(const Buffer<T>& buffer, const std::array<u64, rank>& shape)
      : AnyTensor(buffer, Shape(shape)) {}

  /// Internal: the buffer and scalars that a launch passes for it.
  friend auto kernel_arguments(const Tensor& tensor) {
    std::array<u64, rank> shape{};
    std::array<i64, rank> strides{};
    std::ranges::copy(tensor.shape(), shape.begin());
    std::ranges::copy(tensor.strides(), strides.begin());
    return std::tuple_cat(std::tie(tensor.buffer()), std::tuple(tensor.origin()), shape, strides);
  }
};

}  // namespace variate
