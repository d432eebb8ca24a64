#pragma once

#include <array>
#include <string>

#include "variate/ir/front/buffer_parameter.hpp"

namespace variate {

namespace ir {

/// Internal: returns `place`. If `index` is not below `length`, the interpreter and a checked
/// kernel get an offset outside any buffer instead, which they then report.
Value<u64> check_index(Value<u64> place, const Index& index, std::size_t axis, Value<u64> length);

/// Internal: see `Builder::mark_tensor`.
void mark_tensor(std::size_t rank);

}  // namespace ir

/// An In, Out or InOut with a shape and strides, which are arguments like the buffer itself. As a
/// kernel's parameter it takes a Tensor of the same rank at each launch.
template <class Buffer, std::size_t rank>
class TensorView {
 public:
  /// Declares a new parameter of the kernel being traced.
  static TensorView declare(std::string_view name) {
    TensorView view(Buffer::declare(name));
    const std::string prefix = std::string(name) + "_";
    view.origin_ = Value<u64>::declare(prefix + "origin");
    for (std::size_t axis = 0; axis < rank; ++axis) {
      view.shape_[axis] = Value<u64>::declare(prefix + "size" + std::to_string(axis));
    }
    for (std::size_t axis = 0; axis < rank; ++axis) {
      view.strides_[axis] = Value<i64>::declare(prefix + "stride" + std::to_string(axis));
    }
    ir::mark_tensor(rank);
    return view;
  }

  /// The length of an axis.
  Value<u64> size(std::size_t axis) const { return shape_.at(axis); }

  /// The element with one index for each axis.
  template <class... Others>
    requires(sizeof...(Others) + 1 == rank)
  auto operator()(const Index& first, const Others&... others) const {
    const std::array<Index, rank> indices = {first, Index(others, first.where)...};
    Value<u64> place = origin_;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      place = place + Value<u64>(indices[axis].value) * cast<u64>(strides_[axis]);
    }
    for (std::size_t axis = 0; axis < rank; ++axis) {
      place = ir::check_index(place, indices[axis], axis, shape_[axis]);
    }
    return buffer_[Index(place, first.where)];
  }

 private:
  explicit TensorView(Buffer buffer) : buffer_(buffer) {}

  Buffer buffer_;
  Value<u64> origin_;
  std::array<Value<u64>, rank> shape_;
  std::array<Value<i64>, rank> strides_;
};

/// An In, Out or InOut seen as whole lines. Elements after the last whole line are left out.
template <Scalar T, Access access>
class LineView {
 public:
  LineView(const BufferParameter<T, access>& buffer, int line_size)
      : buffer_(buffer), line_size_(line_size) {}

  /// The number of lines.
  Value<u64> size() const { return buffer_.size() / line_size_; }

  /// Loads a line.
  Line<T> operator[](const Index& line) const { return buffer_.load_line(start(line), line_size_); }

  /// Stores a line.
  void store(const Index& line, const Line<T>& values) const {
    ir::expect_type(values.any(), {dtype_of<T>(), line_size_}, line.where);
    buffer_.store_line(start(line), values);
  }

 private:
  Index start(const Index& line) const { return {Value<u64>(line.value) * line_size_, line.where}; }

  BufferParameter<T, access> buffer_;
  int line_size_;
};

}  // namespace variate
