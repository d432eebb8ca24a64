#pragma once

#include "variate/runtime/algorithms/elementwise/profile.hpp"
#include "variate/runtime/algorithms/walks/places.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate::runtime {

/// The part of a call's operands that shapes its kernel.
struct OperandsForm {
  struct Input {
    DType dtype;
    bool is_tensor;

    auto operator<=>(const Input&) const = default;
  };

  u64 function;
  std::vector<Input> inputs;
  std::vector<DType> outputs;

  auto operator<=>(const OperandsForm&) const = default;
};

/// The array that a kernel reads, and the tensors that it writes. After the index, each output has
/// a cursor, and then each input that is a tensor.
struct Operands {
  OperandsForm form() const;
  std::vector<CursorInfo> cursors() const;
  /// The box of `shape`, to which the inputs broadcast. The outputs follow its first `shared_axes`.
  Box box(const Shape& shape, std::size_t shared_axes) const;

  const Mapped& source;
  std::span<const AnyTensor> outputs;
  const Device& device;
};

/// Whether an output may be one of the inputs.
enum class InPlace : bool { no, yes };

/// Throws an InputError unless the outputs have one shape, lie on the inputs' device, and overlap
/// nothing. `algorithm` is for the message.
void check_operands(std::string_view algorithm, const Operands& operands, InPlace in_place);

/// Everything that the arguments of one launch are computed from.
struct Launch {
  const Operands& operands;
  const Box& box;
  /// Where `box` counts rows, this is one of them.
  const Box& row;
  /// What only one algorithm needs.
  std::span<const Argument> extras = {};
};

using Arguments = ArgumentList<Launch>;

/// The rule for a parameter that takes one of a launch's extras.
inline Arguments::Rule extra(std::size_t number) {
  return [number](const Launch& at) { return at.extras[number]; };
}

/// Operands inside a kernel. The constructor declares their buffers and numbers.
class KernelOperands {
 public:
  struct Tensor {
    AnyArray array;
    std::size_t cursor;
    /// Its place among the function's inputs.
    std::size_t input = 0;
  };

  KernelOperands(Arguments& arguments, const Operands& operands);

  const std::vector<Tensor>& outputs() const { return outputs_; }
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const CursorNames& names() const { return names_; }

  /// Traces the function, given an element of each of `inputs()`.
  Evaluation evaluate(const ir::Values& loaded, const std::function<Value<u64>()>& index,
                      const std::function<const RowKnowledge&()>& row = {}) const;

 private:
  const Elementwise& function_;
  std::vector<Tensor> outputs_;
  std::vector<Tensor> inputs_;
  /// A value for each of the function's inputs, which is unset for a tensor.
  ir::Values numbers_;
  CursorNames names_;
};

/// A traced kernel of an algorithm.
struct Step {
  static Step trace(std::string_view algorithm, const Elementwise& function, int workgroup_size,
                    const std::function<void(Arguments&)>& body);

  void launch(const Launch& at, u64 invocations) const {
    at.operands.device.launch_with(kernel, invocations, arguments.bind(at));
  }

  Kernel kernel;
  Arguments arguments;
};

/// Finds the step for a key, which holds all that shapes it, or else traces it. Each place that
/// calls this has a cache of its own. That is never destroyed, since at exit a driver may already
/// be gone.
template <class Key, class Trace>
std::shared_ptr<const Step> cached_step(const Key& key, const Trace& trace) {
  static auto& steps = *new RecentlyUsed<Key, std::shared_ptr<const Step>>(1024);
  if (auto known = steps.find(key)) {
    return *std::move(known);
  }
  return steps.add(key, std::make_shared<const Step>(trace()));
}

}  // namespace variate::runtime
