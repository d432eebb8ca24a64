#pragma once

#include <optional>
#include <string>

#include "variate/runtime/algorithms/walks/box.hpp"
#include "variate/runtime/algorithms/walks/divisor.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

/// The position of each cursor, for one element or row. Those that are not needed are unset.
using Place = std::array<Value<u64>, max_cursors>;

/// A name is empty for a cursor that the kernel does not need.
using CursorNames = std::array<std::string, max_cursors>;

/// What a kernel knows of a Box while it is traced.
struct BoxForm {
  std::size_t rank;
  CursorNames names = {};
  /// A step that need not be an argument.
  std::function<std::optional<u64>(std::size_t axis, std::size_t cursor)> known_step = {};
  /// How many elements along each axis count as one item. Empty for 1 along all.
  std::vector<u32> units = {};
  /// If not, every cursor starts at 0.
  bool has_starts = true;
};

/// A Box inside a kernel. The constructor declares its starts, steps and sizes as parameters.
class Places {
 public:
  using Coordinates = std::vector<Value<u64>>;

  /// `box_of` gives the box of a launch.
  template <class Launch, class BoxOf>
  Places(ArgumentList<Launch>& arguments, BoxForm form, BoxOf box_of)
      : form_(std::move(form)), steps_(form_.rank) {
    form_.units.resize(form_.rank, 1);
    for (std::size_t cursor = 0; cursor < max_cursors; ++cursor) {
      const std::string& name = form_.names[cursor];
      if (name.empty()) {
        continue;
      }
      const auto start = [=](const Launch& at) { return box_of(at).starts[cursor]; };
      starts_[cursor] =
          form_.has_starts ? arguments.template scalar<u64>(name + "_start", start) : Value<u64>(0);
      for (std::size_t axis = 0; axis < form_.rank; ++axis) {
        const auto step = [=](const Launch& at) { return box_of(at).axes[axis].steps[cursor]; };
        const auto known = form_.known_step ? form_.known_step(axis, cursor) : std::nullopt;
        steps_[axis][cursor] =
            known ? Value<u64>(*known)
                  : arguments.template scalar<u64>(name + "_step" + std::to_string(axis), step);
      }
    }
    for (std::size_t axis = 1; axis < form_.rank; ++axis) {
      sizes_.emplace_back(arguments, "size" + std::to_string(axis),
                          [=, unit = form_.units[axis]](const Launch& at) {
                            return (box_of(at).axes[axis].size - 1) / unit + 1;
                          });
    }
  }

  /// The coordinates of the first element of the item with that row-major number.
  Coordinates split(Value<u32> item) const;
  Place at(const Coordinates& coordinates) const;
  Place locate(Value<u32> item) const { return at(split(item)); }

  const Place& starts() const { return starts_; }
  Value<u64> step(std::size_t axis, std::size_t cursor) const { return steps_[axis][cursor]; }

 private:
  BoxForm form_;
  Place starts_;
  std::vector<Place> steps_;
  /// The items along every axis but the first.
  std::vector<Divisor> sizes_;
};

/// How a cursor moves along an axis, as far as that shapes a kernel.
enum class Stride : u8 {
  zero,
  unit,
  lines,  // It is 1, and each line of elements is aligned for one access.
  other,
};

inline std::optional<u64> known_step(Stride stride) {
  return stride == Stride::other ? std::nullopt
                                 : std::optional<u64>(stride == Stride::zero ? 0 : 1);
}

/// The memory that a cursor moves through.
struct CursorInfo {
  CursorInfo() = default;
  /// A CPU does not mind alignment.
  CursorInfo(const AnyBuffer& buffer, DeviceKind device);

  /// Classifies a step for lines of that size. See `other_steps`.
  Stride stride(u64 step, u64 start, u64 other_steps, int line) const;

  /// Of an element. It is 0 for the index, of which a line starts at a multiple of its size.
  int bytes = 0;
  /// The elements between an aligned address and the buffer's first, or nothing if any will do.
  std::optional<u64> lead = 0;
};

/// The bitwise or of a cursor's steps along all axes but one.
u64 other_steps(const Box& box, std::size_t cursor, std::size_t left_out = max_rank);

/// Loads `count` elements that lie `step` apart, as one line if the stride allows it.
std::vector<AnyValue> load_run(const AnyArray& array, Value<u64> first, Value<u64> step,
                               Stride stride, int count);
void store_run(const AnyArray& array, Value<u64> first, Value<u64> step, Stride stride,
               std::span<const AnyValue> values);

}  // namespace variate::runtime
