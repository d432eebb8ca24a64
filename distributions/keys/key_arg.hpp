#pragma once

#include <array>
#include <vector>

#include "variate/distributions/keys/key.hpp"
#include "variate/ir/front/value.hpp"

namespace variate {

class MapInput;
namespace runtime {
class ElementReader;
}

/// A Key inside a kernel. As a kernel's parameter it takes a Key at each launch.
struct KeyArg {
  Value<u64> seed;
  Value<u64> stream;

  /// Internal: declares the seed and the stream as parameters of the kernel being traced.
  static KeyArg declare(std::string_view name);
  /// Internal: takes the next two inputs of an Elementwise.
  static KeyArg of_element(runtime::ElementReader& reader);
};

/// The same key as `fold_in` gives on the host.
KeyArg fold_in(const KeyArg& key, const Operand<u64>& data);

/// Internal: the launch arguments that a Key stands for.
inline std::array<u64, 2> kernel_arguments(Key key) {
  return {key.seed, key.stream};
}

/// Internal: the inputs of an Elementwise that a Key stands for.
void append_inputs(std::vector<MapInput>& all, Key key);

}  // namespace variate
