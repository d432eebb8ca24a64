#pragma once

#include <functional>

#include "variate/distributions/model/row.hpp"

namespace variate::sampling {

/// A value or a line for each number below some count.
using Table = std::function<AnyValue(Value<u32>)>;

/// A loop that is written out if its bounds are comptime, so that its numbers are too.
void repeat(Value<u32> begin, Value<u32> end, const std::function<void(Value<u32>)>& body);

/// If `count` is comptime, makes each item now, and it must be read by a comptime number. Otherwise
/// an item is made each time that it is read.
Table remembered(Value<u32> count, const Table& make);

/// Lets a sampler describe a sample as a few tables, each made from those before it, and leave the
/// order of the work to the fill. This class makes them in place, in one invocation. A fill of long
/// samples gives each table a kernel, with an invocation for each item.
class Stages {
 public:
  /// The number of items, as a function of the row's size that both the host and a kernel can call.
  struct Count {
    template <class Function>
    explicit Count(Function function) : on_host(function), in_kernel(function) {}

    u32 (*on_host)(u32);
    std::function<Value<u32>(Value<u32>)> in_kernel;
  };

  virtual ~Stages() = default;

  /// A table whose items are `width` of the sampler's Reals. Later stages do not see the problems
  /// that `make` finds, so the sampler must read and check its parameters outside it.
  virtual Table keep(const Row& row, const Count& count, int width, const Table& make);
  /// The last stage, which stores the sample.
  virtual void finish(const Row& row, const Count& count,
                      const std::function<void(Value<u32>)>& body);
};

/// How many lines of four hold that many entries.
inline constexpr auto quads_of = [](auto entries) { return (entries + 3) / 4; };

}  // namespace variate::sampling
