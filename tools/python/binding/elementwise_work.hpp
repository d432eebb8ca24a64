#pragma once

#include <optional>
#include <vector>

#include "tools/python/binding/fills.hpp"
#include "variate/runtime/algorithms/algorithms.hpp"

/// What a call of an elementwise function does, whether Python makes it or XLA. None of it needs
/// the GIL, and it must not be held while another thread may be tracing the same function.
namespace variate::python {

/// What is done with the function's results.
struct Algorithm {
  enum class Kind : u8 { map, reduce, scan, sort, select };

  Kind kind = Kind::map;
  Reduction reduction = Reduction::sum();
  /// The option `exclusive`, `descending` or `least`.
  bool option = false;
  /// Whether the last output takes the positions.
  bool has_positions = false;
  /// The order in which to take the axes, so that those of a row come last. Empty for their own.
  Shape order = {};
};

struct ElementCall {
  /// These two use up the inputs, which are too large to copy in a small call.
  Mapped source(const Elementwise& function) &&;
  void run(const Elementwise& function, const Algorithm& algorithm,
           std::vector<AnyTensor> outputs) &&;
  /// The same on another device than that of the tensors, which must be on the host.
  void run_on(const Device& device, const Elementwise& function, const Algorithm& algorithm,
              const std::vector<AnyTensor>& outputs) const;

  std::optional<AnyKey> key;
  /// With a key, the first two are only places for its words.
  std::vector<MapInput> inputs;
  /// That of the array of results.
  Shape shape;
  u64 first = 0;
  Shard shard = {};
  /// The indices start anew along these first axes, and along those of the keys.
  std::size_t mapped_axes = 0;
};

/// Keeps a function and an algorithm for good, and returns the number by which XLA finds them.
std::size_t keep_for_xla(Elementwise function, Algorithm algorithm);
const std::pair<Elementwise, Algorithm>& kept_for_xla(std::size_t number);

}  // namespace variate::python
